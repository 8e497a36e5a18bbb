import typer

from nuggetjudge.cli.flags import command
from nuggetjudge.options.gold import ExportQuestionsOptions, SplitGoldOptions

app = typer.Typer(
    help="Export a gold file's questions, or split its answers.", no_args_is_help=True
)


@app.command()
@command(ExportQuestionsOptions)
def questions(options: ExportQuestionsOptions) -> None:
    """Write the questions for an agent to answer, without the gold answers or their types."""
    from nuggetjudge.scoring.gold_files import export_questions

    export_questions.run(options)


@app.command()
@command(SplitGoldOptions)
def split(options: SplitGoldOptions) -> None:
    """Split each gold answer once, into a file to correct and give as --gold."""
    from nuggetjudge.scoring.gold_files import split_gold

    split_gold.run(options)
