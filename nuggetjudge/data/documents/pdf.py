"""The text layer of a PDF, for documents on disk and for fetched pages."""

import io
import logging
import math
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import FileNotDecryptedError

from nuggetjudge.data.documents.lines import (
    Converted,
    Line,
    Unreadable,
    could_be_header,
    cut,
    table_rows,
    under_headings,
)
from nuggetjudge.records.errors import count, some

CPU_SECONDS = 120
_PAGE_BYTES = 20 * 2**20
_HEADING_SIZE = 1.12
"""Times the size of the body's type."""
_LONGEST_HEADING = 120
_MARGIN_LINES = 1
"""A running title or a page number may stand between the parts of a table."""
_COLUMN_GAP = re.compile(r" {3,}")
_LIST_MARKER = re.compile(r"\W*(?:[\d.]*|[a-z]|[ivx]+)\W*")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_WRAPPED = re.compile(r"(?<=[^\n.!?:。！？])\n(?=[^\n•])")
_HYPHENATED = re.compile(r"(?<=[a-z])-\n(?=[a-z])")
_WRAPPED_UNSPACED = re.compile(r"(?<=[\u3040-\u9fff，、])\n(?=[\u3040-\u9fff])")
_PROSE, _ROW = 0.0, -1.0
"""Kinds of line. A heading's kind is the size of its type."""
Cells = Sequence[str]

logging.getLogger("pypdf").setLevel(logging.CRITICAL)


class TooComplex(Unreadable):
    def __init__(self) -> None:
        super().__init__("the PDF is too complex to read")


def pdf_text(content: bytes) -> tuple[str, str]:
    """The running text, and the title."""
    reader = PdfReader(io.BytesIO(content))
    pages = [page.extract_text(visitor_operand_before=check) for page, check in _pages(reader)]
    title = reader.metadata.title if reader.metadata else None
    text = _unwrapped([line for page in pages for line in page.splitlines()])
    return text, title if isinstance(title, str) else ""


def read_pdf(content: bytes) -> Converted:
    """Headings are known by their larger type, and tables by their aligned columns."""
    pages: list[_Page] = []
    try:
        for source, check in _pages(PdfReader(io.BytesIO(content))):
            pages.append(_Page(source, check, pages[-1].open_header if pages else ()))
    except FileNotDecryptedError:
        raise Unreadable("it is encrypted; save a copy without the password") from None
    if not any(page.lines for page in pages):
        raise Unreadable("it has no text layer, so it is probably a scan; run OCR on it first")
    letters: Counter[float] = Counter()
    for page in pages:
        for text, size in page.sizes.items():
            letters[size] += len(text)
    body_size = max(letters, key=letters.__getitem__, default=0)
    kinds = [entry for page in pages for entry in page.kinds(body_size)]
    heading_sizes = sorted({kind for kind, _ in kinds if kind > 0}, reverse=True)
    lines: list[Line] = []
    for kind, run in groupby(kinds, key=lambda entry: entry[0]):
        texts = [text for _, text in run]
        if kind > 0:
            lines.append(
                Line(" ".join(_unwrapped(texts).split()), min(heading_sizes.index(kind) + 1, 6))
            )
        else:
            lines += map(Line, texts if kind == _ROW else _unwrapped(texts).split("\n"))
    scans = [str(number) for number, page in enumerate(pages, 1) if page.is_picture]
    note = f"{count(len(scans), 'page')} with pictures and no text ({some(scans)})" if scans else ""
    return Converted(passages=under_headings(cut(lines)), note=note)


def _pages(reader: PdfReader) -> Iterator[tuple[PageObject, Callable[..., None]]]:
    """Each page, with a function that raises when the document has taken too long."""
    deadline = time.thread_time() + CPU_SECONDS

    def check_time(*_: object) -> None:
        if time.thread_time() > deadline:
            raise TooComplex

    for page in reader.pages:
        check_time()
        drawing = page.get_contents()
        if drawing is not None and len(drawing.get_data()) > _PAGE_BYTES:
            raise TooComplex
        yield page, check_time


