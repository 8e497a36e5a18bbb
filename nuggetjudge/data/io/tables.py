"""CSV, TSV and spreadsheets: read wherever the header stands, and written with no formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from nuggetjudge.data.io.fields import Row, Shape, matching_keys
from nuggetjudge.data.io.files import MAX_RECORD, BinaryFile
from nuggetjudge.data.io.sheets import sheets_in
from nuggetjudge.records.errors import InputError, Warnings, log

_HEADER_WITHIN = 30
_DELIMITERS = "\t,;|"
_FORMULA = re.compile(r"(?=\s*[=+@-])")
_GUARDED = re.compile(r"'(?=\s*[=+@-])")
TEXT_STAYS_TEXT = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
Cells = Sequence[Any]
Numbered = Iterator[tuple[str, Cells]]


def delimited_rows(lines: Iterator[str], name: str, shape: Shape) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    top = list(islice(lines, _HEADER_WITHIN))
    filled = [line for line in top if line.strip()]
    tabbed = bool(shape.headless_columns) and all("\t" in line for line in filled)
    for skipped, line in enumerate(top):
        for delimiter in "\t" if tabbed else _DELIMITERS:
            if _is_header(next(csv.reader([line], delimiter=delimiter)), shape):
                cells = _split(chain(top[skipped:], lines), delimiter, name, skipped)
                return _under_header(next(cells)[1], cells, shape)
    if not tabbed:
        raise _no_header(name, shape, filled[0])
    # One record a line, so that a stray quotation mark cannot swallow the lines after it.
    numbered = enumerate(chain(top, lines))
    cells = (cell for skipped, line in numbered for cell in _split([line], "\t", name, skipped))
    return _under_header(shape.headless_columns, cells, shape)


def sheet_rows(file: BinaryFile, name: str, shape: Shape, warnings: Warnings) -> Iterator[Row]:
    with sheets_in(file, name) as sheets:
        tops = {title: list(islice(rows, _HEADER_WITHIN)) for title, rows in sheets}
        headers = {
            title: index
            for title, top in tops.items()
            for index, row in reversed(list(enumerate(top)))
            if _is_header(row, shape)
        }
        if not headers:
            first = next((row for top in tops.values() for row in top if any(row)), [])
            raise _no_header(name, shape, ", ".join(map(str, first)))
        if len(headers) > 1:
            warnings.add(f"{name}: {shape.noun} were read from the sheets {', '.join(headers)}.")
        if others := [t for t, top in tops.items() if t not in headers and any(map(any, top))]:
            log.info("%s: sheets without %s, not read: %s", name, shape.noun, ", ".join(others))
        for title, rest in ((title, rest) for title, rest in sheets if title in headers):
            place = f"{name}, sheet {title}" if len(sheets) > 1 else name
            header = tops[title][headers[title]]
            body = islice(enumerate(chain(tops[title], rest), 1), headers[title] + 1, None)
            # A sheet's row ends at its last filled cell.
            numbered = (
                (f"{place}, row {number}", [*row, *[""] * (len(header) - len(row))])
                for number, row in body
                if row
            )
            yield from _under_header(header, numbered, shape)


def _is_header(cells: Cells, shape: Shape) -> bool:
    names = tuple(cell for cell in cells if isinstance(cell, str) and len(cell) < 60)
    return len(_required_in(names, shape)) == len(shape.required)


def _required_in(names: tuple[str, ...], shape: Shape) -> list[str]:
    first, *others = shape.required
    found = [matching_keys(names, field) for field in ((*first, *shape.instead_of_id), *others)]
    # One column may stand for two fields, but one word on a line is more likely a title.
    is_title = sum(map(bool, names)) < len(found)
    return [] if is_title else [keys[0] for keys in found if keys]


def _no_header(name: str, shape: Shape, first_line: str) -> InputError:
    columns = " and ".join(f"'{names[0]}'" for names in shape.required)
    return InputError(
        f"no header with the columns {columns} (the file starts: {first_line.strip()[:80]})",
        where=f"{name}, line 1",
        fix=shape.fix or f"Name the columns so, or give the {shape.noun} as JSON Lines",
    )


def _split(lines: Iterable[str], delimiter: str, name: str, skipped: int) -> Numbered:
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(
        remembered(), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
    )
    while True:
        where = f"{name}, line {skipped + reader.line_num + 1}"
        taken.clear()
        try:
            yield where, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            # Many programs write TSV with no quoting, where a quotation mark is only a character.
            if delimiter != "\t" or len(taken) > 1:
                fix = 'Close the quotation mark; inside a quoted cell write it twice ("")'
                raise InputError(f"broken quoting ({error})", where=where, fix=fix) from None
            yield where, taken[0].rstrip("\n").split("\t")


def _under_header(header: Cells, body: Numbered, shape: Shape) -> Iterator[Row]:
    names = [str(cell).strip() for cell in header]
    needed = max(map(names.index, _required_in(tuple(names), shape)))
    repeated = next((name for name in names if name and names.count(name) > 1), None)
    width = max(index for index, name in enumerate(names) if name) + 1
    for where, cells in body:
        texts = [str(cell).strip() for cell in cells]
        if not any(texts) or texts in (names, ["```"]):
            continue
        if repeated:
            raise InputError("two columns have this name", where=where, field=repeated)
        if len(cells) <= needed or any(texts[width:]):
            raise InputError(
                f"the row has {len(cells)} cells where {width} columns are named",
                where=where,
                fix="Put quotation marks around a cell that holds the separator or a line break",
            )
        plain = (c[1:] if isinstance(c, str) and _GUARDED.match(c) else c for c in cells)
        yield Row({name: cell for name, cell in zip(names, plain, strict=False) if name}, where)


def _grid(rows: Sequence[Mapping[str, object]]) -> list[list[object]]:
    names = list(dict.fromkeys(name for row in rows for name in row))
    return [[*names], *([row.get(name, "") for name in names] for row in rows)]


def csv_bytes(rows: Sequence[Mapping[str, object]], delimiter: str = ",") -> bytes:
    """With a BOM, for Excel. A cell that would be a formula gets a mark, which reading removes."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in _grid(rows)
    )
    return text.getvalue().encode("utf-8-sig")


def xlsx_bytes(rows: Sequence[Mapping[str, object]]) -> bytes:
    import xlsxwriter

    content, grid = io.BytesIO(), _grid(rows)
    with xlsxwriter.Workbook(content, TEXT_STAYS_TEXT) as book:
        sheet, wrapped = book.add_worksheet(), book.add_format({"text_wrap": True, "valign": "top"})
        for number, row in enumerate(grid):
            sheet.write_row(number, 0, row, wrapped if number else book.add_format({"bold": True}))
        for number, column in enumerate(zip(*grid, strict=True)):
            sheet.set_column(number, number, min(60, 2 + max(len(str(cell)) for cell in column)))
        sheet.freeze_panes(1, 0)
    return content.getvalue()
