import signal
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nuggetjudge.cli import common


def label(
    context: typer.Context,
    folder: Annotated[Path, Argument(metavar="DIR", help="The output folder of `score`.")],
    rater: Annotated[
        str | None, Option(metavar="NAME", help="Who labels. [default: your login name]")
    ] = None,
    port: Annotated[int | None, Option(metavar="N", help="[default: a free one]")] = None,
    size: Annotated[
        int | None, Option(metavar="N", help="Items, or pairs, for each run. [default: 50]")
    ] = None,
    measure: Annotated[
        str | None,
        Option(metavar="NAME", help="A measure or a judge. [default: what ranks the runs]"),
    ] = None,
    judge_rubric: Annotated[
        list[str] | None,
        Option(metavar="JUDGE=FILE", help="The rubric, if the runs were scored with your own."),
    ] = None,
    browser: Annotated[
        bool | None, Option("--browser/--no-browser", help="Open the page. [default: yes]")
    ] = None,
    pairs: Annotated[
        bool | None, Option("--pairs", help="Choose between two answers, side by side.")
    ] = None,
    runs: Annotated[
        str | None, Option(metavar="A,B", help="With --pairs: only these runs.")
    ] = None,
) -> None:
    """Label a sample, or choose between answers, on a local page."""
    from nuggetjudge.labelling import api

    options = common.keywords(context, "folder")
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    api.label(folder, **options)
