import asyncio
import doctest
import inspect
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import nuggetjudge
from nuggetjudge import InputError, Scores, ascore, score
from tests.helpers import DEMO, DEMO_INPUTS, cli, read_jsonl, warned

NUGGETS = {topic: [f"fact{topic}"] for topic in "abc"}
ROWS = [
    {"run_id": "both", "topic_id": "a", "answer": "facta"},
    {"run_id": "both", "topic_id": "b", "answer": "factb"},
    {"run_id": "one", "topic_id": "a", "answer": "facta"},
]


def lexical(runs=ROWS, **options):
    return score(runs, **{"nuggets": NUGGETS, "model": "lexical"} | options)


def test_all_runs_are_averaged_over_the_same_topics():
    result = lexical()
    assert [result.value("nugget_all", run) for run in ("both", "one")] == [1, 0.5]
    assert warned(result, "2 of the 3 topics")
    listed = lexical(topics=dict.fromkeys("abc", "Why?"))
    assert listed.value("nugget_all", "one") == pytest.approx(1 / 3)
    assert warned(lexical(topics={"a": "Why?"}), "not in --topics, and not scored: b")


def test_equal_scores_share_a_rank():
    result = lexical([*ROWS, ROWS[2] | {"run_id": "twin"}])
    assert [standing.rank for standing in result.summary.leaderboard] == [1, 2, 2]


def test_order_and_company_change_nothing():
    rows = [row for path in (DEMO / "runs").iterdir() for row in read_jsonl(path)]
    together = lexical(rows, **DEMO_INPUTS)
    random.Random(0).shuffle(rows)
    assert lexical(rows, **DEMO_INPUTS) == together
    alone = lexical(DEMO / "runs/terse.jsonl", **DEMO_INPUTS)
    assert list(alone.judgments) == [j for j in together.judgments if j.run == "terse"]
    assert alone.summary.signature == together.summary.signature


def test_the_signature_changes_with_all_that_changes_the_number():
    Path("mine.yaml").write_text(cli("rubric", "nuggets").replace("credit: 0.5", "credit: 0.25"))
    changes = [
        {},
        {"unjudged": "zero"},
        {"topics": {"a": ""}},
        {"nuggets": NUGGETS | {"a": ["other"]}},
        {"judge_rubric": {"nuggets": "mine.yaml"}},
    ]
    assert len({lexical(**change).summary.signature["nuggets"] for change in changes}) == 5


def test_an_edited_rubric_sets_labels_and_credits():
    Path("mine.yaml").write_text(
        "name: mine\ninstructions: Decide.\nlabels:\n"
        "- {name: yes, credit: 1, meaning: there}\n- {name: no, credit: 0, meaning: absent}\n"
    )
    result = lexical(judge_rubric={"nuggets": "mine.yaml"})
    assert [judgment.label for judgment in result.judgments] == ["yes", "yes", "yes", "no"]
    assert warned(result, "cannot follow the instructions")
    Path("mine.yaml").write_text(Path("mine.yaml").read_text().replace("credit: 1", "credit: 9"))
    with pytest.raises(InputError, match=r"mine.yaml, field 'labels.0.credit'"):
        lexical(judge_rubric={"nuggets": "mine.yaml"})


@pytest.mark.parametrize("topics", [5, 21])
def test_intervals_cover_what_they_claim(topics):
    hits = np.random.default_rng(0).binomial(8, 0.5, size=(400, topics))
    words = [f"word{letter}x" for letter in "abcdefgh"]
    rows = [
        {"run_id": f"r{run:03}", "topic_id": topic, "answer": " ".join(words[:found])}
        for (run, topic), found in np.ndenumerate(hits)
    ]
    leaderboard = lexical(rows, nuggets=dict.fromkeys(range(topics), words)).summary.leaderboard
    means = {standing.run: standing.measures["nugget_all"] for standing in leaderboard}
    assert 0.93 <= np.mean([mean.low <= 0.5 <= mean.high for mean in means.values()]) <= 0.995


