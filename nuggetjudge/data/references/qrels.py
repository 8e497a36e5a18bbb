"""Relevance grades: TREC's four columns, BEIR's table, or a dict."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from nuggetjudge.data.io.fields import ANY_TOPIC, DOCID, Names, Row, Shape
from nuggetjudge.data.io.rows import Source, filled_lines, parts, read_rows
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.judgment import Judgment

RELEVANCE = "relevance"
Qrels = dict[str, dict[str, int]]
_Grade = tuple[str, str, int, str]
"""Topic, document, grade, and where it stands."""
QRELS_LINE = re.compile(r"\s*(\S+)\s+(?:\d+(?:\.\d+)?|Q0)\s+(\S+)\s+(-?\d+(?:\.0+)?)\s*")
_DOCID: Names = (*DOCID[:-1], "corpus_id", "document")
_GRADE: Names = ("grade", "relevance", "rel", "label", "judgment", "score")
_SHAPE = Shape("qrels", (ANY_TOPIC, _DOCID, _GRADE))


def read_qrels(source: Source, warnings: Warnings) -> Qrels:
    qrels: Qrels = defaultdict(dict)
    for topic, docid, grade, where in _grades(source, warnings):
        if qrels[topic].setdefault(docid, grade) != grade:
            problem = f"{docid} has two different grades for topic {topic}"
            raise InputError(problem, where=where, fix="Keep one of the two")
    return dict(qrels)


def qrels_lines(judgments: Iterable[Judgment]) -> list[str]:
    """The relevance judge's grades, in TREC's four columns."""
    graded = (j for j in judgments if j.judge == RELEVANCE and j.label)
    return [f"{j.topic} 0 {j.item} {j.label}\n" for j in graded]


def trec_ids(topic: str, docid: str, where: str) -> tuple[str, str]:
    """The ids as a table's would be read. Most need no work, and there can be millions."""
    both = f"{topic} {docid} "
    if both.isascii() and ".0 " not in both and topic != "all":
        return topic, docid
    row = Row({"qid": topic, "docid": docid}, where)
    return row.topic_and_query()[0], row.id(_DOCID)


def _grades(source: Source, warnings: Warnings) -> Iterator[_Grade]:
    for part in parts(source):
        if isinstance(part, Mapping) and all(
            isinstance(grades, Mapping) for grades in part.values()
        ):
            for topic, grades in part.items():
                for docid, grade in grades.items():
                    values = {"qid": topic, "docid": docid, "grade": grade}
                    yield _grade(Row(values, f"qrels of {topic}"))
        elif isinstance(part, Path) and (first := next(rest := _trec_grades(part, warnings), None)):
            yield first
            yield from rest
        else:
            yield from map(_grade, read_rows(part, _SHAPE, warnings))


def _grade(row: Row) -> _Grade:
    topic, docid, grade = row.topic_and_query()[0], row.id(_DOCID), row.number(_GRADE)
    if grade is None or not grade.is_integer():
        raise row.error(row.require(_GRADE), "expected a whole number", "Write 0, 1, 2, ...")
    return topic, docid, int(grade), row.where


def _trec_grades(path: Path, warnings: Warnings) -> Iterator[_Grade]:
    begun = False
    for where, line in () if path.is_dir() else filled_lines(path, warnings):
        if match := QRELS_LINE.fullmatch(line):
            begun = True
            yield *trec_ids(match[1], match[2], where), int(match[3].partition(".")[0]), where
        elif line.startswith("#"):
            continue
        elif begun:
            problem = "expected four columns: topic, 0, docid, grade"
            raise InputError(problem, where=where, fix="Mend the line")
        else:
            break
