"""The output folder: its one writer, its one reader, and the guard against overwriting."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from nuggetjudge.data import output
from nuggetjudge.data.io.files import open_bytes
from nuggetjudge.data.io.rows import Source, parts
from nuggetjudge.data.io.writing import Content, check_writable, locked, write_files
from nuggetjudge.data.references.qrels import qrels_lines
from nuggetjudge.judges.stored import with_declarations
from nuggetjudge.records.base import Record
from nuggetjudge.records.benchmark import SETTINGS_VERSION, Settings
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.spool import Spool
from nuggetjudge.records.summary import Summary
from nuggetjudge.results.scores import JUDGMENTS_IN_MEMORY, ROWS_IN_MEMORY, Scores

_CHECKED = (output.SCORES, output.JUDGMENTS, output.INPUTS, output.SUMMARY)
_DERIVED = (output.GRADES, output.CORRECTED)
"""Made from one scoring, so that they would pass for the next one's."""
_RELEASE_1_DRAFT = re.compile(r"\..+\.[0-9a-f]{8}\.tmp")


class Manifest(Record):
    format_version: int = 1
    created: datetime | None
    sha256: dict[str, str]


def check_output(folder: Path, names: Sequence[str], sources: Iterable[Source | None]) -> None:
    """Before any work: these files can be written, and none of them is an input."""
    check_writable(folder)
    written = {(folder / name).resolve() for name in names}
    for source in sources:
        for part in () if source is None else parts(source):
            if isinstance(part, Path) and part.resolve() in written:
                problem = "the results would overwrite this input"
                raise InputError(problem, where=str(part), fix="Choose another --out")
    if output.JUDGMENTS in names:
        _check_kind(folder, names)


def _check_kind(folder: Path, names: Sequence[str]) -> None:
    """Scorings, battles and studies each have a judgments.jsonl, which only their like replaces."""
    kinds = {output.SUMMARY: "a scoring", output.BATTLE: "a battle", output.HUMAN: "a study"}
    held = next((name for name in kinds if (folder / name).exists()), None)
    if held and held not in names:
        problem = f"it holds {kinds[held]}, whose judgments this would overwrite"
        raise InputError(problem, where=str(folder), fix="Choose another --out")


def write_scores(folder: Path, scores: Scores, report: bool = True) -> None:
    from nuggetjudge.report.api import page_for

    hashes: dict[str, str] = {}

    def hashed(name: str, lines: Iterable[str]) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for line in map(str.encode, lines):
            digest.update(line.replace(b"\r", b""))
            yield line
        hashes[name] = digest.hexdigest()

    def manifest() -> Iterator[str]:
        yield Manifest(created=scores.created, sha256=hashes).model_dump_json(indent=1) + "\n"

    checked = {
        output.SCORES: output.score_lines(scores.rows),
        output.JUDGMENTS: output.judgment_lines(scores.judgments),
        output.INPUTS: output.inputs_lines(scores.inputs),
        output.SUMMARY: [scores.summary.model_dump_json(indent=1), "\n"],
    }
    contents: dict[str, Content] = {name: hashed(name, lines) for name, lines in checked.items()}
    if report:
        contents[output.REPORT] = page_for(folder, scores)
    contents[output.SETTINGS] = [(scores.settings or Settings()).model_dump_json(indent=1), "\n"]
    if scores.inputs.qrels and (grades := qrels_lines(scores.judgments)):
        contents[output.GRADES] = grades
    contents[output.MANIFEST] = manifest()
    litter = [p.name for p in folder.glob(".*.tmp") if _RELEASE_1_DRAFT.fullmatch(p.name)]
    write_files(folder, contents, [*(name for name in _DERIVED if name not in contents), *litter])


def read_overview(folder: Path) -> tuple[Summary, Sequence[output.ScoreRow], datetime | None]:
    """The summary, the scores and the time, without the cost of reading the judgments."""
    with locked(folder):
        summary, rows, manifest = _overview(folder, (output.SCORES, output.SUMMARY))
    return with_declarations(summary, None), rows, manifest.created if manifest else None


def read_scores(folder: Path) -> Scores:
    with locked(folder):
        summary, rows, manifest = _overview(folder, _CHECKED)
        found = output.stream_judgments(folder / output.JUDGMENTS, Warnings())
        judgments = Spool(found, JUDGMENTS_IN_MEMORY).settled()
        inputs = output.read_inputs(folder / output.INPUTS)
        path = folder / output.SETTINGS
        settings = output.read_json(path, Settings, SETTINGS_VERSION) if path.exists() else None
    if manifest is None:
        runs = {standing.run for standing in summary.leaderboard}
        if Counter(j.status for j in judgments) != Counter(summary.counts) or any(
            judgment.run and judgment.run not in runs for judgment in judgments
        ):
            raise _mixed(folder, output.JUDGMENTS)
        if runs != {*inputs.runs}:
            raise _mixed(folder, output.INPUTS)
    created = manifest.created if manifest else None
    return Scores(with_declarations(summary, inputs), judgments, rows, inputs, settings, created)


def _overview(
    folder: Path, checked: Sequence[str]
) -> tuple[Summary, Sequence[output.ScoreRow], Manifest | None]:
    summary = output.read_json(folder / output.SUMMARY, Summary)
    rows = Spool(output.score_rows(folder / output.SCORES), ROWS_IN_MEMORY).settled()
    if (folder / output.MANIFEST).exists():
        manifest = output.read_json(folder / output.MANIFEST, Manifest, 1)
        for name in checked:
            if _sha256(folder / name) != manifest.sha256.get(name):
                raise _mixed(folder, name)
        return summary, rows, manifest
    # Release 1 wrote no manifest, so its files are checked against each other.
    means = {(s.run, n): m.value for s in summary.leaderboard for n, m in s.measures.items()}
    written = {(row.run, row.measure): row.value for row in rows if row.topic == "all"}
    if written != {key: value for key, value in means.items() if value is not None}:
        raise _mixed(folder, output.SCORES)
    return summary, rows, None


def _sha256(path: Path) -> str:
    """Without carriage returns, which git adds to a committed folder on Windows."""
    digest = hashlib.sha256()
    with open_bytes(path) as file:
        for chunk in iter(partial(file.read, 2**20), b""):
            digest.update(chunk.replace(b"\r", b""))
    return digest.hexdigest()


def _mixed(folder: Path, name: str) -> InputError:
    problem = f"its files are mixed: {name} is of another scoring than the rest, or was edited"
    return InputError(problem, where=str(folder), fix="Score again; the cache has the verdicts")
