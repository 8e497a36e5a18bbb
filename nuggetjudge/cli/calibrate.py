from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nuggetjudge.cli import common


@common.with_options(common.ENGINE)
def calibrate(
    context: typer.Context,
    study: Annotated[
        str | None,
        Argument(
            metavar="[STUDY]",
            help="trec-rag-2024-nuggets, trec-rag-2024-nuggets-56, trec-rag-2024-support, "
            "trec-rag-2024-support-post-edited, trec-rag-2025-support, realsumm, wice, "
            "expertqa, nq301, evouna, trec-rag-2024-extraction, credibility-expertqa, "
            "credibility-lin or crowd-rag-2025.",
        ),
    ] = None,
    out: common.Out = None,
    model: Annotated[
        list[str] | None,
        Option("--model", metavar="MODEL", help="The model to measure. Repeat it to compare."),
    ] = None,
    judge_rubric: Annotated[
        list[str] | None,
        Option(metavar="JUDGE=FILE", help="Repeat it to compare rubrics; FILE may be 'default'."),
    ] = None,
    human: Annotated[
        list[Path] | None, Option(metavar="FILE", help="People's labels, instead of a study.")
    ] = None,
    judged: Annotated[
        list[Path] | None, Option(metavar="FILE", help="The labels to compare with --human.")
    ] = None,
    only: Annotated[
        str | None, Option(metavar="JUDGE,...", help="With --human: compare only these judges.")
    ] = None,
    sample: Annotated[int | None, Option(metavar="N", help="A cheap trial on N labels.")] = None,
    repeats: Annotated[
        int | None, Option(metavar="N", help="Ask N times, to measure self-agreement.")
    ] = None,
    probes: Annotated[
        int | None, Option(metavar="N", help="Probes of each kind. [default: 50]")
    ] = None,
    resamples: Annotated[int | None, Option(metavar="N", help="[default: 1000]")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="[default: 0]")] = None,
    dry_run: common.DryRun = None,
) -> None:
    """Measure how far a judge agrees with people."""
    import nuggetjudge
    from nuggetjudge.report.calibration import calibration_lines
    from nuggetjudge.report.leaderboard import dry_run_lines
    from nuggetjudge.report.terminal import show

    options = common.keywords(context)
    if pairs := common.rubric_pairs(judge_rubric or []):
        options["judge_rubric"] = {judge: [p for j, p in pairs if j == judge] for judge, _ in pairs}
    folder, dry = common.out_and_dry_run("calibrate", options)
    result = nuggetjudge.calibrate(**options)
    if dry:
        show(*dry_run_lines(result.usage))
        return
    show(*calibration_lines(result), f"All figures are in {folder}; open report.html in it")
    if result.study and not result.complete:
        raise typer.Exit(common.INCOMPLETE)
