"""Stream the rows of a file or folder, each with what its file says about its run and topic."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from pathlib import Path

from nuggetjudge.data.answers.logs import is_one_record, rag_gym
from nuggetjudge.data.answers.reader import RunFile
from nuggetjudge.data.answers.readers import read_file
from nuggetjudge.data.io.fields import Row, Shape
from nuggetjudge.data.io.files import files_in
from nuggetjudge.data.io.json_stream import CutOff
from nuggetjudge.data.io.rows import Source
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.inputs import Answer


@dataclass(frozen=True)
class Entry:
    row: Row
    run: str
    """For a row that names none."""
    place: int = 0
    stem: str = ""
    """Its file's, if it is the only row there."""
    torn: CutOff | None = None
    """The file ends within it, so the row holds only its start, or nothing."""
    source: str = ""
    """The file, or the folder that is one run."""
    answer: Answer | None = None
    """Where a reader gave it finished."""


def entries(part: Path | Source, shape: Shape, warnings: Warnings) -> Iterator[Entry]:
    if not isinstance(part, Path):
        part = [part] if isinstance(part, Mapping) and is_one_record(part) else part
        yield from _entries(RunFile(part, shape, warnings))
    elif part.is_dir():
        yield from _folder(part, shape, warnings)
    elif not _is_cache(part):
        yield from _entries(RunFile(part, shape, warnings))


def _folder(folder: Path, shape: Shape, warnings: Warnings) -> Iterator[Entry]:
    """A folder is one run if each of its files holds one row."""
    paths = [path for path in files_in(folder) if not _is_cache(path)]
    if inner := [p.name for p in folder.iterdir() if p.is_dir() and not p.name.startswith(".")]:
        warnings.add(
            f"{count(len(inner), 'folder')} within {folder} not read: {some(inner)}. "
            "Name each as a run of its own."
        )

    def files() -> Iterator[Iterator[Entry]]:
        return (_entries(RunFile(path, shape, warnings, in_folder=True)) for path in paths)

    one_run = all(entry.stem for file in files() for entry in islice(file, 1))
    name = folder.resolve().name
    for entry in chain.from_iterable(files()):
        yield replace(entry, run=name, source=str(folder)) if one_run else entry


def _is_cache(path: Path) -> bool:
    return path.name.endswith(rag_gym.CACHES)


def _entries(file: RunFile) -> Iterator[Entry]:
    place, blank = -1, Entry(Row({}, file.name), file.stem, source=file.name)
    for place, (item, following) in enumerate(pairwise(chain(read_file(file), [None]))):
        stem = file.stem if file.path and place == 0 and following is None else ""
        if isinstance(item, Row):
            torn = file.torn if following is None else None
            yield Entry(item, file.stem, place, stem, torn, file.name)
        else:
            yield replace(blank, place=place, stem=stem, answer=item)
    if place < 0 and file.torn:
        yield replace(blank, stem=file.stem, torn=file.torn)
    elif place < 0:
        raise InputError("it is empty: there are no answers in it", where=file.name)
