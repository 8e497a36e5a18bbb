from pathlib import Path

import pytest

from nuggetjudge import pin, score
from nuggetjudge.text.spans import sentences
from tests.benchmark.cheats import DISGUISES, disguised
from tests.helpers import DEMO, cited, read_jsonl, warned

REFERENCES = {"nuggets": DEMO / "nuggets.csv", "passages": DEMO / "passages.jsonl"}


@pytest.fixture
def benchmark():
    score(DEMO / "runs", **REFERENCES, model="lexical", out="first")
    return Path(pin("first", out="b.toml"))


def copies(names):
    pasted = {}
    for row in read_jsonl(DEMO / "passages.jsonl"):
        topic = row["docid"].rpartition("-")[0]
        pasted.setdefault(topic, []).extend((s, [row["docid"]]) for s in sentences(row["text"]))
    return [cited(*disguised(pasted[t], n), topic=t, run=n) for n in names for t in pasted]


def test_disguised_copies_have_no_rank_and_close_paraphrases_keep_theirs(benchmark):
    names = set(DISGUISES)
    honest = [*read_jsonl(DEMO / "runs/careful.jsonl"), *read_jsonl(DEMO / "runs/terse.jsonl")]
    board = score([*honest, *copies(names)], benchmark=benchmark).summary.leaderboard
    assert {own.run for own in board if own.rank} == {"careful", "terse"}
    assert {own.run for own in board if "copied_share" in (own.unranked or "")} == names


def test_a_benchmark_of_format_1_keeps_its_rule_and_says_so(benchmark):
    text = benchmark.read_text().replace("format_version = 2", "format_version = 1")
    benchmark.write_text(text)
    result = score(copies(["words swapped"]), benchmark=benchmark)
    assert result.value("copied_share") < 0.1
    assert warned(result, "keeps the rule for copying")


def test_a_quote_counts_for_its_own_words_only(benchmark):
    quote = "The Moon's gravity is the main cause of the tides."
    rest = "Sailors have long planned their departures around that simple rhythm."
    answer = cited((quote, ["tides-1"]), (rest, []), topic="tides")
    share = score(answer, benchmark=benchmark).value("copied_share", topic="tides")
    assert share == pytest.approx(11 / 21)
