"""Find fields under their usual names, and read their values or say what is wrong with them."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, Self, TypeVar

from nuggetjudge.data.io.python_text import python_value
from nuggetjudge.records.errors import InputError

T = TypeVar("T")
Names = tuple[str, ...]
"""A field's name, then its synonyms in order of preference."""

TOPIC: Names = ("topic_id", "qid", "query_id", "narrative_id", "question_id", "request_id")
ANY_TOPIC: Names = (*TOPIC, "id", "topic", "sample_id", "example_id")
QUERY: Names = ("query", "question", "problem", "narrative", "prompt", "topic")
RUN: Names = ("run_id", "run", "run_name", "run_tag", "system", "system_name")
DOCID: Names = ("docid", "document_id", "passage_id", "segment_id", "pid", "docno", "id")

_SURROGATE = re.compile("[\ud800-\udfff]")
_DIGITS_MATTER = re.compile(r"0\d+|\d+\.\d*[1-9]0+")
_OPEN_QUOTE = re.compile(r'"(?:[^"]|"")*+')
_WHOLE_FLOAT = re.compile(r"(\d+)\.0")


class ShownNumber(float):
    """A number in a spreadsheet. As text it is what the sheet shows, such as 25% or 02134."""

    shown: str

    def __new__(cls, value: float, shown: str = "") -> Self:
        number = super().__new__(cls, value)
        number.shown = shown
        return number


@dataclass(frozen=True)
class Shape:
    """What one kind of input looks like."""

    noun: str
    required: tuple[Names, ...]
    """The columns by which a table's header is known."""
    pairs: tuple[str, str] | None = None
    """What the keys and values of a plain dict stand for."""
    headless_columns: tuple[str, ...] = ()
    """The columns of a table without a header, if there is a convention for one."""
    instead_of_id: Names = ()
    """Columns that also mark a header, in place of the first of `required`."""
    fix: str = ""
    """What to do if a table has no such header."""


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without case, spaces or punctuation: `Topic ID` is `topic_id`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).casefold()


@lru_cache(maxsize=4096)
def matching_keys(keys: tuple[Any, ...], names: Names) -> tuple[str, ...]:
    texts = [key for key in keys if isinstance(key, str)]
    found = (key for name in names for key in texts if plain(key) == plain(name))
    return tuple(dict.fromkeys(found))


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


