"""The options of `compare`."""

import os
from typing import Annotated, Protocol, TypeAlias

from pydantic import Field

from nuggetjudge.options.base import Flag
from nuggetjudge.options.slices import SliceOptions
from nuggetjudge.options.types import Amount, Names, Seed, Unchecked

_GATE = "The gate"


class _Scores(Protocol):
    @property
    def summary(self) -> object: ...


Scoring: TypeAlias = Annotated[_Scores | str | os.PathLike[str], Unchecked]
"""The result of `score`, or its output folder."""


class CompareOptions(SliceOptions, command="compare", group="What to compare"):
    a: Annotated[
        Scoring, Flag("The baseline is an output folder, FOLDER:RUN, or a TREC run file.", "A")
    ] = Field(kw_only=False)
    b: Annotated[
        Scoring | None, Flag("This is compared with it. By default it is A's folder.", "B")
    ] = Field(default=None, kw_only=False)
    runs: Annotated[
        Names,
        Flag(
            "Compare the first of these runs with each of the others. By default, runs of the "
            "same name are paired.",
            "BEFORE,AFTER,...",
        ),
    ] = ()
    measure: Annotated[
        Names, Flag("Compare this measure, or all, instead of the headline.", "NAME", repeat=True)
    ] = ()
    seed: Annotated[Seed, Flag("This has no effect, since no test draws at random.", "N")] = 0
    gate: Annotated[
        bool,
        Flag(
            "Exit with 4 if B is worse beyond doubt on the ranking measure, or on a --measure.",
            group=_GATE,
        ),
    ] = False
    margin: Annotated[
        Amount | None, Flag("Gate, and tolerate a loss of this size. [default: 0]", "M", _GATE)
    ] = None
    allow_different_signatures: Annotated[
        bool, Flag("Gate even if the two were judged in different ways.", group=_GATE)
    ] = False
