from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nuggetjudge.cli import common


@common.with_options(common.ENGINE)
def preferences(
    context: typer.Context,
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Logs with candidate actions.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="The pairs, as JSON Lines.")] = None,
    topics: common.Topics = None,
    model: Annotated[str | None, Option("--model", metavar="MODEL", help="The critic.")] = None,
    judge_rubric: common.JudgeRubric = None,
) -> None:
    """Export chosen and rejected actions for DPO, as the process critic ranks them."""
    import nuggetjudge
    from nuggetjudge.records.errors import count
    from nuggetjudge.report.terminal import show

    options = common.keywords(context, "runs")
    path, _ = common.out_and_dry_run("export_preferences", options, "a file, as --out FILE")
    show(f"Wrote {count(len(nuggetjudge.export_preferences(runs, **options)), 'pair')} to {path}.")
