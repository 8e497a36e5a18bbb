from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nuggetjudge.cli import common


def export(
    context: typer.Context,
    folder: Annotated[Path, Argument(metavar="DIR", help="The output of `score`.")],
    format: Annotated[
        str | None, Option(metavar="ir_measures|trec_eval|browsecomp-plus", help="The layout.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="PATH", help="A file for ir_measures, else a folder.")
    ] = None,
) -> None:
    """Write scores in the layout of another leaderboard."""
    import nuggetjudge
    from nuggetjudge.report.terminal import show

    written = nuggetjudge.export(folder, **common.keywords(context, "folder"))
    show(*(f"Wrote {path}" for path in written))
