"""The output folder: all that is needed to read, compare and calibrate a scoring later."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from nuggetjudge.data.io.fields import ANY_TOPIC, Shape
from nuggetjudge.data.io.files import open_bytes, write_files
from nuggetjudge.data.io.rows import Source, read_rows
from nuggetjudge.data.references.qrels import qrels_lines
from nuggetjudge.records.benchmark import Settings
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.summary import FORMAT_VERSION, Summary

SCORES, JUDGMENTS, INPUTS, REPORT, SETTINGS, SUMMARY = FILES = (
    "scores.tsv",
    "judgments.jsonl",
    "judged-inputs.json",
    "report.html",
    "settings.json",
    "summary.json",
)
BATTLE = "battle.json"
GRADES = "model-qrels.txt"
HUMAN = "human.jsonl"
CALIBRATION = "calibration.json"
_ALWAYS_WRITTEN = ("run", "label", "value", "content_hash")
Model = TypeVar("Model", bound=BaseModel)


class ScoreRow(NamedTuple):
    run: str
    topic: str
    measure: str
    value: float


def judgment_lines(judgments: Iterable[Judgment]) -> Iterator[str]:
    for judgment in judgments:
        dumped = judgment.model_dump().items()
        fields = {k: v for k, v in dumped if v not in (None, ()) or k in _ALWAYS_WRITTEN}
        line = json.dumps(fields, ensure_ascii=False)
        # Many readers take these for line ends.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        yield line + "\n"


def write_output(
    folder: Path,
    summary: Summary,
    rows: Iterable[ScoreRow],
    judgments: Sequence[Judgment],
    inputs: Inputs,
    report: bytes,
    settings: Settings | None,
) -> None:
    contents: dict[str, Iterable[str] | bytes] = {
        SCORES: (f"{r.run}\t{r.topic}\t{r.measure}\t{r.value}\n" for r in rows),
        JUDGMENTS: judgment_lines(judgments),
        INPUTS: [inputs.model_dump_json(exclude_defaults=True), "\n"],
        REPORT: report,
        SETTINGS: [(settings or Settings()).model_dump_json(indent=1), "\n"],
        SUMMARY: [summary.model_dump_json(indent=1), "\n"],
    }
    if grades := qrels_lines(judgments):
        contents = {GRADES: grades, **contents}
    write_files(folder, contents)
    if not grades:  # An earlier scoring's would pass for this one's.
        (folder / GRADES).unlink(missing_ok=True)


def read_json(path: Path, model: type[Model], newest: int = FORMAT_VERSION) -> Model:
    """Read a file that nuggetjudge wrote, unless a later release did."""
    with open_bytes(path) as file:
        content = file.read()
    try:
        if _Versioned.model_validate_json(content).format_version > newest:
            problem = "a later release of nuggetjudge wrote this"
            raise InputError(problem, where=str(path), fix="Upgrade to read it")
        return model.model_validate_json(content)
    except ValidationError as error:
        fix = "It is not as nuggetjudge wrote it"
        raise InputError.from_validation(error, str(path), fix) from None


class _Versioned(BaseModel):
    format_version: int = 1


def read_judgments(source: Source, warnings: Warnings) -> list[Judgment]:
    if isinstance(source, Path) and source.is_file() and not source.stat().st_size:
        return []  # Retrieval's measures need no judgment.
    judgments = []
    for row in read_rows(source, Shape("judgments", (ANY_TOPIC, ("item",))), warnings):
        try:
            judgments.append(Judgment.model_validate(row.values))
        except ValidationError as error:
            raise InputError.from_validation(error, row.where) from None
    return judgments


def read_score_rows(path: Path) -> list[ScoreRow]:
    with open_bytes(path) as file:
        cells = [line.decode().rstrip("\r\n").split("\t") for line in file]
    try:
        return [ScoreRow(run, topic, name, float(value)) for run, topic, name, value in cells]
    except ValueError:
        raise InputError("it is not as nuggetjudge wrote it", where=str(path)) from None
