"""The gate: is the later run worse by more than a margin, beyond what chance would give?"""

import math
from collections.abc import Sequence
from statistics import fmean

from scipy.special import bdtr

from nuggetjudge.comparing.paired import ALPHA, TIE, randomisation_p
from nuggetjudge.comparing.sides import Side
from nuggetjudge.judges.base import Judge
from nuggetjudge.records.comparison import GateCheck
from nuggetjudge.records.errors import InputError
from nuggetjudge.scoring.aggregate import (
    answer_scores,
    by_answer,
    interval,
    judgments_of,
    nothing_judged,
)
from nuggetjudge.scoring.plan import Assignment

_FIVE_LOSSES = 1 / 32
"""The chance that an equal system loses on five topics out of five."""


def check(
    before: Side, after: Side, judge: Judge, measure: str, margin: float, checks: int
) -> GateCheck:
    """`checks` is the number made together, which share the one chance of a false alarm."""
    sign = -1 if measure in judge.lower_is_better else 1
    old, new = worst_scores(before, judge, measure), worst_scores(after, judge, measure)
    if len(old) < 2:
        problem = f"a gate needs {measure} on two topics or more, and the baseline has {len(old)}"
        raise InputError(problem, fix="For fewer, use assert_score")
    if nothing_judged([j for j in before.judgments if j.judge == judge.name]):
        problem = f"{judge.name} judged nothing of the baseline, so any run would pass the gate"
        raise InputError(problem, where=before.name, fix="Score it again")
    floor = judge.limits(measure)[sign < 0]
    if math.isfinite(floor):
        # Alike on both sides, or equal systems would fail on a measure that some topics lack.
        topics = old.keys() | new.keys() & {*before.scores.summary.judges[judge.name].topics}
    else:
        topics = old.keys() & new.keys()
        if len(topics) < 2 or old.keys() - new.keys() - {own.topic for own in after.answers}:
            problem = f"{after.name} lacks {measure} on topics that {before.name} has"
            raise InputError(f"{problem}, and it has no worst value", fix="Gate another --measure")
    gains = [sign * (new.get(topic, floor) - old.get(topic, floor)) for topic in sorted(topics)]
    found = decide(measure, gains, margin, checks)
    if after.standing.unranked and not before.standing.unranked:
        reason = f"the benchmark does not rank it: {after.standing.unranked}"
        return found.model_copy(update={"outcome": "failed", "reason": reason})
    return found


def decide(measure: str, gains: Sequence[float], margin: float, checks: int) -> GateCheck:
    low, high = interval(gains, (-math.inf, math.inf), ALPHA / checks) or (-math.inf, math.inf)
    beyond_doubt = high < -margin - TIE
    steady = not beyond_doubt and _steadily_worse([gain + margin for gain in gains], checks)
    return GateCheck(
        measure=measure,
        difference=fmean(gains),
        low=low,
        high=high,
        outcome="failed"
        if beyond_doubt or steady
        else "undecided"
        if low < -margin - TIE
        else "passed",
        reason="it is worse by more than the margin on too many topics" if steady else None,
    )


def _steadily_worse(gains: Sequence[float], checks: int) -> bool:
    """One collapse among small losses widens Student's interval, and must not excuse them."""
    wins, losses = sum(gain > TIE for gain in gains), sum(gain < -TIE for gain in gains)
    level = _FIVE_LOSSES / checks + TIE
    if sum(gains) >= -TIE or bdtr(wins, wins + losses, 0.5) > level:
        return False
    return randomisation_p(gains, 0) / 2 <= level


def worst_scores(side: Side, judge: Judge, measure: str) -> dict[str, float]:
    """By topic, with all that is unjudged at its worst."""
    worst = dict(side.values[measure])
    gaps = {j.topic for j in side.judgments if j.value is None}
    gaps &= {*side.scores.summary.judges[judge.name].topics}
    judgments, inputs = by_answer(side.judgments), side.scores._inputs
    for answer in Assignment(judge, tuple(sorted(gaps))).answers(inputs):
        if answer.run == side.run:
            judged = judgments_of(judge, answer, judgments, inputs)
            own = answer_scores(judge, answer, judged, inputs, "exclude")
            bound = own.highest if measure in judge.lower_is_better else own.lowest
            if (value := bound.get(measure)) is not None:
                worst[answer.topic] = value
    return worst
