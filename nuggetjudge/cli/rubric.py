from typing import Annotated

import typer


def rubric(judge: Annotated[str, typer.Argument(help="Such as nuggets or support.")]) -> None:
    """Print a judge's rubric, to copy and edit."""
    from nuggetjudge.judges import judge_named
    from nuggetjudge.rubrics import builtin_path

    typer.echo(builtin_path(judge_named(judge).name).read_text(encoding="utf-8"), nl=False)
