"""From judgments to each answer's scores, and from those to a run's mean."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from scipy.special import stdtrit

from nuggetjudge.data.output import ScoreRow
from nuggetjudge.judges.base import Judge, Measures, filled
from nuggetjudge.judges.relevance import RelevanceJudge
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import ALL_UNJUDGED, RULE, STATUSES, Judgment, Status
from nuggetjudge.records.summary import Mean, Policy


@dataclass(frozen=True)
class AnswerScores:
    values: Measures
    lowest: Measures
    highest: Measures

    def __or__(self, more: "AnswerScores") -> "AnswerScores":
        return AnswerScores(
            self.values | more.values, self.lowest | more.lowest, self.highest | more.highest
        )


class RunScores:
    """One judge's scores of one run."""

    def __init__(
        self,
        judge: Judge,
        answers: Sequence[Answer],
        judgments: Mapping[tuple[str, str], Sequence[Judgment]],
        inputs: Inputs,
        policy: Policy,
    ) -> None:
        self._judge, self._inputs, self._policy, self._run = judge, inputs, policy, answers[0].run
        self.judgments: list[Judgment] = []
        self._by_topic = {}
        for answer in answers:
            own = judgments_of(judge, answer, judgments, inputs)
            self.judgments += [judgment for judgment in own if judgment.judge == judge.name]
            self._by_topic[answer.topic] = answer_scores(judge, answer, own, inputs, policy)
        self._blind = nothing_judged(self.judgments)
        scores = list(self._by_topic.values())
        further = (
            name for own in scores for name, value in own.values.items() if value is not None
        )
        self._measures = list(dict.fromkeys([*judge.expected(inputs), *further]))
        self.means = self._means(scores)
        whole = judge.run_measures(answers, [own.values for own in scores])
        self.means |= {
            name: Mean(value=value, topics=len(answers)) for name, value in whole.items()
        }

    def _means(self, scores: Sequence[AnswerScores]) -> dict[str, Mean]:
        means = {}
        for name in self._measures:
            mean = run_mean(scores, name, self._policy, self._blind, self._judge.limits(name))
            reason = self._judge.why_absent(name) if mean.lowest is None else None
            means[name] = mean.model_copy(update={"reason": reason}) if reason else mean
        return means

    def breakdown(self) -> dict[str, dict[str, dict[str, Mean]]]:
        grouped: dict[str, dict[str, list[AnswerScores]]] = defaultdict(lambda: defaultdict(list))
        for topic, scores in self._by_topic.items():
            for field, value in self._judge.groups(self._inputs, topic).items():
                if value:
                    grouped[field][value].append(scores)
        by_axis = defaultdict(list)
        for judgment in self.judgments:
            if judgment.axis:
                by_axis[judgment.axis, judgment.topic].append(judgment)
        for (axis, _), judgments in by_axis.items():
            grouped["axis"][axis].append(score_answer(self._judge, judgments, self._policy))
        return {
            field: {value: self._means(groups[value]) for value in sorted(groups)}
            for field, groups in grouped.items()
        }

    def rows(self) -> Iterator[ScoreRow]:
        for measure, mean in self.means.items():
            values = {topic: own.values.get(measure) for topic, own in self._by_topic.items()}
            for topic, value in (values | {"all": mean.value}).items():
                if value is not None:
                    yield ScoreRow(self._run, topic, measure, value)


def by_answer(judgments: Iterable[Judgment]) -> dict[tuple[str, str], list[Judgment]]:
    grouped = defaultdict(list)
    for judgment in judgments:
        grouped[judgment.run or "", judgment.topic].append(judgment)
    return grouped


def judgments_of(
    judge: Judge,
    answer: Answer,
    grouped: Mapping[tuple[str, str], Sequence[Judgment]],
    inputs: Inputs,
) -> Sequence[Judgment]:
    """Relevance grades belong to no run, and count for each list that holds the document."""
    if isinstance(judge, RelevanceJudge):
        own = set(judge.documents(answer, inputs))
        return [judgment for judgment in grouped["", answer.topic] if judgment.item in own]
    return grouped[answer.run, answer.topic]


def count_statuses(judgments: Iterable[Judgment]) -> dict[Status, int]:
    counts = Counter(judgment.status for judgment in judgments)
    return {status: counts[status] for status in STATUSES}


