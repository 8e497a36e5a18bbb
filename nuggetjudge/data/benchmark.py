"""The benchmark file."""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from nuggetjudge.data.io.files import files_in, open_bytes, read_text
from nuggetjudge.records.benchmark import FORMAT_VERSION, Benchmark, Pinned
from nuggetjudge.records.errors import InputError, Warnings

Name = TypeVar("Name", bound=str)
_FILE_TABLES = ("references", "rubrics", "templates")
_NOTES = {
    "primary": "The measure that ranks the runs.",
    "private_topics": "Those of the topics that `serve` leaves out until it is closed.",
    "max_words": "Only an answer's first words are judged.",
    "min_support": "A run is ranked only if support_recall and supported_words reach this...",
    "max_copied": "...and copied_share is no more than this.",
}


def files_hash(paths: Sequence[str]) -> str:
    """Of the content alone, unzipped. For one plain file it is what sha256sum prints."""
    hashes = []
    for path in (f for p in map(Path, paths) for f in (files_in(p) if p.is_dir() else [p])):
        with open_bytes(path) as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()


def read_benchmark(path: Path | str) -> Benchmark:
    """With its paths made absolute. `verify` checks their hashes."""
    path = Path(path).expanduser()
    try:
        table = tomllib.loads(read_text(path, Warnings()))
        if isinstance(version := table.get("format_version"), int) and version > FORMAT_VERSION:
            problem = "a later release of nuggetjudge wrote this"
            raise InputError(problem, where=str(path), fix="Upgrade to read it")
        found = Benchmark.model_validate(table)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}", where=str(path)) from None
    except ValidationError as error:
        raise InputError.from_validation(error, str(path), "See docs/benchmark.md") from None

    def located(files: Mapping[Name, Pinned]) -> dict[Name, Pinned]:
        return {
            name: Pinned(
                paths=(*(str(path.absolute().parent / p) for p in file.paths),), sha256=file.sha256
            )
            for name, file in files.items()
        }

    tables = {name: located(getattr(found, name)) for name in _FILE_TABLES}
    return found.model_copy(update=tables)


def verify(name: str, pinned: Pinned) -> None:
    if (found := files_hash(pinned.paths)) != pinned.sha256:
        raise InputError(
            f"its hash is {found}, and the benchmark pins {pinned.sha256 or 'none'} for {name}",
            where=", ".join(pinned.paths),
            fix="Restore the file, or pin it anew and score all runs again",
        )


def benchmark_lines(benchmark: Benchmark, folder: Path) -> Iterator[str]:
    """As TOML for a file in `folder`."""
    tables = {"limits", "options", "versions", *_FILE_TABLES}
    yield from _pairs(benchmark.model_dump(exclude=tables, exclude_none=True))
    if benchmark.options:
        yield "\n[options]\n"
        yield from _pairs(benchmark.options)
    yield "\n[limits]\n"
    yield from _pairs(benchmark.limits.model_dump(exclude_none=True))
    files = {
        f"{table}.{_key(name)}": pinned
        for table in _FILE_TABLES
        for name, pinned in getattr(benchmark, table).items()
    }
    for table, file in files.items():
        paths = [Path(os.path.relpath(Path(p).resolve(), folder.resolve())) for p in file.paths]
        yield f"\n[{table}]\n"
        yield from _pairs({"paths": [path.as_posix() for path in paths], "sha256": file.sha256})
    yield "\n[versions]\n"
    yield from _pairs(benchmark.versions)


def _pairs(values: Mapping[str, object]) -> Iterator[str]:
    for key, value in values.items():
        if key in _NOTES:
            yield f"# {_NOTES[key]}\n"
        spelt = _spelt(value)
        if isinstance(value, tuple) and len(spelt) > 80:
            entries = "".join(f"  {_spelt(entry)},\n" for entry in value)
            spelt = f"[\n{entries}]"
        yield f"{_key(key)} = {spelt}\n"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _spelt(name)


def _spelt(value: object) -> str:
    """JSON's texts, numbers and lists are TOML too, but for one control character."""
    if value is None:
        raise InputError("a benchmark file cannot hold an option whose value is null")
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_key(k)} = {_spelt(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_spelt, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
