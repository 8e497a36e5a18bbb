"""The one policy for unjudged items: what they do to a score, and what they leave possible."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from nuggetjudge.records.judgment import ALL_UNJUDGED, RULE, Judgment
from nuggetjudge.records.summary import Policy

Measures = dict[str, float | None]
"""Scores by the measure's name. None where there is nothing that the measure counts."""
Judged = Mapping[str, Sequence[Judgment]]
"""One answer's judgments, by judge."""


@dataclass(frozen=True, slots=True)
class AnswerScores:
    values: Measures
    """Under the policy."""
    lowest: Measures
    highest: Measures

    @classmethod
    def certain(cls, values: Measures) -> "AnswerScores":
        return cls(values, values, values)

    def __or__(self, more: "AnswerScores") -> "AnswerScores":
        if self.values is self.lowest and more.values is more.lowest:
            return self.certain(self.values | more.values)
        return AnswerScores(
            self.values | more.values, self.lowest | more.lowest, self.highest | more.highest
        )


def filled(judgments: Sequence[Judgment], credit: float | None) -> list[Judgment]:
    """The unjudged at their worst or best. For a fault, the worst is that it is there."""
    if credit is None:
        return list(judgments)
    return [
        j if j.value is not None else j.labelled("", 1 - credit if j.weight < 0 else credit, "")
        for j in judgments
    ]


def under_policy(
    policy: Policy, judged_only: Measures, zeroed: Measures, *extremes: Measures
) -> AnswerScores:
    """`zeroed` counts the unjudged as 0, and `extremes` bound what they could give."""
    lowest: Measures = {}
    highest: Measures = {}
    for name in extremes[0]:
        possible = [value for scores in extremes if (value := scores.get(name)) is not None]
        lowest[name], highest[name] = min(possible, default=None), max(possible, default=None)
    certain = {name: low if low == highest[name] else None for name, low in lowest.items()}
    values = {"exclude": judged_only, "zero": zeroed, "fail": certain}[policy]
    return AnswerScores(values, lowest, highest)


def joint_scores(
    measure: Callable[[Judged], Measures], judged: Judged, policy: Policy
) -> AnswerScores:
    """The scores of a function of several judges' judgments."""
    values = measure(judged)
    if not values or all(j.value is not None for listed in judged.values() for j in listed):
        return AnswerScores.certain(values)
    worst, best = (
        measure({name: filled(listed, credit) for name, listed in judged.items()})
        for credit in (0, 1)
    )
    return under_policy(policy, values, worst, worst, best)


def was_asked(judgment: Judgment) -> bool:
    return judgment.rater != RULE


def has_verdict(judgment: Judgment) -> bool:
    return was_asked(judgment) and (judgment.value is not None or ALL_UNJUDGED in judgment.flags)


def nothing_judged(judgments: Sequence[Judgment]) -> bool:
    """Whether there was something to judge, and only the zeros given by rule remain."""
    return any(map(was_asked, judgments)) and not any(map(has_verdict, judgments))
