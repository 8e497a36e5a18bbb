"""How an option is declared, and how the values given for a command are checked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from inspect import get_annotations
from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from nuggetjudge.options.settings import SETTINGS_FILE, read_settings, unknown_option
from nuggetjudge.records.errors import InputError, log

Group = TypeVar("Group", bound="Options")


@dataclass(frozen=True)
class Flag:
    """What a field means to users. It stands in the field's `Annotated`, where the last one wins.

    The field's type and default give the rest: a `bool` is a switch, which also has a `--no-` form
    unless its default is False, and a field with `Field(kw_only=False)` is a positional argument.
    """

    help: str
    metavar: str = ""
    """One with `=`, such as `JUDGE=FILE`, makes a repeatable flag whose pairs become a dict."""
    group: str = ""
    """The heading in `--help`. By default it is that of the class that declares the field."""
    repeat: bool = False
    """The flag or argument may be given several times, and gives a list."""
    parse: Callable[[Any], object] | None = None
    """Converts what the command line gave. For pairs it gets a list of (key, value)."""
    example: str = ""
    """Shown when a pair lacks its `=`."""
    pinned: bool = False
    """A benchmark fixes its value."""
    toml: bool | Callable[[Any], bool] = True
    """Whether the settings file may hold it, or a test of the value. It must never load Python."""
    cli: bool = True


class Options(BaseModel):
    """Subclass it as `class X(Options, command="x", group="Heading")`; both are optional.

    `command` names the table in `nuggetjudge.toml`. A model without one is a shared group.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    command_name: ClassVar[str] = ""
    help_group: ClassVar[str] = "Options"

    def __init_subclass__(cls, command: str = "", group: str = "Options", **config: Any) -> None:
        super().__init_subclass__(**config)
        cls.command_name, cls.help_group = command or cls.command_name, group

    @classmethod
    @cache
    def flags(cls) -> Mapping[str, Flag]:
        """Every field's flag: the model's own first, then those of its bases."""
        flags: dict[str, Flag] = {}
        for base in (base for base in cls.__mro__ if issubclass(base, Options)):
            for name in get_annotations(base):
                if name in cls.model_fields and name not in flags:
                    found = [m for m in cls.model_fields[name].metadata if isinstance(m, Flag)]
                    flag = found[-1] if found else Flag("", cli=False)
                    flags[name] = replace(flag, group=flag.group or base.help_group)
        return flags

    @classmethod
    def positional(cls) -> list[str]:
        return [name for name, field in cls.model_fields.items() if field.kw_only is False]

    @classmethod
    def pinned(cls) -> list[str]:
        """The options that a benchmark fixes."""
        return [name for name, flag in cls.flags().items() if flag.pinned]

    @classmethod
    def checked(cls, values: Mapping[str, object]) -> Self:
        """The model of these values alone. None means that an option is not given."""
        return cls._validated(_without_none(values), {})

    @classmethod
    def with_settings(cls, values: Mapping[str, object]) -> Self:
        """The same, with `nuggetjudge.toml` filling in what is not given."""
        values = _without_none(values)
        stored = read_settings(cls.command_name, cls.model_fields)
        stored = {name: value for name, value in stored.items() if name not in values}
        for name, flag in cls.flags().items():
            if name in stored and not (
                flag.toml(stored[name]) if callable(flag.toml) else flag.toml
            ):
                problem = f"{name} = {stored[name]!r} cannot be set in this file"
                fix = f"Give it as {cls.spelt(name)} on the command line, or in Python"
                raise InputError(problem, where=str(SETTINGS_FILE), fix=fix)
        if stored:
            log.info("From %s: %s", SETTINGS_FILE, ", ".join(stored))
        return cls._validated(values, stored)

    @classmethod
    def spelt(cls, name: str) -> str:
        """An option as the command line spells it."""
        if name in cls.positional():
            return cls.flags()[name].metavar.rstrip(".") or name
        return f"--{name.replace('_', '-')}"

    @classmethod
    def _validated(cls, values: dict[str, object], stored: dict[str, object]) -> Self:
        for name in stored | values:
            if name not in cls.model_fields:
                raise unknown_option(name, cls.model_fields, from_file=name in stored)
        try:
            return cls.model_validate(stored | values)
        except ValidationError as error:
            first = min(error.errors(), key=lambda found: found["type"] == "missing")
        problem = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if not first["loc"]:
            raise InputError(problem)
        name = str(first["loc"][0])
        if first["type"] == "missing" and name not in stored | values:
            raise InputError(f"{cls.spelt(name)} is missing")
        file = f"{SETTINGS_FILE}, " if name in stored else ""
        raise InputError(problem, where=f"{file}option {cls.spelt(name)}")

    def keywords(self) -> dict[str, Any]:
        """The options that were set, by the caller or the settings file."""
        return {name: value for name, value in self if name in self.model_fields_set}

    def replace(self, **changes: object) -> Self:
        """A checked copy. None puts an option back to its default."""
        return self.checked(self.keywords() | changes)

    def narrowed(self, model: type[Group], **changes: object) -> Group:
        """Another model, such as a shared group, with the options that it has in common."""
        shared = {n: value for n, value in self.keywords().items() if n in model.model_fields}
        return model.checked(shared | changes)


def _without_none(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}
