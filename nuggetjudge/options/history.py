"""The options of `history`."""

import os
from collections.abc import Iterable, Mapping
from typing import Annotated

from pydantic import BeforeValidator, Field

from nuggetjudge.options.base import Flag
from nuggetjudge.options.slices import SliceOptions
from nuggetjudge.options.types import Names, Out, Unchecked, with_text_values


class HistoryOptions(SliceOptions, command="history", group="What to show"):
    folders: Annotated[
        str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        Unchecked,
        Flag("Read these output folders of `score`, or those within.", "FOLDER", repeat=True),
    ] = Field(kw_only=False)
    runs: Annotated[Names, Flag("Follow only these runs.", "RUN,...")] = ()
    measure: Annotated[
        Names, Flag("Follow this measure, or all, instead of the headline.", "NAME", repeat=True)
    ] = ()
    tag: Annotated[
        Mapping[str, str],
        BeforeValidator(with_text_values),
        Flag("Use only the scorings with this tag.", "KEY=VALUE", example="branch=main"),
    ] = {}
    out: Annotated[
        Out,
        Flag(
            "Draw the page history.html, and write history.json, in this folder. A path that ends "
            "in .html names the page alone.",
            "DIR",
            "Output",
        ),
    ] = None
