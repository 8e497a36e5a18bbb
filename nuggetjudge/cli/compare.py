from typing import Annotated

import typer
from typer import Argument, Option

from nuggetjudge.cli import common
from nuggetjudge.records.errors import log


def compare(
    context: typer.Context,
    a: Annotated[
        str, Argument(metavar="A", help="Before: an output folder, FOLDER:RUN, or a TREC run file.")
    ],
    b: Annotated[str | None, Argument(metavar="[B]", help="After. [default: A's folder]")] = None,
    runs: Annotated[
        str | None, Option(metavar="BEFORE,AFTER,...", help="The runs to set side by side.")
    ] = None,
    measure: Annotated[
        list[str] | None, Option(metavar="NAME", help="[default: the headline measures]")
    ] = None,
    gate: Annotated[
        bool | None, Option("--gate", help="Exit with 4 if B is worse beyond doubt.")
    ] = None,
    margin: Annotated[
        float | None, Option(metavar="M", help="The loss that the gate tolerates. [default: 0]")
    ] = None,
    allow_different_signatures: Annotated[
        bool | None, Option("--allow-different-signatures", help="Gate even then.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For the randomisation test.")] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print for a pull request.")] = False,
    json: Annotated[bool, Option("--json", help="Print everything as JSON.")] = False,
) -> None:
    """Say what changed between two runs, and whether it is real."""
    import nuggetjudge
    from nuggetjudge.report.comparison import comparison_lines
    from nuggetjudge.report.terminal import show

    options = common.keywords(context, "a", "b", "markdown", "json")
    if measure:
        options["measure"] = ",".join(measure)
    if markdown or json:
        log.setLevel("WARNING")  # Notices share the standard output.
    result = nuggetjudge.compare(a, b, **options)
    if json:
        typer.echo(result.model_dump_json(indent=1, ensure_ascii=True))
    else:
        show(*comparison_lines(result, markdown))
    if not result.passed:
        raise typer.Exit(common.GATE_FAILED)
