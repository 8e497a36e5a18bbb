"""Stream the rows of a run, each with what its file says about its run and its topic."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from pathlib import Path

from nuggetjudge.data.answers.logs import rag_gym, transcript
from nuggetjudge.data.answers.logs.records import is_one_record, regrouped
from nuggetjudge.data.answers.logs.values import decoded
from nuggetjudge.data.io.fields import Row, Shape
from nuggetjudge.data.io.files import files_in, lines, open_bytes, read_text, text_chunks
from nuggetjudge.data.io.json_stream import JSON_START, CutOff
from nuggetjudge.data.io.rows import Source, is_spreadsheet, read_rows, record_rows
from nuggetjudge.records.errors import InputError, Warnings

_HELD = 2**25
"""A folder of up to so many bytes is read once and held. A larger one is read twice."""
_NO_TRANSCRIPTS = (".json", ".jsonl", ".jl", ".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class Entry:
    row: Row
    run: str
    """For a row that names none."""
    place: int = 0
    stem: str = ""
    """Its file's, if it is alone there."""
    torn: CutOff | None = None
    """The file ends within it, so the row holds only its start, or nothing."""


def entries(part: Path | Source, shape: Shape, warnings: Warnings) -> Iterator[Entry]:
    if not isinstance(part, Path):
        part = [part] if isinstance(part, Mapping) and is_one_record(part) else part
        rows = regrouped(read_rows(part, shape, warnings), None)
        yield from (Entry(row, "run", place) for place, row in enumerate(rows))
    elif part.is_dir():
        yield from _folder(part, shape, warnings)
    elif not _is_cache(part):
        yield from _File(part, shape, warnings, in_folder=False).entries()


def _folder(folder: Path, shape: Shape, warnings: Warnings) -> Iterator[Entry]:
    """A folder is one run if each of its files holds one row."""
    files = [_File(p, shape, warnings, True) for p in files_in(folder) if not _is_cache(p)]
    if sum(file.size() for file in files) <= _HELD:
        held = [list(file.entries()) for file in files]
        one_run, found = all(len(own) == 1 for own in held), chain.from_iterable(held)
    else:
        one_run = all(entry.stem for file in files for entry in islice(file.entries(), 1))
        found = chain.from_iterable(file.entries() for file in files)
    name = folder.resolve().name
    return (replace(entry, run=name) for entry in found) if one_run else found


def _is_cache(path: Path) -> bool:
    return path.name.endswith(rag_gym.CACHES)


class _File:
    def __init__(self, path: Path, shape: Shape, warnings: Warnings, in_folder: bool) -> None:
        self._path, self._shape, self._warnings = path, shape, warnings
        self._stem = Path(path.name.removesuffix(".gz")).stem
        suffix = path.suffix.casefold()
        self._is_report = suffix in (".md", ".markdown") or (in_folder and suffix == ".txt")
        self._torn: CutOff | None = None

    def size(self) -> int:
        return self._path.stat().st_size * (10 if self._path.suffix == ".gz" else 1)

    def entries(self) -> Iterator[Entry]:
        again = self._rows if self._path.is_file() else None
        rows = chain(regrouped(self._rows(), again), [None])
        place = -1
        for place, (row, following) in enumerate(pairwise(rows)):
            assert row is not None
            stem = self._stem if place == 0 and following is None else ""
            torn = self._torn if following is None else None
            yield Entry(self._with_documents(row) if stem else row, self._stem, place, stem, torn)
        if place < 0 and self._torn:
            yield Entry(Row({}, str(self._path)), self._stem, 0, self._stem, self._torn)

    def _rows(self) -> Iterator[Row]:
        path = self._path
        if self._holds_transcripts():
            with open_bytes(path) as file:
                chunks = text_chunks(file, str(path), self._warnings)
                yield from transcript.rows(lines(chunks, str(path)), str(path))
            return
        if self._is_report and not (text := read_text(path, self._warnings)).lstrip().startswith(
            '{"'
        ):
            yield Row({"topic_id": path.stem, "answer": text}, str(path))
            return
        try:
            yield from read_rows(path, self._shape, self._warnings)
        except CutOff as torn:
            self._torn = torn
            yield from record_rows(torn.start or {}, torn.where, self._shape)

    def _holds_transcripts(self) -> bool:
        if self._path.suffix.casefold() in _NO_TRANSCRIPTS or not self._path.is_file():
            return False
        with open_bytes(self._path) as file:
            if is_spreadsheet(file):
                return False
            start = next(text_chunks(file, str(self._path), self._warnings), "")
        header = Row(dict.fromkeys(start.partition("\n")[0].replace("\t", ",").split(",")), "")
        is_table = len(header.values) > 1 and header.key(self._shape.required[0])
        return not JSON_START.match(start) and not is_table and transcript.is_log(start)

    def _with_documents(self, row: Row) -> Row:
        if not rag_gym.fits(row.values):
            return row
        cache = self._path.with_name(self._stem + rag_gym.CACHES[0])
        if not cache.is_file():
            return row
        if not isinstance(found := decoded(read_text(cache, self._warnings)), Mapping):
            fix = "Mend it, or remove it to score without the documents"
            raise InputError(
                "this is no JSON object from queries to documents", where=str(cache), fix=fix
            )
        return Row({**row.values, rag_gym.DOCUMENTS: found}, row.where)
