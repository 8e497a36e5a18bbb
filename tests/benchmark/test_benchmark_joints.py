"""Benchmarks of gold answers, criteria, sources and logs: nothing is gained by leaving out."""

from pathlib import Path

import pytest

from nuggetjudge import InputError, compare, pin, score
from tests.helpers import cited, warned, write_jsonl
from tests.judges.test_process import log

MOON, TWO = "The Moon pulls the oceans into tides.", "Two high tides come to the coast each day."
LOGS = [log(("land", {"1": "It is Peru."}), answer="Peru [1]", topic=topic) for topic in "tu"]


def pinned(runs, limits=None, **references):
    files = {name: write_jsonl(f"{name}.jsonl", rows) for name, rows in references.items()}
    score(runs, **files, model="lexical", ratings=False, out="first")
    return pin("first", out="b.toml", **limits or {})


def of_logs(primary):
    return pinned(
        LOGS,
        {"primary": primary},
        gold=[{"id": topic, "answer": "Peru"} for topic in "tu"],
        qrels=[{"qid": topic, "docid": "1", "relevance": 1} for topic in "tu"],
    )


def test_omitting_a_log_or_citations_does_not_pay():
    path, plain = of_logs("evidence_recall"), {"topic_id": "u", "answer": "Peru"}
    result = score([LOGS[0], log(answer="Peru", topic="u")], benchmark=path)
    assert result.value("citation_precision") == 0.5
    assert "support" not in result.summary.judges
    assert score(plain, benchmark=path).value("evidence_recall") == 0


def test_silence_does_not_win_on_cost():
    runs = [own | {"run_id": "whole"} for own in LOGS] + [LOGS[0] | {"run_id": "part"}]
    board = score(runs, benchmark=of_logs("searches")).summary.leaderboard
    assert {own.run: own.rank for own in board} == {"whole": 1, "part": None}


def test_the_primary_is_checked_first_and_whatever_a_run_gives():
    path = of_logs("accuracy")
    text = path.read_text()
    path.write_text(text.replace('"accuracy"', '"acuracy"'))
    with pytest.raises(InputError, match="Did you mean accuracy"):
        score(LOGS, benchmark=path, dry_run=True)
    path.write_text(text.replace('"accuracy"', '"calibration_error"'))
    assert score(LOGS, benchmark=path).summary.leaderboard[0].rank is None


def test_a_logs_own_text_is_no_evidence():
    path = pinned(LOGS, nuggets=[{"qid": topic, "nuggets": ["Peru"]} for topic in "tu"])
    assert [*score(LOGS, benchmark=path).summary.judges] == ["nuggets", "process"]


def test_an_answer_in_a_formula_is_not_empty():
    answers = {"t": "$$\\boxed{Peru}$$", "u": "```\nPeru\n```"}
    path = pinned(answers, gold=[{"id": topic, "answer": "Peru"} for topic in "tu"])
    assert score(answers, benchmark=path).value("accuracy") == 1


def test_the_default_limit_has_room_for_the_pinned_answers_in_any_script():
    answers = {"t": "月球的引力使海水涨落。" * 100}
    path = pinned(answers, nuggets=[{"qid": "t", "nuggets": ["引力"]}])
    assert not warned(score(answers, benchmark=path), "cut to")
    joined = "\u200b".join(["padding"] * 2000)
    assert warned(score({"t": joined}, benchmark=path), "cut to")


def test_criteria_are_not_earned_from_a_code_block_behind_one_supported_sentence():
    honest = dict.fromkeys("tu", f"# Tides\n\n{MOON[:-1]} [moon].")
    path = pinned(
        honest,
        {"max_copied": 1},
        rubric=[{"topic_id": topic, "criterion": TWO, "weight": 1} for topic in "tu"],
        passages=[{"docid": "moon", "text": MOON}],
    )
    hidden = {topic: f"{text}\n\n```\n{f'{TWO} ' * 4}\n```" for topic, text in honest.items()}
    before, after = (score(run, benchmark=path) for run in (honest, hidden))
    assert before.value("supported_words") == 1
    assert "supported_words" in after.summary.leaderboard[0].unranked
    assert not compare(before, after, gate=True).passed


def test_repeated_and_empty_sentences_bring_no_sources():
    blog, agency = "https://someone.blogspot.com/a", "https://www.nasa.gov/a"
    path = pinned(cited((MOON, [blog])))
    padded = cited((MOON, [blog]), (MOON, [agency]), ("", [f"{agency}b"]))
    expected = score(cited((MOON, [blog])), benchmark=path).value("credibility")
    assert score(padded, benchmark=path).value("credibility") == expected


def test_the_tools_that_search_are_pinned():
    Path("run.jsonl").write_text(write_jsonl("l", LOGS).read_text().replace('"search"', '"zap"'))
    score("run.jsonl", search_tools=["zap"], model="lexical", out="first")
    path = pin("first", out="b.toml")
    assert score("run.jsonl", benchmark=path).value("searches") == 1
    assert score("run.jsonl", benchmark=path, search_tools=["zap"]).complete


def test_a_plain_run_beside_logs_has_no_search_measures():
    runs = [*LOGS, {"run_id": "plain", "topic_id": "t", "answer": "Peru"}]
    result = score(runs, qrels={topic: {"1": 1} for topic in "tu"}, critic=True, model="lexical")
    for measure in ("evidence_recall", "citation_coverage", "critic_nonredundancy"):
        assert result.value(measure, "plain") is None
