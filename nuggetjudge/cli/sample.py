from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nuggetjudge.cli import common


def sample(
    context: typer.Context,
    folder: Annotated[Path, Argument(metavar="DIR", help="The output folder of `score`.")],
    size: Annotated[int | None, Option(metavar="N", help="Labels a run. [default: 50]")] = None,
    measure: Annotated[
        str | None, Option(metavar="NAME", help="[default: the one that ranks the runs]")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="[default: 0]")] = None,
) -> None:
    """Draw items for people to label, as a spreadsheet."""
    import nuggetjudge
    from nuggetjudge.report.terminal import show

    sheet = nuggetjudge.sample(folder, **common.keywords(context, "folder"))
    show(f"Fill in the label column of {sheet}, then run: nuggetjudge correct {folder}")
