"""Write the reference pages from the commands, the judges and the docstrings."""

import dataclasses
import inspect
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic import BaseModel

import nuggetjudge
from nuggetjudge.cli import app
from nuggetjudge.judges.registry import JUDGES

DOCS = Path(__file__).parent.parent / "docs"
_GENERATED = "<!-- Written by scripts/write_references.py. Change the code, and run it again. -->"
_CLI_INTRODUCTION = """\
Each option is also a keyword of the [Python function](api.md), with `_` for `-`, and a key of
[`nuggetjudge.toml`](options.md). The exceptions only choose what a command prints.

| Exit status | Meaning |
|---|---|
| 0 | The command finished. |
| 2 | An input or an option cannot be used. |
| 3 | Results were written, but judgments failed or the budget ran out. Run it again. |
| 4 | The gate of `compare` failed. |"""
_API_INTRODUCTION = """\
These names of `nuggetjudge` are the whole public API. A keyword means what the
[command's option](cli.md) of the same name means, and `None` means that it is not given. An input
may be a path or Python data: a dict, a DataFrame, or a list of these."""

_JUDGES_INTRODUCTION = """\
The inputs decide which judges run, and `--only` narrows them. The first in this order ranks the
leaderboard, by its first measure in bold. [Measures](measures.md) says what holds for all of them,
and you can [add your own](extending.md)."""
_PAGES_OF_JUDGES = {
    "measures": ("nuggets", "support"),
    "faithfulness": (
        *("faithfulness", "completeness", "correctness", "context_recall", "context_precision"),
    ),
    "rubrics": ("criteria",),
    "set-answers": ("set_answer",),
    "credibility": ("credibility",),
    "fetching": ("links",),
    "search": ("retrieved", "critic", "process"),
    "retrieval": ("retrieval", "relevance"),
}


def cli_page() -> str:
    commands = dict(_commands(typer.main.get_command(app), "nuggetjudge"))
    index = [(_link(name), _first_paragraph(command.help)) for name, command in commands.items()]
    parts = ["# Commands", _GENERATED, _CLI_INTRODUCTION, _table(("Command", "Purpose"), index)]
    for name, command in commands.items():
        context = command.context_class(command, info_name=name, help_option_names=[])
        usage = " ".join([name, *command.collect_usage_pieces(context)])
        parts += [f"## {name}", _prose(command.help), f"`{re.sub('[{}]', '', usage)}`"]
        for title, records in command.help_sections(context).items():
            rows = [(f"`{flag}`", _plain(text)) for flag, text in records]
            parts.append(_table((title, "Meaning"), rows))
    return "\n\n".join(parts) + "\n"


def api_page() -> str:
    public = {name: getattr(nuggetjudge, name) for name in nuggetjudge.__all__}
    names = sorted(public, key=lambda name: (inspect.isclass(public[name]), name))
    index = [(_link(name), _first_paragraph(public[name].__doc__)) for name in names]
    parts = ["# Python API", _GENERATED, _API_INTRODUCTION, _table(("Name", "Purpose"), index)]
    for name in names:
        value = public[name]
        parts.append(f"## {name}")
        if inspect.isclass(value):
            parts += _class(value)
        elif name[1:] in public and inspect.iscoroutinefunction(value):
            parts.append(f"{_link(name[1:])} for an event loop. Cancelling it stops the work.")
        else:
            parts += [_declaration(name, value), _prose(value.__doc__)]
    return "\n\n".join(filter(None, parts)) + "\n"


def judges_page() -> str:
    pages = {name: page for page, names in _PAGES_OF_JUDGES.items() for name in names}
    nothing, rows = nuggetjudge.Inputs(answers=()), []
    for name, kind in JUDGES.items():
        judge = kind()
        measures = judge.measures or judge.measures_for(nothing)
        listed = ", ".join(_measure(m, m.name in judge.headline_for(nothing)) for m in measures)
        about = _first_paragraph(kind.__doc__ or sys.modules[kind.__module__].__doc__)
        title = f"[`{name}`]({pages[name]}.md)" if name in pages else f"`{name}`"
        rows.append((title, about, judge.lacks(nothing) or "", listed))
    header = ("Judge", "What it judges", "It is skipped if", "Measures")
    legend = (
        "A measure runs from 0 to 1, and higher is better, unless it is marked: ↓ lower is better; "
        "· it only describes; # it has another range; † only under a benchmark."
    )
    parts = [
        "# Judges and measures",
        _GENERATED,
        _JUDGES_INTRODUCTION,
        _table(header, rows),
        legend,
    ]
    return "\n\n".join(parts) + "\n"


