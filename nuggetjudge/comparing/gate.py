"""The gate: is the later run worse by more than a margin, beyond what chance would give?"""

import math
from collections.abc import Sequence
from statistics import fmean

from nuggetjudge.comparing.paired import ALPHA, TIE
from nuggetjudge.comparing.sides import Side
from nuggetjudge.judges.base import Judge
from nuggetjudge.records.comparison import GateCheck
from nuggetjudge.records.errors import InputError
from nuggetjudge.scoring.aggregate import answer_scores, by_answer, interval, judgments_of
from nuggetjudge.scoring.plan import Assignment


def check(
    before: Side, after: Side, judge: Judge, measure: str, margin: float, checks: int
) -> GateCheck:
    """`checks` is the number made together, which share the one chance of a false alarm."""
    sign = -1 if measure in judge.lower_is_better else 1
    old, new = worst_scores(before, judge, measure), worst_scores(after, judge, measure)
    floor = judge.limits(measure)[sign < 0]
    if old.keys() - new.keys() and math.isinf(floor):
        raise InputError(f"{after.name} lacks {measure} on topics that {before.name} has")
    gains = [sign * (new.get(topic, floor) - value) for topic, value in old.items()]
    return decide(measure, gains, margin, checks)


def decide(measure: str, gains: Sequence[float], margin: float, checks: int) -> GateCheck:
    if not (bounds := interval(gains, (-math.inf, math.inf), ALPHA / checks)):
        problem = f"a gate needs {measure} on two topics or more, and the baseline has {len(gains)}"
        raise InputError(problem, fix="For fewer, use assert_score")
    low, high = bounds
    return GateCheck(
        measure=measure,
        difference=fmean(gains),
        low=low,
        high=high,
        outcome="failed"
        if high < -margin - TIE
        else "undecided"
        if low < -margin - TIE
        else "passed",
    )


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
