"""Stream the records of JSON Lines, a JSON list, or indented objects one after another."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from nuggetjudge.data.io.files import MAX_RECORD, TooLong, too_long
from nuggetjudge.records.errors import InputError

MAX_DEPTH = 64
# Between records may stand comments, a chat's code fences, and the BOMs of joined files.
_BETWEEN = r"(?:[\s\ufeff]+|(?:```|//|#).*)*+"
_SPACE = re.compile(_BETWEEN)
JSON_START = re.compile(_BETWEEN + r"(\{|\[\s*([\[\]{\"]|$))")
_LONGEST_TOKEN = 16  # An error this near the end of the buffer may only mean that more is to come.
_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+("|\\?\Z)|[\[\]{},]', re.DOTALL)
_TORN_ESCAPE = re.compile(r"(?<!\\)((?:\\\\)*)\\(?:u[0-9a-fA-F]{0,3})?\Z")
_WORTH_KEEPING = 100
"""A torn string that is shorter may be an id or a name, which must be whole to mean anything."""


class CutOff(InputError):
    """The file ends within a record. `start` is as much of that record as can be read."""

    where: str
    start: dict[str, Any] | None


class _Reader:
    def __init__(self, chunks: Iterator[str], name: str) -> None:
        self._chunks = chunks
        self._name = name
        self._decoder = json.JSONDecoder()
        self._buffer = ""
        self._at = 0
        self._line = 1

    @property
    def where(self) -> str:
        return f"{self._name}, line {self._line}"

    def _fill(self) -> bool:
        """At least double what is waiting, so that a long record is parsed in linear time."""
        waiting, more = self._buffer[self._at :], ""
        for chunk in self._chunks:
            more += chunk
            if len(more) >= len(waiting):
                break
        self._buffer, self._at = waiting + more, 0
        return bool(more)

    def _move_to(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._at, position)
        self._at = position

    def peek(self) -> str:
        """The next character that is no space, or nothing at the end."""
        while True:
            space = _SPACE.match(self._buffer, self._at)
            self._move_to(space.end() if space else self._at)
            if self._at < len(self._buffer) or not self._fill():
                return self._buffer[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def record(self) -> tuple[str, Any]:
        self.peek()
        value, end = self._decode()
        if end - self._at > MAX_RECORD:
            raise too_long(self.where)
        brackets = sum(self._buffer.count(bracket, self._at, end) for bracket in "[{")
        if brackets > MAX_DEPTH and _nested_too_deeply(value):
            raise self._too_deep()
        where = self.where
        self._move_to(end)
        return where, value

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                return self._decoder.raw_decode(self._buffer, self._at)
            except RecursionError:
                raise self._too_deep() from None
            except json.JSONDecodeError as error:
                at_end = len(self._buffer) - error.pos < _LONGEST_TOKEN
                unfinished = at_end or error.msg.startswith("Unterminated string")
                line = self._line + self._buffer.count("\n", self._at, error.pos)
                if unfinished and len(self._buffer) - self._at > MAX_RECORD:
                    raise too_long(self.where) from None
                if not (unfinished and self._fill()):
                    place = f"line {line}, " if line != self._line else ""
                    cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
                    cause = f"{cause} at {place}column {error.colno}"
                    raise self.invalid(cause, at_end=unfinished) from None
            except ValueError:
                raise self.invalid("a number has too many digits") from None

    def invalid(self, cause: str, at_end: bool = False) -> InputError:
        problem = f"not valid JSON ({cause})"
        fix = "Mend or remove this record; the file may have been cut off"
        closed = _closed(self._buffer[self._at :].rstrip("\n")) if at_end else None
        if closed is None:
            return InputError(problem, where=self.where, fix=fix)
        error = CutOff(problem, where=self.where, fix=fix)
        error.where, error.start = self.where, None
        with suppress(ValueError, RecursionError):
            if isinstance(start := json.loads(closed), dict) and not _nested_too_deeply(start):
                error.start = start
        return error

    def _too_deep(self) -> InputError:
        problem = f"the record is nested deeper than the limit of {MAX_DEPTH} levels"
        return InputError(problem, where=self.where, fix="Leave out the deeply nested field")


def _closed(text: str) -> str | None:
    """The start of a record, closed after its last whole value. None if it was closed already."""
    closers, end, kept = "", 0, ""
    for token in _TOKEN.finditer(text):
        mark = text[token.start()]
        if mark == '"':
            is_value = closers.startswith("]") or text[
                max(token.start() - 4, 0) : token.start()
            ].rstrip().endswith(":")
            if is_value and token[1] == '"':
                end, kept = token.end(), closers
            elif is_value and len(token[0]) > _WORTH_KEEPING:
                return text[: token.start()] + _TORN_ESCAPE.sub(r"\1", token[0]) + '"' + closers
        elif mark == ",":
            end, kept = token.start(), closers
        elif mark in "[{":
            closers = ("]" if mark == "[" else "}") + closers
        elif closers := closers[1:]:
            end, kept = token.end(), closers
        else:
            return None
    return text[:end] + kept


def _nested_too_deeply(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    return bool(level)


def json_records(
    chunks: Iterator[str], name: str, wraps: Callable[[str], bool] = lambda key: False
) -> Iterator[tuple[str, Any]]:
    """Each record, with the file and line where it starts.

    Of an object that is too long, the records are streamed from the fields that `wraps` accepts.
    """
    reader = _Reader(chunks, name)
    while reader.peek():
        if reader.take("["):
            yield from _items(reader)
            continue
        try:
            yield reader.record()
        except TooLong:
            inner = _wrapped(reader, wraps, 0)
            if (first := next(inner, None)) is None:
                raise
            yield first
            yield from inner
        reader.take(",")


def _items(reader: _Reader) -> Iterator[tuple[str, Any]]:
    while not reader.take("]"):
        yield reader.record()
        if not reader.take(",") and reader.peek() != "]":
            cause = "the list lacks a comma or its closing bracket"
            raise reader.invalid(cause, at_end=not reader.peek())


def _wrapped(
    reader: _Reader, wraps: Callable[[str], bool], depth: int
) -> Iterator[tuple[str, Any]]:
    if not reader.take("{"):
        return
    while not reader.take("}"):
        key = str(reader.record()[1])
        if not reader.take(":"):
            raise reader.invalid("a field's name lacks its colon")
        if wraps(key) and reader.take("["):
            yield from _items(reader)
        elif wraps(key) and reader.peek() == "{" and not depth:
            yield from _wrapped(reader, wraps, 1)
        else:
            reader.record()
        reader.take(",")
