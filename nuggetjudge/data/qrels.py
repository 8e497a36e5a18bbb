"""Relevance grades: TREC's four columns, BEIR's table, or a dict."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from nuggetjudge.data.fields import ANY_TOPIC, DOCID, Names, Row, Shape
from nuggetjudge.data.rows import Source, filled_lines, parts, read_rows
from nuggetjudge.records.errors import InputError, Warnings

Qrels = dict[str, dict[str, int]]
QRELS_LINE = re.compile(r"\s*(\S+)\s+(?:\d+(?:\.\d+)?|Q0)\s+(\S+)\s+(-?\d+(?:\.0+)?)\s*")
_DOCID: Names = (*DOCID[:-1], "corpus_id", "document")
_GRADE: Names = ("grade", "relevance", "rel", "label", "judgment", "score")
_SHAPE = Shape("qrels", (ANY_TOPIC, _DOCID, _GRADE))


def read_qrels(source: Source, warnings: Warnings) -> Qrels:
    qrels: Qrels = defaultdict(dict)
    for row in _rows(source, warnings):
        topic, docid, grade = row.topic_and_query()[0], row.id(_DOCID), row.number(_GRADE)
        if grade is None or not grade.is_integer():
            raise row.error(row.require(_GRADE), "expected a whole number", "Write 0, 1, 2, ...")
        if qrels[topic].setdefault(docid, int(grade)) != grade:
            problem = f"{docid} has two different grades for topic {topic}"
            raise InputError(problem, where=row.where, fix="Keep one of the two")
    return dict(qrels)


def _rows(source: Source, warnings: Warnings) -> Iterator[Row]:
    for part in parts(source):
        if isinstance(part, Mapping) and all(isinstance(own, Mapping) for own in part.values()):
            for topic, grades in part.items():
                for docid, grade in grades.items():
                    yield Row({"qid": topic, "docid": docid, "grade": grade}, f"qrels of {topic}")
        elif isinstance(part, Path) and (rows := _trec_rows(part, warnings)):
            yield from rows
        else:
            yield from read_rows(part, _SHAPE, warnings)


def _trec_rows(path: Path, warnings: Warnings) -> list[Row]:
    rows: list[Row] = []
    for where, line in () if path.is_dir() else filled_lines(path, warnings):
        if match := QRELS_LINE.fullmatch(line):
            rows.append(Row({"qid": match[1], "docid": match[2], "grade": match[3]}, where))
        elif line.startswith("#"):
            continue
        elif rows:
            problem = "expected four columns: topic, 0, docid, grade"
            raise InputError(problem, where=where, fix="Mend the line")
        else:
            break
    return rows
