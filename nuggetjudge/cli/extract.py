from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from nuggetjudge.cli import common


@common.with_options(common.SOLVER)
def extract(
    context: typer.Context,
    passages: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Each topic's passages, or with --search a corpus."),
    ] = None,
    reference: Annotated[
        Path | None, Option(metavar="FILE", help="Instead: a reference answer for each topic.")
    ] = None,
    pool: Annotated[
        list[Path] | None, Option(metavar="RUN", help="Instead: runs whose answers are pooled.")
    ] = None,
    topics: common.Topics = None,
    qrels: common.Qrels = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The file to write: .jsonl, .csv, .tsv or .xlsx.")
    ] = None,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="local (the default), or an LLM.")
    ] = None,
    kind: Annotated[
        str | None, Option(metavar="nuggets|rubric", help="rubric writes weighted criteria.")
    ] = None,
    search: Annotated[
        bool | None, Option("--search", help="Let the model search the corpus for each topic.")
    ] = None,
    max_steps: Annotated[int | None, Option(metavar="N", help="Of a search. [default: 6]")] = None,
    max_nuggets: Annotated[int | None, Option(metavar="N", help="A topic. [default: 20]")] = None,
    min_grade: Annotated[
        int | None, Option(metavar="N", help="Leave out passages graded lower. [default: 1]")
    ] = None,
    ungraded: Annotated[
        str | None, Option(metavar="keep|drop", help="Passages without a grade. [default: keep]")
    ] = None,
    overwrite: Annotated[
        bool | None, Option("--overwrite", help="Replace --out even if it was edited.")
    ] = None,
    dry_run: common.DryRun = None,
) -> None:
    """Make nuggets, or a weighted rubric, from documents or answers."""
    import nuggetjudge
    from nuggetjudge.report.extraction import extraction_lines
    from nuggetjudge.report.leaderboard import dry_run_lines
    from nuggetjudge.report.terminal import show

    options = common.keywords(context)
    target, dry = common.out_and_dry_run("extract", options, "a file, as --out nuggets.csv")
    result = nuggetjudge.extract(**options)
    if dry:
        show(*dry_run_lines(result.usage))
        return
    wrote = f"Wrote {target}, to read and edit, and {target}.log.json."
    show(*extraction_lines(result), wrote if result.written else f"{target} was not written.")
    if not result.complete:
        raise typer.Exit(common.INCOMPLETE)
