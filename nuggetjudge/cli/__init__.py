"""The command line. It parses and prints, and decides nothing. Commands import what they need."""

import logging
import sys
from typing import Annotated

import typer

from nuggetjudge.cli import (
    battle,
    cache,
    calibrate,
    compare,
    correct,
    data,
    export,
    extract,
    fit,
    gold,
    label,
    pin,
    preferences,
    read,
    report,
    rubric,
    sample,
    score,
    serve,
    validate,
)
from nuggetjudge.cli.common import BAD_INPUT
from nuggetjudge.records.errors import NuggetJudgeError, log

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They print local variables, which may hold keys.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _command in (
    score.score,
    compare.compare,
    extract.extract,
    calibrate.calibrate,
    report.report,
    label.label,
    sample.sample,
    correct.correct,
    fit.fit,
    pin.pin,
    export.export,
    battle.battle,
    serve.serve,
    read.read,
    preferences.preferences,
    validate.validate,
    data.data,
    rubric.rubric,
    cache.cache,
):
    app.command()(_command)
app.add_typer(gold.app, name="gold")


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
