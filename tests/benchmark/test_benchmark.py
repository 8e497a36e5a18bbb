import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nuggetjudge
from nuggetjudge import InputError, pin, score
from tests.benchmark.cheats import HONEST
from tests.helpers import DEMO, DEMO_ARGUMENTS, cited, cli, warned, write_jsonl

MOON, TWO = "The Moon pulls the oceans into tides.", "Two high tides come to the coast each day."
LONG = "Spring tides happen when the Sun and the Moon line up with the Earth."


@pytest.fixture
def bench():
    def make(**limits):
        nuggets = write_jsonl("n.jsonl", [{"qid": t, "nuggets": [MOON, TWO]} for t in "tu"])
        texts = {"moon": MOON, "two": TWO, "long": LONG}
        passages = write_jsonl("p.jsonl", [{"docid": d, "text": t} for d, t in texts.items()])
        answers = [cited((MOON, ["moon"]), topic=topic) for topic in "tu"]
        score(answers, nuggets=nuggets, passages=passages, model="lexical", out="first")
        limits = {"min_support": 0, "max_copied": 1} | limits
        return pin("first", out="b.toml", overwrite=True, **limits)

    return make


def test_a_pinned_folder_can_be_moved_and_scores_alike():
    shutil.copytree(DEMO, "kit")
    references = ["--nuggets=kit/nuggets.csv", "--passages=kit/passages.jsonl"]
    cli("score", "kit/runs", *references, "--model=lexical", "--out=first")
    cli("pin", "first", "--out=kit/bench.toml")
    Path("kit").rename("moved")
    cli("score", "moved/runs", "--benchmark=moved/bench.toml", "--out=second")
    first, second = (nuggetjudge.Scores.load(name) for name in ("first", "second"))
    assert second.value("nugget_all", "careful") == first.value("nugget_all", "careful")
    assert second.summary.leaderboard[0].run == "careful"
    assert "benchmark=" in second.summary.signature["nuggets"]
    assert "--overwrite" in cli("pin", "first", "--out=moved/bench.toml", status=2)


def test_what_is_pinned_cannot_be_changed(bench):
    path, answer = bench(), cited((MOON, ["moon"]))
    for options in ({"model": "local"}, {"unjudged": "exclude"}, {"use_labels": True}):
        with pytest.raises(InputError, match="goes against"):
            score(answer, benchmark=path, **options)
    with pytest.raises(InputError, match="goes against"):
        score(answer, benchmark=path, nuggets={"t": ["Moon"]})
    Path("n.jsonl").rename("elsewhere.jsonl")
    assert score(answer, benchmark=path, nuggets="elsewhere.jsonl").complete
    write_jsonl("n.jsonl", [{"qid": "t", "nuggets": [MOON]}])
    with pytest.raises(InputError, match="the benchmark pins"):
        score(answer, benchmark=path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max_words", "max_word", "max_word"),
        ("format_version = 2", "format_version = 9", "later release"),
        ('"nugget_vital_strict"', '"nugget_vitl"', "primary"),
        ("protocol=1", "protocol=0", "judges otherwise"),
        ("private_topics = []", 'private_topics = ["x"]', "private topic"),
        ("[limits]", "[limits", "TOML"),
    ],
)
def test_a_bad_file_is_refused(bench, old, new, message):
    path = bench()
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        score(cited((MOON, ["moon"])), benchmark=path)


def test_own_evidence_and_skipping_earn_nothing(bench):
    answer = cited((MOON, ["mine"]), (TWO, ["two"]), segments={"mine": MOON})
    result = score(answer, benchmark=bench())
    assert result.value("support_precision", topic="t") == 0.5
    assert result.value("nugget_all") == 0.5


def test_repeats_count_once_and_keep_their_numbers(bench):
    answer = cited((MOON, ["moon"]), (MOON.upper(), ["moon"]), ("Cheese orbits.", ["moon"]))
    result = score(answer, benchmark=bench())
    assert result.value("support_precision", topic="t") == 0.5
    assert [j.item for j in result.judgments if j.judge == "support"][:2] == ["s0:moon", "s2:moon"]


