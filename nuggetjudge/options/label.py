"""The options of `label`."""

from typing import Annotated

from pydantic import Field

from nuggetjudge.options.base import Flag, Options
from nuggetjudge.options.types import FilePath, JudgeRubric, Names, Port, Positive

_PAGE = "The page"


class LabelOptions(Options, command="label", group="What to label"):
    folder: Annotated[FilePath, Flag("Label this output folder of `score`.", "DIR")] = Field(
        kw_only=False
    )
    size: Annotated[
        Positive | None, Flag("Draw this many items, or pairs, for each run. [default: 50]", "N")
    ] = None
    measure: Annotated[
        str | None,
        Flag("Label the items of this measure or judge. [default: what ranks the runs]", "NAME"),
    ] = None
    disputed: Annotated[bool, Flag("Begin with the items on which a --panel disagreed.")] = False
    judge_rubric: JudgeRubric = None
    pairs: Annotated[bool, Flag("Choose between two answers, side by side.")] = False
    runs: Annotated[Names | None, Flag("With --pairs, compare only these runs.", "A,B")] = None
    rater: Annotated[
        str | None, Flag("Save the labels under this name. [default: your login]", "NAME", _PAGE)
    ] = None
    port: Annotated[Port, Flag("Listen on this port; 0 takes a free one.", "N", _PAGE)] = 0
    browser: Annotated[bool, Flag("Open the page in a browser.", group=_PAGE)] = True
