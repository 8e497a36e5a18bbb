"""Stream the records of JSON Lines, a JSON list, or indented objects one after another."""

import json
import re
from collections.abc import Iterator
from typing import Any

from nuggetjudge.data.files import MAX_RECORD, too_long
from nuggetjudge.records.errors import InputError

MAX_DEPTH = 64
# Between records may stand comments, a chat's code fences, and the BOMs of joined files.
_BETWEEN = r"(?:[\s\ufeff]+|(?:```|//|#).*)*+"
_SPACE = re.compile(_BETWEEN)
JSON_START = re.compile(_BETWEEN + r"(\{|\[\s*([\[\]{\"]|$))")
_LONGEST_TOKEN = 16  # An error this near the end of the buffer may only mean that more is to come.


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
                    raise self.invalid(f"{cause} at {place}column {error.colno}") from None
            except ValueError:
                raise self.invalid("a number has too many digits") from None

    def invalid(self, cause: str) -> InputError:
        fix = "Mend or remove this record; the file may have been cut off"
        return InputError(f"not valid JSON ({cause})", where=self.where, fix=fix)

    def _too_deep(self) -> InputError:
        problem = f"the record is nested deeper than the limit of {MAX_DEPTH} levels"
        return InputError(problem, where=self.where, fix="Leave out the deeply nested field")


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


def json_records(chunks: Iterator[str], name: str) -> Iterator[tuple[str, Any]]:
    """Each record, with the file and line where it starts."""
    reader = _Reader(chunks, name)
    while reader.peek():
        if not reader.take("["):
            yield reader.record()
            reader.take(",")
            continue
        while not reader.take("]"):
            yield reader.record()
            if not reader.take(",") and reader.peek() != "]":
                raise reader.invalid("the list lacks a comma or its closing bracket")
