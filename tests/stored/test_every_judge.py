"""Release 1's folders, benchmarks, cache and head, for every judge. Never regenerate them."""

import json
import shutil
from pathlib import Path

import pytest

from nuggetjudge import Scores, build_report, compare, score

# Nothing listens here. A dry run comes first, so that a miss fails before anything is sent.
ENDPOINT = {"api_base": "http://127.0.0.1:18765/v1", "cache_dir": "cache"}
LLM = {"model": "openai/standin", **ENDPOINT}
REFERENCES = {"nuggets": "nuggets.csv", "passages": "passages.jsonl"}


@pytest.fixture(autouse=True)
def stored(own_folder):
    shutil.copytree(Path(__file__).parent / "v1/every-judge", ".", dirs_exist_ok=True)


def assert_scores_as_in(folder, result, tolerance=1e-9):
    rows = [line.split("\t") for line in Path(folder, "scores.tsv").read_text().splitlines()]
    found = {tuple(row[:3]): row[3] for row in result.to_frame().itertuples(index=False)}
    assert found == pytest.approx({(*row[:3],): float(row[3]) for row in rows}, abs=tolerance)


def summary_in(folder):
    return json.loads(Path(folder, "summary.json").read_text())


@pytest.mark.parametrize("folder", ["llm", "llm-sets", "sets", "credibility", "retrieval", "agent"])
def test_an_output_folder_opens_whole(folder):
    scores = Scores.load(folder)
    assert_scores_as_in(folder, scores)
    assert len(scores.judgments) == Path(folder, "judgments.jsonl").read_text().count("\n")
    assert scores.summary.ranked_by in build_report(folder).read_text()
    scores.save("again")
    assert Scores.load("again").judgments == scores.judgments
    run = scores.summary.leaderboard[0].run
    assert compare(f"{folder}:{run}", f"again:{run}").passed


def test_a_calibration_opens():
    assert "kappa" in build_report("calibration").read_text()


@pytest.mark.parametrize(
    ("folder", "runs", "options"),
    [
        ("llm", "runs.jsonl", {**REFERENCES, "rubric": "criteria.jsonl", **LLM}),
        ("llm-sets", "sets.jsonl", {"gold": "gold.csv", **LLM}),
    ],
)
def test_cached_llm_verdicts_are_found(folder, runs, options):
    usage = score(runs, **options, dry_run=True).summary.usage
    assert usage.cached == usage.tasks == summary_in(folder)["usage"]["tasks"]
    assert_scores_as_in(folder, score(runs, **options))


def test_a_benchmark_of_an_llm_finds_its_verdicts():
    usage = score("runs.jsonl", benchmark="llm.toml", **ENDPOINT, dry_run=True).summary.usage
    assert usage.cached == usage.tasks == 14


@pytest.mark.parametrize(("model", "tolerance"), [("lexical", 1e-9), ("local", 0.26)])
def test_a_benchmark_gives_its_scores(model, tolerance):
    """int8 rounding differs between processors, and can turn a verdict that is on the edge."""
    result = score("runs.jsonl", benchmark=f"{model}.toml")
    assert_scores_as_in(f"{model}-entry", result, tolerance)
    assert result.summary.signature == summary_in(f"{model}-entry")["signature"]


def test_a_benchmark_of_set_answers_still_scores():
    assert score("sets.jsonl", benchmark="sets.toml").value("set_f1_all", topic="0") == 1


def test_a_head_selects_the_judge_that_it_was_fitted_to():
    result = score("runs.jsonl", nuggets="nuggets.csv", head="local-head.json")
    assert result.summary.signature == summary_in("local-head")["signature"]


@pytest.mark.parametrize(
    ("folder", "runs", "options"),
    [
        ("credibility", "reports.jsonl", {"ratings": False}),
        ("agent", "agent.jsonl", {"nuggets": "nuggets.csv", "critic": True}),
        (
            "retrieval",
            "ranking.txt",
            {"qrels": "qrels.txt", "topics": "topics.tsv", "grade_holes": True}
            | {"passages": "passages.jsonl"},
        ),
    ],
)
def test_the_same_inputs_score_as_they_did(folder, runs, options):
    signature = summary_in(folder)["signature"]
    result = score(runs, model="lexical", only=list(signature), **options)
    assert_scores_as_in(folder, result)
    assert result.summary.signature == signature
