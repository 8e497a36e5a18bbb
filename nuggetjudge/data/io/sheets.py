"""The cells of a spreadsheet, streamed, with numbers as the sheet shows them."""

import datetime
import re
import tempfile
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from typing import IO, Any

from nuggetjudge.data.io.fields import ShownNumber
from nuggetjudge.data.io.files import BinaryFile
from nuggetjudge.records.errors import InputError

Sheet = tuple[str, Iterator[Sequence[Any]]]
_LARGEST_FILE, _LARGEST_UNZIPPED = 2**28, 2**30
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_TOKEN = re.compile(rf"{_LITERAL.pattern}|(?P<digits>[#0][#0,]*(?:\.[0#]*)?)|.")


@contextmanager
def sheets_in(file: BinaryFile, name: str) -> Iterator[list[Sheet]]:
    """Each sheet's title and rows. The libraries need to seek, which a gzip or a pipe cannot."""
    with tempfile.TemporaryFile() as copy:
        while chunk := file.read(2**20):
            copy.write(chunk)
            if copy.tell() > _LARGEST_FILE:
                raise _too_large(name)
        yield _xlsx(copy, name) or _other(copy, name)


def _too_large(name: str) -> InputError:
    problem = "a spreadsheet may have at most 256 MiB, and 1 GiB when it is unzipped"
    return InputError(problem, where=name, fix="Save it as CSV, which is streamed")


def _unreadable(name: str) -> InputError:
    problem = "not a spreadsheet that can be read"
    return InputError(problem, where=name, fix="Save it again as xlsx or CSV")


def _xlsx(file: IO[bytes], name: str) -> list[Sheet]:
    """openpyxl has the number formats, and does not fill the space up to a stray cell."""
    from openpyxl import load_workbook

    with suppress(zipfile.BadZipFile, ValueError, NotImplementedError):
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > _LARGEST_UNZIPPED:
            raise _too_large(name)
    # It has no one class of errors, and warns of every style or extension that it does not know.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        book = load_workbook(file, read_only=True, data_only=True)
        return [(sheet.title, _xlsx_rows(sheet, name)) for sheet in book.worksheets]
    return []


def _xlsx_rows(sheet: Any, name: str) -> Iterator[Sequence[Any]]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    try:
        yield from ([*map(_value, row)] for row in sheet.iter_rows())
    except Exception:
        raise _unreadable(name) from None


def _value(cell: Any) -> Any:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return re.sub(r"_x(00[01][\dA-F])_", lambda code: chr(int(code[1], 16)), value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    if type(value) in (int, float) and (shown := as_shown(value, cell.number_format)):
        return ShownNumber(value, shown)
    return value


def as_shown(number: float, number_format: str) -> str:
    """Nothing for a format that is not one number with text around it, such as a fraction."""
    sections = number_format.split(";")
    tokens = list(_TOKEN.finditer(sections[0]))
    patterns = [token["digits"] for token in tokens if token["digits"]]
    plain = _LITERAL.sub("", sections[0])
    if len(patterns) != 1 or patterns[0].endswith(",") or re.search(r"[Ee/?@]", plain):
        return ""
    integer, _, decimals = patterns[0].partition(".")
    try:
        value = abs(Decimal(repr(number))) * 100 ** plain.count("%")
        rounded = value.quantize(Decimal(10) ** -len(decimals), ROUND_HALF_UP)
    except InvalidOperation:
        return ""
    front, _, back = f"{rounded:{',' * (',' in integer)}f}".partition(".")
    back = back.rstrip("0").ljust(decimals.count("0"), "0")
    digits = front.zfill(integer.count("0")) + (f".{back}" if back else "")
    parts = (
        digits if t["digits"] else t[1] or t[2] or t[3] or ("" if len(t[0]) > 1 else t[0])
        for t in tokens
    )
    return "-" * (number < 0) + "".join(parts).strip()


def _other(file: IO[bytes], name: str) -> list[Sheet]:
    """xls, xlsb, ods, and any xlsx that openpyxl refuses."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        return [
            (title, iter(book.get_sheet_by_name(title).to_python(skip_empty_area=False)))
            for title in book.sheet_names
        ]
    except CalamineError:
        raise _unreadable(name) from None
