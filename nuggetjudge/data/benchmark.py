"""The benchmark file."""

import hashlib
import json
import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from nuggetjudge.data.io.files import files_in, open_bytes, read_text
from nuggetjudge.records.benchmark import FORMAT_VERSION, Benchmark, Pinned
from nuggetjudge.records.errors import InputError, Warnings

Name = TypeVar("Name", bound=str)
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
    for path in (own for p in map(Path, paths) for own in (files_in(p) if p.is_dir() else [p])):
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
                paths=(*(str(path.absolute().parent / p) for p in own.paths),), sha256=own.sha256
            )
            for name, own in files.items()
        }

    update = {"references": located(found.references), "rubrics": located(found.rubrics)}
    return found.model_copy(update=update)


def verify(name: str, pinned: Pinned) -> None:
    if (found := files_hash(pinned.paths)) != pinned.sha256:
        raise InputError(
            f"its hash is {found}, and the benchmark pins {pinned.sha256 or 'none'} for {name}",
            where=", ".join(pinned.paths),
            fix="Restore the file, or pin it anew and score all runs again",
        )


def benchmark_lines(benchmark: Benchmark, folder: Path) -> Iterator[str]:
    """As TOML for a file in `folder`."""
    tables = {"limits", "references", "rubrics", "versions"}
    yield from _pairs(benchmark.model_dump(exclude=tables, exclude_none=True))
    yield "\n[limits]\n"
    yield from _pairs(benchmark.limits.model_dump(exclude_none=True))
    files = {f"references.{name}": own for name, own in benchmark.references.items()}
    for table, own in (
        files | {f"rubrics.{n}": own for n, own in benchmark.rubrics.items()}
    ).items():
        paths = [Path(os.path.relpath(Path(p).resolve(), folder.resolve())) for p in own.paths]
        yield f"\n[{table}]\n"
        yield from _pairs({"paths": [path.as_posix() for path in paths], "sha256": own.sha256})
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
        yield f"{key} = {spelt}\n"


def _spelt(value: object) -> str:
    """For these values JSON is TOML, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
