from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nuggetjudge.cli import common

_SOURCES: dict[str, object] = {
    "fetch": Annotated[bool | None, Option("--fetch", help="Get the cited pages.")],
    "refetch": Annotated[bool | None, Option("--refetch", help="The same, ignoring snapshots.")],
    "allow_host": Annotated[
        list[str] | None, Option(metavar="HOST", help="Fetch from it though it is not public.")
    ],
    "fetch_timeout": Annotated[float | None, Option(metavar="SECONDS", help="For one page.")],
    "fetch_max_mb": Annotated[float | None, Option(metavar="MB", help="The largest page.")],
    "source_policy": Annotated[
        Path | None, Option(metavar="FILE", help="Your own ratings of sources.")
    ],
    "ratings": Annotated[
        bool | None,
        Option("--ratings/--no-ratings", help="Use published ratings of sources. [default: yes]"),
    ],
}
_SEARCH: dict[str, object] = {
    "search_tools": Annotated[
        str | None, Option(metavar="NAME,...", help="The tools that search. [default: by name]")
    ],
    "critic": Annotated[bool | None, Option("--critic", help="Judge each step of an agent.")],
    "measures": Annotated[
        list[str] | None, Option(metavar="NAMES", help="Retrieval measures, as in ir_measures.")
    ],
    "grade_holes": Annotated[
        bool | None, Option("--grade-holes", help="Have the judge grade what the qrels lack.")
    ],
}


@common.with_options(_SOURCES | _SEARCH | common.ENGINE)
def score(
    context: typer.Context,
    runs: Annotated[
        list[Path],
        Argument(metavar="RUN...", help="Files or folders of answers, agents' logs or TREC runs."),
    ],
    out: common.Out = None,
    topics: common.Topics = None,
    nuggets: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Nuggets, to score coverage.")
    ] = None,
    passages: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="The cited text, to score support. A file or a folder."),
    ] = None,
    gold: Annotated[
        Path | None, Option(metavar="FILE", help="Gold answers, or deepsearchqa, to score set F1.")
    ] = None,
    rubric: Annotated[
        Path | None, Option(metavar="FILE", help="Weighted criteria, to score compliance.")
    ] = None,
    qrels: common.Qrels = None,
    benchmark: Annotated[
        Path | None, Option(metavar="FILE", help="Judge as this file from `pin` says.")
    ] = None,
    only: Annotated[str | None, Option(metavar="JUDGE,...", help="Run only these judges.")] = None,
    model: Annotated[
        str | None,
        Option(
            "--model", metavar="MODEL", help="local (the default), lexical, or a litellm model."
        ),
    ] = None,
    use_labels: Annotated[
        bool | None, Option("--use-labels", help="Score the labels in the input; ask no model.")
    ] = None,
    judge_rubric: common.JudgeRubric = None,
    unjudged: Annotated[
        str | None,
        Option(metavar="exclude|zero|fail", help="What unjudged items do to a mean."),
    ] = None,
    dry_run: common.DryRun = None,
) -> None:
    """Score answers, searches or rankings with every judge that the inputs allow."""
    import nuggetjudge
    from nuggetjudge.report.leaderboard import dry_run_lines, leaderboard_lines
    from nuggetjudge.report.terminal import show

    options = common.keywords(context, "runs")
    folder, dry = common.out_and_dry_run("score", options)
    result = nuggetjudge.score(runs, **options)
    if dry:
        show(*dry_run_lines(result.summary.usage))
        return
    show(*leaderboard_lines(result.summary), f"Output folder: {folder}; open report.html in it")
    if not result.complete:
        raise typer.Exit(common.INCOMPLETE)
