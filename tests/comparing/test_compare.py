import json

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

import nuggetjudge
from nuggetjudge import InputError, assert_no_regression, assert_score, compare
from nuggetjudge.cli import app
from nuggetjudge.comparing.gate import decide, decide_further
from nuggetjudge.report.comparison import comparison_lines
from nuggetjudge.stats.paired import told_apart
from tests.helpers import cited

WORDS = ["alpha", "bravo", "charlie", "delta"]


def cli(*arguments, status=0):
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == status
    return done.output


def scored(found, run="r", words=WORDS, **options):
    """A run that has `found[i]` of topic i's nuggets."""
    answers = [
        {"run_id": run, "topic_id": f"t{i}", "answer": " ".join(["nothing", *words[:number]])}
        for i, number in enumerate(found)
    ]
    nuggets = {f"t{i}": words for i in range(len(found))}
    return nuggetjudge.score(answers, nuggets=nuggets, model="lexical", **options)


def supported(docids, **options):
    answers = [
        cited(("Tides follow the Moon.", ["moon"]), ("Wind makes waves.", [docid]), topic=f"t{i}")
        for i, docid in enumerate(docids)
    ]
    passages = {"moon": "Tides follow the Moon.", "wind": "Wind makes waves."}
    return nuggetjudge.score(answers, passages=passages, model="lexical", **options)


def test_the_difference_matches_scipy():
    old, new = [1, 2, 0, 3, 1, 2, 2, 0], [3, 2, 2, 4, 0, 4, 3, 1]
    [found] = compare(scored(old), scored(new), measure="nugget_all").pairs[0].differences
    old, new = np.array(old) / 4, np.array(new) / 4
    assert (found.low, found.high) == pytest.approx(stats.ttest_rel(new, old).confidence_interval())
    exact = stats.permutation_test((new - old,), np.mean, permutation_type="samples")
    assert found.p == found.p_corrected == pytest.approx(exact.pvalue)
    assert (found.wins, found.losses, found.ties) == (6, 1, 1)
    assert [move.topic for move in found.fell] == ["t4"]


def test_a_flat_mean_does_not_hide_a_seesaw():
    scored([4, 0] * 4, out="a"), scored([0, 4] * 4, out="b")
    shown = cli("compare", "a", "b")
    assert "+0.0000" in shown and "a seesaw" in shown
    assert "Gained 16 nuggets" in shown and "Lost 16 nuggets" in shown


@pytest.mark.parametrize("topics", [5, 21, 100])
@pytest.mark.parametrize("kind", ["smooth", "right or wrong", "skewed"])
def test_equal_systems_seldom_fail_the_gate(topics, kind):
    random = np.random.default_rng(topics)
    ease = random.beta(*((0.3, 2) if kind == "skewed" else (2, 2)), (600, topics))
    items = 1 if kind == "right or wrong" else 12
    gains = (random.binomial(items, ease) - random.binomial(items, ease)) / items
    failed = np.mean([decide("m", own.tolist(), 0, 1).outcome == "failed" for own in gains])
    assert failed <= 0.05


def test_the_gate_has_its_own_status_and_a_margin():
    scored([4, 4, 3, 4, 4, 3], out="a"), scored([3, 3, 2, 2, 3, 2], out="b")
    assert "FAILED" in cli("compare", "a", "b", "--gate", status=4)
    assert not compare("a", "b", margin=0.1).passed
    assert compare("a", "b", margin=0.5).pairs[0].gate[0].outcome == "passed"
    assert compare("a", "b", margin=0.3).pairs[0].gate[0].outcome == "undecided"
    assert compare("b", "a", gate=True).passed
    assert compare("a", "a", gate=True).passed
    assert compare("a", "b").passed


def test_breaking_the_judge_does_not_pass_the_gate():
    result = compare(supported(["wind"] * 4), supported(["lost"] * 4), gate=True)
    [pair] = result.pairs
    assert pair.differences[0].difference == 0
    assert pair.gate[0].difference == -0.5
    assert not result.passed
    assert {(change.item, change.after) for change in pair.lost} == {("wind", "not cited")}


def test_different_signatures_are_refused_and_dropped_topics_count():
    before, after = scored([4] * 8), scored([4] * 2)
    assert "topics" in compare(before, after).warnings[0]
    with pytest.raises(InputError, match="signatures differ"):
        compare(before, after, gate=True)
    assert not compare(before, after, gate=True, allow_different_signatures=True).passed


