"""What a reader of answers is, and what it is given. Installed packages can add their own."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

from nuggetjudge.data.io.fields import Row, Shape
from nuggetjudge.data.io.files import lines, open_bytes, read_text, text_chunks
from nuggetjudge.data.io.json_stream import CutOff
from nuggetjudge.data.io.rows import Source, is_spreadsheet, read_rows, record_rows
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.inputs import Answer


class RunFile:
    """One file of a run, or the Python data that was given in its place.

    Text is decoded, and unzipped, as for every other input.
    """

    def __init__(
        self, source: Path | Source, shape: Shape, warnings: Warnings, in_folder: bool = False
    ) -> None:
        self.path = source if isinstance(source, Path) else None
        self.name = str(self.path or shape.noun)
        self.stem = Path(self.path.name.removesuffix(".gz")).stem if self.path else "run"
        """The name of the run, for answers that give none."""
        self.in_folder = in_folder
        self.torn: CutOff | None = None
        """Set once reading has reached an end within a JSON record."""
        self.shape = shape
        self._source, self._warnings = source, warnings
        self._opened: Iterator[Row] | None = None

    @property
    def rereadable(self) -> bool:
        """A pipe or a generator can be read only once."""
        return self.path.is_file() if self.path else not isinstance(self._source, Iterator)

    @cached_property
    def start(self) -> str:
        """The first part of the text. Empty for a spreadsheet, a pipe, binary or Python data."""
        if self.path and self.rereadable:
            with suppress(InputError), open_bytes(self.path) as file:
                if not is_spreadsheet(file):
                    return next(text_chunks(file, self.name, self._warnings), "")
        return ""

    @cached_property
    def first(self) -> Mapping[str, Any]:
        """The first record. Empty if the file is no JSON, and no table with a known header."""
        rows = self._read()
        try:
            row = next(rows, None)
        except InputError:
            if not self.rereadable:
                raise
            return {}
        self._opened = chain([row] if row else [], rows)
        return row.values if row else {}

    def text(self) -> str:
        return read_text(self.path, self._warnings) if self.path else ""

    def lines(self) -> Iterator[str]:
        if self.path:
            with open_bytes(self.path) as file:
                yield from lines(text_chunks(file, self.name, self._warnings), self.name)

    def rows(self) -> Iterator[Row]:
        """Each record, as `values`, with `where` it stands."""
        opened, self._opened = self._opened, None
        return opened or self._read()

    def warn(self, message: str) -> None:
        """Tell the user of something that was not read."""
        self._warnings.add(f"{self.name}: {message}")

    def _read(self) -> Iterator[Row]:
        try:
            yield from read_rows(self._source, self.shape, self._warnings)
        except CutOff as torn:
            self.torn = torn
            yield from record_rows(torn.start or {}, torn.where, self.shape)


class Reader(ABC):
    """A format of answers. Register a subclass under the entry point `nuggetjudge.readers`.

    >>> class Pairs(Reader):
    ...     name = "pairs"
    ...
    ...     def fits(self, file):
    ...         return file.start.startswith("Q: ")
    ...
    ...     def read(self, file):
    ...         for pair in file.text().split("Q: ")[1:]:
    ...             question, _, answer = pair.partition("A: ")
    ...             yield {"query": question, "answer": answer}
    """

    name: ClassVar[str]

    @abstractmethod
    def fits(self, file: RunFile) -> bool:
        """Whether the file is in this format. The first reader that says so reads it."""

    @abstractmethod
    def read(self, file: RunFile) -> Iterable[Answer | Mapping[str, Any] | Row]:
        """Answers, or records with the fields of any input that `score` takes."""
