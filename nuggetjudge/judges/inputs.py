"""Read a scoring's inputs as the judges need them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from nuggetjudge.data import inputs
from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.references.gold import read_gold
from nuggetjudge.judges.critic import CriticJudge
from nuggetjudge.judges.faithfulness import FaithfulnessJudge
from nuggetjudge.judges.process.condense import FOR_THE_CRITIC, PREVIEW, condensed
from nuggetjudge.judges.relevance import RelevanceJudge
from nuggetjudge.options.score import ScoringOptions
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Answer, Inputs, Nugget

_AS_GIVEN = ("topics", "nuggets", "passages", "rubric", "qrels", "search_tools", "columns")


def read_inputs(runs: Source, warnings: Warnings, **options: Any) -> Inputs:
    """Agents' logs are analysed as they are read, since their text may not fit in memory."""
    keep = FOR_THE_CRITIC if options.get("critique") else PREVIEW
    return inputs.read_inputs(runs, warnings, analyse=partial(condensed, keep=keep), **options)


def analysed(answer: Answer, question: str, nuggets: Sequence[Nugget]) -> Answer:
    """One answer, with what the judges need of its log."""
    return condensed(answer, question, nuggets, PREVIEW)


def inputs_for(
    runs: Source, options: ScoringOptions, pinned: bool, cache: Path, warnings: Warnings
) -> Inputs:
    """Some judges need more kept than the rest, which must be known before reading."""
    only = options.only or ()
    holes, grading = options.grade_holes, RelevanceJudge.name in only
    found = read_inputs(
        runs,
        warnings,
        **{name: getattr(options, name) for name in _AS_GIVEN},
        gold=None if options.gold is None else read_gold(options.gold, cache, warnings),
        critique=options.critic or CriticJudge.name in only,
        headings=pinned,
        grading=holes or grading,
        log_contexts=FaithfulnessJudge.name in only,
        cache_root=cache,
    )
    retrieval = {
        "retrieval_measures": tuple(options.measures),
        "grade_holes": holes or (grading and pinned),
        "grade_judged": grading and not (holes or pinned),
    }
    return found.model_copy(update=retrieval)
