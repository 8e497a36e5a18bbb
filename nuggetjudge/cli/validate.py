from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nuggetjudge.cli import common
from nuggetjudge.records.errors import count

_SHOWN = 50


def validate(
    context: typer.Context,
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run files, or folders of them.")],
    track: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="rag24, rag25, rag26, ragtime25, ragtime26 or dragun25. [default: detected]",
        ),
    ] = None,
    topics: common.Topics = None,
) -> None:
    """Check runs against the rules of their TREC track."""
    import nuggetjudge
    from nuggetjudge.data.io.files import files_in
    from nuggetjudge.report.terminal import show

    valid = True
    for path in (file for run in runs for file in (files_in(run) if run.is_dir() else [run])):
        result = nuggetjudge.validate(path, **common.keywords(context, "runs"))
        findings = sorted(result.findings, key=lambda finding: finding.severity)
        show(*(f"{finding.severity}: {finding.message}" for finding in findings[:_SHOWN]))
        errors = sum(finding.severity == "error" for finding in findings)
        show(
            f"{path}: {'valid' if result.valid else 'not valid'} for {result.track}; "
            f"{count(result.answers, 'answer')}, {count(errors, 'error')}, "
            f"{count(len(findings) - errors, 'warning')}"
            + (f" (the first {_SHOWN} are shown)" if len(findings) > _SHOWN else "")
        )
        valid &= result.valid
    if not valid:
        raise typer.Exit(common.BAD_INPUT)