def test_the_output_folder_opens_whole_and_survives_a_failed_run():
    result = lexical(out="out")
    with pytest.raises(InputError):
        lexical([{"topic_id": "a"}], out="out")
    assert Scores.load("out") == result
    assert not list(Path("out").glob(".*"))


def test_a_later_format_is_refused_with_the_cause():
    lexical(out="out")
    summary = Path("out/summary.json")
    summary.write_text(summary.read_text().replace('"format_version": 1', '"format_version": 9'))
    with pytest.raises(InputError, match="later release"):
        Scores.load("out")


def test_results_never_overwrite_an_input():
    Path("scores.tsv").write_text("topic_id\tanswer\na\tfacta\n")
    with pytest.raises(InputError, match="overwrite this input"):
        lexical("scores.tsv", out=".")


def test_an_unwritable_folder_is_found_before_anything_is_spent(server):
    Path("file").touch()
    with pytest.raises(InputError, match="cannot write"):
        lexical(model="openai/standin", api_base=server.url, out="file/out")
    assert server.requests == []


def test_settings_fill_in_what_is_not_given():
    Path("nuggetjudge.toml").write_text('unjudged = "fail"\n[score]\nonly = "nuggets"\n')
    assert lexical().summary.unjudged == "fail"
    assert lexical(unjudged="zero").summary.unjudged == "zero"
    Path("nuggetjudge.toml").write_text("max_cots = 1\n")
    with pytest.raises(InputError, match=r"nuggetjudge.toml.*Did you mean 'max_cost'"):
        lexical()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"concurrency": 0}, "--concurrency"),
        ({"max_cost": float("nan")}, "--max-cost"),
        ({"unjudged": "skip"}, "'exclude', 'zero' or 'fail'"),
        ({"only": ["nugget"]}, "no judge 'nugget'"),
        ({"only": "support"}, "--passages"),
        ({"nuggets": None}, "no judge can run.*--nuggets"),
        ({"use_labels": True}, "no labels"),
        ({"nugets": NUGGETS}, "Did you mean 'nuggets'"),
        ({"model": "openai/x", "api_base": "localhost"}, "not an address"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        lexical(**options)


def test_sync_and_async_work_inside_a_running_loop(server):
    options = {"nuggets": NUGGETS, "model": "openai/standin", "api_base": server.url}

    async def notebook():
        return score(ROWS, **options, cache_dir="a"), await ascore(ROWS, **options, cache_dir="b")

    first, second = asyncio.run(notebook())
    assert first == second
    assert first.summary.usage.calls == 2


def test_cancelling_stops_the_spending(server):
    server.latency = 0.2
    options = {"model": "openai/standin", "api_base": server.url, "concurrency": 1}

    async def impatient():
        task = asyncio.create_task(ascore(DEMO / "runs", **DEMO_INPUTS, **options))
        while not server.requests and not task.done():
            await asyncio.sleep(0.01)
        task.cancel()

    asyncio.run(impatient())
    assert 1 <= len(server.requests) < 10


def test_importing_does_nothing():
    program = """
import asyncio, os, sys
before = asyncio.run, asyncio.get_event_loop_policy(), dict(os.environ)
import nuggetjudge
assert not {"pydantic", "numpy"} & set(sys.modules)
from nuggetjudge import *
assert not {"litellm", "instructor", "pandas", "onnxruntime"} & set(sys.modules)
assert before == (asyncio.run, asyncio.get_event_loop_policy(), dict(os.environ))
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_the_docstrings_example():
    (example,) = doctest.DocTestFinder().find(nuggetjudge.score, globs={"score": score})
    assert doctest.DocTestRunner().run(example) == (0, 2)


def test_a_key_of_another_command_may_stand_at_the_top_of_the_settings():
    functions = [getattr(nuggetjudge, name) for name in ("calibrate", "correct", "validate")]
    names = {name for function in functions for name in inspect.signature(function).parameters}
    others = names - {"folder", "run", *inspect.signature(score).parameters}
    Path("nuggetjudge.toml").write_text("".join(f"{name} = 1\n" for name in others))
    assert lexical().complete
