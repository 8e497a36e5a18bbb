from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nuggetjudge.cli import common

app = typer.Typer(
    help="Export a gold file's questions, or split its answers.", no_args_is_help=True
)
Gold = Annotated[Path, Argument(metavar="GOLD", help="A gold file, or deepsearchqa.")]
Out = Annotated[Path | None, Option(metavar="FILE", help="The JSON Lines file to write.")]


@app.command()
def questions(
    context: typer.Context, gold: Gold, out: Out = None, cache_dir: common.CacheDir = None
) -> None:
    """Write the questions for an agent to answer, without the gold answers or their types."""
    import nuggetjudge

    nuggetjudge.export_questions(**common.keywords(context))


@app.command()
@common.with_options(common.SOLVER)
def split(
    context: typer.Context,
    gold: Gold,
    out: Out = None,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="An LLM. [default: rules]")
    ] = None,
) -> None:
    """Split each gold answer once, into a file to correct and give as --gold."""
    import nuggetjudge

    nuggetjudge.split_gold(**common.keywords(context))
