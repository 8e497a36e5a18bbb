"""Reports, responses and rows in the forms that real products give them."""

import pytest

from nuggetjudge import score
from nuggetjudge.data.answers.markdown import read_report
from tests.data.test_markdown import LIST, A, B, C, parse
from tests.data.test_providers import chat, cites, link, read

BEES, ANTS = "Bees dance.", "Ants dig."
BOTH = [(BEES, [A]), (ANTS, [B])]
MARKED = "Bees dance [1]. Ants dig [2]."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He lacks vitamin D [1]. Sun helps.", [("He lacks vitamin D.", A), ("Sun helps.",)]),
        ("Not in the U.S.[1] Peru has it.[2]", [("Not in the U.S.", A), ("Peru has it.", B)]),
        ("Li et al. [1] Table 2 has it.", [("Li et al. Table 2 has it.", A)]),
        ("Am 3. Oktober kamen 2 Mio. Gäste [1].", [("Am 3. Oktober kamen 2 Mio. Gäste.", A)]),
        ("Es sind 2 Mio. Das ist viel [Quelle 1].", [("Es sind 2 Mio.",), ("Das ist viel.", A)]),
        ("It has a wide range [1, 2].", [("It has a wide range.", A, B)]),
        ("They were 45 [30-60] years old [3].", [("They were 45 [30-60] years old.", C)]),
        ("$TSLA rose 3× [1], as US$ did (Source 2).", [("$TSLA rose 3×, as US$ did.", A, B)]),
        ("<think>Hm.</think>Bees dance^[1]^.", [(BEES, A)]),
        ('Bees dance.[^1]\n<span style="display:none">[^2]</span>', [(BEES, A)]),
        ("Bees dance. \ue200cite\ue202turn0news2\ue201 [cite_start]Ants dig.", [(BEES,), (ANTS,)]),
        ("Bees dance :contentReference[oaicite:0]{index=0}.", [(BEES,)]),
        ('Bees dance.<grok:render a="b">\n<argument>1</argument>\n</grok:render>', [(BEES,)]),
        (f"Bees dance [Nature+1]({A}). Ants dig [b.example]({B}).", [(BEES, A), (ANTS, B)]),
        (f"Bees dance. [Ants dig in the soil]({B}).", [(BEES,), ("Ants dig in the soil.", B)]),
    ],
)
def test_sentences(text, expected):
    assert parse(text + LIST) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"{MARKED}\n\n**Sources:** [1] Bees, {A}; [2] Ants, {B}",
        f"{MARKED}\n\n## Read\n1. [Bees]({A}) is a thorough overview of their dances.\n"
        f"2. [Ants]({B}) is a thorough overview of their nests.",
        f"Bees dance [S1]. Ants dig [S2].\n\n[S2] Ants {B}\n[S1] Bees {A}",
    ],
)
def test_source_lists(text):
    assert parse(text) == [(BEES, A), (ANTS, B)]
    assert "example" not in read_report(text).body


def test_an_entry_may_have_a_doi():
    assert parse("So [1].\n\n[1] Li. doi:10.1000/x.") == [("So.", "https://doi.org/10.1000/x")]


def test_code_does_not_make_the_sources_count_from_zero():
    assert parse("Use `rows[0]` [1].", [A, B]) == [("Use rows[0].", A)]


def test_an_invented_id_has_no_source():
    assert parse("So [Doc 1]. No [d9]. Yes [d2].", (), {"doc1", "d2"}) == [
        ("So.", "doc1"), ("No.", "[d9]"), ("Yes.", "d2"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    "references",
    [
        [{"id": 2, "url": B}, {"id": 1, "url": A}],
        [{"index": 2, "url": B}, {"index": 1, "url": A}],
        {"2": B, "1": A},
        [f"[2] Ants: {B}", f"[1] {A}"],
        [A, B, None],
    ],
)
def test_references_keep_their_own_numbers(references):
    assert cites(read({"topic_id": "t", "answer": MARKED, "references": references})) == BOTH


def test_numeric_references_are_ids_or_places_by_the_markers():
    assert parse("So [17]. No [2].", ["2", "17"]) == [("So.", "17"), ("No.", "2")]
    assert parse("So [1]. No [2].", ["2", "17"]) == [("So.", "2"), ("No.", "17")]


@pytest.mark.parametrize(
    "body",
    [
        chat(f"<think>See [0].</think>{MARKED}") | {"citations": [A, B]},
        chat(f"{MARKED}\n\nSources:\n[1] Bees\n[2] Ants") | {"citations": [A, B]},
        chat(MARKED, annotations=[link(A, 0, 0), link(B, 0, 0)]),
        chat(
            "Bees dance [doc1]. Ants dig [doc2].", context={"citations": [{"url": A}, {"url": B}]}
        ),
    ],
)
def test_markers_in_a_response(body):
    assert cites(read(body)) == BOTH
    assert "See" not in read(body).prose


@pytest.mark.parametrize("shift", [0, 3])
def test_offsets_after_emoji_in_either_unit(shift):
    text = f"🐝🐝🐝 Bees dance. ([a]({A})) Ants dig."
    note = link(A, text.index("(") + shift, text.index(" Ants") + shift)
    assert [urls for _, urls in cites(read(chat(text, annotations=[note])))] == [[A], []]


def test_a_refused_prompt_is_an_empty_answer():
    assert read({"topic_id": "t", "answer": {"promptFeedback": {"blockReason": "X"}}}).text == ""


def test_documents_of_one_title_stay_apart():
    notes = [{"document_index": i, "document_title": "T", "cited_text": "x"} for i in (0, 1)]
    body = {"type": "message", "content": [{"type": "text", "text": BEES, "citations": notes}]}
    assert len(read(body).passages) == 2


def test_what_a_text_cites_does_not_depend_on_other_answers():
    own = {"run_id": "x", "topic_id": "t", "answer": "Bees dance [here](d1). Ants dig.<sup>7</sup>"}
    other = {"run_id": "y", "topic_id": "t", "answer": "So [d1][7]."}
    passages = [{"docid": "d1", "text": BEES}, {"docid": "7", "text": ANTS}]
    alone, together = (
        [j.item for j in score(rows, passages=passages, model="lexical").judgments if j.run == "x"]
        for rows in ([own], [own, other])
    )
    assert alone == together == ["s0:d1", "s1:7"]
