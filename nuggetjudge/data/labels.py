"""Anyone's labels or scores, in whichever form they come, for a calibration to compare."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from nuggetjudge.data import journal, output
from nuggetjudge.data.answers.reading import ANSWER
from nuggetjudge.data.inputs import read_inputs
from nuggetjudge.data.io.fields import ANY_TOPIC, DOCID, RUN, Names, Row, Shape, plain
from nuggetjudge.data.io.files import files_in
from nuggetjudge.data.io.rows import Source, filled_lines, parts, read_rows
from nuggetjudge.data.references.qrels import RELEVANCE
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import Judgment

_LABEL: Names = ("label", "human_label", "assignment", "verdict", "grade", "relevance", "rating")
_ITEM: Names = ("item", "item_id", "nugget_id", *DOCID[:-1])
_MEASURE: Names = ("measure", "metric")
_VALUE: Names = ("value", "score")
_SHAPE = Shape("labels", ((*RUN, *_ITEM),))
_QRELS_LINE = re.compile(r"\s*(\S+)\s+(?:0|Q0)\s+(\S+)\s+(-?\d+)\s*")
_SCORES_LINE = re.compile(r"([^\t]+)\t([^\t]+)\t([^\t]+)\t(-?[\d.]+(?:e-?\d+)?)\s*")


@dataclass(frozen=True)
class LabelRow:
    """A label as written. Its judge and credit may be known only from the other set of labels."""

    row: Row
    run: str | None
    topic: str
    item: str
    judge: str | None
    label: str | None
    value: float | None = None
    content_hash: str | None = None
    from_qrels: bool = False


@dataclass
class LabelFiles:
    labels: list[LabelRow] = field(default_factory=list)
    scores: list[output.ScoreRow] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    labelled_answers: Inputs | None = None
    saved: list[Judgment] = field(default_factory=list)
    """From the labelling page."""


def sheets_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("sample-*.xlsx"))


def peoples_files(folder: Path) -> list[Path]:
    """Where `label` and `sample` keep people's labels in an output folder."""
    saved = folder / journal.LABELS
    return [*([saved] if journal.journals_in(saved) else []), *sheets_in(folder)]


def read_labels(source: Source, warnings: Warnings) -> LabelFiles:
    found = LabelFiles()
    answers: list[Source] = []
    journals, others = _journals_apart(source)
    found.saved = journal.read_journals(journals, warnings)
    for part in others:
        if isinstance(part, Path) and (part / output.JUDGMENTS).is_file():
            found.folders.append(part)
        elif not (isinstance(part, Path) and _read_headerless(part, found, warnings)):
            rows = list(read_rows(part, _SHAPE, warnings))
            if rows[0].key(_ITEM) and rows[0].key(_LABEL):
                found.labels += map(_label_row, rows)
            elif rows[0].key(_ITEM):
                rows[0].require(_LABEL)
            elif rows[0].key(ANSWER):
                answers += [part] if isinstance(part, Path) else [[row.values for row in rows]]
            else:
                found.scores += [score for row in rows for score in _table_scores(row)]
    if answers:
        found.labelled_answers = read_inputs(answers, warnings)
    return found


def _journals_apart(source: Source) -> tuple[list[Path], list[Source]]:
    journals: list[Path] = []
    others: list[Source] = []
    for part in parts(source):
        if not isinstance(part, Path):
            others.append(part)
        elif part.is_file() and journal.is_journal(part):
            journals.append(part)
        elif not (part / output.JUDGMENTS).is_file() and any(
            map(journal.is_journal, inside := journal.journals_in(part))
        ):
            # A file that a kill cut short within its first line is a journal too.
            inside = [p for p in inside if journal.is_journal(p) or p.stat().st_size < 40]
            journals += inside
            others += [path for path in files_in(part) if path not in inside]
        else:
            others.append(part)
    return journals, others


def _read_headerless(path: Path, found: LabelFiles, warnings: Warnings) -> bool:
    """Read the file if it is qrels or a `scores.tsv`."""
    if path.is_dir():
        return False
    with closing(filled_lines(path, warnings)) as filled:
        top = [line for _, line in islice(filled, 50)]
    pattern = next((p for p in (_QRELS_LINE, _SCORES_LINE) if top and p.fullmatch(top[0])), None)
    if pattern is _QRELS_LINE and all(map(_SCORES_LINE.fullmatch, top)):
        pattern = pattern if all(map(_QRELS_LINE.fullmatch, top)) else _SCORES_LINE
    if pattern is None:
        return False
    for where, line in filled_lines(path, warnings):
        if not (match := pattern.fullmatch(line)):
            kind = (
                "topic, 0, docid, grade" if pattern is _QRELS_LINE else "run, topic, measure, value"
            )
            raise InputError(f"expected four columns: {kind}", where=where, fix="Mend the line")
        row = Row({"value": match.groups()[-1]}, where)
        if pattern is _SCORES_LINE:
            found.scores.append(
                output.ScoreRow(match[1], match[2], match[3], _number(row, "value"))
            )
        else:
            grade = int(match[3])
            place = None, match[1], match[2], RELEVANCE
            found.labels.append(LabelRow(row, *place, str(grade), grade, from_qrels=True))
    return True


def _label_row(row: Row) -> LabelRow:
    judged = row.text(("status",)) in ("", "judged")
    return LabelRow(
        row,
        run=row.text(RUN) or None,
        topic=row.topic_and_query()[0],
        item=row.id(_ITEM),
        judge=row.text(("judge",)) or None,
        label=row.text(_LABEL).removesuffix(".0") if judged and row.text(_LABEL) else None,
        value=_number(row, row.require(("value",))) if row.text(("value",)) else None,
        content_hash=row.text(("content_hash",)) or None,
    )


def _table_scores(row: Row) -> Iterator[output.ScoreRow]:
    """A leaderboard with a header: one score a row, or one measure a column."""
    run = row.as_text(row.values[row.require(RUN)], "run")
    topic = row.optional_id(ANY_TOPIC) or "all"
    if row.key(_MEASURE):
        yield output.ScoreRow(run, topic, row.text(_MEASURE), _number(row, row.require(_VALUE)))
        return
    other = {plain(name) for name in (*RUN, *ANY_TOPIC, "rank", "team", "team_id", "group")}
    for name in row.values:
        if plain(name) not in other and row.text((name,)):
            yield output.ScoreRow(run, topic, name, _number(row, name))


def _number(row: Row, name: str) -> float:
    if (number := row.number((name,))) is None:
        raise row.error(name, "expected a number", "Write it like 0.25")
    return number
