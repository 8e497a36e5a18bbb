from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nuggetjudge.cli import common


@common.with_options(common.SOLVER)
def fit(
    context: typer.Context,
    folder: Annotated[Path, Argument(metavar="DIR", help="The output folder of `score`.")],
    human: Annotated[
        list[Path] | None, Option(metavar="FILE", help="People's labels for its items.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The head file to write.")] = None,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="local (the default), or an LLM.")
    ] = None,
    judge_rubric: common.JudgeRubric = None,
) -> None:
    """Fit a judge to your own people's labels, and see the gain on held-out topics."""
    import nuggetjudge
    from nuggetjudge.report.calibration import gain_lines
    from nuggetjudge.report.terminal import show

    options = common.keywords(context, "folder")
    show(*gain_lines(nuggetjudge.fit(folder, **options)))
