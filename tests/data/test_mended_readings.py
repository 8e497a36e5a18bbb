"""Abbreviations, source lists and spreadsheet cells, and what an older benchmark says of them."""

import gzip
import tracemalloc
from pathlib import Path

import openpyxl
import pytest

from nuggetjudge import InputError, pin, score, validate
from nuggetjudge.data.answers.markdown import read_report
from nuggetjudge.data.io import sheets
from nuggetjudge.judges.inputs import read_inputs
from nuggetjudge.records.errors import Warnings

ONE = {"topic_id": 1, "answer": "The Moon causes tides."}


@pytest.mark.parametrize(
    "text",
    [
        *(f"It is in {short} 4 of the log." for short in ("vol.", "Eq.", "Figs.", "Tab.", "ch.")),
        *(f"It is in {short} 4 of the log." for short in ("Suppl.", "Thm.", "subsec.", "Sched.")),
        "It carries an avg. 240 people, and a max. 300.",
        "The fare is $5 excl. VAT on all days, incl. Sunday.",
        "She wrote her Ph.D. Thesis at the Natl. Marine Institute.",
        "Add 2 tsp. of salt for the mgmt. team.",
    ],
)
def test_an_abbreviation_ends_no_sentence(text):
    assert [s.text for s in read_report(f"{text} It ends.").sentences] == [text, "It ends."]


@pytest.mark.parametrize(
    "text",
    [
        "The ferry is old. 240 people ride it.",
        "The town is Varda. 40 people live there.",
        "The race is 5 km. 40 people ran it.",
        "I like the app. Google made it.",
        "She has a Ph.D. She teaches.",
        "We met Ben. Students like him.",
        "It runs on npm. Developers like it.",
        "Il ne vient pas. Marie reste.",
    ],
)
def test_a_short_last_word_still_ends_one(text):
    assert len(read_report(text).sentences) == 2


@pytest.mark.parametrize(
    "first", ["[1] Tide tables\n[2] Sun notes", "1. Tide tables\n2. Sun notes"]
)
@pytest.mark.parametrize("between", ["## References", "---", "*Made by a tool.*\n\n## Sources"])
@pytest.mark.parametrize(
    "second",
    ["[1] https://a.org\n[2] https://b.org", "1. [A](https://a.org)\n2. [B](https://b.org)"],
)
def test_a_second_source_list_gives_the_addresses(first, between, second):
    text = f"The Moon pulls [1]. The Sun helps [2].\n\n## Sources\n{first}\n\n{between}\n\n{second}"
    cited = [c.docid for s in read_report(text).sentences for c in s.citations]
    assert cited == ["https://a.org", "https://b.org"]


def test_another_sections_list_lends_no_address():
    text = "It pulls [1].\n\nSources:\n[1] A book\n\n## Sun\nIt helps [1].\n\nSources:\n[1] https://b.org"
    assert [s.citations[0].docid for s in read_report(text).sentences] == [
        "A book",
        "https://b.org",
    ]


def test_closing_lines_hide_no_claim():
    def kept(text):
        return len(read_report(text).sentences)

    assert kept("It pulls [1].\n**Exact Answer:** the Moon\n**Confidence:** 90%") == 1
    assert kept("It pulls [1].\nExact Answer: Mars\nExact Answer: Io") == 2
    assert kept("It pulls [1].\nConfidence: the Moon is cheese.") == 2
    assert kept("Exact Answer: the Moon") == 1


def test_code_is_counted_and_named():
    warnings = Warnings()
    read_inputs(
        [ONE | {"answer": "Run it.\n\n```sh\nmake all tides\n```"}, ONE | {"id": 2, "topic_id": 2}],
        warnings,
    )
    assert len(warnings) == 1 and "1 answer with code" in warnings[0] and "3 words" in warnings[0]


