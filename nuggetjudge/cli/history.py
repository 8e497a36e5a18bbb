from typing import Annotated

import typer

from nuggetjudge.cli.common import output_format
from nuggetjudge.cli.flags import command
from nuggetjudge.options.history import HistoryOptions


@command(HistoryOptions)
def history(
    options: HistoryOptions,
    markdown: Annotated[bool, output_format("--markdown", "Print as Markdown.")] = False,
    json: Annotated[bool, output_format("--json", "Print everything as JSON.")] = False,
) -> None:
    """Show scores over many scorings, and find where they really changed."""
    from nuggetjudge.report.terminal import show
    from nuggetjudge.tracking import api
    from nuggetjudge.tracking.text import history_lines

    result = api.history.run(options)
    if json:
        typer.echo(result.model_dump_json(indent=1, ensure_ascii=True))
        return
    show(*history_lines(result, markdown))
    if options.out is None:
        show(*["For a page with charts, add --out DIR."] * (not markdown))
    else:
        show(f"Page: {api.page_path(options.out)}", error=markdown)
