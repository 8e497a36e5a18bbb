"""Retrieval runs: TREC's six columns, a table of topic, docid and score, or a dict of dicts."""

import math
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any

from nuggetjudge.data.answers.field_names import MORE_PREDICTIONS, PREDICTIONS, SENTENCE_LISTS
from nuggetjudge.data.io.fields import ANY_TOPIC, DOCID, RUN, Names, Row, Shape, matching_keys
from nuggetjudge.data.io.files import files_in, open_bytes, text_chunks
from nuggetjudge.data.io.json_stream import JSON_START
from nuggetjudge.data.io.rows import Source, filled_lines, is_spreadsheet, parts, read_rows
from nuggetjudge.data.references.qrels import trec_ids
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.inputs import Answer

SHOWN_DEPTH, GRADED_DEPTH, NAMED_DEPTH = 10, 20, 100
"""How far down a list is shown to people, graded by a model, and kept with all its ids."""
Condense = Callable[[Answer], Answer]
Result = tuple[str, str, str, str, float, str]
"""Run, topic, query, document, score, and where it stands."""

_DOCID: Names = (*DOCID[:-1], "corpus_id")
_SCORE: Names = ("score", "sim", "similarity")
_RANK: Names = ("rank",)
_RUN: Names = (*RUN, "tag")
_OF_AN_ANSWER: Names = (*SENTENCE_LISTS, *PREDICTIONS, *MORE_PREDICTIONS)
_SHAPE = Shape("results", (ANY_TOPIC, _DOCID, (*_SCORE, *_RANK)))
_NUMBER = r"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf|nan)"
_RUN_LINE = re.compile(
    rf"(?i)\s*\S+\s+(?:Q0\s+\S+\s+[\d.]+\s+\S+.*"
    rf"|(?:\d+\s+\S+\s+\d+\s+{_NUMBER}\s.*\S|\S+\s+\S+\s+\d+\s+{_NUMBER}\s+\S+)\s*)"
)
_HEADER = re.compile(r"(?i)\s*\S+\s+(?:Q0|iter\w*)\s+doc\S*\s+rank\s+(?:score|sim)\b")
_MAY_NAME_DOCUMENTS = re.compile(r"(?i)doc|passage|segment|corpus|pid")
_MAY_BE_NESTED = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\{\s*(?:\}|"[^"]*"\s*:\s*-?\d)')


def read_runs(source: Source, warnings: Warnings, condense: Condense) -> list[Answer] | None:
    """The same for many parts. `condense` gets each list as its file is read."""
    runs: dict[Path, Iterator[Result]] = {}
    others = []
    for number, part in enumerate(parts(source), 1):
        paths = []
        if not isinstance(part, Path):
            if (results := _python_results(part, warnings)) is None:
                others.append("answers")
            else:
                runs[Path(f"run{number}")] = results
            continue
        with suppress(InputError):  # An empty folder may hold folders, which is for others to say.
            paths = files_in(part) if part.is_dir() else [part]
        for path in paths:
            if (results := _file_results(path, warnings)) is None:
                others.append(str(path))
            else:
                runs[path] = results
    if runs and others:
        exists = others[0] == "answers" or Path(others[0]).exists()
        problem = (
            f"this is no retrieval run, as {next(iter(runs))} is" if exists else "no such file"
        )
        fix = "Score ranked lists and answers apart" if exists else "Check the path"
        raise InputError(problem, where=others[0], fix=fix)
    files = {path: [*map(condense, _ranked(results))] for path, results in runs.items()}
    return _named_apart(files, warnings) or None


def trimmed(answer: Answer, graded: Collection[str]) -> Answer:
    """Far down a list, an unjudged document only holds a place, so its id is dropped."""
    ranking = answer.ranking or ()
    rest = (docid if docid in graded else "" for docid in ranking[NAMED_DEPTH:])
    kept = tuple(map(sys.intern, (*ranking[:NAMED_DEPTH], *rest)))
    return answer.model_copy(update={"ranking": kept})


def _named_apart(files: Mapping[Path, list[Answer]], warnings: Warnings) -> list[Answer]:
    """Toolkits give every run one tag. Where files share a tag and a topic, they name the runs."""
    first: dict[tuple[str, str], Path] = {}
    shared = {
        answer.run
        for path, answers in files.items()
        for answer in answers
        if first.setdefault((answer.run, answer.topic), path) != path
    }
    for tag in sorted(shared):
        warnings.add(f"Several files have the run tag {tag}, so their names stand for it.")
    names = next(
        (
            names
            for names in ([*map(_stem, files)], [p.name for p in files])
            if len({*names}) == len(names)
        ),
        [*map(str, files)],
    )
    return [
        answer.model_copy(update={"run": name}) if answer.run in shared else answer
        for name, answers in zip(names, files.values(), strict=True)
        for answer in answers
    ]


