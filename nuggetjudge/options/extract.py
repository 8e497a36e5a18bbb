"""The options of `extract`."""

from typing import Annotated, Literal

from nuggetjudge.options.base import Flag
from nuggetjudge.options.engine import ModelChoice, SolverOptions
from nuggetjudge.options.types import DryRun, FilePath, Positive, Qrels, Source, Topics

DEFAULT_CAP, DEFAULT_STEPS = 20, 6
_RESULT = "What to write"


class ExtractOptions(SolverOptions, command="extract", group="What to read"):
    passages: Annotated[
        Source | None,
        Flag(
            "Read each topic's passages, or with --search a corpus or a folder of documents.",
            "FILE",
            repeat=True,
        ),
    ] = None
    reference: Annotated[
        Source | None, Flag("Instead, read a reference answer for each topic.", "FILE")
    ] = None
    pool: Annotated[
        Source | None,
        Flag("Instead, draw evenly from the answers of these runs.", "RUN", repeat=True),
    ] = None
    topics: Topics = None
    qrels: Qrels = None
    search: Annotated[bool, Flag("Let the model search the corpus for each topic.")] = False
    max_steps: Annotated[Positive, Flag("End a search after this many steps.", "N")] = DEFAULT_STEPS
    min_grade: Annotated[int, Flag("Leave out passages that are graded lower.", "N")] = 1
    ungraded: Annotated[
        Literal["keep", "drop"], Flag("Keep or drop passages without a grade.", "keep|drop")
    ] = "keep"
    out: Annotated[
        FilePath | None,
        Flag("Write this .jsonl, .json, .csv, .tsv or .xlsx file.", "FILE", _RESULT),
    ] = None
    kind: Annotated[
        Literal["nuggets", "rubric"],
        Flag("Write nuggets, or a rubric of weighted criteria.", "nuggets|rubric", _RESULT),
    ] = "nuggets"
    max_nuggets: Annotated[
        Positive, Flag("Keep at most this many nuggets for a topic.", "N", _RESULT)
    ] = DEFAULT_CAP
    overwrite: Annotated[bool, Flag("Replace --out even if it was edited.", group=_RESULT)] = False
    dry_run: DryRun = False
    model: Annotated[
        ModelChoice | None,
        Flag("Extract with local, or with an LLM. [default: local]", "MODEL", "The judge's model"),
    ] = None
