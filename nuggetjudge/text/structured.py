"""Write JSON as lines of plain words, for engines that were made for prose."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache

_WORD_START = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_")


@lru_cache(maxsize=16)
def as_prose(text: str) -> str:
    """Paragraphs that are JSON, such as a tool's result, become one line a field."""
    return "\n\n".join(map(_paragraph, text.split("\n\n")))


def _paragraph(text: str) -> str:
    if not text.lstrip().startswith(("{", "[{")):
        return text
    try:
        lines = [*_lines(json.loads(text, parse_float=str, parse_int=str), ())]
    except (ValueError, RecursionError):
        return text
    return "\n".join(lines) or text


def _lines(value: object, path: tuple[str, ...]) -> Iterator[str]:
    name = " ".join(_WORD_START.sub(" ", key) for key in path[-2:]).lower()
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _lines(inner, (*path, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _lines(inner, path)
    elif isinstance(value, bool):
        yield f"{name.capitalize()}: {'yes' if value else 'no'}."
    elif value not in (None, ""):
        yield f"{name.capitalize()}: {str(value).rstrip('.')}."
