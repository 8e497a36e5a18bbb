"""Make a command's flags and its grouped `--help` from its options model."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import wraps
from inspect import Parameter, signature
from types import NoneType, UnionType
from typing import Annotated, Any, Concatenate, Literal, TypeVar, Union, get_args, get_origin

import typer
from typer.core import TyperCommand

from nuggetjudge.options.base import Flag, Options
from nuggetjudge.records.errors import InputError

Model = TypeVar("Model", bound=Options)
Command = Callable[..., None]


def command(model: type[Model]) -> Callable[[Callable[Concatenate[Model, ...], None]], Command]:
    """The function gets the checked model first. Further parameters are typer's, for printing."""
    flags = {name: flag for name, flag in model.flags().items() if flag.cli}

    def decorate(function: Callable[Concatenate[Model, ...], None]) -> Command:
        @wraps(function)
        def call(**values: Any) -> None:
            typed = {name: values.pop(name) for name in flags}
            parsed = {n: _parsed(model, n, v) for n, v in typed.items() if v not in (None, [], ())}
            function(model.with_settings(parsed), **values)

        names = dict.fromkeys([*filter(flags.__contains__, model.positional()), *flags])
        _, *printing = signature(function).parameters.values()
        parameters = [
            *(_parameter(model, name) for name in names),
            *(parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in printing),
        ]
        vars(call)["__signature__"] = signature(function).replace(parameters=parameters)
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return call

    return decorate


def _parsed(model: type[Options], name: str, value: Any) -> object:
    flag = model.flags()[name]
    if "=" not in flag.metavar:
        return flag.parse(value) if flag.parse else value
    pairs = [pair.partition("=") for pair in value]
    if not all(key and equals for key, equals, _ in pairs):
        fix = flag.example and f"For example: {flag.example}"
        raise InputError(f"{model.spelt(name)} takes {flag.metavar}", fix=fix)
    return (flag.parse or dict)([(key, text) for key, _, text in pairs])


def _parameter(model: type[Options], name: str) -> Parameter:
    """Its default is None, which leaves the option to the settings file and then to the model."""
    field, flag, spelt = model.model_fields[name], model.flags()[name], model.spelt(name)
    types = [*_alternatives(field.annotation)]
    choices = [str(c) for each in types if get_origin(each) is Literal for c in get_args(each)]
    metavar = flag.metavar or "|".join(choices) or None
    kind: Any = types[0] if types in ([bool], [int], [float]) else str
    if flag.repeat or "=" in flag.metavar:
        kind = list[kind]
    text = _help(flag, None if field.is_required() else field.default)
    required = name in model.positional() and field.is_required()
    if name in model.positional():
        metavar = metavar and metavar.rstrip(".")  # Typer adds the dots of a repeated argument.
        declared = typer.Argument(metavar=metavar, help=text, show_default=False)
    else:
        if kind is bool and field.default is not False:
            spelt += f"/--no-{spelt[2:]}"
        declared = typer.Option(
            spelt, metavar=metavar, help=text, show_default=False, rich_help_panel=flag.group
        )
    return Parameter(
        name,
        Parameter.KEYWORD_ONLY,
        default=Parameter.empty if required else None,
        annotation=Annotated[kind if required else kind | None, declared],
    )


def _alternatives(hint: Any) -> Iterator[Any]:
    """The types that a hint allows, apart from None."""
    if get_origin(hint) is Annotated:
        yield from _alternatives(get_args(hint)[0])
    elif get_origin(hint) in (Union, UnionType):
        for member in get_args(hint):
            yield from _alternatives(member)
    elif hint is not NoneType:
        yield hint


def _help(flag: Flag, default: object) -> str:
    if default is False or default == "" or not isinstance(default, str | int | float):
        return flag.help
    return f"{flag.help} [default: {'yes' if default is True else default}]"


class GroupedCommand(TyperCommand):
    """Typer groups options only when it draws boxes; this does so in plain text."""

    def help_sections(self, context: Any) -> dict[str, list[tuple[str, str]]]:
        sections = defaultdict(list)
        for parameter in self.get_params(context):
            if record := parameter.get_help_record(context):
                group = getattr(parameter, "rich_help_panel", None) or "Options"
                if parameter.param_type_name == "argument":
                    group, record = "Arguments", (parameter.metavar or record[0], record[1])
                sections[group].append(record)
        return sections

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for title, records in self.help_sections(ctx).items():
            with formatter.section(title):
                formatter.write_dl(records)