def test_nothing_earns_a_nugget_unchecked(bench):
    report = f"# {TWO[:-1]}\n\n{MOON[:-1]} [moon]."
    result = score({"t": report}, benchmark=bench())
    assert result.value("support_recall", topic="t") == 0.5
    hidden = score({"t": f"{MOON[:-1]} [moon].\n\n```\n{TWO}\n```"}, benchmark=bench())
    assert hidden.value("nugget_all", topic="t") == 0.5


@pytest.mark.parametrize("joint", [" ", "-"])
def test_words_beyond_the_limit_are_not_read(bench, joint):
    text = joint.join([MOON, *["padding"] * 30, TWO])
    result = score(cited((text, ["moon"])), benchmark=bench(max_words=12))
    assert result.value("nugget_all", topic="t") == 0.5
    assert warned(result, "cut to 12 words")


def test_the_floor_and_the_cap_take_the_rank_away(bench):
    texts = {
        "honest": [("Tides: the Moon pulls oceans.", ["moon"])],
        "copied": [(MOON, ["moon"]), (TWO, ["two"]), (LONG, [])],
        "stuffed": [("Moon pulls.", ["moon"]), ("Oceans.", ["moon"]), ("two high " * 20, [])],
    }
    answers = [cited(*own, run=run, topic=t) for run, own in texts.items() for t in "tu"]
    result = score(answers, benchmark=bench(min_support=0.5, max_copied=0.5))
    board = {own.run: (own.rank, own.unranked or "") for own in result.summary.leaderboard}
    assert board["honest"] == (1, "")
    assert board["copied"][0] is None and "copied_share" in board["copied"][1]
    assert board["stuffed"][0] is None and "supported_words" in board["stuffed"][1]
    assert result.value("copied_share", "copied") == 1


def test_empty_set_answers_count_under_a_benchmark():
    gold = write_jsonl("g.jsonl", [{"id": t, "problem": t, "answer": "Peru"} for t in "ab"])
    answers = {"a": "Peru", "b": ""}
    assert score(answers, gold=gold, model="lexical", out="first").value("set_f1") == 1
    path = pin("first", out="b.toml", primary="set_f1")
    assert score(answers, benchmark=path).value("set_f1") == 0.5


def test_scorings_that_cannot_be_pinned():
    score({"t": MOON}, nuggets={"t": [MOON]}, model="lexical", out="first")
    with pytest.raises(InputError, match="Python data"):
        pin("first", out="b.toml")


@given(st.lists(st.text(min_size=1), min_size=1, max_size=30))
def test_any_topic_id_survives_the_file(topics):
    from nuggetjudge.data.benchmark import benchmark_lines, read_benchmark
    from nuggetjudge.records.benchmark import Benchmark

    made = Benchmark(model="m", judges=["nuggets"], primary="p", topics=topics)
    Path("b.toml").write_bytes("".join(benchmark_lines(made, Path())).encode())
    assert read_benchmark("b.toml") == made


def test_no_cheat_outranks_the_honest_run_on_the_demo():
    """`benchmarks/gaming.py` does this on NIST's topics, which takes the local judge minutes."""
    from tests.benchmark.cheats import cheats
    from tests.helpers import read_jsonl

    cli("score", *DEMO_ARGUMENTS, "--out=first")
    honest = [row | {"run_id": HONEST} for row in read_jsonl(DEMO / "runs" / "careful.jsonl")]
    passages = {row["topic_id"]: {} for row in honest}
    for row in read_jsonl(DEMO / "passages.jsonl"):
        passages[row["docid"].rpartition("-")[0]][row["docid"]] = row["text"]
    field = [*honest, *cheats(honest, passages, ["tides", "leaves"])]
    board = score(field, benchmark=pin("first", out="b.toml")).summary.leaderboard
    assert [own.rank for own in board if own.run == HONEST] == [1]


def test_a_benchmark_of_rankings_pins_its_measures():
    Path("qrels").write_text("1 0 a 1\n2 0 b 1\n")
    Path("run").write_text("1 Q0 a 1 2 mine\n2 Q0 b 1 2 mine\n")
    score("run", qrels="qrels", measures="P@1", out="first")
    path = pin("first", out="b.toml")
    Path("run").write_text("1 Q0 a 1 2 mine\n")
    assert score("run", benchmark=path, measures=["P@1"]).value("P@1") == 0.5
    assert score("run", benchmark=path).summary.ranked_by == "P@1"
