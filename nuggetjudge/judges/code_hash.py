"""A hash of a user's Python judge, with the helpers and settings that it reaches."""

import inspect
import re
import sys
import sysconfig
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from nuggetjudge.records.base import digest

_PLAIN = (str, int, float, bool, re.Pattern)
_LIBRARIES = (
    *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")),
    Path(__file__).parents[1],
)
_DEEPEST = 24


def hash_of_file(text: str, module: ModuleType) -> str:
    """With the user's other modules that it imports, and those that they import."""
    helpers = sorted(path.read_text(errors="replace") for path in _imported(module, {module}))
    return digest([text, *helpers] if helpers else text, 8)


def hash_of_object(source: object) -> str:
    return digest(_spelt([source, getattr(source, "__dict__", {})], {}), 8)


def _users_file(module: ModuleType | None) -> Path | None:
    """None for an installed library, whose version is no part of a judge."""
    path = Path(getattr(module, "__file__", None) or "")
    installed = "site-packages" in path.parts or any(map(path.is_relative_to, _LIBRARIES))
    return path if path.suffix == ".py" and path.is_file() and not installed else None


def _is_users(value: object) -> bool:
    """It was defined in one of the user's files, at a prompt or in a notebook."""
    name = getattr(value, "__module__", "builtins")
    return name in (None, "__main__") or bool(_users_file(sys.modules.get(name)))


def _imported(module: ModuleType, seen: set[ModuleType]) -> Iterator[Path]:
    # `from settings import LIMIT` leaves no trace on the value, so the statements are read too.
    source = path.read_text(errors="replace") if (path := _users_file(module)) else ""
    named = map(sys.modules.get, re.findall(r"(?m)^\s*(?:from|import) ([\w.]+)", source))
    for other in (*named, *filter(inspect.ismodule, vars(module).values())):
        if other and other not in seen and (path := _users_file(other)):
            seen.add(other)
            yield path
            yield from _imported(other, seen)


def _spelt(value: Any, seen: dict[int, object], depth: int = 0) -> str:
    """The same in every process. `seen` holds on to each object, so that no id is used twice."""
    if isinstance(value, _PLAIN):
        return repr(value)
    if id(value) in seen or depth > _DEEPEST:
        return ""
    seen[id(value)] = value
    inner = partial(_spelt, seen=seen, depth=depth + 1)
    if isinstance(value, dict):
        return str(sorted(f"{inner(key)}={inner(entry)}" for key, entry in value.items()))
    if isinstance(value, list | tuple):
        return str([*map(inner, value)])
    if isinstance(value, set | frozenset):
        return str(sorted(map(inner, value)))
    if isinstance(value, partial):
        return inner([value.func, value.args, value.keywords])
    if inspect.ismethod(value):
        return inner([value.__self__, value.__func__])
    if inspect.ismodule(value):
        path = _users_file(value)
        return hash_of_file(path.read_text(errors="replace"), value) if path else ""
    if not _is_users(value) and not isinstance(value, Namespace | SimpleNamespace):
        return str(getattr(value, "__qualname__", ""))
    if inspect.isroutine(value):
        return inner(_parts_of(inspect.unwrap(value)))
    if inspect.isclass(value):
        members = {k: v for k, v in vars(value).items() if k == "__call__" or k[:2] != "__"}
        return inner([members, value.__bases__])
    return inner([type(value), getattr(value, "__dict__", {})])


def _parts_of(function: Any) -> list[Any]:
    """Its code, and the values that it names."""
    with suppress(TypeError, ValueError, AttributeError):
        codes = [*_nested_code(function.__code__)]
        named = {name for code in codes for name in code.co_names} & function.__globals__.keys()
        values = {name: function.__globals__[name] for name in sorted(named)}
        values |= inspect.getclosurevars(function).nonlocals
        try:
            source: object = inspect.getsource(function)
        except OSError:  # Typed at a prompt.
            source = [(code.co_code.hex(), code.co_consts, code.co_names) for code in codes]
        return [source, values, function.__defaults__]
    return []


def _nested_code(code: Any) -> Iterator[Any]:
    yield code
    for constant in filter(inspect.iscode, code.co_consts):
        yield from _nested_code(constant)
