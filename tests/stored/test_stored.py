"""What users stored in format version 1 must open in every later release. Never regenerate v1."""

import shutil
from pathlib import Path

import pytest

from nuggetjudge import Battle, Scores, calibrate, correct, pin, score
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


def test_a_benchmark_and_saved_labels():
    result = score(DEMO / "runs/terse.jsonl", benchmark="v1/pinned/benchmark.toml")
    assert result.value("nugget_vital_strict") == pytest.approx(7 / 15)
    shutil.copy("v1/pinned/settings.json", "v1/out")
    shutil.copy("v1/pinned/nuggets.csv", ".")
    assert "nuggets.csv" in pin("v1/out", out="again.toml").read_text()
    assert calibrate(human="v1/labels", judged="v1/out").labels.n == 3


def test_a_battle_and_a_fetched_page():
    assert Battle.model_validate_json(Path("v1/battle/battle.json").read_text()).format_version == 1
    report = {"t": "Tides follow the Moon ([source](https://tides.example/moon))."}
    options = {"fetch": True, "model": "lexical", "cache_dir": "v1/cache", "only": "support"}
    # A dry run fetches nothing, and warns of a link that has no snapshot.
    assert not score(report, **options, dry_run=True).summary.warnings
    assert score(report, **options).value("support_recall") == 1
