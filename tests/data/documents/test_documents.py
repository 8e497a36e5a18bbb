import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuggetjudge import InputError, score
from nuggetjudge.data.documents import pdf, reader
from nuggetjudge.data.documents.markdown import read_markdown
from nuggetjudge.data.references.passages import identified_passages
from nuggetjudge.records.errors import Warnings
from nuggetjudge.text.spans import windows
from tests.data.documents.files import docx, encrypted, joined, laid_out_pdf
from tests.fetching.site import drawn_pdf
from tests.helpers import warned

TABLE = [["City", "Hotel", "Meals"], ["Oslo", "190", "60"], ["Porto", "110", "35"]]
PROSE = "Book every trip through the travel desk, at least ten days before you leave."
HTML_TABLE = "".join(f"<tr><td>{'<td>'.join(row)}" for row in TABLE)
SAME = {
    "t.md": f"# Travel\n{PROSE}\n\nCity|Hotel|Meals\n-|-|-\nOslo|190|60\nPorto|110|35",
    "t.HTML": f"<nav>Home</nav><h1>Travel</h1><p>{PROSE}<table>{HTML_TABLE}</table><style>x",
    "t.docx": docx("#Travel", PROSE, TABLE),
    "t.pdf": laid_out_pdf((18, "Travel"), (11, PROSE), *((11, *row) for row in TABLE)),
}


def folder(files):
    for name, content in files.items():
        path = Path("docs", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return "docs"


def read(files, cache=None):
    warnings = Warnings()
    found = identified_passages(folder(files), warnings, cache)
    return {e.passage.docid: e.passage for e in found if e.passage.text}, "\n".join(warnings)


@pytest.mark.parametrize("name", SAME)
def test_every_format_keeps_headings_and_a_row_with_its_header(name):
    passages, warnings = read({name: SAME[name]})
    lines = passages.pop(f"{name}#0").text.splitlines()
    assert lines[:2] == ["# Travel", PROSE]
    assert lines[-2:] == [
        "City: Oslo; Hotel: 190; Meals: 60.",
        "City: Porto; Hotel: 110; Meals: 35.",
    ]
    assert not passages
    assert not warnings


@pytest.mark.parametrize("suffix", ["md", "html"])
def test_a_later_passage_knows_its_headings_and_header(suffix):
    rows = [(f"Town {n}", n) for n in range(200)]
    text = {
        "md": "# Travel\n## Rates\nCity|Rate\n-|-\n" + "".join(f"{a}|{b}\n" for a, b in rows),
        "html": "<h1>Travel</h1><h2>Rates</h2><table><tr><th>City<th>Rate"
        + "".join(f"<tr><td>{a}<td>{b}" for a, b in rows),
    }
    passages = [*read({f"a.{suffix}": text[suffix]})[0].values()]
    assert [passage.title for passage in passages[:2]] == ["", "Travel > Rates"]
    lines = [line for passage in passages for line in passage.text.splitlines() if line[0] != "#"]
    assert lines == [f"City: {a}; Rate: {b}." for a, b in rows]


@pytest.mark.parametrize(
    ("table", "text"),
    [
        (
            "<tr><th rowspan=2>Grade<th colspan=2>Bonus<tr><th>2023<th>2024<tr><td>A<td>5%<td>6%",
            "Grade: A; Bonus 2023: 5%; Bonus 2024: 6%.",
        ),
        ("<tr><td>Age<td>30<tr><td>Town<td>Bergen", "Age: 30.\nTown: Bergen."),
        ("<tr><td><b>Day</b><td><b>Open</b><tr><td>Monday<td>no", "Day: Monday; Open: no."),
    ],
)
def test_tables_with_spans_and_without_a_header(table, text):
    assert read({"a.html": f"<table>{table}</table>"})[0]["a.html#0"].text == text


@given(
    st.lists(st.sampled_from(["word " * 70, "End. ", "\n", "\n\n", "x" * 900, "é"]), max_size=40)
)
def test_text_is_cut_where_stored_ids_expect(pieces):
    text = "".join(pieces)
    expected = [piece.strip() for piece in windows(text.strip(), 1500, overlap=0)]
    assert [found for _, found in read_markdown(text).passages] == expected


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.html", "It costs €250<sup><a href=#n>2</a></sup>.", "It costs €250^2."),
        (
            "a.html",
            "10<sup>6</sup> on the 1<sup>st</sup>, 5 m<sup>2</sup>",
            "10^6 on the 1st, 5 m2",
        ),
        ("a.html", "<p>At least <del>8</del><ins>14</ins> letters.", "At least 14 letters."),
        ("a.html", "It is £<s>25</s>50.", "It is £50."),
        ("a.md", "You get ~~22~~ 25 days.<!-- draft:\n40 days -->", "You get 25 days."),
        ("a.md", "Write `<!-- a -->` or `~~b~~`.", "Write `<!-- a -->` or `~~b~~`."),
    ],
)
def test_raised_struck_and_commented_text_changes_no_figure(name, content, text):
    assert read({name: content})[0][f"{name}#0"].text == text


