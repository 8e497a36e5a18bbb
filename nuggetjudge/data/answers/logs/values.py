"""Values in a log. Agents and tools write what they like, so a wrong type reads as nothing."""

import json
import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

from nuggetjudge.data.io.fields import Row, as_plain

Json = Mapping[Any, Any]
_ANY_ROW = Row({}, "")


def decoded(value: Any) -> Any:
    """What a string spells in JSON, however often it was encoded."""
    while isinstance(value, str) and value.lstrip()[:1] in ("{", "[", '"'):
        try:
            value = json.loads(value, strict=False)
        except (ValueError, RecursionError):
            break
    return value


def mapping(value: Any, name: str = "") -> Json:
    """An object, or the one in its field `name`."""
    value = mapping(value).get(name) if name else value
    if value is None or type(value) is dict:
        return value or {}
    return value if isinstance(value := as_plain(value), Mapping) else {}


def listed(value: Any) -> list[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, list | tuple) else []


def mappings(value: Any) -> list[Json]:
    return [entry for entry in map(mapping, listed(value)) if entry]


def first(values: Json, *names: str) -> Any:
    for name in names:
        if (value := values.get(name)) is not None and not (isinstance(value, str) and not value):
            return value
    return None


def text(value: Any) -> str:
    if value is None or isinstance(value, bool) or not isinstance(value, (str, Real)):
        return ""
    return _ANY_ROW.as_text(value, "")


def spelt(value: Any) -> str:
    """Text as it is, and a structure as JSON."""
    if isinstance(value, Mapping | list):
        value = json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return text(value)


def content(value: Any) -> str:
    """The text of a message's content, which is a string or a list of parts."""
    if not isinstance(value, list):
        return text(value)
    parts = ({"text": part} if isinstance(part, str) else mapping(part) for part in value)
    said = (
        first(part, "text", "content")
        for part in parts
        if part.get("type") in (None, "text", "input_text", "output_text")
        and not part.get("thought")
    )
    return text("".join(_spaced([part for part in said if isinstance(part, str)])))


def _spaced(parts: list[str]) -> list[str]:
    """Parts that split a sentence are joined as they are, and others go on a line each."""
    return [
        part if part[-1:].isspace() or not after[:1].isalnum() else part + "\n"
        for part, after in zip(parts, [*parts[1:], ""], strict=False)
    ]


def number(value: Any) -> float | None:
    try:
        return found if math.isfinite(found := float(value)) else None
    except (TypeError, ValueError, OverflowError):
        return None


def integer(value: Any) -> int | None:
    found = number(value)
    return int(found) if found is not None and 0 <= found < 2**53 else None
