"""The options of `score`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BeforeValidator, Field

from nuggetjudge.options.base import Flag, Options
from nuggetjudge.options.engine import EngineOptions, Model
from nuggetjudge.options.reading import ReadingOptions
from nuggetjudge.options.types import (
    DryRun,
    FilePath,
    JudgeRubric,
    Names,
    Out,
    PositiveAmount,
    Qrels,
    Source,
    Topics,
    Unchecked,
    listed,
)

_JUDGES, _SEARCH = "Which judges run", "Searches and ranked lists"


def _loads_no_python(judges: object) -> bool:
    return all(
        isinstance(judge, str | os.PathLike) and Path(judge).suffix.lower() != ".py"
        for judge in (judges if isinstance(judges, list) else [judges])
    )


def _as_text(tags: object) -> object:
    return {key: str(value) for key, value in tags.items()} if isinstance(tags, Mapping) else tags


Judges: TypeAlias = Annotated[
    Any,
    Unchecked,
    BeforeValidator(listed),
    Flag(
        "Add a judge: a rubric file, a Python file, or the name of an installed one.",
        "FILE",
        _JUDGES,
        repeat=True,
        toml=_loads_no_python,
    ),
]
"""In Python also a function, a `Judge` or a `Rubric`, or a list of any of these."""


class ReferenceOptions(Options, group="What the answers are judged against"):
    topics: Topics = None
    nuggets: Annotated[
        Source | None, Flag("Score the coverage of these nuggets.", "FILE", repeat=True)
    ] = None
    passages: Annotated[
        Source | None,
        Flag("Read the cited text from this file, or folder of documents.", "FILE", repeat=True),
    ] = None
    gold: Annotated[
        Source | None, Flag("Score set F1 against these gold answers, or deepsearchqa.", "FILE")
    ] = None
    rubric: Annotated[
        Source | None, Flag("Score compliance with these weighted criteria.", "FILE")
    ] = None
    qrels: Qrels = None


class WebOptions(Options, group="Cited web pages"):
    fetch: Annotated[bool, Flag("Download the cited pages, and keep snapshots.", pinned=True)] = (
        False
    )
    refetch: Annotated[bool, Flag("Download them again, ignoring the snapshots.")] = False
    allow_host: Annotated[
        Names, Flag("Fetch from this host although it is not public.", "HOST", repeat=True)
    ] = ()
    fetch_timeout: Annotated[
        PositiveAmount | None, Flag("Give up on a page after this long.", "SECONDS")
    ] = None
    fetch_max_mb: Annotated[PositiveAmount | None, Flag("Skip larger pages.", "MB")] = None
    source_policy: Annotated[Source | None, Flag("Rate sources as this file says.", "FILE")] = None
    ratings: Annotated[bool, Flag("Use the published ratings of sources.", pinned=True)] = True


class JudgeOptions(Options, group=_JUDGES):
    only: Annotated[Names | None, Flag("Run only these judges.", "JUDGE,...")] = None
    judge: Judges = ()
    judge_rubric: JudgeRubric = None
    use_labels: Annotated[bool, Flag("Score the labels in the input, and ask no model.")] = False
    unjudged: Annotated[
        Literal["exclude", "zero", "fail"] | None,
        Flag("Say what unjudged items do to a mean. [default: exclude]", "exclude|zero|fail"),
    ] = None
    benchmark: Annotated[FilePath | None, Flag("Judge as this file from `pin` says.", "FILE")] = (
        None
    )
    critic: Annotated[bool, Flag("Judge each step of an agent's search.", group=_SEARCH)] = False
    measures: Annotated[
        Sequence[str],
        BeforeValidator(listed),
        Flag("Compute these measures of ir_measures.", "NAMES", _SEARCH, repeat=True, pinned=True),
    ] = ()
    grade_holes: Annotated[
        bool, Flag("Have the judge grade the results that the qrels lack.", group=_SEARCH)
    ] = False


class ScoringOptions(ReferenceOptions, JudgeOptions, ReadingOptions, WebOptions, EngineOptions):
    """All that decides how runs are scored."""

    model: Model = None


class ScoreOptions(ScoringOptions, command="score", group="Results"):
    runs: Annotated[
        Source,
        Flag(
            "Score these files or folders of answers, agents' logs or TREC runs.",
            "RUN...",
            repeat=True,
        ),
    ] = Field(kw_only=False)
    out: Out = None
    tag: Annotated[
        Mapping[str, object],
        BeforeValidator(_as_text),
        Flag("Record this with the results, for `history`.", "KEY=VALUE", example="commit=4f2a"),
    ] = {}
    dry_run: DryRun = False
    verbose: Annotated[
        bool, Flag("Also print every measure and warning, and why judges were skipped.")
    ] = False
