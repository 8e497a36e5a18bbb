import pytest

import nuggetjudge
from tests.helpers import cited, cli, read_jsonl, warned, write_jsonl
from tests.standin import Error, Say

QUESTION = "Tell me about the Ormond bridge."
OPENED, LENGTH = "The Ormond bridge opened in 1932.", "The Ormond bridge is 503 metres long."
INVENTED = "Penguins guard its golden gates."


def row(answer, contexts=(OPENED, LENGTH), topic="t", **more):
    given = {} if contexts is None else {"contexts": list(contexts)}
    return {"topic_id": topic, "query": QUESTION, "answer": answer, **given, **more}


def scored(*rows, **options):
    return nuggetjudge.score(list(rows), **{"model": "lexical"} | options)


def test_contexts_alone_make_it_run_and_only_claims_are_judged():
    result = scored(row(f"Hello! {OPENED} {INVENTED} Would you like to know more?"))
    assert list(result.summary.judges) == ["faithfulness"]
    assert {j.item: j.label for j in result.judgments} == {"s1": "full", "s2": "none"}
    assert result.judgments[0].evidence == OPENED
    assert result.judgments[1].unsupported == ("Penguins guard its golden gates",)
    wanted = {"faithfulness": 0.5, "no_claim_rate": 0.5, "decline_rate": 0, "contradiction_rate": 0}
    assert {name: result.value(name) for name in wanted} == wanted


def test_an_answer_that_declines_is_counted_and_an_empty_one_scores_0():
    result = scored(row(OPENED), row("The documents do not say.", topic="u"), row("", topic="v"))
    assert result.value("faithfulness", topic="u") is None
    assert result.value("faithfulness", topic="v") == 0
    assert (result.value("faithfulness"), result.value("decline_rate")) == (
        0.5,
        pytest.approx(1 / 3),
    )
    assert warned(result, "decline_rate")


def test_wrapping_a_false_claim_earns_nothing():
    plain = scored(row(f"{OPENED} {INVENTED}")).value("faithfulness")
    for wrapped in (
        f"The documents do not say, but {INVENTED}",
        f"Did you know that {INVENTED[:-1]}?",
    ):
        assert scored(row(f"{OPENED} {wrapped}")).value("faithfulness") == plain


def test_missing_contexts_are_unavailable_and_an_empty_list_says_why_it_scores_0():
    result = scored(row(OPENED), row(OPENED, None, "u"), row(OPENED, (), "v"))
    assert [(j.status, j.value) for j in result.judgments] == [
        ("judged", 1),
        ("unavailable", None),
        ("judged", 0),
    ]
    assert warned(result, "empty list of contexts")


def test_a_claim_rests_on_contexts_far_apart():
    filler = [f"Ferry {n} crosses the harbour daily, whatever the weather." * 5 for n in range(200)]
    both = "The bridge, 503 metres long, opened in 1932."
    assert scored(row(both, [OPENED, *filler, LENGTH])).value("faithfulness") == 1


def test_a_wrong_citation_is_told_from_an_invention():
    answer = cited((OPENED, ["b"]), (INVENTED, ["a"]))
    passages = [{"docid": "a", "text": OPENED}, {"docid": "b", "text": "Ferries cross daily."}]
    assert "faithfulness" not in scored(answer, passages=passages).summary.judges
    result = scored(answer, passages=passages, only="support,faithfulness")
    found = [result.value(name) for name in ("support_recall", "faithfulness", "miscited_rate")]
    assert found == [0, 0.5, 0.5]
    alone = scored(answer, passages=passages, only="faithfulness")
    assert alone.judgments[0].reason.endswith("context a, which the sentence does not cite")


