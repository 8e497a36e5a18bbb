"""Judges, engines and readers that installed packages add through entry points."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from traceback import extract_tb
from typing import Any

from nuggetjudge.records.errors import InputError, NuggetJudgeError


@cache
def installed(group: str) -> Mapping[str, EntryPoint]:
    """The entry points of `nuggetjudge.GROUP`, by name. None of their code has run yet."""
    found: dict[str, EntryPoint] = {}
    for entry in entry_points(group=f"nuggetjudge.{group}"):
        if (first := found.setdefault(entry.name, entry)).value != entry.value:
            problem = f"the name '{entry.name}' is taken by {origin(first)}"
            raise InputError(problem, where=origin(entry), fix="Uninstall one of them")
    return found


def origin(entry: EntryPoint) -> str:
    return f"the plug-in {entry.value}" + (f" of {entry.dist.name}" if entry.dist else "")


def load(entry: EntryPoint) -> Any:
    with blamed_on(origin(entry)):
        return entry.load()


@contextmanager
def blamed_on(source: str) -> Iterator[None]:
    """Turn an exception in a user's code into a message with its file, line and cause."""
    try:
        yield
    except NuggetJudgeError:
        raise
    except (Exception, SystemExit) as error:
        frames = extract_tb(error.__traceback__)
        ours = f"{Path(__file__).parents[1]}{os.sep}"
        frame = next((f for f in reversed(frames) if not f.filename.startswith((ours, "<"))), None)
        place = f" ({frame.filename}, line {frame.lineno})" if frame else ""
        problem = f"it raised {type(error).__name__}: {str(error)[:300]}{place}"
        raise InputError(problem, where=source) from error
