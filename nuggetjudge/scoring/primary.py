"""A benchmark's primary measure: whose it is, and whether a run can gain on it by silence."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from nuggetjudge.judges.base import Judge, no_answer
from nuggetjudge.judges.process.evidence import SHARES
from nuggetjudge.judges.process.judge import TOTALS
from nuggetjudge.judges.short_answer import STRING_MEASURES
from nuggetjudge.records.errors import InputError, some
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.scoring.plan import Assignment

OF_LOGS = ("process", "critic")
_WHERE_THEY_APPLY = {
    "support": ("supported_words", "copied_share"),
    "credibility": ("credibility_supported",),
    "set_answer": (*STRING_MEASURES, "calibration_error", "browsecomp_plus_calibration_error"),
    "process": TOTALS,
}


def owner_of(primary: str, assignments: Sequence[Assignment], inputs: Inputs) -> Assignment:
    """Known before anything is judged, and whatever a submission holds."""
    owners = {
        name: own
        for own in assignments
        for name in (*own.judge.expected(inputs), *_WHERE_THEY_APPLY.get(own.judge.name, ()))
    }
    if primary not in owners:
        close = get_close_matches(primary, owners, 1)
        raise InputError(
            f"no judge gives the benchmark's primary measure '{primary}'",
            fix=f"Did you mean {close[0]}?" if close else f"Choose from {some(owners, 30)}",
        )
    return owners[primary]


def gains_by_silence(
    judge: Judge, primary: str, answers: Sequence[Answer], values: Mapping[str, float]
) -> bool:
    """Such as on cost or a rate of faults, where a topic left out is not at its worst."""
    lower = primary in judge.lower_is_better
    if judge.name in OF_LOGS and primary not in SHARES:
        # Only a mean has values by topic, and it must have one for each.
        partial = values.keys() - {"all"} and any(own.topic not in values for own in answers)
        if partial:
            return True
        silent = [own for own in answers if no_answer(own) or not own.trajectory]
    else:
        silent = [own for own in answers if lower and no_answer(own)]
    return any(values.get(own.topic) != judge.limits(primary)[lower] for own in silent)
