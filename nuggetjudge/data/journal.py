"""Labels saved one at a time: a file for each rater, to which lines are only ever added."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError

from nuggetjudge.data.io.files import open_bytes
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.judgment import Judgment

LABELS, PREFERENCES = "labels", "preferences"
"""Folders of journals, inside an output folder."""
FORMAT_VERSION = 1
RESTORED = "restored by undo"
"""The `reason` of a line that undoes a label by repeating the one before it."""
_START = '{"format_version":'
"""Of every line. It cannot stand inside one, where quotation marks are escaped."""
_MEND = "Mend or remove the line"


def journal_path(folder: Path, rater: str) -> Path:
    """Names that a file system would refuse, or take for one another, get a hash."""
    safe = re.sub(r"[^a-z0-9]+", "-", rater.lower()).strip("-")[:40]
    return folder / (f"{safe}.jsonl" if safe == rater else f"{safe}_{digest(rater, 6)}.jsonl")


def journals_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*.jsonl") if path.is_file())


def is_journal(path: Path) -> bool:
    with open_bytes(path) as file:
        head = file.read(4096).replace(b"\0", b"")  # Saved again as UTF-16, it is still no table.
    return b'"format_version"' in head and b'"saved_at"' in head


def append(path: Path, judgment: Judgment) -> None:
    """Returns once the line is on the disk. One write in append mode mixes with no other."""
    stamp = {"format_version": FORMAT_VERSION, "saved_at": datetime.now(UTC).isoformat()}
    fields = {name: value for name, value in judgment if value not in (None, ())}
    line = json.dumps(stamp | fields | {"label": judgment.label, "value": judgment.value}) + "\n"
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("a+b", buffering=0) as file:
            if size := file.seek(0, os.SEEK_END):
                file.seek(size - 1)
                line = line if file.read(1) == b"\n" else "\n" + line
            if file.write(line.encode()) < len(line):
                raise OSError(0, "the disk is full")
            os.fsync(file.fileno())
        if not size and os.name == "posix":
            _sync_folders(path.parent, path.parent.parent)
    except OSError as error:
        raise InputError(f"the label was not saved ({error.strerror})", where=str(path)) from None


def _sync_folders(*folders: Path) -> None:
    for folder in folders:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def read_journals(paths: Iterable[Path], warnings: Warnings) -> list[Judgment]:
    """Each rater's last word on each text, oldest first, without what was taken back."""
    return [labels[-1] for labels in read_histories(paths, warnings)]


def read_histories(paths: Iterable[Path], warnings: Warnings) -> list[list[Judgment]]:
    """The same labels, each after the earlier ones that it replaced and that undo can restore."""
    histories: dict[object, list[Judgment]] = {}
    for path in paths:
        for judgment in _entries(path, warnings):
            place = judgment.rater, judgment.key, judgment.content_hash
            earlier = histories.pop(place, [])
            if judgment.value is not None:
                kept = earlier[:-2] if judgment.reason == RESTORED else earlier
                histories[place] = [*kept, judgment]
    return list(histories.values())


def _entries(path: Path, warnings: Warnings) -> Iterator[Judgment]:
    with open_bytes(path) as file:
        lines = [line.decode("utf-8-sig").strip("\0 \t") for line in file.read().splitlines()]
    for number, line in enumerate(lines, 1):
        where = f"{path}, line {number}"
        # One process can die within a line just before another adds its own.
        for entry in filter(None, re.split(f"(?={re.escape(_START)})", line)):
            if (fields := _parsed(entry)) is not None:
                yield _judgment(fields, where)
            elif _START.startswith(entry[: len(_START)]):
                warnings.add(f"{where} is cut off or damaged, and is left out.")
            else:
                raise InputError("this is not a saved label", where=where, fix=_MEND)


def _judgment(fields: dict[str, object], where: str) -> Judgment:
    if fields.get("format_version") != FORMAT_VERSION:
        problem = f"expected {FORMAT_VERSION}; a later release may have written this"
        raise InputError(problem, where=where, field="format_version", fix="Upgrade to read it")
    try:
        judgment = Judgment.model_validate(fields)
    except ValidationError as error:
        raise InputError.from_validation(error, where, _MEND) from None
    if judgment.value is not None and not judgment.label:
        raise InputError("it is empty", where=where, field="label", fix=_MEND)
    return judgment


def _parsed(line: str) -> dict[str, object] | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
