"""The options of `pin` and `export`."""

from typing import Annotated, Literal

from pydantic import Field

from nuggetjudge.options.base import Flag, Options
from nuggetjudge.options.types import CacheDir, FilePath, Names, Positive
from nuggetjudge.records.rubric import Share

_LIMITS = "Limits that a run must meet"
Folder = Annotated[FilePath, Flag("Read the output folder of a finished `score`.", "DIR")]


class PinOptions(Options, command="pin"):
    folder: Folder = Field(kw_only=False)
    out: Annotated[FilePath, Flag("Write the benchmark to this file.", "FILE")]
    name: Annotated[str | None, Flag("Give it this name. [default: the file's stem]", "TEXT")] = (
        None
    )
    primary: Annotated[
        str | None, Flag("Rank the runs by this measure. [default: as in DIR]", "MEASURE")
    ] = None
    private_topics: Annotated[
        Names, Flag("Have `serve` hold these topics back until it closes.", "ID,...")
    ] = ()
    overwrite: Annotated[bool, Flag("Replace the file if it exists.")] = False
    cache_dir: CacheDir = None
    max_words: Annotated[
        Positive | None,
        Flag(
            "Judge only an answer's first words. [default: 400, or DIR's longest answer]",
            "N",
            _LIMITS,
        ),
    ] = None
    min_support: Annotated[
        Share | None,
        Flag(
            "Rank no run with less support. [default: half that of DIR's best run]",
            "SHARE",
            _LIMITS,
        ),
    ] = None
    max_copied: Annotated[
        Share | None, Flag("Rank no run that copies more. [default: 0.6]", "SHARE", _LIMITS)
    ] = None


class ExportOptions(Options, command="export"):
    folder: Folder = Field(kw_only=False)
    format: Annotated[
        Literal["ir_measures", "trec_eval", "browsecomp-plus"],
        Flag("Write the layout of ir_measures, trec_eval or browsecomp-plus.", "LAYOUT"),
    ]
    out: Annotated[
        FilePath, Flag("Write this file for ir_measures, or a file a run in this folder.", "PATH")
    ]