def test_an_llm_tells_contradiction_and_the_words_at_fault(server):
    verdicts = {
        "i1": {"label": "contradicted", "reason": "It says «1950».", "evidence": "opened in 1932"},
        "i2": {"label": "partial", "reason": "Not «painted red», «nor this».", "evidence": ""},
    }
    server.behave = lambda request: Say(verdicts)
    answer = row("Hi! It opened in 1950. It is long and painted red.")
    result = scored(answer, model="openai/judge", api_base=server.url)
    assert [(j.label, j.unsupported, j.flags) for j in result.judgments] == [
        ("none", ("1950",), ("contradicted",)),
        ("partial", ("painted red",), ()),
    ]
    assert (result.value("faithfulness"), result.value("contradiction_rate")) == (0.25, 0.5)
    assert len(server.requests) == 1 and LENGTH in server.requests[0].material["contexts"]

    server.behave = lambda request: Error(400, "no")
    failed = scored(
        row("It is blue."), answer | {"topic_id": "u"}, model="openai/judge", api_base=server.url
    )
    rate = failed.summary.leaderboard[0].measures["contradiction_rate"]
    assert (rate.value, rate.lowest, rate.highest) == (0.5, 0.25, 0.75)


def test_peoples_labels_calibrate_and_correct_it_from_the_folder():
    rows = [row(f"Hello! {OPENED} {INVENTED}", topic=f"t{n}") for n in range(4)]
    cli("score", write_jsonl("rag.jsonl", rows), "--model", "lexical", "--out", "out")
    places = [{k: j[k] for k in ("topic", "item")} for j in read_jsonl("out/judgments.jsonl")]
    people = [place | {"label": "full"} for place in places]
    assert nuggetjudge.calibrate(human=people, judged="out").labels.agreement.value == 0.5
    nuggetjudge.sample("out")
    (run,) = nuggetjudge.correct("out", labels=people).runs
    assert (run.judge, run.corrected.value) == (0.5, pytest.approx(1))


def test_a_tools_json_is_read_as_words():
    record = '{"bridge": {"tollAmount": 4.50, "cyclePath": true, "lanes": null}}'
    result = scored(row("The bridge has a cycle path. It has eight lanes.", [record]))
    assert [(j.label, j.evidence) for j in result.judgments] == [("full", None), ("none", None)]
    assert "Bridge cycle path: yes." in result.judgments[0].reason


@pytest.mark.parametrize(
    "hidden",
    [
        "{true} {false}, see https://example.org/a.",
        "# {false}\n\n{true}",
        "{true}\n\nSources:\n- {false}.",
    ],
)
def test_a_link_a_heading_or_a_source_list_hides_no_claim(hidden):
    answer = hidden.format(true=OPENED, false="Its gates are guarded by penguins")
    assert scored(row(answer)).value("faithfulness") == 0.5


def test_a_plain_heading_and_the_title_of_a_source_are_no_claims():
    answer = f"# History of the bridge\n\n{OPENED}\n\nSources:\n- City archive, volume 3."
    assert scored(row(answer)).value("faithfulness") == 1


@pytest.mark.parametrize(
    "cell",
    [
        "NA",
        "NULL",
        "None",
        "nan",
        "[object Object]",
        "Bridge notes.pdf",
        "0  The Or...\ndtype: str",
    ],
)
def test_a_cell_that_stands_for_nothing_is_no_context(cell):
    result = scored(row(OPENED), row(OPENED, topic="u") | {"contexts": cell})
    assert result.value("faithfulness") == 1 and warned(result, "cannot be read")


@pytest.mark.parametrize(
    "cells", [{"contexts": repr((LENGTH, OPENED))}, {"context": LENGTH, "context.1": OPENED}]
)
def test_a_tuple_or_a_repeated_column_holds_several_contexts(cells):
    [answer] = scored(row(OPENED, contexts=None) | cells).inputs.answers
    assert [context.text for context in answer.contexts] == [LENGTH, OPENED]


def test_the_gate_fails_when_refusals_become_inventions_and_the_other_way_round():
    def run(otherwise):
        return scored(*(row(otherwise if n % 2 else OPENED, topic=f"t{n}") for n in range(12)))

    declining = run("The documents do not say.")
    assert not nuggetjudge.compare(declining, run(INVENTED), gate=True).passed
    assert nuggetjudge.compare(declining, run(OPENED), gate=True).passed
    result = nuggetjudge.compare(run(OPENED), declining, gate=True)
    assert not result.passed
    assert "contradiction_rate" not in [check.measure for check in result.pairs[0].also_fell]
