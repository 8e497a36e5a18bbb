import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuggetjudge import InputError, score
from tests.helpers import warned
from tests.standin import Say

ANSWER = {"t": "Tides follow the Moon. Bread needs yeast."}
MET, UNMET, STYLE = (
    "Mentions that tides follow the Moon",
    "States that owls hunt",
    "Uses a calm tone",
)


def graded(*criteria, answer=ANSWER, **options):
    rubric = {
        "t": [dict(zip(("text", "weight", "axis", "tier"), c, strict=False)) for c in criteria]
    }
    return score(answer, rubric=rubric, **{"model": "lexical"} | options)


def test_a_worked_example_with_an_llm(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    server.behave = lambda r: Say({k: {"label": text.split()[0]} for k, text in r.items.items()})
    result = graded(
        ("full a", 5, "facts", "mandatory"),
        ("partial b", 3, "facts", "mandatory"),
        ("none c", 2, "style"),
        ("full fault", -4, "style", "mandatory"),
        ("partial fault", -1, "style"),
        ("none fault", -5, "style", "mandatory"),
        model="openai/standin",
        api_base=server.url,
    )
    assert result.value("rubric_compliance") == pytest.approx((5 + 1.5 - 4 - 0.5) / 10)
    assert result.value("rubric_compliance_strict") == pytest.approx((5 - 4) / 10)
    assert result.value("rubric_mandatory_failed") == 2
    axes = result.summary.leaderboard[0].breakdown["axis"]
    assert axes["facts"]["rubric_compliance"].value == pytest.approx(6.5 / 8)
    assert axes["style"]["rubric_failure_rate"].value == 0.75


def test_compliance_is_not_clipped_and_an_empty_answer_scores_0():
    criteria = (UNMET, 2), ("Claims that bread needs yeast", -3)
    assert graded(*criteria).value("rubric_compliance") == -1.5
    assert graded(*criteria, answer={"t": ""}).value("rubric_compliance") == 0


@pytest.mark.parametrize("policy", ["exclude", "zero"])
def test_an_unjudged_fault_does_not_raise_the_score(policy):
    result = graded((MET, 4), (STYLE, -1), unjudged=policy)
    mean = result.summary.leaderboard[0].measures["rubric_compliance"]
    assert (mean.value, mean.lowest, mean.highest) == (0.75, 0.75, 1)
    assert result.complete
    assert warned(result, "need an LLM")


@given(st.lists(st.tuples(st.sampled_from([MET, UNMET, STYLE]), st.integers(-5, 5)), min_size=1))
def test_every_mean_lies_within_its_bounds(criteria):
    for mean in graded(*criteria).summary.leaderboard[0].measures.values():
        assert mean.value is None or mean.lowest - 1e-9 <= mean.value <= mean.highest + 1e-9


def test_the_local_judge_grades_facts_and_leaves_the_rest():
    criteria = (
        (MET, 1),
        (UNMET, 1),
        (MET, 1, "Synthesis of Information"),
        ("The response omits tides", -1),
    )
    assert [j.label for j in graded(*criteria, model="local").judgments] == [
        "full",
        "none",
        None,
        None,
    ]


def test_a_weight_must_be_a_number():
    with pytest.raises(InputError, match=r"criteria\[0\].weight.*expected a number"):
        graded((MET, "high"))


def test_trec_rag_2026_loads_whole(data):
    folder = data / "trec-rag-2026"
    result = score(
        {"683a58c9a7e7fe4e7695846f": "Ceva's theorem."},
        rubric=folder / "research-rubrics-dev-rubrics.jsonl",
        topics=folder / "research-rubrics-topics-dev.tsv",
        model="lexical",
    )
    assert (len(result.judgments), sum(j.weight < 0 for j in result.judgments)) == (755, 97)


def test_deepresearch_bench_weighs_criteria_by_their_dimension(data):
    rubric = data / "agents/deepresearch-bench/criteria.jsonl"
    judgments = score({"100": "A paper."}, rubric=rubric, model="lexical").judgments
    assert sum(j.weight for j in judgments) == pytest.approx(1)
    assert sum(j.weight for j in judgments if j.axis == "insight") == pytest.approx(0.4)


@pytest.mark.parametrize("model", ["lexical", "local"])
def test_question_nuggets(model):
    asked = [
        ("Which countries border Andorra?", "AND", ["France", "Spain"], "full"),
        ("Which countries border Andorra?", "AND", ["France", "Italy"], "partial"),
        ("Which countries border Andorra?", "OR", ["Italy", "Spain"], "full"),
        ("When did Andorra adopt its constitution?", "OR", ["1993"], "full"),
        ("When did Andorra adopt its constitution?", "OR", ["1814"], "none"),
    ]
    bank = [
        {"question": q, "aggregator_type": kind, "answers": [{"answer": a} for a in answers]}
        for q, kind, answers, _ in asked
    ]
    answer = (
        "The countries France and Spain border Andorra. Andorra adopted its constitution in 1993."
    )
    nuggets = [{"metadata": {"topic_id": "t"}, "nugget_bank": bank}]
    result = score({"t": answer}, nuggets=nuggets, model=model)
    assert [j.label for j in result.judgments] == [label for *_, label in asked]