def test_runs_in_one_folder():
    answers = [
        {"run_id": run, "topic_id": topic, "answer": text}
        for run, text in {"x": "alpha", "y": "bravo", "z": "alpha bravo"}.items()
        for topic in "12"
    ]
    nuggetjudge.score(answers, nuggets=dict.fromkeys("12", WORDS), model="lexical", out="o")
    assert [(p.before, p.after) for p in compare("o", runs="y").pairs] == [("y", "x"), ("y", "z")]
    assert compare("o:x", "o:z") == compare("o", runs="x,z")
    assert json.loads(cli("compare", "o:x", "o:z", "--json"))["pairs"][0]["after"] == "z"
    for arguments, message in (
        (["o"], "--runs"),
        (["o:x", "o:q"], "no run 'q'"),
        (["p"], "folder"),
    ):
        with pytest.raises(InputError, match=message):
            compare(*arguments)


def test_markdown_keeps_text_as_text():
    words = ["<img src=x> [a](https://e.example) | @team `b`"]
    scored([1, 1], words=words, out="a"), scored([0, 0], words=words, out="b")
    from markdown_it import MarkdownIt

    page = MarkdownIt().enable("table").render(cli("compare", "a", "b", "--markdown"))
    assert "<table>" in page and "&lt;img src=x&gt;" in page
    assert not any(markup in page for markup in ("<img", "<a ", "<code", "@team", "https://"))


def test_assertions_say_what_is_wrong():
    result = scored([4, 1])
    assert_score(result, "nugget_all", at_least=0.625, at_most=0.625)
    with pytest.raises(AssertionError, match=r"(?s)0.6250; wanted at least 0.9.*t1.*none: bravo"):
        assert_score(result, "nugget_all", at_least=0.9)
    with pytest.raises(AssertionError, match="unjudged"):
        assert_score(supported(["lost"]), "support_precision", at_least=0.9)
    assert_no_regression(result, result)
    with pytest.raises(AssertionError, match="Lost 12 nuggets"):
        assert_no_regression(scored([4] * 3), scored([0] * 3))


@pytest.mark.parametrize("topics", [5, 10, 21])
def test_one_collapse_does_not_excuse_losses_everywhere(topics):
    gains = [-0.02] * (topics - 1) + [-0.9]
    found = decide("m", gains, 0, 1)
    assert found.high > 0 and found.outcome == "failed"
    assert decide("m", gains, 0.05, 1).outcome == "undecided"


def test_topics_without_a_score_count_alike_on_both_sides():
    gold = {str(topic): "Peru" for topic in range(12)}
    before, after = (
        nuggetjudge.score(
            {t: "Peru" * (int(t) % 2 == odd) for t in gold}, gold=gold, model="lexical"
        )
        for odd in (0, 1)
    )
    assert compare(before, after, measure="set_f1", gate=True).pairs[0].gate[0].difference == 0


def test_gates_that_would_mean_nothing_are_refused():
    blind = nuggetjudge.score(
        [cited(("Wind.", ["lost"]), topic=topic) for topic in "12"],
        passages={"moon": "Moon."},
        model="lexical",
    )
    with pytest.raises(InputError, match="judged nothing"):
        compare(blind, blind, gate=True)
    answers = [
        {"run_id": run, "topic_id": topic, "answer": text}
        for run, text in {"old": "Peru\nConfidence: 90%", "new": "Chad"}.items()
        for topic in "12"
    ]
    both = nuggetjudge.score(answers, gold=dict.fromkeys("12", "Peru"), model="lexical")
    with pytest.raises(InputError, match="baseline"):
        compare(both, gate=True)
    with pytest.raises(InputError, match="whole run"):
        compare(both, runs="old,new", measure="calibration_error")
    with pytest.raises(AssertionError, match="no value"):
        assert_score(both, "calibration_error", run="new", at_most=0.5)


def shop(answer, topics=10, **options):
    """A run whose `answer(number, fact)` gives a topic's sentences, each with its citations."""
    facts = {f"t{n}": f"Parcel {WORDS[n % 4]} leaves after {n + 2} hours." for n in range(topics)}
    rows = [
        cited(*answer(n, (fact, [topic])), topic=topic, team="ab"[n % 2])
        for n, (topic, fact) in enumerate(facts.items())
    ]
    nuggets = {topic: [fact] for topic, fact in facts.items()}
    return nuggetjudge.score(rows, nuggets=nuggets, passages=facts, model="lexical", **options)


