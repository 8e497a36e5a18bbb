"""The command line. It parses and prints, and decides nothing.

A module here is a command if it has a function of its own name, or a group of them if it has an
`app`. Each imports what it needs only when it runs, so that `--help` is quick.
"""

import logging
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from nuggetjudge.cli.common import BAD_INPUT
from nuggetjudge.cli.flags import GroupedCommand
from nuggetjudge.records.errors import NuggetJudgeError, log

_FIRST = ("score", "report", "compare", "history", "extract", "questions", "calibrate", "label")
"""In `--help`. The other commands follow by name."""

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They print local variables, which may hold keys.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _add_commands() -> None:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    for name in dict.fromkeys([*filter(names.__contains__, _FIRST), *names]):
        module = import_module(f"{__name__}.{name}")
        if group := getattr(module, "app", None):
            for command in group.registered_commands:
                command.cls = GroupedCommand
            app.add_typer(group, name=name)
        elif function := getattr(module, name, None):
            app.command(name, cls=GroupedCommand)(function)


_add_commands()


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"nuggetjudge {version('nuggetjudge')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Score long-form answers from RAG systems, and measure how far each judge can be trusted."""


class _Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from nuggetjudge.report.terminal import show

        serious = record.levelno >= logging.WARNING
        prefix = f"{record.levelname.lower()}: " if serious else ""
        show(prefix + record.getMessage(), error=serious)


def main() -> None:
    log.addHandler(_Printer())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="nuggetjudge")
    except NuggetJudgeError as error:
        log.error("%s", error)
        sys.exit(BAD_INPUT)
