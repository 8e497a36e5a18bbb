import csv
import os
from importlib.util import find_spec

import pytest

from tests.helpers import DEMO, read_jsonl

PASSAGES = read_jsonl(DEMO / "passages.jsonl")
ANSWERS = {
    "tides": "The Moon's gravity causes the tides [tides-1]. They come every hour [tides-2].",
    "sourdough": "Wild yeast produces carbon dioxide, which raises the dough [sourdough-1]. "
    "Bakers love it [made-up].",
    "heat-pumps": "",
}


def needs(package):
    absent = find_spec(package) is None and not os.environ.get("NUGGETJUDGE_REQUIRE_ADAPTERS")
    return pytest.mark.skipif(absent, reason=f"{package} is absent; run `make test-adapters`")


def demo_nuggets():
    topics = {}
    with (DEMO / "nuggets.csv").open() as file:
        for row in csv.DictReader(file):
            own = topics.setdefault(row["qid"], {"qid": row["qid"], "query": row["query"]})
            own.setdefault("nuggets", []).append({k: row[k] for k in ("text", "importance")})
    return topics


def answer_rows():
    return [{"topic_id": topic, "answer": text} for topic, text in ANSWERS.items()]
