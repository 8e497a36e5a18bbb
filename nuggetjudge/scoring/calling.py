"""What every public function shares: the settings file, checked options, and an async twin."""

import asyncio
import difflib
import inspect
import re
import threading
import tomllib
from collections.abc import Callable, Coroutine, Iterable
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, get_args, get_type_hints

from pydantic import TypeAdapter, ValidationError

from nuggetjudge.data.files import read_text
from nuggetjudge.data.rows import Source
from nuggetjudge.engines.options import EngineOptions
from nuggetjudge.engines.workers import cancellation
from nuggetjudge.records.errors import InputError, Warnings, log

SETTINGS_FILE = Path("nuggetjudge.toml")
_COMMANDS = (
    "score",
    "validate",
    "calibrate",
    "sample",
    "correct",
    "fit",
    "export_questions",
    "split_gold",
    "extract",
    "compare",
    "label",
    "pin",
    "serve",
    "battle",
    "export",
    "export_preferences",
    "rank_actions",
    "reflect",
)
_OPTIONS = (
    *EngineOptions.__annotations__,
    *re.findall(
        r"\w+",
        """out topics nuggets passages gold only model use_labels judge_rubric unjudged dry_run
        track study human judged sample repeats probes resamples seed size measure labels width
        rubric qrels reference pool kind search max_steps max_nuggets min_grade ungraded overwrite
        fetch refetch allow_host fetch_timeout fetch_max_mb source_policy ratings
        runs gate margin allow_different_signatures rater port browser pairs
        benchmark name primary max_words min_support max_copied private_topics max_pairs
        host state format search_tools critic measures grade_holes question
        """,
    ),
)
"""Those of all commands, so that a misspelt key is told from another command's."""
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
        raise _unknown(key, hints, where)
    if set(get_args(Source)) <= set(get_args(hints[key])):
        return value  # Data is checked as it is read.
    try:
        return TypeAdapter(hints[key]).validate_python(value)
    except ValidationError as error:
        place = f"{where}, " if where else ""
        problem = error.errors()[0]["msg"].replace("Input", "it")
        raise InputError(problem, where=f"{place}option --{key.replace('_', '-')}") from None


def _unknown(key: str, known: Iterable[str], where: str) -> InputError:
    close = difflib.get_close_matches(key, list(known), 1)
    fix = f"Did you mean '{close[0]}'?" if close else ""
    return InputError(f"there is no option '{key}'", where=where, fix=fix)


def settings(name: str, options: Iterable[str]) -> dict[str, Any]:
    """A command's own table, over the keys at the top, which hold for all that have them."""
    if not SETTINGS_FILE.is_file():
        return {}
    try:
        table = tomllib.loads(read_text(SETTINGS_FILE, Warnings()))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}", where=str(SETTINGS_FILE)) from None
    tables = {key: table.pop(key) for key in _COMMANDS if isinstance(table.get(key), dict)}
    top = {key.replace("-", "_"): value for key, value in table.items()}
    own = tables.get(name, {})
    for key in top.keys() - {*options, *_OPTIONS}:
        raise _unknown(key, _OPTIONS, str(SETTINGS_FILE))
    shared = {key: value for key, value in top.items() if key in options}
    return shared | {key.replace("-", "_"): value for key, value in own.items()}


def asynchronous(function: Callable[P, R]) -> Callable[P, Coroutine[Any, Any, R]]:
    """The same function for an event loop, which it never blocks. Cancelling it stops the work."""

    @wraps(function)
    async def call(*args: P.args, **kwargs: P.kwargs) -> R:
        cancelled = threading.Event()
        token = cancellation.set(cancelled)
        try:
            return await asyncio.to_thread(function, *args, **kwargs)
        finally:
            cancelled.set()
            cancellation.reset(token)

    call.__name__ = call.__qualname__ = f"a{function.__name__}"
    return call
