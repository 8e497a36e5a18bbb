"""What users stored in format version 1 must open in every later release. Never regenerate v1."""

import shutil
from pathlib import Path

import pytest

from nuggetjudge import Scores, calibrate, correct, score
from tests.helpers import DEMO

LLM = {"model": "openai/standin", "api_base": "http://127.0.0.1:18765/v1", "cache_dir": "v1/cache"}


@pytest.fixture(autouse=True)
def stored(own_folder):
    shutil.copytree(Path(__file__).with_name("v1"), "v1")


def test_an_output_folder_and_its_labelled_sample():
    scores = Scores.load("v1/out")
    assert scores.value("nugget_vital_strict") == pytest.approx(7 / 15)
    assert calibrate(human="v1/out/sample-50.xlsx", judged="v1/out").labels.n == 15
    assert correct("v1/out").runs[0].corrected.value == pytest.approx(1)


def test_a_cache_and_a_head():
    options = {"nuggets": DEMO / "nuggets.csv", **LLM}
    # The dry run comes first, so that a miss fails here and nothing is sent.
    assert score(DEMO / "runs", **options, dry_run=True).summary.usage.cached == 15
    fitted = score(DEMO / "runs", **options, head="v1/head.json")
    assert {judgment.label for judgment in fitted.judgments} == {"full", "none"}