def test_a_cited_passage_without_text_is_unavailable():
    run = ONE | {"answer": "The Moon causes tides [a]. The Sun adds to them [b]."}
    result = score(run, passages={"a": "The Moon causes tides.", "b": ""}, model="lexical")
    assert [j.status for j in result.judgments] == ["judged", "unavailable"]


def test_a_benchmark_of_release_1_names_the_corrections_that_apply():
    Path("nuggets.csv").write_text("qid,text,importance\n1,The Moon causes tides,vital\n")
    score(ONE, nuggets="nuggets.csv", model="lexical", out="out")
    pin("out", out="benchmark.toml")
    lines = Path("benchmark.toml").read_text().splitlines()
    older = ["format_version = 1" if line.startswith("format_version") else line for line in lines]
    Path("benchmark.toml").write_text("\n".join(older))

    def named(text):
        warnings = score(ONE | {"answer": text}, benchmark="benchmark.toml").summary.warnings
        return [warning for warning in warnings if "reading the runs" in warning]

    assert not named("The Moon causes tides.")
    assert "abbreviation" in named("The Moon causes tides, says vol. 4 of the log.")[0]


def test_a_run_of_another_track_is_not_held_to_ragtimes_rules():
    tags = {"team_id": "owls", "run_id": "owls_1", "topic_id": "181"}
    with pytest.raises(InputError, match="no known track"):
        validate([{"metadata": tags, "responses": [{"text": "Rest.", "citations": ["101"]}]}])


@pytest.mark.parametrize(
    ("number", "number_format", "shown"),
    [
        (0.25, "0%", "25%"),
        (0.125, "0.0%", "12.5%"),
        (1500000, "$#,##0", "$1,500,000"),
        (2134, "00000", "02134"),
        (3.1, "0.00", "3.10"),
        (-2.5, "#,##0.00\\ [$€-407];[Red]-#,##0.00", "-2.50 €"),
        (12, '0 "km"', "12 km"),
        (1200, '_("$"* #,##0_);_("$"* \\(#,##0\\)', "$1,200"),
        (0.5, "# ?/?", "0.5"),
        (1969, "General", "1969"),
    ],
)
def test_a_number_in_a_sheet_is_read_as_shown(number, number_format, shown):
    book = openpyxl.Workbook()
    book.active.append(["id", "answer"])
    book.active.append([1200, number])
    book.active["A2"].number_format, book.active["B2"].number_format = "#,##0", number_format
    book.save("run.xlsx")
    (answer,) = read_inputs("run.xlsx", Warnings()).answers
    assert (answer.topic, answer.text) == ("1200", shown)


def test_a_weight_shown_as_a_percentage_keeps_its_value_and_a_stray_cell_costs_nothing():
    book = openpyxl.Workbook()
    book.active.append(["qid", "criterion", "weight"])
    book.active.append([1, "Names the Moon", 0.255])
    book.active["C2"].number_format = "0%"
    book.create_sheet("Notes")["Z1048576"] = "x"
    book.save("rubric.xlsx")
    tracemalloc.start()
    inputs = read_inputs(ONE, Warnings(), rubric="rubric.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert inputs.criteria["1"][0].weight == 0.255 and peak < 30e6


def test_a_huge_gzip_that_starts_as_a_sheet_is_refused(monkeypatch):
    monkeypatch.setattr(sheets, "_LARGEST_FILE", 2**20)
    Path("run.gz").write_bytes(gzip.compress(b"PK\x03\x04" + bytes(2**22)))
    with pytest.raises(InputError, match=r"run.gz: a spreadsheet may have at most"):
        score("run.gz", model="lexical")


@pytest.mark.parametrize("weight", [1e308, -1e308, 5e-324])
def test_a_weight_that_would_overflow_is_refused(weight):
    rubric = [{"qid": 1, "criteria": [{"text": "Names the Moon", "weight": weight}]}]
    with pytest.raises(InputError, match=r"criteria.0..weight.*out of range"):
        score(ONE, rubric=rubric, model="lexical")
