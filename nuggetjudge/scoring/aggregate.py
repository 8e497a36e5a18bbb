"""From each answer's scores to a run's means."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from nuggetjudge.data.output import ScoreRow
from nuggetjudge.judges.base import Judge, Judged
from nuggetjudge.judges.unjudged import AnswerScores, has_verdict, was_asked
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import STATUSES, Judgment, Status
from nuggetjudge.records.measure import Measure
from nuggetjudge.records.spool import Spool
from nuggetjudge.records.summary import Mean, Policy
from nuggetjudge.stats.intervals import mean_interval

Breakdown = dict[str, dict[str, dict[str, Mean]]]


class RunScores:
    """One judge's scores of one run, gathered an answer at a time."""

    def __init__(self, judge: Judge, run: str, inputs: Inputs, policy: Policy) -> None:
        self._judge, self._run, self._inputs, self._policy = judge, run, inputs, policy
        self._measures = judge.measures_for(inputs)
        self.by_topic: dict[str, AnswerScores] = {}
        self.counts = dict.fromkeys(STATUSES, 0)
        self._groups: dict[str, dict[str, list[AnswerScores]]] = defaultdict(
            lambda: defaultdict(list)
        )
        self._asked = self._answered = False
        needs_answers = any(measure.aggregate == "run" for measure in self._measures)
        self._answers = Spool[Answer]() if needs_answers else None

    def add(self, answer: Answer, judged: Judged) -> None:
        judge, judgments = self._judge, judged.get(self._judge.name, ())
        scores = judge.answer_scores(answer, self._inputs, judged, self._policy)
        self.by_topic[answer.topic] = scores
        by_axis = defaultdict(list)
        for judgment in judgments:
            self.counts[judgment.status] += 1
            if judgment.axis:
                by_axis[judgment.axis].append(judgment)
        self._asked = self._asked or any(map(was_asked, judgments))
        self._answered = self._answered or any(map(has_verdict, judgments))
        for field, value in judge.groups(self._inputs, answer.topic).items():
            if value:
                self._groups[field][value].append(scores)
        for axis, listed in by_axis.items():
            self._groups["axis"][axis].append(judge.item_scores(listed, self._policy))
        if self._answers is not None:
            self._answers.append(answer)

    def means(self) -> dict[str, Mean]:
        scores = list(self.by_topic.values())
        means = self._means(scores)
        if self._answers is not None:
            values = self._judge.measure_run(self._answers, [topic.values for topic in scores])
            means |= {name: Mean(value=value, topics=len(scores)) for name, value in values.items()}
        return means

    def breakdown(self) -> Breakdown:
        return {
            field: {value: self._means(groups[value]) for value in sorted(groups)}
            for field, groups in self._groups.items()
        }

    def rows(self, means: dict[str, Mean]) -> Iterator[ScoreRow]:
        for measure, mean in means.items():
            values = {topic: scores.values.get(measure) for topic, scores in self.by_topic.items()}
            for topic, value in (values | {"all": mean.value}).items():
                if value is not None:
                    yield ScoreRow(self._run, topic, measure, value)

    def _means(self, scores: Sequence[AnswerScores]) -> dict[str, Mean]:
        blind = self._asked and not self._answered
        return {
            measure.name: run_mean(scores, measure, self._policy, blind)
            for measure in self._measures
            if measure.aggregate == "mean" and (not measure.optional or self._has(measure))
        }

    def _has(self, measure: Measure) -> bool:
        return any(s.values.get(measure.name) is not None for s in self.by_topic.values())


def run_mean(
    answers: Sequence[AnswerScores], measure: Measure, policy: Policy, blind: bool = False
) -> Mean:
    """`blind` says that nothing in the run was judged, so that a mean would be of faults alone."""
    name = measure.name
    values = [value for answer in answers if (value := answer.values.get(name)) is not None]
    lows = [value for answer in answers if (value := answer.lowest.get(name)) is not None]
    highs = [value for answer in answers if (value := answer.highest.get(name)) is not None]
    if not lows:
        reason = measure.absent or "no topic has an item that this measure counts"
        return Mean(value=None, reason=reason)
    lowest, highest = fmean(lows), fmean(highs)
    withheld = policy == "fail" or (blind and policy == "exclude")
    if not values or (withheld and lowest != highest):
        strict = policy == "fail"
        reason = "items are unjudged, and --unjudged is fail" if strict else "nothing was judged"
        return Mean(value=None, lowest=lowest, highest=highest, reason=reason)
    low, high = mean_interval(values, measure.limits) or (None, None)
    return Mean(
        value=fmean(values), low=low, high=high, lowest=lowest, highest=highest, topics=len(values)
    )


def count_statuses(judgments: Iterable[Judgment]) -> dict[Status, int]:
    counts = Counter(judgment.status for judgment in judgments)
    return {status: counts[status] for status in STATUSES}
