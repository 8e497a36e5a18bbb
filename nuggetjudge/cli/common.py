"""Exit statuses, and checks that several commands share."""

from typing import Any

from typer import Option

from nuggetjudge.records.errors import InputError, log

BAD_INPUT = 2
INCOMPLETE = 3
GATE_FAILED = 4


def _silence_notices(wanted: bool) -> bool:
    if wanted:
        log.setLevel("WARNING")  # Notices would share the standard output.
    return wanted


def output_format(flag: str, help: str) -> Any:
    """A switch, for `Annotated[bool, ...]`, that prints something for a program to read."""
    return Option(flag, help=help, callback=_silence_notices, rich_help_panel="Output")


def require_out(
    out: object, dry_run: bool = False, wanted: str = "a folder for the results, as --out DIR"
) -> None:
    """The library can do without `--out`; a command would throw its results away."""
    if not (out or dry_run):
        raise InputError("--out is missing", fix=f"Name {wanted}")
