"""A database of format version 1 must open in every later release. Never regenerate it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from nuggetjudge import Scores
from nuggetjudge.service.organiser import export
from nuggetjudge.service.store import Store
from tests.helpers import ROOT, write_jsonl
from tests.service.serving import Service

BENCHMARK = """
model = "lexical"
judges = ["nuggets"]
primary = "nugget_all"
topics = ["t", "u"]
private_topics = ["u"]
[references.nuggets]
paths = ["nuggets.jsonl"]
sha256 = "7a7154e0ce9c2b870b631b53288aa4070141e88dccc1d6d2e2479e4d257f8918"
"""


def test_a_version_1_database_keeps_its_team_its_result_and_its_queue():
    with closing(sqlite3.connect("b.sqlite")) as db:
        db.executescript((ROOT / "tests/stored/v1/service.sql").read_text())
    facts = {"t": "The Moon causes tides", "u": "Yeast raises dough"}
    write_jsonl("nuggets.jsonl", [{"qid": t, "nuggets": [fact]} for t, fact in facts.items()])
    Path("b.toml").write_text(BENCHMARK)
    with Service("--benchmark=b.toml") as service:
        service.settled()
        jobs = service.ask("/v1/submissions", token="nj_sample").json
    assert [job["result"]["scores"]["nugget_all"] for job in jobs] == [1, 0]
    assert export(Store(Path("b.sqlite")), Path("out")) == (2, 0)
    assert Scores.load(f"out/owls/scored-{jobs[0]['id']}").value("nugget_all") == 1
