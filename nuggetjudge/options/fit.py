"""The options of `fit`."""

from typing import Annotated

from pydantic import Field

from nuggetjudge.options.base import Flag
from nuggetjudge.options.engine import JudgingOptions, Model
from nuggetjudge.options.score import Judges
from nuggetjudge.options.types import FilePath, JudgeRubric, Names, Source


class FitOptions(JudgingOptions, command="fit", group="What is fitted"):
    folder: Annotated[FilePath, Flag("Read the answers from this folder of `score`.", "DIR")] = (
        Field(kw_only=False)
    )
    human: Annotated[
        Source, Flag("Read people's labels for its items from this file.", "FILE", repeat=True)
    ]
    out: Annotated[FilePath, Flag("Write the head, or with --examples the rubric, here.", "FILE")]
    examples: Annotated[
        Annotated[int, Field(ge=1, le=50)] | None,
        Flag("Choose this many worked examples for an LLM's rubric, in place of a head.", "N"),
    ] = None
    only: Annotated[Names | None, Flag("Fit only these judges.", "JUDGE,...")] = None
    model: Model = None
    judge: Judges = ()
    judge_rubric: JudgeRubric = None
