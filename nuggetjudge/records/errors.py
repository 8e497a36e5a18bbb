"""Errors and warnings that are meant for the user's eyes."""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

log = logging.getLogger("nuggetjudge")


class NuggetJudgeError(Exception):
    """A problem that the user can mend. The command line prints it without a traceback."""


class InputError(NuggetJudgeError):
    """A file, a value or an option cannot be used as it is."""

    def __init__(self, problem: str, *, where: str = "", field: str = "", fix: str = "") -> None:
        place = ", ".join(filter(None, [where, field and f"field '{field}'"]))
        message = f"{place}: {problem}" if place else problem
        super().__init__(f"{message}. {fix}" if fix else message)

    @classmethod
    def from_validation(cls, error: "ValidationError", where: str, fix: str = "") -> "InputError":
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        return cls(first["msg"].removeprefix("Value error, "), where=where, field=field, fix=fix)


class EngineError(NuggetJudgeError):
    """The model cannot be used at all, so asking again would not help."""


class Warnings(list[str]):
    """Warnings are logged at once, before money is spent, and kept for the summary."""

    def add(self, message: str, *, minor: bool = False) -> None:
        """A minor one does not change how to read the result, and shows only with --verbose."""
        if message not in self:
            self.append(message)
            log.log(logging.DEBUG if minor else logging.WARNING, message)


class Unspoken(Warnings):
    """For work that is repeated, where the warnings would be too."""

    def add(self, message: str, *, minor: bool = False) -> None:
        pass


class Unlogged(Warnings):
    """For a caller that is handed the warnings with each result."""

    def add(self, message: str, *, minor: bool = False) -> None:
        if not minor and message not in self:
            self.append(message)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Iterable[str], shown: int = 3) -> str:
    """The first few of many names, for a message."""
    ordered = sorted(set(names))
    rest = f" and {len(ordered) - shown:,} more" if len(ordered) > shown else ""
    return ", ".join(name[:80] for name in ordered[:shown]) + rest


def missing_extra(extra: str, need: str) -> InputError:
    fix = f"In a clone of nuggetjudge, run: pip install '.[{extra}]'"
    return InputError(f"{need} needs the '{extra}' extra, which is not installed", fix=fix)
