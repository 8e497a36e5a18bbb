import typer

from nuggetjudge.cli.common import INCOMPLETE, require_out
from nuggetjudge.cli.flags import command
from nuggetjudge.options.questions import QuestionsOptions


@command(QuestionsOptions)
def questions(options: QuestionsOptions) -> None:
    """Write a verified test set from documents, with an LLM."""
    from nuggetjudge.report.leaderboard import dry_run_lines
    from nuggetjudge.report.terminal import show
    from nuggetjudge.report.testset import testset_lines
    from nuggetjudge.testsets import api

    require_out(options.out, options.dry_run)
    result = api.questions.run(options)
    if options.dry_run:
        show(*dry_run_lines(result.usage))
        return
    show(*testset_lines(result, str(options.out)))
    if not result.complete:
        raise typer.Exit(INCOMPLETE)
