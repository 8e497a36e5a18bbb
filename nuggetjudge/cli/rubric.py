from typing import Annotated

import typer


def rubric(judge: Annotated[str, typer.Argument(help="Such as nuggets or support.")]) -> None:
    """Print a judge's rubric, to copy and edit."""
    from nuggetjudge.judges.pairwise import PAIRWISE
    from nuggetjudge.judges.registry import judge_named
    from nuggetjudge.rubrics import builtin_path

    name = judge if judge == PAIRWISE else judge_named(judge)().rubric.name
    typer.echo(builtin_path(name).read_text(encoding="utf-8"), nl=False)
