import pytest

import nuggetjudge
from tests.helpers import warned
from tests.standin import Say

OPENED, STEEL = "The Ormond bridge opened in 1932.", "Its arch weighs 39,000 tonnes."
TOLL, NOISE = "Drivers pay a toll southbound.", "Ferries cross the harbour daily."
MEASURES = ("completeness", "correctness", "context_recall", "context_precision")


def row(answer, contexts=None, reference=f"{OPENED} {STEEL} {TOLL}", topic="t", **more):
    given = {"contexts": contexts, "reference": reference, "query": "Describe the bridge."} | more
    return {"topic_id": topic, "answer": answer} | {k: v for k, v in given.items() if v is not None}


def scored(*rows, **options):
    return nuggetjudge.score(list(rows), **{"model": "lexical"} | options)


def test_each_missed_fact_was_never_retrieved_or_not_used():
    answer = row(f"{OPENED} Penguins guard it.", [OPENED, STEEL, NOISE, "Bats fly."])
    result = scored(answer, only="completeness")
    assert [result.value(name) for name in MEASURES] == pytest.approx([1 / 3, 1 / 2, 2 / 3, 1 / 2])
    facts = {j.item: j.claim for j in result.judgments if j.judge == "completeness"}
    assert facts == {"n0": OPENED, "n1": STEEL, "n2": TOLL}
    lost = [result.value(f"facts_{why}") for why in ("never_retrieved", "not_used")]
    assert lost == pytest.approx([1 / 3, 1 / 3])


@pytest.mark.parametrize(
    ("contexts", "blamed"), [([OPENED], "retriever's"), ([OPENED, STEEL, TOLL], "generator's")]
)
def test_the_diagnosis_comes_first(contexts, blamed):
    assert blamed in scored(row(OPENED, contexts)).summary.leaderboard[0].findings[0]


def test_a_reference_alone_is_enough():
    assert list(scored(row(OPENED)).summary.judges) == ["completeness", "correctness"]


@pytest.mark.parametrize(
    ("query", "reference", "right", "wrong"),
    [
        ("What is the capital of France?", "Paris", "Paris", "Lyon"),
        (
            "What is the capital of Peru?",
            "Lima",
            "The capital of Peru is Lima.",
            "The capital of Peru is Cusco.",
        ),
        ("Is the bridge open?", "Yes", "Yes.", "No."),
    ],
)
def test_a_terse_reference(query, reference, right, wrong):
    for answer, wanted in ((right, 1), (wrong, 0)):
        result = scored(row(answer, reference=reference, query=query))
        assert (result.value("completeness"), result.value("correctness")) == (wanted, wanted)


def test_declining_and_skipping_score_0_and_a_missing_reference_does_not():
    declining = row("I don't know whether the Ormond bridge opened.", reference=OPENED, run_id="a")
    rows = [declining, row(OPENED, reference=OPENED, topic="u", run_id="a")]
    result = scored(*rows, row(OPENED, reference=None, run_id="b"))
    assert [result.value("completeness", "a", topic) for topic in "tu"] == [0, 1]
    assert [result.value("completeness", "b", topic) for topic in "tu"] == [None, 0]
    assert warned(result, "no reference")


def test_every_engine_gets_the_same_facts_and_the_folder_keeps_them(server):
    server.behave = lambda request: Say(request.verdicts("partial"))
    answer = row(OPENED, [OPENED, NOISE])
    result = scored(answer, model="openai/judge", api_base=server.url, out="out")
    assert [result.value(name) for name in MEASURES] == [0.5] * 4
    ours, theirs = (
        [(j.key, j.claim, j.content_hash) for j in found.judgments]
        for found in (nuggetjudge.Scores.load("out"), scored(answer))
    )
    assert ours == theirs


def test_a_battle_is_decided_by_references_and_contexts():
    rows = [
        row(OPENED, [OPENED], run_id="thin"),
        row(f"{OPENED} {TOLL}", [OPENED, TOLL], run_id="full"),
    ]
    result = nuggetjudge.battle(rows, model="lexical")
    assert "2/3 completeness + 1/3 faithfulness" in result.decided_by
    assert result.leaderboard[0].run == "full"


def test_where_the_reference_declines_so_should_the_answer():
    unanswerable = {"contexts": [NOISE], "reference": "The documents do not say."}
    rows = [row("I don't know.", **unanswerable), row(TOLL, topic="u", **unanswerable)]
    result = scored(*rows, row("Hello", [NOISE], "Hello", "v"), out="out")
    assert [result.value("completeness", topic=topic) for topic in "tuv"] == [1, 0, 1]
    assert result.value("context_recall", topic="t") is None
    nuggetjudge.sample("out")
    people = [{"topic": "v", "item": "n0", "label": "partial"}]
    assert nuggetjudge.correct("out", labels=people).runs[0].corrected.value == pytest.approx(0.5)


def test_each_turn_meets_its_own_reference():
    rye, price = "The mill grinds rye.", "Tickets cost four dollars."
    for replies, wanted in (((rye, price), 1), ((price, rye), 0)):
        turns = [
            {"conversation_id": "c", "turn": n, "question": "Well?", "answer": a, "reference": r}
            for n, (a, r) in enumerate(zip(replies, (rye, price), strict=True))
        ]
        result = nuggetjudge.score(turns, model="lexical")
        assert result.value("completeness") == result.value("correctness") == wanted


def test_references_that_are_placeholders_or_differ_between_runs_are_named():
    rows = [
        {"run_id": run, "topic_id": topic, "answer": "It grinds rye.", "reference": reference}
        for run, known in (("a", "It grinds rye."), ("b", "It grinds oats."))
        for topic, reference in (("t", known), ("u", "N/A"))
    ]
    result = nuggetjudge.score(rows, model="lexical")
    assert result.value("completeness", run="a") == 1
    assert warned(result, "without a reference") and warned(result, "different references for t")
