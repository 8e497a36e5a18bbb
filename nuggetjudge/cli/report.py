from pathlib import Path
from typing import Annotated

from typer import Argument


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="The --out of `score` or `calibrate`.")],
) -> None:
    """Build report.html anew from an output folder."""
    from nuggetjudge.report.api import build_report
    from nuggetjudge.report.terminal import show

    show(f"Report: {build_report(folder)}")
