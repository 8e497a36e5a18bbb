"""For the public functions that have no options model yet."""

import inspect
from collections.abc import Callable, Iterable
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, get_args, get_type_hints

from pydantic import TypeAdapter, ValidationError

from nuggetjudge.data.io.rows import Source
from nuggetjudge.engines.asynchronous import asynchronous as asynchronous
from nuggetjudge.options.settings import SETTINGS_FILE, read_settings, unknown_option
from nuggetjudge.records.errors import InputError, log

P = ParamSpec("P")
R = TypeVar("R")


def command(name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Fill in a function's keywords from the settings file, and check them against its hints."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            hints = _option_hints(function)
            given = {key: value for key, value in kwargs.items() if value is not None}
            positional = list(inspect.signature(function).parameters)[: len(args)]
            stored = {k: v for k, v in settings(name, hints).items() if k not in positional}
            if used := [key for key in stored if key not in given]:
                log.info("From %s: %s", SETTINGS_FILE, ", ".join(used))
            options = {
                key: _checked(key, value, hints, "" if key in given else str(SETTINGS_FILE))
                for key, value in (stored | given).items()
            }
            for key, parameter in inspect.signature(function).parameters.items():
                required = (
                    parameter.kind is parameter.KEYWORD_ONLY
                    and parameter.default is parameter.empty
                )
                if required and key not in options:
                    raise InputError(f"--{key} is missing")
            return function(*args, **options)  # type: ignore[arg-type]

        return call

    return decorate


@cache
def _option_hints(function: Callable[..., Any]) -> dict[str, Any]:
    hints = get_type_hints(function, include_extras=True)
    del hints["return"]
    for unpacked in get_args(hints.pop("options", None)):
        hints |= get_type_hints(unpacked, include_extras=True)
    return hints


def _checked(key: str, value: object, hints: dict[str, Any], where: str) -> object:
    if key not in hints:
        raise unknown_option(key, hints, bool(where))
    if set(get_args(Source)) <= set(get_args(hints[key])):
        return value  # Data is checked as it is read.
    try:
        return TypeAdapter(hints[key]).validate_python(value)
    except ValidationError as error:
        place = f"{where}, " if where else ""
        problem = error.errors()[0]["msg"].replace("Input", "it")
        raise InputError(problem, where=f"{place}option --{key.replace('_', '-')}") from None


def settings(name: str, options: Iterable[str]) -> dict[str, Any]:
    return read_settings(name, [*options])