class _Page:
    def __init__(self, page: PageObject, check_time: Callable[..., None], header: Cells) -> None:
        """`header` is that of a table which ends the page before."""
        self.sizes: dict[str, float] = {}
        """The size of each stretch's type, by its letters."""
        text = page.extract_text(visitor_operand_before=check_time, visitor_text=self._note_size)
        self.lines = [line for line in text.splitlines() if line.strip()]
        self.is_picture = not self.lines and bool(page.images.keys())
        self._rows: dict[int, str] = {}
        self.open_header: Cells = ()
        for numbers, table in _aligned(page, self.lines) if len(self.lines) > 1 else ():
            if _is_prose(table):
                text = _unwrapped([cell for column in zip(*table, strict=True) for cell in column])
                self._rows |= dict.fromkeys(numbers, "") | {numbers[0]: text}
                continue
            goes_on = numbers[0] <= _MARGIN_LINES and len(header) == len(table[0])
            if goes_on and not could_be_header(table[0]):
                table = [header, *table]
            written = table_rows(table, header_marked=False)[-len(numbers) :]
            self._rows |= zip(numbers, written, strict=True)
            if numbers[-1] + _MARGIN_LINES >= len(self.lines) - 1 and could_be_header(table[0]):
                self.open_header = table[0]

    def _note_size(self, text: str, outer: Any, inner: Any, _: object, size: float) -> None:
        scale = math.hypot(outer[2], outer[3]) * math.hypot(inner[2], inner[3])
        for line in text.splitlines():
            self.sizes[_letters(line)] = round(size * scale, 1)

    def kinds(self, body_size: float) -> Iterator[tuple[float, str]]:
        longest, ended = max(map(len, self.lines), default=0), False
        for number, line in enumerate(self.lines):
            size = self.sizes.get(_letters(line), 0)
            larger = size >= _HEADING_SIZE * body_size and len(line) <= _LONGEST_HEADING
            if number in self._rows:
                yield _ROW, self._rows[number]
            elif larger and not line.rstrip().endswith("."):
                yield size, line
            else:
                if ended and not line.lstrip()[0].islower():
                    yield _PROSE, ""  # An empty line keeps the two from being joined.
                yield _PROSE, line
            ended = len(line) < longest / 3


def _aligned(page: PageObject, lines: Sequence[str]) -> Iterator[tuple[Sequence[int], list[Cells]]]:
    """Runs of lines that have the same columns, as their numbers and their cells."""
    try:
        laid_out = page.extract_text(extraction_mode="layout")
    except Exception:  # This mode fails on fonts that the plain one reads.
        return
    cells = {_letters(line): _COLUMN_GAP.split(line.strip()) for line in laid_out.splitlines()}
    split = [(number, cells.get(_letters(line), [])) for number, line in enumerate(lines)]
    for width, run in groupby(split, key=lambda entry: len(entry[1])):
        numbers, table = zip(*run, strict=True)
        is_list = all(_LIST_MARKER.fullmatch("".join(row[:1])) for row in table)
        if width > 1 and len(table) > 1 and not is_list:
            yield numbers, [[" ".join(cell.split()) for cell in row] for row in table]


def _is_prose(table: Sequence[Cells]) -> bool:
    """In every column, sentences run on from line to line."""

    def runs_on(column: Cells) -> bool:
        wrapped = sum(len(a.split()) > 3 and b[0].islower() for a, b in pairwise(column))
        return wrapped * 3 >= len(column)

    return all(map(runs_on, zip(*table, strict=True)))


def _letters(text: str) -> str:
    return "".join(text.split())


def _unwrapped(lines: Sequence[str]) -> str:
    """Lines end where the paper does, and a judge takes a line's end for a sentence's."""
    text = "\n".join(line.strip() for line in lines)
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _WRAPPED.sub(" ", _WRAPPED_UNSPACED.sub("", _HYPHENATED.sub("", text)))
