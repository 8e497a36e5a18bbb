from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nuggetjudge.cli import common


def correct(
    context: typer.Context,
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder where `sample` has drawn.")],
    labels: Annotated[
        list[Path] | None, Option(metavar="FILE", help="[default: the sheets in DIR]")
    ] = None,
    width: Annotated[
        float | None, Option(metavar="W", help="The interval width wanted. [default: 0.1]")
    ] = None,
) -> None:
    """Correct a judge's scores with people's labels on the sample."""
    import nuggetjudge
    from nuggetjudge.report.calibration import correction_lines
    from nuggetjudge.report.terminal import show

    show(*correction_lines(nuggetjudge.correct(folder, **common.keywords(context, "folder"))))
