from pathlib import Path

import pytest

from nuggetjudge import InputError, calibrate, extract, score
from tests.data.documents.files import laid_out_pdf

PASSAGES = {
    "a#0": "Ocean tides are caused by the Moon's gravity. Subscribe to our newsletter.",
    "a#1": "Spring tides occur at full moon (twice a month), which sailors know well.",
    "b#0": "Why Tides Matter To Every Big Town\nThe gravity of the Moon causes the ocean tides.",
    "c#0": "Sourdough bread needs a long rise to taste sour.",
}


def test_statements_are_chosen_shortened_merged_and_weighed():
    own = extract(passages=PASSAGES, topics={"t": "What causes tides?"}).topics["t"]
    first, second = own.nuggets
    assert "gravity" in first.text
    assert (first.importance, sorted(first.docids)) == ("vital", ["a#0", "b#0"])
    assert (second.text, second.importance) == ("Spring tides occur at full moon", "okay")
    assert second.quote == PASSAGES["a#1"]
    assert [entry.why for entry in own.dropped] == ["merged"]


def test_a_reference_answer_has_vital_nuggets():
    reference = {"qid": "t", "query": "What causes tides?", "answer": PASSAGES["a#0"]}
    (nugget,) = extract(reference=reference).topics["t"].nuggets
    assert (nugget.importance, nugget.drawn_from) == ("vital", ())


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"passages": PASSAGES}, "names no topic"),
        ({"passages": [{"docid": "d", "text": "x", "qid": "t"}]}, "no question is known for t"),
        ({"passages": PASSAGES, "search": True}, "--topics"),
        ({}, "give one source"),
        ({"passages": PASSAGES, "model": "lexical"}, "cannot extract"),
    ],
)
def test_bad_usage(given, message):
    with pytest.raises(InputError, match=message):
        extract(**given)


def test_the_study_ranks_runs_and_counts_covered_nuggets(data, server, monkeypatch):
    from tests.extraction.extractor import behave

    monkeypatch.setenv("OPENAI_API_KEY", "none")
    server.behave = lambda request: None if "answer" in request.material else behave(request)
    llm = {"model": "openai/standin", "api_base": server.url}
    result = calibrate("trec-rag-2024-extraction", sample=1, resamples=20, **llm)
    assert result.measures["nugget_all"].runs == 45
    assert (
        result.figures["covered_in_full"].value <= result.figures["covered_at_least_in_part"].value
    )


def test_every_format_of_a_folder_gives_nuggets_that_score_takes():
    Path("docs").mkdir()
    Path("docs/leave.md").write_text(
        "# Leave\n## Sick leave\nA doctor's note is needed after three days of illness.\n"
        "## Parental leave\nRole|Paid weeks\n-|-\nBirth parent|18\nOther parent|10"
    )
    Path("docs/it.html").write_text("<h1>Passwords</h1><p>A password must have 14 characters.")
    Path("docs/returns.pdf").write_bytes(laid_out_pdf((11, "Goods can be returned for 45 days.")))
    topics = {
        "leave": "How many weeks of parental leave are paid?",
        "it": "How long must a password be?",
        "returns": "For how many days can goods be returned?",
    }
    found = extract(passages="docs", topics=topics, search=True, out="n.csv").topics
    assert {name: {n.docids[0] for n in topic.nuggets} for name, topic in found.items()} == {
        "leave": {"leave.md#0"},
        "it": {"it.html#0"},
        "returns": {"returns.pdf#0"},
    }
    assert "Parental leave: Role: Birth parent; Paid weeks: 18" in [
        nugget.text for nugget in found["leave"].nuggets
    ]
    answer = {"returns": "Goods can be returned for 45 days [returns.pdf]."}
    result = score(answer, nuggets="n.csv", passages="docs", model="lexical")
    assert (result.value("nugget_vital"), result.value("support_precision")) == (1, 1)
