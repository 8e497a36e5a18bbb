"""The options of `battle`."""

from typing import Annotated, Literal

from pydantic import Field

from nuggetjudge.options.base import Flag
from nuggetjudge.options.engine import EngineOptions, Model
from nuggetjudge.options.reading import ReadingOptions
from nuggetjudge.options.types import DryRun, JudgeRubric, Out, Positive, Seed, Source, Topics

_BY_SCORES = "Without an LLM"


class BattleOptions(ReadingOptions, EngineOptions, command="battle"):
    runs: Annotated[
        Source, Flag("Compare the answers in these files or folders.", "RUN...", repeat=True)
    ] = Field(kw_only=False)
    out: Out = None
    topics: Topics = None
    model: Model = None
    judge_rubric: JudgeRubric = None
    max_pairs: Annotated[
        Positive | None, Flag("Draw this many pairs of runs a topic. [default: all]", "N")
    ] = None
    seed: Annotated[Seed, Flag("Seed the draw of --max-pairs.", "N")] = 0
    dry_run: DryRun = False
    nuggets: Annotated[
        Source | None,
        Flag("Decide by the coverage of these nuggets.", "FILE", _BY_SCORES, repeat=True),
    ] = None
    passages: Annotated[
        Source | None,
        Flag("Decide by the support in these passages.", "FILE", _BY_SCORES, repeat=True),
    ] = None
    unjudged: Annotated[
        Literal["exclude", "zero", "fail"] | None,
        Flag(
            "Say what unjudged items do to the scores that decide. By default they count 0, and a "
            "score of which nothing was judged decides nothing.",
            group=_BY_SCORES,
        ),
    ] = None
