"""Rows from any source: files and folders, known by their content, or Python objects."""

import os
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from nuggetjudge.data.answers.providers import provider_shape
from nuggetjudge.data.io.fields import (
    Row,
    Shape,
    as_plain,
    describe,
    matching_keys,
    plain,
    unpacked,
)
from nuggetjudge.data.io.files import BinaryFile, files_in, lines, open_bytes, text_chunks
from nuggetjudge.data.io.json_stream import JSON_START, json_records
from nuggetjudge.data.io.tables import delimited_rows, sheet_rows
from nuggetjudge.records.errors import InputError, Warnings

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | Mapping[Any, Any] | Iterable[Any]
"""A path, a dict, a DataFrame, or a list of any of these."""

_SPREADSHEET_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TEST_CASES = ("test_cases", "conversational_test_cases")
"""deepeval's test run has both lists."""
_WRAPPERS = (
    *("data", "rows", "records", "results", "items", "samples", "examples", "goldens"),
    *(*_TEST_CASES, "test_run_data"),
)


def parts(source: Source) -> Iterator[Path | Source]:
    """Split a list of sources into paths and Python data."""
    if isinstance(source, str | os.PathLike):
        yield Path(source).expanduser()
    elif isinstance(source, list | tuple) and not all(map(_is_record, source)):
        for part in source:
            yield from parts(part)
    else:
        yield source


def _is_record(value: object) -> bool:
    return isinstance(value, Mapping) or hasattr(value, "model_dump")


def read_rows(source: Source, shape: Shape, warnings: Warnings) -> Iterator[Row]:
    """Stream every row. A source without any is an error."""
    for part in parts(source):
        if isinstance(part, Path):
            paths = files_in(part) if part.is_dir() else [part]
            rows: Iterator[Row] = (r for path in paths for r in _file_rows(path, shape, warnings))
        else:
            rows = _python_rows(part, shape)
        if (first := next(rows, None)) is None:
            where = str(part) if isinstance(part, Path) else shape.noun
            raise InputError(f"it is empty: there are no {shape.noun} in it", where=where)
        yield first
        yield from rows


def is_spreadsheet(file: BinaryFile) -> bool:
    return file.peek(4).startswith(_SPREADSHEET_MAGIC)


def filled_lines(path: Path, warnings: Warnings) -> Generator[tuple[str, str], None, None]:
    """A text file's lines that are not blank, each after its place. A spreadsheet has none."""
    with open_bytes(path) as file:
        if not is_spreadsheet(file):
            text = lines(text_chunks(file, str(path), warnings), str(path))
            for number, line in enumerate(text, 1):
                if line.strip():
                    yield f"{path}, line {number}", line


def _file_rows(path: Path, shape: Shape, warnings: Warnings) -> Iterator[Row]:
    name = str(path)
    with open_bytes(path) as file:
        if is_spreadsheet(file):
            yield from sheet_rows(file, name, shape, warnings)
            return
        chunks = text_chunks(file, name, warnings)
        start = next(chunks, "")
        if JSON_START.match(start):
            wrappers = {*map(plain, (shape.noun, *_WRAPPERS))}
            records = json_records(chain([start], chunks), name, lambda k: plain(k) in wrappers)
            for where, value in records:
                yield from record_rows(value, where, shape)
        elif start.strip():
            yield from delimited_rows(lines(chain([start], chunks), name), name, shape)


def record_rows(value: object, where: str, shape: Shape) -> list[Row]:
    if not isinstance(value, Mapping):
        fields = ", ".join(names[0] for names in shape.required)
        problem = f"expected an object, found {describe(value)}"
        raise InputError(problem, where=where, fix=f"Give each record the fields {fields}")
    row = Row(value, where)
    if records := _by_columns(value, shape):
        return [Row(record, where, f"row {number}.") for number, record in enumerate(records, 1)]
    if row.key(shape.required[0]) or not (wrapper := row.key((shape.noun, *_WRAPPERS))):
        return [row]
    if wrapper == row.key(("test_run_data",)):
        return record_rows(value[wrapper], where, shape)
    if cases := matching_keys(tuple(value), _TEST_CASES):
        return [case for key in cases for case in row.children((key,))]
    if isinstance(value[wrapper], list):
        inner = row.children((wrapper,), text_as="text")
        if all(child.key((*shape.required[0], *shape.instead_of_id)) for child in inner):
            return inner
    return [row]


