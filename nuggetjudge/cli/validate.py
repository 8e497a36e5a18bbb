from pathlib import Path

import typer

from nuggetjudge.cli.common import BAD_INPUT
from nuggetjudge.cli.flags import command
from nuggetjudge.options.reading import ValidateOptions
from nuggetjudge.records.errors import count

_SHOWN = 50


@command(ValidateOptions)
def validate(options: ValidateOptions) -> None:
    """Check runs against the rules of their TREC track."""
    import nuggetjudge
    from nuggetjudge.data.io.files import files_in
    from nuggetjudge.data.io.rows import parts
    from nuggetjudge.report.terminal import show

    runs, valid = [run for run in parts(options.run) if isinstance(run, Path)], True
    for path in (file for run in runs for file in (files_in(run) if run.is_dir() else [run])):
        result = nuggetjudge.validate.run(options.model_copy(update={"run": path}))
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
        raise typer.Exit(BAD_INPUT)
