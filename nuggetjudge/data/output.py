"""The names and formats of the files in an output folder."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from nuggetjudge.data.io.fields import ANY_TOPIC, Shape
from nuggetjudge.data.io.files import open_bytes
from nuggetjudge.data.io.rows import Source, read_rows
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.spool import Spool
from nuggetjudge.records.summary import FORMAT_VERSION

SCORES, JUDGMENTS, INPUTS, REPORT, SETTINGS, SUMMARY, MANIFEST = FILES = (
    "scores.tsv",
    "judgments.jsonl",
    "judged-inputs.json",
    "report.html",
    "settings.json",
    "summary.json",
    "manifest.json",
)
BATTLE = "battle.json"
GRADES = "model-qrels.txt"
CORRECTED = "corrected.json"
_ANSWERS_FOLLOW = '"answers":[\n'
HUMAN = "human.jsonl"
CALIBRATION = "calibration.json"
_ALWAYS_WRITTEN = ("run", "label", "value", "content_hash")
_EDITED = "It is not as nuggetjudge wrote it"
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


def score_lines(rows: Iterable[ScoreRow]) -> Iterator[str]:
    return (f"{row.run}\t{row.topic}\t{row.measure}\t{row.value}\n" for row in rows)


def inputs_lines(inputs: Inputs) -> Iterator[str]:
    """One JSON object, with an answer on each line so that it can be read as a stream."""
    rest = inputs.model_dump_json(exclude={"answers"}, exclude_defaults=True)
    yield rest[:-1] + "," * (rest != "{}") + _ANSWERS_FOLLOW
    for place, answer in enumerate(inputs.answers, 1):
        last = place == len(inputs.answers)
        yield answer.model_dump_json(exclude_defaults=True) + ("\n" if last else ",\n")
    yield "]}\n"


def read_inputs(path: Path) -> Inputs:
    with open_bytes(path) as file:
        first = file.readline().rstrip()
        if not first.endswith(_ANSWERS_FOLLOW.strip().encode()):
            return read_json(path, Inputs)
        lines = (line.rstrip(b",\r\n") for line in file if line.startswith(b"{"))
        try:
            answers = Spool(map(Answer.model_validate_json, lines)).settled()
            return Inputs.model_validate_json(first + b"]}").model_copy(update={"answers": answers})
        except ValidationError as error:
            raise InputError.from_validation(error, str(path), _EDITED) from None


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
        raise InputError.from_validation(error, str(path), _EDITED) from None


class _Versioned(BaseModel):
    format_version: int = 1


def read_judgments(source: Source, warnings: Warnings) -> list[Judgment]:
    return list(stream_judgments(source, warnings))


def stream_judgments(source: Source, warnings: Warnings) -> Iterator[Judgment]:
    if isinstance(source, Path) and source.is_file() and not source.stat().st_size:
        return  # Retrieval's measures need no judgment.
    for row in read_rows(source, Shape("judgments", (ANY_TOPIC, ("item",))), warnings):
        try:
            yield Judgment.model_validate(row.values)
        except ValidationError as error:
            raise InputError.from_validation(error, row.where) from None


def score_rows(path: Path) -> Iterator[ScoreRow]:
    with open_bytes(path) as file:
        for line in file:
            try:
                run, topic, name, value = line.decode().rstrip("\r\n").split("\t")
                yield ScoreRow(sys.intern(run), sys.intern(topic), sys.intern(name), float(value))
            except ValueError:
                raise InputError("it is not as nuggetjudge wrote it", where=str(path)) from None