def honest(_, fact):
    return [fact]


def inventing(_, fact):
    return [(fact[0], []), ("Owls sing opera.", fact[1])]


def readings(result):
    return {found.measure: found.reading for found in result.pairs[0].differences}


@pytest.mark.parametrize("topics", [5, 10])
def test_a_collapse_on_another_measure_is_named_and_fails_under_all(topics):
    shop(honest, topics, out="a"), shop(inventing, topics, out="b")
    verdict = " ".join(cli("compare", "a", "b", "--gate").split("The gate passed.")[1].split())
    assert "clearly fell" in verdict and "support_precision (-1.000)" in verdict
    assert "Gate on support_recall, gain -1.0000" in cli(
        "compare", "a", "b", "--gate", "--measure=all", status=4
    )
    found = readings(compare("a", "b", gate=True, measure="all"))
    assert found["support_recall"].startswith("worse") and found["nugget_all"] == "same"
    assert compare("b", "a", gate=True, measure="all").passed


def test_the_reading_follows_the_verdict():
    good, partly = shop(honest), shop(lambda n, fact: [fact] * (n > 3))
    assert readings(compare(good, partly))["nugget_vital_strict"] == "could be chance"
    for measure in (None, "all"):
        result = compare(good, partly, gate=True, measure=measure)
        assert not result.passed
        assert readings(result)["nugget_vital_strict"] == "worse, by the gate's test"
    assert "could be chance" not in "".join(comparison_lines(compare(good, partly, gate=True)))
    tolerated = compare(scored([4] * 12), scored([3] * 12), margin=0.5)
    assert tolerated.passed and {*readings(tolerated).values()} == {"a loss within the margin"}
    blinded = compare(supported(["wind"] * 4), supported(["lost"] * 4), gate=True)
    assert "unjudged" in readings(blinded)["support_precision"]


@pytest.mark.parametrize(("topics", "items"), [(6, 1), (10, 12)])
def test_equal_systems_seldom_fail_on_any_of_many_measures(topics, items):
    random, failed = np.random.default_rng(topics), []
    for ease in random.beta(2, 2, (500, 12, topics)):
        main, *rest = (
            (random.binomial(items, ease) - random.binomial(items, ease)) / items
        ).tolist()
        further = decide_further({n: ("m", gains) for n, gains in enumerate(rest)}, 0).values()
        failed.append(any(c.outcome == "failed" for c in (decide("m", main, 0, 1), *further)))
    assert np.mean(failed) <= 0.05


def test_all_refuses_a_run_that_a_judge_did_not_see():
    with pytest.raises(InputError, match="support did not run again"):
        compare(shop(honest), shop(inventing, only="nuggets"), gate=True, measure="all")


def test_slices():
    good = shop(honest, 16)
    half = shop(lambda n, fact: inventing(n, fact) if n % 2 else [fact], 16)
    result = compare(good, half, measure="support_recall", by="team")
    found = {pair.slice.get("team"): pair.differences[0].difference for pair in result.pairs}
    assert found == {None: -0.5, "a": 0, "b": -1}
    assert "B:r, team=b" in "".join(comparison_lines(result))
    assert compare(good, half, measure="all", gate=True, where={"team": "a"}).passed
    [pair] = compare(good, half, measure="all", gate=True, where={"team": "b"}).pairs
    assert {change.topic for change in pair.lost} == {f"t{n}" for n in range(1, 16, 2)}
    assert any(check.outcome == "failed" for check in pair.gate)


def test_a_gain_in_one_slice_does_not_hide_a_collapse_in_another():
    odd, even = (shop(lambda n, fact, kept=kept: [fact] * (n % 2 == kept), 12) for kept in (1, 0))
    assert compare(odd, even, gate=True).passed
    assert not compare(odd, even, gate=True, by="team").passed


def test_the_report_and_compare_use_one_test():
    for old, new in (
        ([1, 2, 0, 3, 1, 2], [2, 4, 1, 4, 4, 3]),
        ([1, 2, 0, 2, 1, 2], [3, 4, 2, 4, 3, 1]),
    ):
        apart = readings(compare(scored(old), scored(new), measure="nugget_all"))["nugget_all"]
        assert (apart == "better") == (told_apart([old, new])[1, 0] == 1)
