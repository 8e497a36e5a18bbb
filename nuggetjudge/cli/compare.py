from typing import Annotated

import typer

from nuggetjudge.cli.common import GATE_FAILED, output_format
from nuggetjudge.cli.flags import command
from nuggetjudge.options.compare import CompareOptions


@command(CompareOptions)
def compare(
    options: CompareOptions,
    markdown: Annotated[bool, output_format("--markdown", "Print for a pull request.")] = False,
    json: Annotated[bool, output_format("--json", "Print everything as JSON.")] = False,
) -> None:
    """Say what changed between two runs, and whether it is real."""
    import nuggetjudge
    from nuggetjudge.report.comparison import comparison_lines
    from nuggetjudge.report.terminal import show

    result = nuggetjudge.compare.run(options)
    if json:
        typer.echo(result.model_dump_json(indent=1, ensure_ascii=True))
    else:
        show(*comparison_lines(result, markdown))
    if not result.passed:
        raise typer.Exit(GATE_FAILED)
