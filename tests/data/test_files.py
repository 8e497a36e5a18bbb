"""Files as people save them read like clean ones, or get a message that names the cause."""

import csv
import gzip
import json
import tracemalloc
from contextlib import suppress
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuggetjudge import InputError, Scores, score
from tests.helpers import cited, warned, write_jsonl

NUGGETS = {"1": ["Café prices rose"], "2": ["Tea is cheap"]}
ROWS = [
    {"topic_id": "1", "answer": "Café prices rose; a lot."},
    {"topic_id": "2", "answer": "None"},
]
CSV = 'topic_id,answer\n1,"Café prices rose; a lot."\n2,None\n'
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def scored(source):
    return score(source, nuggets=NUGGETS, model="lexical")


def content(source):
    return [(j.topic, j.content_hash) for j in scored(source).judgments]


def saved(text):
    Path("run.dat").write_bytes(text if isinstance(text, bytes) else text.encode())
    return "run.dat"


@pytest.mark.parametrize("text", [CSV, JSONL])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\n\n"])
def test_encodings_and_line_ends(text, encoding, line_end):
    raw = text.replace("\n", line_end).encode(encoding)
    assert content(saved(raw)) == content(saved(gzip.compress(raw))) == content(ROWS)


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace(",", ";"),
        "sep=;\n" + CSV.replace(",", ";"),
        CSV.replace(",", "\t").replace('"', ""),
        CSV.replace(",", ", "),
        CSV.replace("topic_id,answer", " Topic ID ,ANSWER"),
        CSV.replace("topic_id,answer", "qid,response"),
        "Results, March\n\n" + CSV + ",\n",
        CSV.replace("\n1,", "\n1.0,"),
        JSONL.replace('"1"', "1").replace('"2"', "2.0"),
        json.dumps(ROWS),
        f"// exported\n```jsonl\n{JSONL}```\n",
        f"```csv\n{CSV}```\n",
        json.dumps(ROWS, indent=2),
        json.dumps({"answers": ROWS}),
        "".join(json.dumps(row, indent=2) for row in ROWS),
    ],
)
def test_layouts(text):
    assert content(saved(text)) == content(ROWS)


def test_a_spreadsheet_with_a_title_and_another_sheet():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Run")
    for row in (["My run"], [], [None, "Topic", "Answer"], [None, 1, ROWS[0]["answer"]]):
        sheet.append(row)
    sheet.append([None, 2, "None"])
    book.save("run.xlsx")
    assert content("run.xlsx") == content(ROWS)


@pytest.mark.parametrize(
    "source",
    [
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS).astype({"topic_id": int}).set_index("topic_id"),
        pd.DataFrame(ROWS).to_dict("list"),
        {row["topic_id"]: row["answer"] for row in ROWS},
        [pd.DataFrame(ROWS[:1]), ROWS[1]],
    ],
)
def test_python_objects(source):
    assert content(source) == content(ROWS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ("topic_id,answer\n", "it is empty"),
        ("a,b\n1,2\n", "no header with the columns 'topic_id' and 'answer'"),
        ("topic_id,answer\n1,Tea, and more\n", "line 2: the row has 3 cells"),
        ('topic_id,answer\n1,"Tea\n2,More\n', "line 2: broken quoting"),
        ("topic_id,answer,answer\n1,a,b\n", "two columns"),
        ("topic_id,answer\n,Tea\n", "line 2, field 'topic_id': the id is empty"),
        (JSONL + '{"topic_id": "3", "ans', "line 3: not valid JSON"),
        (JSONL + '{"topic_id": "3"}', "line 3, field 'answer': missing"),
        (JSONL + '{"topic_id": "3", "answer": true}', "expected text, found true or false"),
        (JSONL + '{"topic_id": "all", "answer": ""}', "kept for a run's mean"),
        (JSONL + '{"topic_id": "a\\tb", "answer": ""}', "tab or a line break"),
        (JSONL + '{"topic_id": "1", "answer": "Other"}', "line 3: a duplicate answer.*line 1"),
        (JSONL + "7\n", "expected an object"),
        (json.dumps(ROWS)[:-1], "closing bracket"),
        ("[" * 100_000, "nested deeper than the limit"),
        ('{"a": ' + "[" * 70 + "]" * 70 + "}", "nested deeper than the limit"),
        (gzip.compress(JSONL.encode())[:-9], "damaged or cut off"),
        ("topic_id,answer\n1,Привет\n".encode("cp1251"), "line 2: the text's encoding"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" * 9, "binary data"),
        (b"PK\x03\x04 and no more", "not a spreadsheet"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_bad_input_gets_a_message(text, message):
    with pytest.raises(InputError, match=f"run.dat.*{message}"):
        scored(saved(text))


@pytest.mark.parametrize("start", ['{"topic_id": "1", "answer": "', "topic_id,answer\n1,"])
def test_an_overlong_line_is_refused(start):
    with pytest.raises(InputError, match="longer than the limit of 16 MiB"):
        scored(saved(start + "x" * 17 * 2**20))


def test_what_is_read_with_a_doubt_is_said():
    assert warned(scored(ROWS + ROWS[:1]), "1 duplicate answer")
    assert warned(scored([*ROWS, {"topic_id": "9", "answer": "x"}]), "no references match 1 topic")
    assert warned(scored(ROWS[0] | {"prediction": "x"}), "'answer' is what is scored")
    assert warned(scored(saved(CSV.encode("cp1252"))), "Windows-1252")
    with pytest.raises(InputError, match="look like one run"):
        scored([ROWS[0] | {"run": "Mine"}, ROWS[1] | {"run": "mine"}])
    with pytest.raises(InputError, match="no topic id of the answers"):
        scored({"topic_id": "9", "answer": "x"})


@pytest.mark.parametrize("form", ["{}\n", "{},"])
def test_passages_are_streamed(form):
    rows = (json.dumps({"docid": f"d{n}", "segment": "word " * 2000}) for n in range(3000))
    text = "".join(form.format(row) for row in rows)
    Path("big.json").write_text(text if "\n" in form else f"[{text[:-1]}]")
    answer = cited(("A word.", ["d2999"]))
    scored(ROWS)  # Imports are not what is measured.
    tracemalloc.start()
    result = score(answer, passages="big.json", model="lexical")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.value("support_precision") == 1
    assert peak < len(text) / 5


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r")), st.sampled_from(",;\t"))
def test_any_text_survives_every_format(text, delimiter):
    rows = [{"topic_id": "1", "answer": f"Start {text}"}]
    with Path("run.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([rows[0].keys(), rows[0].values()])
    assert content("run.csv") == content(write_jsonl("run.jsonl", rows)) == content(rows)


KEYS = st.sampled_from(
    ["topic_id", "answer", "text", "citations", "references", "metadata", "nuggets", "segments"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(st.dictionaries(KEYS, JSON, max_size=2), JSON)
def test_any_json_is_scored_and_saved_or_refused(fields, citations):
    write_jsonl("run.jsonl", [cited(("Tea.", citations), topic="1") | fields])
    with suppress(InputError):
        result = score("run.jsonl", nuggets=NUGGETS, passages={"0": "x"}, model="lexical", out="o")
        assert Scores.load("o") == result


@given(st.binary(max_size=60), st.sampled_from([b"", CSV.encode(), JSONL.encode()]))
def test_any_bytes_are_scored_or_refused(tail, start):
    with suppress(InputError):
        assert scored(saved(start + tail)).judgments
