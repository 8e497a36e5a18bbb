import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuggetjudge import InputError, score
from tests.helpers import warned


def assigned(*pairs, topic="t", run="r"):
    nuggets = [
        {"text": f"fact {n}", "importance": importance, "assignment": label}
        for n, (importance, label) in enumerate(pairs)
    ]
    return {"run_id": run, "qid": topic, "answer_text": "Text.", "nuggets": nuggets}


def test_the_six_scores():
    row = assigned(
        ("vital", "support"),
        ("vital", "partial_support"),
        ("vital", "not_support"),
        ("okay", "support"),
        ("okay", "partial_support"),
    )
    frame = score(row, use_labels=True).to_frame().query("topic == 'all'")
    assert dict(zip(frame.measure, frame.value, strict=True)) == pytest.approx(
        {
            "nugget_vital": 1.5 / 3,
            "nugget_vital_strict": 1 / 3,
            "nugget_all": 3 / 5,
            "nugget_all_strict": 2 / 5,
            "nugget_weighted": 2.25 / 4,
            "nugget_weighted_strict": 1.5 / 4,
        }
    )


def test_a_topic_without_vital_nuggets_has_no_vital_score():
    rows = [assigned(("okay", "support"), topic="a"), assigned(("vital", "support"), topic="b")]
    result = score(rows, use_labels=True)
    assert result.value("nugget_vital", topic="a") is None
    assert result.value("nugget_vital") == 1
    assert warned(result, "fewer than 2 topics")


@pytest.mark.parametrize(("policy", "expected"), [("exclude", 1), ("zero", 0.5), ("fail", None)])
def test_a_failed_label_follows_the_policy(policy, expected):
    row = assigned(("vital", "support"), ("vital", "failed"))
    result = score(row, use_labels=True, unjudged=policy)
    mean = result.summary.leaderboard[0].measures["nugget_vital"]
    assert (mean.value, mean.lowest, mean.highest) == (expected, 0.5, 1)
    assert result.judgments[1].status == "unavailable"
    assert result.complete


def test_an_unknown_label_is_refused():
    with pytest.raises(InputError, match=r"nuggets\[0\].assignment.*'supported'"):
        score(assigned(("vital", "supported")), use_labels=True)


def test_runs_with_different_nuggets_are_not_compared():
    rows = [assigned(("vital", "support")), assigned(("okay", "support"), run="s")]
    with pytest.raises(InputError, match="another list of nuggets"):
        score(rows, use_labels=True)


LABELS = st.sampled_from(["support", "partial_support", "not_support", "failed"])


@given(st.lists(st.tuples(st.sampled_from(["vital", "okay"]), LABELS), min_size=1, max_size=12))
def test_scores_lie_within_their_bounds_and_strict_is_never_higher(pairs):
    measures = score(assigned(*pairs), use_labels=True).summary.leaderboard[0].measures
    for name, mean in measures.items():
        if mean.value is not None:
            assert 0 <= mean.lowest <= mean.value + 1e-12 <= mean.highest + 2e-12 <= 1 + 2e-12
            assert mean.value <= measures[name.removesuffix("_strict")].value


def test_nists_labels_give_the_published_leaderboard(rag24):
    summary = score(rag24 / "nugget_assignment.20241108.jl", use_labels=True).summary
    assert (len(summary.leaderboard), len(summary.judges["nuggets"].topics)) == (45, 21)
    assert round(summary.leaderboard[0].measures["nugget_vital_strict"].value, 4) == 0.6666
