"""The gate: is the later run worse by more than a margin, beyond what chance would give?"""

import math
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import TypeVar

from scipy.special import bdtr

from nuggetjudge.comparing.runs import ScoredRun, within
from nuggetjudge.judges.unjudged import nothing_judged
from nuggetjudge.records.comparison import GateCheck
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.measure import Measure
from nuggetjudge.stats.intervals import ALPHA, student_interval
from nuggetjudge.stats.paired import TIE, paired_p

Key = TypeVar("Key")
_FIVE_LOSSES = 1 / 32
"""The chance that an equal system loses on five topics out of five."""
_FURTHER_SHARE = 0.3
"""Of the main checks' chance of a false alarm, what all further checks get together."""
_FEWEST_LOSSES = 5
"""For a further check to fail. Among many measures, fewer equal losses are common by chance."""


def topic_gains(
    before: ScoredRun,
    after: ScoredRun,
    judge: str,
    measure: Measure,
    in_slice: Collection[str] | None,
    is_main: bool,
) -> list[float]:
    """Each topic's gain, with what is unjudged at its worst. Negative is worse.

    A topic that one run lacks, as by declining, counts there as a typical one, so that replacing a
    refusal by a bad answer is a loss. A main check also tries it at its worst, so that refusing is.
    """
    old, new = (within(run.worst(judge, measure), in_slice) for run in (before, after))
    if len(old) < 2:
        problem = f"needs {measure.name} on two topics or more, and the baseline has {len(old)}"
        raise InputError(f"a gate {problem}", fix="For fewer, use assert_score")
    if nothing_judged([judgment for judgment in before.judgments if judgment.judge == judge]):
        problem = f"{judge} judged nothing of the baseline, so any run would pass the gate"
        raise InputError(problem, where=before.name, fix="Score it again")
    floor, shared = measure.limits[measure.sign < 0], old.keys() & new.keys()
    # Alike for both runs, or equal systems would fail on a measure that some topics lack.
    topics = old.keys() | new.keys() & before.topics_of(judge)
    stand_ins = [floor] if is_main else []
    if shared:
        stand_ins.append(fmean(old[topic] + new[topic] for topic in shared) / 2)
    if not math.isfinite(floor):
        skipped = old.keys() - new.keys() - {answer.topic for answer in after.answers}
        topics, stand_ins = shared, [0] * (len(shared) > 1 and not skipped)
    if not stand_ins:
        problem = f"{after.name} lacks {measure.name} on topics that {before.name} has"
        raise InputError(f"{problem}, and it has no worst value", fix="Gate another --measure")
    tried = (
        [measure.sign * (new.get(t, value) - old.get(t, value)) for t in sorted(topics)]
        for value in stand_ins
    )
    return min(tried, key=sum)


def decide(measure: str, gains: Sequence[float], margin: float, checks: float) -> GateCheck:
    """`checks` is the number made together, which share the one chance of a false alarm."""
    low, high = student_interval(gains, alpha=ALPHA / checks) or (-math.inf, math.inf)
    beyond_doubt = high < -margin - TIE
    steady = not beyond_doubt and _steadily_worse([gain + margin for gain in gains], checks)
    undecided = low < -margin - TIE
    return GateCheck(
        measure=measure,
        difference=fmean(gains),
        low=low,
        high=high,
        outcome="failed" if beyond_doubt or steady else "undecided" if undecided else "passed",
        reason="it is worse by more than the margin on too many topics" if steady else None,
    )


def decide_further(
    candidates: Mapping[Key, tuple[str, Sequence[float]]], margin: float
) -> dict[Key, GateCheck]:
    """Check many measures, each with its gains, on top of the main checks.

    One that cannot fail takes no share of the chance of a false alarm, and copies take one.
    """
    moved = ([gain for gain in gains if abs(gain) > TIE] for _, gains in candidates.values())
    distinct = {tuple(gains) for gains in moved if len(gains) >= _FEWEST_LOSSES}
    decided = {}
    for key, (measure, gains) in candidates.items():
        check = decide(measure, gains, margin, max(1, len(distinct)) / _FURTHER_SHARE)
        if check.outcome == "failed" and sum(gain < -TIE for gain in gains) < _FEWEST_LOSSES:
            check = check.model_copy(update={"outcome": "undecided"})
        decided[key] = check
    return decided


def _steadily_worse(gains: Sequence[float], checks: float) -> bool:
    """One collapse among small losses widens Student's interval, and must not excuse them."""
    wins, losses = sum(gain > TIE for gain in gains), sum(gain < -TIE for gain in gains)
    level = _FIVE_LOSSES / checks + TIE
    if sum(gains) >= -TIE or bdtr(wins, wins + losses, 0.5) > level:
        return False
    return paired_p(gains) / 2 <= level
