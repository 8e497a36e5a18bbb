"""From judgments to each answer's scores, and from those to a run's mean."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from scipy.special import stdtrit

from nuggetjudge.judges.base import Judge, Measures
from nuggetjudge.records.judgment import ALL_UNJUDGED, RULE, STATUSES, Judgment, Status
from nuggetjudge.records.summary import Mean, Policy


@dataclass(frozen=True)
class AnswerScores:
    values: Measures
    lowest: Measures
    highest: Measures


def by_answer(judgments: Iterable[Judgment]) -> dict[tuple[str, str], list[Judgment]]:
    grouped = defaultdict(list)
    for judgment in judgments:
        grouped[judgment.run or "", judgment.topic].append(judgment)
    return grouped


def count_statuses(judgments: Iterable[Judgment]) -> dict[Status, int]:
    counts = Counter(judgment.status for judgment in judgments)
    return {status: counts[status] for status in STATUSES}


def score_answer(judge: Judge, judgments: Sequence[Judgment], policy: Policy) -> AnswerScores:
    judged_only = judge.measure(judgments)
    if all(judgment.value is not None for judgment in judgments):
        return AnswerScores(judged_only, judged_only, judged_only)
    lowest, highest = (
        judge.measure([j if j.value is not None else j.labelled("", credit, "") for j in judgments])
        for credit in (0.0, 1.0)
    )
    certain = {name: low if low == highest[name] else None for name, low in lowest.items()}
    values = {"exclude": judged_only, "zero": lowest, "fail": certain}[policy]
    return AnswerScores(values, lowest, highest)


def nothing_judged(judgments: Sequence[Judgment]) -> bool:
    """Whether there was something to judge, and only the zeros given by rule remain."""
    asked = [j for j in judgments if j.rater != RULE]
    return bool(asked) and all(j.value is None and ALL_UNJUDGED not in j.flags for j in asked)


def run_mean(answers: Sequence[AnswerScores], measure: str, policy: Policy, blind: bool) -> Mean:
    """`blind` says that nothing in the run was judged, so that a mean would be of faults alone."""
    values = [value for answer in answers if (value := answer.values[measure]) is not None]
    lows = [value for answer in answers if (value := answer.lowest[measure]) is not None]
    highs = [value for answer in answers if (value := answer.highest[measure]) is not None]
    if not lows:
        return Mean(value=None, reason="no topic has an item that this measure counts")
    lowest, highest = fmean(lows), fmean(highs)
    if not values or (blind and policy == "exclude") or (policy == "fail" and lowest != highest):
        strict = policy == "fail"
        reason = "items are unjudged, and --unjudged is fail" if strict else "nothing was judged"
        return Mean(value=None, lowest=lowest, highest=highest, reason=reason)
    value = fmean(values)
    low, high = interval(values) or (None, None)
    return Mean(value=value, low=low, high=high, lowest=lowest, highest=highest, topics=len(values))


def interval(values: Sequence[float]) -> tuple[float, float] | None:
    """Student's 95% interval for a mean of scores, kept within 0 and 1."""
    if (size := len(values)) < 2:
        return None
    centre = fmean(values)
    error = math.sqrt(math.fsum((value - centre) ** 2 for value in values) / (size - 1) / size)
    margin = float(stdtrit(size - 1, 0.975)) * error
    return max(0.0, centre - margin), min(1.0, centre + margin)
