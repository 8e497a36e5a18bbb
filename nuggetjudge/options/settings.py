"""`nuggetjudge.toml`. Its tables and keys are those of the models in this package."""

import difflib
import pkgutil
import tomllib
from collections.abc import Collection, Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from nuggetjudge.records.errors import InputError, Warnings

SETTINGS_FILE = Path("nuggetjudge.toml")


def read_settings(command: str, options: Collection[str]) -> dict[str, Any]:
    """The command's table, over the keys at the top, which hold for every command that has them."""
    if not SETTINGS_FILE.is_file():
        return {}
    from nuggetjudge.data.io.files import read_text

    try:
        content = tomllib.loads(read_text(SETTINGS_FILE, Warnings()))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}", where=str(SETTINGS_FILE)) from None
    commands, keys = _known()
    tables = {name: content.pop(name) for name in commands if isinstance(content.get(name), dict)}
    top = _with_underscores(content)
    for key in top:
        if key not in keys and key not in options:
            raise unknown_option(key, keys | commands, from_file=True)
    shared = {key: value for key, value in top.items() if key in options}
    return shared | _with_underscores(tables.get(command, {}))


def unknown_option(key: str, known: Iterable[str], from_file: bool) -> InputError:
    close = difflib.get_close_matches(key, sorted(known), 1)
    return InputError(
        f"there is no option '{key}'",
        where=str(SETTINGS_FILE) if from_file else "",
        fix=f"Did you mean '{close[0]}'?" if close else "",
    )


def _with_underscores(table: dict[str, Any]) -> dict[str, Any]:
    return {key.replace("-", "_"): value for key, value in table.items()}


@cache
def _known() -> tuple[set[str], set[str]]:
    """The names of all commands and of all their options, to tell a misspelt key from another's."""
    commands: set[str] = set()
    keys: set[str] = set()
    for found in pkgutil.iter_modules([str(Path(__file__).parent)], f"{__package__}."):
        for value in vars(import_module(found.name)).values():
            if isinstance(value, type) and (command := getattr(value, "command_name", "")):
                commands.add(command)
                keys.update(value.model_fields)  # type: ignore[attr-defined]
    return commands, keys