def answer_scores(
    judge: Judge, answer: Answer, judgments: Iterable[Judgment], inputs: Inputs, policy: Policy
) -> AnswerScores:
    """All of one judge's scores of an answer, from every judge's judgments of it."""
    judged = defaultdict(list)
    for judgment in judgments:
        judged[judgment.judge].append(judgment)
    if isinstance(judge, RelevanceJudge):
        values, lowest, highest = judge.filled(answer, inputs, judged[judge.name])
        return _under_policy(values, lowest, highest, policy, lowest)
    return (
        score_answer(judge, judged[judge.name], policy)
        | _joint_scores(judge, answer, inputs, judged, policy)
        | _certain(judge.measures_by_rule(answer, inputs))
    )


def score_answer(judge: Judge, judgments: Sequence[Judgment], policy: Policy) -> AnswerScores:
    judged_only = judge.measure(judgments)
    if all(judgment.value is not None for judgment in judgments):
        return _certain(judged_only)
    return _under_policy(
        judged_only, *judge.bounds(judgments), policy, judge.measure(filled(judgments, 0))
    )


def _joint_scores(
    judge: Judge,
    answer: Answer,
    inputs: Inputs,
    judged: Mapping[str, Sequence[Judgment]],
    policy: Policy,
) -> AnswerScores:
    values = judge.measures_with(answer, inputs, judged)
    if not values or all(j.value is not None for own in judged.values() for j in own):
        return _certain(values)
    worst, best = (
        judge.measures_with(answer, inputs, {n: filled(own, credit) for n, own in judged.items()})
        for credit in (0, 1)
    )
    return _under_policy(values, worst, best, policy, worst)


def _certain(values: Measures) -> AnswerScores:
    return AnswerScores(values, values, values)


def _under_policy(
    judged_only: Measures, worst: Measures, best: Measures, policy: Policy, zeroed: Measures
) -> AnswerScores:
    lowest: Measures = {}
    highest: Measures = {}
    for name in worst:
        possible = [value for value in (worst[name], best[name]) if value is not None]
        lowest[name], highest[name] = min(possible, default=None), max(possible, default=None)
    certain = {name: low if low == highest[name] else None for name, low in lowest.items()}
    values = {"exclude": judged_only, "zero": zeroed, "fail": certain}[policy]
    return AnswerScores(values, lowest, highest)


def nothing_judged(judgments: Sequence[Judgment]) -> bool:
    """Whether there was something to judge, and only the zeros given by rule remain."""
    asked = [j for j in judgments if j.rater != RULE]
    return bool(asked) and all(j.value is None and ALL_UNJUDGED not in j.flags for j in asked)


def run_mean(
    answers: Sequence[AnswerScores],
    measure: str,
    policy: Policy,
    blind: bool,
    limits: tuple[float, float],
) -> Mean:
    """`blind` says that nothing in the run was judged, so that a mean would be of faults alone."""
    values = [value for answer in answers if (value := answer.values.get(measure)) is not None]
    lows = [value for answer in answers if (value := answer.lowest.get(measure)) is not None]
    highs = [value for answer in answers if (value := answer.highest.get(measure)) is not None]
    if not lows:
        return Mean(value=None, reason="no topic has an item that this measure counts")
    lowest, highest = fmean(lows), fmean(highs)
    withheld = policy == "fail" or (blind and policy == "exclude")
    if not values or (withheld and lowest != highest):
        strict = policy == "fail"
        reason = "items are unjudged, and --unjudged is fail" if strict else "nothing was judged"
        return Mean(value=None, lowest=lowest, highest=highest, reason=reason)
    value = fmean(values)
    low, high = interval(values, limits) or (None, None)
    return Mean(value=value, low=low, high=high, lowest=lowest, highest=highest, topics=len(values))


def interval(
    values: Sequence[float], limits: tuple[float, float] = (0, 1), alpha: float = 0.05
) -> tuple[float, float] | None:
    """Student's interval for a mean of scores, kept within what a score can be."""
    if (size := len(values)) < 2:
        return None
    centre = fmean(values)
    error = math.sqrt(math.fsum((value - centre) ** 2 for value in values) / (size - 1) / size)
    margin = float(stdtrit(size - 1, 1 - alpha / 2)) * error
    return max(limits[0], centre - margin), min(limits[1], centre + margin)