@dataclass(frozen=True)
class Row:
    """One record of an input, or an object inside one, that knows where it came from."""

    values: Mapping[Any, Any]
    where: str
    path: str = field(default="")

    @property
    def place(self) -> str:
        """Also which record it is, where several are in one JSON object."""
        return ", ".join(filter(None, [self.where, self.path.removesuffix(".")]))

    def missing(self, name: str, fix: str = "Add or rename it") -> InputError:
        present = ", ".join(str(key)[:40] for key in list(self.values)[:12]) or "no fields"
        return self.error(name, f"missing (the record has {present})", fix)

    def error(self, name: str, problem: str, fix: str = "") -> InputError:
        return InputError(problem, where=self.where, field=self.path + name, fix=fix)

    def key(self, names: Names) -> str | None:
        found = matching_keys(tuple(self.values), names)
        if len(found) > 1 and plain(found[0]) == plain(found[1]):
            raise self.error(found[0], f"it stands again as '{found[1]}'", "Keep one of the two")
        return found[0] if found else None

    def get(self, names: Names) -> Any:
        key = self.key(names)
        return None if key is None or is_missing(self.values[key]) else self.values[key]

    def require(self, names: Names) -> str:
        if (key := self.key(names)) is None:
            raise self.missing(names[0])
        return key

    def text(self, names: Names) -> str:
        return self.as_text(self.get(names), self.key(names) or names[0])

    def as_text(self, value: object, name: str, fix: str = "") -> str:
        if is_missing(value):
            return ""
        if isinstance(value, str):
            return (value if value.isascii() else _SURROGATE.sub("\ufffd", value)).strip()
        if isinstance(value, ShownNumber):
            return value.shown
        if isinstance(value, Real) and not isinstance(value, bool):
            integral = isinstance(value, Integral) or float(value).is_integer()
            return str(math.trunc(value)) if integral else str(value)
        fix = fix or "Give it as text (in a spreadsheet, format the column as text)"
        raise self.error(name, f"expected text, found {describe(value)}", fix)

    def id(self, names: Names) -> str:
        key = self.require(names)
        return self.as_id(self.values[key], key)

    def as_id(self, value: object, name: str) -> str:
        """An id as text. 14, 14.0 and "14" are the same id, as tables change one into another."""
        keeps_digits = isinstance(value, ShownNumber) and _DIGITS_MATTER.fullmatch(value.shown)
        text = self.as_text(value if keeps_digits else _unformatted(value), name)
        if not text:
            raise self.error(name, "the id is empty", "Fill it in, or remove the row")
        if "\t" in text or len(text.splitlines()) > 1:
            raise self.error(name, "the id holds a tab or a line break", "Remove it")
        integer = _WHOLE_FLOAT.fullmatch(text)
        return integer[1] if integer else unicodedata.normalize("NFC", text)

    def as_cell(self, value: object, name: str) -> str:
        """An id that goes into scores.tsv, which quotes nothing."""
        if _OPEN_QUOTE.fullmatch(text := self.as_id(value, name)):
            problem = f"{text[:40]} opens a quotation, which would join the lines of scores.tsv"
            raise self.error(name, problem, "Remove the quotation mark")
        return text

    def as_topic(self, value: object, name: str) -> str:
        if (topic := self.as_cell(value, name)) == "all":
            raise self.error(name, "'all' is kept for a run's mean", "Rename the topic")
        return topic

    def optional_id(self, names: Names) -> str | None:
        return self.id(names) if self.text(names) else None

    def _exact(self, names: Names) -> str:
        return self.as_text(_unformatted(self.get(names)), self.key(names) or names[0])

    def number(self, names: Names) -> float | None:
        if not (text := self._exact(names).replace("−", "-")):
            return None
        # A decimal comma is plain unless it could mark thousands, as in 1,234.
        thousands = re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text)
        with suppress(ValueError):
            if math.isfinite(number := float(text if thousands else text.replace(",", "."))):
                return number
        problem = f"expected a number, found '{text[:40]}'"
        raise self.error(self.require(names), problem, "Write it like 0.25")

    def choice(self, names: Names, meanings: Mapping[str, T]) -> T | None:
        """The meaning of a value from a fixed list, or None where the field is empty."""
        if not (text := self._exact(names)):
            return None
        spelling = re.sub(r"(?<=\w)[\s-]+", "_", text.casefold()).removesuffix(".0")
        if spelling not in meanings:
            problem = f"unknown value '{text[:40]}'"
            raise self.error(self.require(names), problem, f"Use one of: {', '.join(meanings)}")
        return meanings[spelling]

    def entries(self, names: Names) -> list[Any]:
        value = unpacked(self.get(names))
        if value is None or value == "":
            return []
        if not isinstance(value, list):
            problem = f"expected a list, found {describe(value)}"
            raise self.error(self.require(names), problem, "Write it as [...]")
        return value

    def child(self, value: object, name: str, text_as: str = "") -> "Row":
        """An object inside this one. With `text_as`, a plain string stands for that field."""
        if text_as and isinstance(value, str):
            value = {text_as: value}
        if not isinstance(value, Mapping):
            raise self.error(name, f"expected an object, found {describe(value)}")
        return Row(value, self.where, f"{self.path}{name}.")

    def children(self, names: Names, text_as: str = "") -> list["Row"]:
        key = self.key(names)
        return [self.child(v, f"{key}[{i}]", text_as) for i, v in enumerate(self.entries(names))]

    def with_nested(self, name: str, fields: Names) -> "Row":
        """This row with some fields of its object `name` brought to the top."""
        nested = unpacked(self.get((name,)))
        if not isinstance(nested, Mapping):
            return self
        nested = {key: nested[key] for key in matching_keys(tuple(nested), fields)}
        outer = {key: value for key, value in self.values.items() if not is_missing(value)}
        return Row({**self.values, **nested, **outer}, self.where, self.path)

    def topic_key(self) -> str:
        """`topic` is the id in some formats and the question in others. An id is one word."""
        if not self.key(TOPIC) and re.fullmatch(r"[!-~]+", self.text(("topic",))):
            return self.require(("topic",))
        return self.require(ANY_TOPIC)

    def topic_and_query(self) -> tuple[str, str]:
        key = self.topic_key()
        topic = self.as_topic(self.values[key], key)
        return topic, self.text(QUERY[:-1] if plain(key) == "topic" else QUERY)


def _unformatted(value: object) -> object:
    return float(value) if isinstance(value, ShownNumber) else value


def unpacked(value: Any) -> Any:
    """A list or object as itself, also from an array or from its spelling in a table's cell."""
    if isinstance(value, str) and re.fullmatch(r"(?s)\s*(\[.*\]|\{.*\})\s*", value):
        for parse in (json.loads, python_value):
            try:
                return parse(value.strip())
            except (ValueError, RecursionError):
                continue
    if isinstance(value, tuple):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else value


def as_plain(value: Any) -> Any:
    """An SDK's response object as the JSON that it came from."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True, warnings=False)
    return value


def describe(value: object) -> str:
    kinds: Iterable[tuple[type, str]] = (
        (bool, "true or false"),
        (Mapping, "an object"),
        (list, "a list"),
        (str, "text"),
        (Real, "a number"),
        (type(None), "null"),
    )
    default = f"a {type(value).__name__}"
    return next((name for kind, name in kinds if isinstance(value, kind)), default)
