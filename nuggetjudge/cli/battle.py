from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nuggetjudge.cli import common


@common.with_options(common.ENGINE)
def battle(
    context: typer.Context,
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Files or folders of answers.")],
    out: common.Out = None,
    topics: common.Topics = None,
    nuggets: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Without an LLM: decide by coverage.")
    ] = None,
    passages: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Without an LLM: decide by support.")
    ] = None,
    model: Annotated[
        str | None,
        Option(
            "--model", metavar="MODEL", help="local (the default), lexical, or a litellm model."
        ),
    ] = None,
    judge_rubric: common.JudgeRubric = None,
    max_pairs: Annotated[
        int | None, Option(metavar="N", help="Draw N pairs of runs a topic. [default: all]")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For that draw. [default: 0]")] = None,
    dry_run: common.DryRun = None,
) -> None:
    """Judge runs in pairs, and rate them by Bradley-Terry."""
    from nuggetjudge.battles.api import battle as run_battle
    from nuggetjudge.report.battle import battle_lines
    from nuggetjudge.report.leaderboard import dry_run_lines
    from nuggetjudge.report.terminal import show

    options = common.keywords(context, "runs")
    folder, dry = common.out_and_dry_run("battle", options)
    result = run_battle(runs, **options)
    if dry:
        show(*dry_run_lines(result.usage))
        return
    show(*battle_lines(result), f"Output folder: {folder}")
    if not result.complete:
        raise typer.Exit(common.INCOMPLETE)