def test_two_columns_of_prose_are_no_table():
    left = ["Remote work is allowed on", "up to two days a week, if", "your manager agrees."]
    right = ["Company cars are offered", "only to staff who drive to", "customers every day."]
    content = laid_out_pdf(*((9, *cells) for cells in zip(left, right, strict=True)))
    assert read({"a.pdf": content})[0]["a.pdf#0"].text.splitlines() == [
        " ".join(left),
        " ".join(right),
    ]


def test_a_table_keeps_its_header_on_the_next_page():
    later = [["Riga", "90", "30"], ["Turin", "120", "45"]]
    content = joined(*(laid_out_pdf(*((11, *row) for row in rows)) for rows in (TABLE, later)))
    assert read({"a.pdf": content})[0]["a.pdf#0"].text.splitlines()[-2:] == [
        "City: Riga; Hotel: 90; Meals: 30.",
        "City: Turin; Hotel: 120; Meals: 45.",
    ]


def test_a_file_that_cannot_be_read_is_named_with_the_cause(monkeypatch):
    monkeypatch.setattr("nuggetjudge.data.documents.word.MAX_XML_MB", 0.01)
    causes = {
        "scan.pdf": (drawn_pdf("0 0 m 9 9 l S"), "it has no text layer"),
        "locked.pdf": (encrypted(SAME["t.pdf"], "secret"), "it is encrypted"),
        "torn.pdf": (SAME["t.pdf"][:200], "it is damaged"),
        "torn.docx": (SAME["t.docx"][:99], "it is damaged"),
        "locked.docx": (b"\xd0\xcf\x11\xe0....", "it is encrypted"),
        "bomb.docx": (docx("a" * 20_000), "it unpacks to more"),
        "blank.html": ("<p> </p>", "it holds no text"),
        "huge.txt": (b"a" * (reader.MAX_TEXT_MB * 10**6 + 1), "it is larger than the limit of 16"),
    }
    fine = {"open.pdf": encrypted(SAME["t.pdf"], ""), "p.csv": "docid,text\nd1,Text."}
    other = {"deck.pptx": b"PK", "rates.csv": "a,b\n1,2", ".hidden.md": "x", "~$t.docx": "x"}
    passages, warnings = read({name: c for name, (c, _) in causes.items()} | fine | other)
    assert [*passages] == ["open.pdf#0", "d1"]
    for name, (_, cause) in causes.items():
        assert f"{name} was not read: {cause}" in warnings
    assert warnings.endswith(": deck.pptx, rates.csv.")


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "nuggetjudge.data.documents.word", None)
    with pytest.raises(InputError, match=r"no document could be read.*install '\.\[documents\]'"):
        read({"t.docx": SAME["t.docx"]})


def test_converted_text_is_cached_by_content(monkeypatch):
    first = read({"a.pdf": SAME["t.pdf"]}, Path("cache"))[0]["a.pdf#0"]
    monkeypatch.setattr(pdf, "read_pdf", None)
    passages, warnings = read({"a.pdf": drawn_pdf(""), "b.pdf": SAME["t.pdf"]}, Path("cache"))
    assert {name: passage.text for name, passage in passages.items()} == {"b.pdf#0": first.text}
    assert "a.pdf was not read" in warnings


def test_a_readme_beside_tables_is_no_document():
    files = {"README.md": "About.", "a.txt": "d1\tOne.\n", "b.jsonl": '{"docid":2,"text":"Two."}'}
    assert [*read(files)[0]] == ["d1", "2"]


@pytest.mark.parametrize(
    ("cited", "label"),
    [
        ("hr/Travel rules.pdf", "full"),
        ("travel rules.pdf", "full"),
        ("docs/hr/Travel rules.pdf#page=1", "full"),
        ("hr/Travel rules.pdf#0", "full"),
        ("long.txt", "full"),
        ("long.txt#0", "none"),
        ("a/notes.md", "none"),
        ("notes.md", None),
        ("scan.pdf", None),
    ],
)
def test_an_answer_may_cite_a_file_by_its_name(cited, label):
    files = {
        "hr/Travel rules.pdf": SAME["t.pdf"],
        "long.txt": "Nothing of note happens here. " * 400 + PROSE,
        "a/notes.md": "Lunch is at noon.",
        "b/notes.md": PROSE,
        "scan.pdf": drawn_pdf(""),
    }
    answer = {"topic_id": "t", "answer": f"{PROSE[:-1]} [{cited}]."}
    result = score(answer, passages=folder(files), model="lexical")
    (judgment,) = result.judgments
    assert (judgment.item, judgment.label) == (f"s0:{cited}", label)
    assert warned(result, "could mean a/notes.md, b/notes.md") == (cited == "notes.md")


def test_a_cited_passage_with_an_empty_cell_is_unavailable():
    answer = {"topic_id": "t", "answer": "Bees hum [a]. Wasps sting [b]."}
    result = score(answer, passages={"a": "Bees hum.", "b": ""}, model="lexical")
    assert [judgment.status for judgment in result.judgments] == ["judged", "unavailable"]
