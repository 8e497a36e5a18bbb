"""NIST's files give the scores and signatures of release 1. Never regenerate nist-v1.json."""

import hashlib
import json
from pathlib import Path

import pytest

from nuggetjudge import score
from tests.helpers import read_jsonl

NUGGETS = "nugget_assignment.20241108.jl"
SUPPORT = "final.citation_judgments_without_prediction.20241025.jsonl"
PASSAGES = "study1_retrieval.jsonl.gz"
CASES = {
    "nuggets, labels": (NUGGETS, {"use_labels": True}),
    "nuggets, lexical": (NUGGETS, {"model": "lexical"}),
    "support, labels": (SUPPORT, {"use_labels": True}),
    "support, lexical": (SUPPORT, {"model": "lexical", "passages": PASSAGES}),
}
RELEASED = Path(__file__).with_name("nist-v1.json")


def scored(folder, runs, options):
    passages = {"passages": folder / PASSAGES} if "passages" in options else {}
    return score(runs, **options | passages)


def whole_file(folder, case):
    name, options = CASES[case]
    result = scored(folder, folder / name, options)
    rows = result.to_frame().to_csv(sep="\t", header=False, index=False, lineterminator="\n")
    return {"scores": hashlib.sha256(rows.encode()).hexdigest(), **result.summary.signature}


def first_answers(folder, model):
    """The local judge is slow, and its rounding differs between processors."""
    found = {}
    for name, options in ((NUGGETS, {}), (SUPPORT, {"passages": PASSAGES})):
        result = scored(folder, read_jsonl(folder / name)[:3], {"model": model, **options})
        chances = [(j.probabilities or {}).get("full", -1) for j in result.judgments]
        found[name] = [result.summary.signature, chances]
    return found


@pytest.mark.parametrize("case", CASES)
def test_a_whole_file_scores_as_released(rag24, case):
    assert whole_file(rag24, case) == json.loads(RELEASED.read_text())[case]


def test_the_released_local_judge_gives_its_verdicts(rag24):
    released = json.loads(RELEASED.read_text())["local"]
    for name, (signature, chances) in first_answers(rag24, "local-1").items():
        assert signature == released[name][0]
        assert chances == pytest.approx(released[name][1], abs=0.08)