def _measure(measure: nuggetjudge.Measure, is_headline: bool) -> str:
    marks = {"lower": "↓", None: "·"}.get(measure.better, "")
    marks += "#" * (measure.limits != (0, 1)) + "†" * measure.benchmark_only
    name = f"**`{measure.name}`**" if is_headline else f"`{measure.name}`"
    return f"{name} {marks}".strip()


def _commands(group: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def _class(kind: type) -> list[str]:
    is_record = issubclass(kind, BaseModel) or dataclasses.is_dataclass(kind)
    constructed = "__init__" in vars(kind) and not is_record and not issubclass(kind, Exception)
    rows = {}
    for base in reversed([base for base in kind.__mro__ if "nuggetjudge" in base.__module__]):
        # The docstring under a field is kept only in the source.
        notes = dict(
            re.findall(r'(?m)^    (\w+): .*\n    """([^\0]*?)"""', inspect.getsource(base))
        )
        for name, hint in inspect.get_annotations(base).items():
            rows[name] = (f"`{name}: {_type(hint)}`", _first_paragraph(notes.get(name)))
        for name, member in vars(base).items():
            if isinstance(member, property | cached_property):
                rows[name] = (f"`{name}`", _first_paragraph(member.__doc__))
            elif inspect.isfunction(getattr(member, "__func__", member)):
                method = getattr(kind, name)
                shown = f"`{name}({', '.join(_parameters(method))}){_returns(method)}`"
                rows[name] = (shown, _first_paragraph(method.__doc__))
    members = [row for name, row in rows.items() if not name.startswith(("_", "model_"))]
    return [
        _declaration(kind.__name__, kind) if constructed else "",
        _prose(kind.__doc__),
        _table(("Member", "Meaning"), members) if members else "",
    ]


def _declaration(name: str, function: Any) -> str:
    parameters, returns = _parameters(function), _returns(function)
    text = f"{name}({', '.join(parameters)}){returns}"
    if len(text) > 100:
        text = "\n".join([f"{name}(", *(f"    {part}," for part in parameters), f"){returns}"])
    return f"```py\n{text}\n```"


def _parameters(function: Any) -> list[str]:
    shown = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in shown:
            shown.append("*")
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        if name != "self":
            shown.append(f"{stars}{name}{default}")
    return shown


def _returns(function: Any) -> str:
    hint = inspect.signature(function).return_annotation
    return "" if hint in (inspect.Signature.empty, None) else f" -> {_type(hint)}"


def _type(hint: Any) -> str:
    """The same text in every version of Python."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _type(arguments[0])
    if origin in (Union, UnionType, Literal):
        return " | ".join(map(repr if origin is Literal else _type, arguments))
    if isinstance(hint, list):
        return f"[{', '.join(map(_type, hint))}]"
    if origin and arguments:
        return f"{origin.__name__}[{', '.join(map(_type, arguments))}]"
    if hint in (NoneType, Ellipsis):
        return "None" if hint is NoneType else "..."
    return str(getattr(hint, "__forward_arg__", None) or getattr(hint, "__name__", hint))


def _prose(docstring: str | None) -> str:
    paragraphs = inspect.cleandoc(docstring or "").split("\n\n")
    return "\n\n".join(f"```pycon\n{p}\n```" if p.startswith(">>>") else p for p in paragraphs)


def _first_paragraph(docstring: str | None) -> str:
    return " ".join((docstring or "").strip().split("\n\n")[0].split())


def _plain(help_text: str) -> str:
    text = re.sub(r"\s*\[default: (.*?)\]$", r" Default: \1.", " ".join(help_text.split()))
    return text.removesuffix(" [required]").replace("<", "&lt;")


def _link(heading: str) -> str:
    return f"[`{heading}`](#{heading.lower().replace(' ', '-')})"


def _table(header: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> str:
    rule = ("---",) * len(header)
    cells = [[cell.replace("|", r"\|") for cell in row] for row in (header, rule, *rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


PAGES = {"cli.md": cli_page, "api.md": api_page, "judges.md": judges_page}

if __name__ == "__main__":
    for file, page in PAGES.items():
        (DOCS / file).write_text(page(), encoding="utf-8")