def _ranked(results: Iterable[Result]) -> list[Answer]:
    scores: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    queries: dict[tuple[str, str], str] = {}
    for run, topic, query, docid, score, where in results:
        by_doc = scores[run, topic]
        if not by_doc:
            queries[run, topic] = query
        if docid in by_doc:
            problem = f"a duplicate document: run {run} already has {docid} for topic {topic}"
            raise InputError(problem, where=where, fix="Keep one of the two")
        by_doc[docid] = score
    answers = []
    for (run, topic), query in queries.items():
        by_doc = scores.pop((run, topic))
        # As trec_eval: the rank column counts for nothing, and ties go by id, descending.
        order = sorted(zip(by_doc.values(), by_doc, strict=True), reverse=True)
        ranking = tuple(docid for _, docid in order)
        answers.append(Answer(run=run, topic=topic, query=query, sentences=(), ranking=ranking))
    return answers


def _file_results(path: Path, warnings: Warnings) -> Iterator[Result] | None:
    # A pipe can be read only once, so it is not looked into.
    if not path.is_file() or path.suffix.casefold() in (".md", ".markdown"):
        return None
    try:
        with open_bytes(path) as file:
            sheet = is_spreadsheet(file)
            start = "" if sheet else next(text_chunks(file, str(path), warnings), "")[:4096]
        line = next((line for line in start.split("\n") if line.strip() and line[0] != "#"), "")
        if not JSON_START.match(start) and (_RUN_LINE.fullmatch(line) or _HEADER.match(line)):
            return _trec_results(path, warnings)
        if not (sheet or _may_hold_results(start)):
            return None
        rows = read_rows(path, _SHAPE, warnings)
        first = next(rows)
    except InputError:
        return None
    if _is_nested(first.values):
        every = chain([first], rows)
        return (r for row in every for r in _nested_results(row.values, _stem(path), row.where))
    return _table_results(chain([first], rows), _stem(path)) if _is_result(first.values) else None


def _may_hold_results(start: str) -> bool:
    """Spares parsing an agent's whole log to learn that it is none."""
    if not JSON_START.match(start):
        return bool(_MAY_NAME_DOCUMENTS.search(start))
    first_objects = (re.findall(r'"([^"]*)"\s*:', part) for part in start.split("{")[1:3])
    return bool(_MAY_BE_NESTED.match(start)) or any(map(_is_result, first_objects))


def _trec_results(path: Path, warnings: Warnings) -> Iterator[Result]:
    stem, width = _stem(path), 0
    for where, line in filled_lines(path, warnings):
        if line[0] == "#" or (not width and _HEADER.match(line)):
            continue
        cells = line.split(None, 6)
        width = width or min(max(len(cells), 5), 6)
        if len(cells) < width:
            problem = "expected six columns: topic, Q0, docid, rank, score, tag"
            raise InputError(problem, where=where, fix="Mend the line")
        try:
            score = float(cells[4])
        except ValueError:
            score = math.nan
        if math.isnan(score):
            problem = f"expected a number, found '{cells[4][:40]}'"
            raise InputError(problem, where=where, field="score", fix="Write it like 0.25")
        topic, docid = trec_ids(cells[0], cells[2], where)
        yield cells[5] if width == 6 else stem, topic, "", docid, score, where


def _python_results(part: Any, warnings: Warnings) -> Iterator[Result] | None:
    if isinstance(part, Mapping):
        if _is_nested(part):
            return _nested_results(part, "run", "results")
        names = list(part)
    elif isinstance(part, list | tuple):
        names = list(part[0]) if part and isinstance(part[0], Mapping) else []
    elif (pandas := sys.modules.get("pandas")) and isinstance(part, pandas.DataFrame):
        names = [*part.columns, *part.index.names]
    else:
        return None
    return _table_results(read_rows(part, _SHAPE, warnings), "run") if _is_result(names) else None


def _is_result(names: Iterable[Any]) -> bool:
    keys = tuple(names)
    complete = all(matching_keys(keys, wanted) for wanted in _SHAPE.required)
    return complete and not matching_keys(keys, _OF_AN_ANSWER)


def _is_nested(values: Mapping[Any, Any]) -> bool:
    if not all(isinstance(scores, Mapping) for scores in values.values()):
        return False
    first: Mapping[Any, Any] = next(filter(None, values.values()), {})
    numbers = all(isinstance(score, Real) for score in first.values())
    return bool(first) and numbers and not any(name in first for name in _OF_AN_ANSWER)


def _nested_results(values: Mapping[Any, Any], run: str, where: str) -> Iterator[Result]:
    outer = Row(values, where)
    for topic, scores in values.items():
        pairs = outer.child(scores, str(topic)).values.items()
        place = f"{where}, topic {topic}"
        rows = (
            Row({"qid": topic, "docid": docid, "score": score}, place) for docid, score in pairs
        )
        yield from _table_results(rows, run)


def _table_results(rows: Iterable[Row], default_run: str) -> Iterator[Result]:
    for row in rows:
        names = _SCORE if row.key(_SCORE) or not row.key(_RANK) else _RANK
        if (number := row.number(names)) is None:
            raise row.error(row.require(names), "it is empty", "Fill it in, or remove the row")
        run = row.text(_RUN) or default_run
        row.as_id(run, RUN[0])
        score = number if names is _SCORE else -number
        yield run, *row.topic_and_query(), row.id(_DOCID), score, row.where


def _stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem
