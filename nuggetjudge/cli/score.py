import logging

import typer

from nuggetjudge.cli.common import INCOMPLETE, require_out
from nuggetjudge.cli.flags import command
from nuggetjudge.options.score import ScoreOptions
from nuggetjudge.records.errors import log


@command(ScoreOptions)
def score(options: ScoreOptions) -> None:
    """Score answers, searches or rankings with every judge that the inputs allow."""
    import nuggetjudge
    from nuggetjudge.report.leaderboard import dry_run_lines, leaderboard_lines
    from nuggetjudge.report.terminal import show

    require_out(options.out, options.dry_run)
    if options.verbose:
        log.setLevel(logging.DEBUG)
    result = nuggetjudge.score.run(options)
    if options.dry_run:
        show(*dry_run_lines(result.summary.usage))
        return
    show(*leaderboard_lines(result.summary, options.verbose))
    show(f"Output folder: {options.out}; open report.html in it")
    if not result.complete:
        raise typer.Exit(INCOMPLETE)