def _by_columns(value: Mapping[Any, Any], shape: Shape) -> list[dict[Any, Any]]:
    """A table as `Dataset.to_dict()` and pandas' `to_json()` write it, also "split" and "index"."""
    columns = list(value.values())
    if value.keys() - {"index"} == {"columns", "data"} and all(
        isinstance(c, list) for c in columns
    ):
        header, cells = [*map(str, value["columns"])], value["data"]
        return [dict(zip(header, row, strict=False)) for row in cells if isinstance(row, list)]
    if [*value] == [*map(str, range(len(value)))] and all(
        isinstance(row, dict) and all(matching_keys(tuple(row), names) for names in shape.required)
        for row in columns
    ):
        return columns
    if len(columns) < 2 or not isinstance(columns[0], list | dict):
        return []
    if not all(matching_keys(tuple(value), names) for names in shape.required):
        return []
    if all(isinstance(c, dict) and set(c) == set(columns[0]) for c in columns):
        numbered = all(str(key).isdecimal() for key in columns[0])
        columns = [[column[key] for key in columns[0]] for column in columns] if numbered else [0]
    ids = value[matching_keys(tuple(value), shape.required[0])[0]]
    if isinstance(ids, list) and any(isinstance(cell, Mapping) for cell in ids):
        return []  # They are the messages of one record.
    if not all(isinstance(c, list) and len(c) == len(columns[0]) for c in columns):
        return []
    return [dict(zip(value, cells, strict=True)) for cells in zip(*columns, strict=True)]


def _python_rows(source: Any, shape: Shape) -> Iterator[Row]:
    if hasattr(source, "to_pandas"):  # The results of ragas and LangSmith, and Arrow's tables.
        source = source.to_pandas()
    # An object can be a DataFrame only if the caller has imported pandas.
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(source, pandas.DataFrame):
        frame = source.reset_index() if any(source.index.names) else source
        if frame.columns.has_duplicates:
            raise InputError("two columns have the same name", where=shape.noun)
        frame = frame.astype(object).where(frame.notna(), None).dropna(how="all")
        source = frame.to_dict("records")
    elif hasattr(source, "model_dump"):
        source = [source]
    elif isinstance(source, Mapping):
        source = _dict_records(source, shape)
    if not isinstance(source, Iterable):
        problem = f"expected a path, dicts or a DataFrame, found {describe(source)}"
        raise InputError(problem, where=shape.noun)
    for number, value in enumerate(source, 1):
        yield from record_rows(as_plain(value), f"{shape.noun}, record {number}", shape)


def _dict_records(source: Mapping[Any, Any], shape: Shape) -> list[Mapping[Any, Any]]:
    """A dict is one record, a table by columns, or a map from id to content."""
    keys = tuple(source)
    ids, *others = (matching_keys(keys, names) for names in shape.required)
    if ids and isinstance(unpacked(source[ids[0]]), list):
        columns = [unpacked(column) for column in source.values()]
        if len({len(column) if isinstance(column, list) else -1 for column in columns}) > 1:
            raise InputError("the columns are not lists of one length", where=shape.noun)
        return [dict(zip(keys, cells, strict=True)) for cells in zip(*columns, strict=True)]
    wrapped = matching_keys(keys, (shape.noun, *_WRAPPERS))
    if ids or any(others) or wrapped or not shape.pairs or provider_shape(Row(source, shape.noun)):
        return [source]
    id_name, content_name = shape.pairs
    return [
        {id_name: key, **(value if isinstance(value, Mapping) else {content_name: value})}
        for key, value in source.items()
    ]
