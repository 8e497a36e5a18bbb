import typer

from nuggetjudge.cli.common import INCOMPLETE, require_out
from nuggetjudge.cli.flags import command
from nuggetjudge.options.extract import ExtractOptions


@command(ExtractOptions)
def extract(options: ExtractOptions) -> None:
    """Make nuggets, or a weighted rubric, from documents or answers."""
    import nuggetjudge
    from nuggetjudge.report.extraction import extraction_lines
    from nuggetjudge.report.leaderboard import dry_run_lines
    from nuggetjudge.report.terminal import show

    require_out(options.out, options.dry_run, "a file, as --out nuggets.csv")
    result = nuggetjudge.extract.run(options)
    if options.dry_run:
        show(*dry_run_lines(result.usage))
        return
    wrote = f"Wrote {options.out}, to read and edit, and {options.out}.log.json."
    show(*extraction_lines(result), wrote if result.written else f"{options.out} was not written.")
    if not result.complete:
        raise typer.Exit(INCOMPLETE)
