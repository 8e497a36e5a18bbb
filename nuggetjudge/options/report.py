"""The options of `report`."""

from typing import Annotated

from pydantic import Field

from nuggetjudge.options.base import Flag, Options
from nuggetjudge.options.types import FilePath, PositiveAmount

DEFAULT_MB = 20


class ReportOptions(Options, command="report"):
    folder: Annotated[FilePath, Flag("Read this --out of `score` or `calibrate`.", "DIR")] = Field(
        kw_only=False
    )
    answers_mb: Annotated[
        PositiveAmount,
        Flag("Hold at most this much of answers and judgments, weakest topics first.", "MB"),
    ] = DEFAULT_MB
