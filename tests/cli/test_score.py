import json
from pathlib import Path

from tests.helpers import DEMO_ARGUMENTS, cli, read_jsonl, write_jsonl


def test_the_files_of_the_contract():
    shown = cli("score", *DEMO_ARGUMENTS, "--model=lexical", "--out=out", "--progress", "--verbose")
    summary = json.loads(Path("out/summary.json").read_text())
    assert shown.startswith("nuggets, support: judged by lexical (a baseline)")
    assert all(line in shown for line in summary["signature"].values())
    assert "100%" in shown
    assert (summary["format_version"], summary["leaderboard"][0]["run"]) == (1, "careful")
    rows = [line.split("\t") for line in Path("out/scores.tsv").read_text().splitlines()]
    assert len(rows) == 3 * (5 + 1) * (6 + 8)
    fields = {"run", "topic", "judge", "item", "status", "label", "value", "weight", "rater"}
    assert all(fields | {"content_hash"} <= set(j) for j in read_jsonl("out/judgments.jsonl"))


def test_text_from_an_input_stays_text_in_the_terminal():
    write_jsonl("run.jsonl", [{"run_id": "\x1b[2J[bold]x", "topic_id": "tides", "answer": "a"}])
    shown = cli(
        "score", "run.jsonl", DEMO_ARGUMENTS[1], "--model=lexical", "--out=out", "--verbose"
    )
    assert "\\x1b[2J[bold]x" in shown
    assert "\x1b" not in shown
    assert "support: skipped, no cited text is at hand; give it with --passages" in shown


def test_bad_usage_exits_with_two():
    assert "--out is missing" in cli("score", *DEMO_ARGUMENTS, status=2)
    assert "absent.jsonl: no such file" in cli("score", "absent.jsonl", "--out=out", status=2)
    assert not Path("out").exists()


def test_the_settings_file_can_hold_every_option():
    Path("nuggetjudge.toml").write_text('model = "lexical"\n[score]\nout = "mine"\n')
    cli("score", *DEMO_ARGUMENTS)
    assert Path("mine/summary.json").exists()


def test_the_cache_can_be_inspected_and_cleared(server):
    llm = ["--model=openai/standin", f"--api-base={server.url}"]
    cli("score", *DEMO_ARGUMENTS, *llm, "--only=nuggets", "--out=out")
    assert "15 tasks" in cli("cache")
    assert " 0 tasks" in cli("cache", "clear")
