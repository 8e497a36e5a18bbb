"""An engine's verdicts on the items that people labelled, and the gain from changing them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from nuggetjudge.calibration.thresholds import credit_levels, rank_of
from nuggetjudge.engines.base import Engine, Wrapper
from nuggetjudge.judges.asking import Case, batches
from nuggetjudge.judges.base import Judge
from nuggetjudge.records.errors import EngineError, Warnings, count
from nuggetjudge.records.fit import Fit
from nuggetjudge.records.judgment import Key
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Failure, Outcome, Task, Verdict
from nuggetjudge.scoring.ask import ask
from nuggetjudge.stats.agreement import label_statistics
from nuggetjudge.stats.resampling import topic_weights

_MOST_FAILED = 0.05
"""A provider may refuse a few texts for good, and those must not rule out fitting."""


@dataclass(frozen=True)
class Labelled:
    case: Case
    credit: float
    """That of the person's label."""
    verdict: Verdict

    @property
    def key(self) -> Key:
        return self.case.judgment.key


class _Numbered(Wrapper):
    """Signs each verdict with a number, by which it is found again from its judgment."""

    def __init__(self, inner: Engine) -> None:
        super().__init__(inner)
        self.verdicts: dict[str, Verdict] = {}

    def answer(self, tasks: Sequence[Task]) -> list[Outcome]:
        return [
            tuple(self._numbered(result, task.rubric) for result in outcome)
            for task, outcome in zip(tasks, self.inner.answer(tasks), strict=True)
        ]

    def _numbered(self, result: Verdict | Failure, rubric: Rubric) -> Verdict | Failure:
        if isinstance(result, Failure):
            return result
        self.verdicts[number := str(len(self.verdicts))] = result
        # Without its head, a local judge gives measurements and no label.
        label = result.label or rubric.scale[0].name
        return result.model_copy(update={"rater": number, "label": label})


def labelled_verdicts(
    engine: Engine,
    judge: Judge,
    answers: Sequence[Sequence[Case]],
    credits: Mapping[Key, float],
    warnings: Warnings,
) -> list[Labelled]:
    """The judge asks as in scoring, and in the same batches, so that the cache has the verdicts."""
    asked = [
        [
            cases[index]
            for _, indices in batches(cases, judge.rubric)
            if any(cases[index].judgment.key in credits for index in indices)
            for index in indices
        ]
        for cases in answers
    ]
    numbered, found, failures = _Numbered(engine), {}, []
    judgments = ask([judge.ask(cases) for cases in asked if cases], numbered)
    for case, judgment in zip(chain.from_iterable(asked), judgments, strict=True):
        if (credit := credits.get(judgment.key)) is None:
            continue
        if judgment.label is None:
            failures.append(judgment.reason)
        elif verdict := numbered.verdicts.get(judgment.rater):
            # The judge may have the last word on the label.
            verdict = verdict.model_copy(update={"label": judgment.label})
            found[judgment.key] = Labelled(case, credit, verdict)
    if len(failures) > _MOST_FAILED * len(found):
        raise EngineError(f"Not all verdicts are in; run it again. ({failures[0]})")
    if failures:
        warnings.add(f"{count(len(failures), 'label')} left out, with no verdict: {failures[0]}")
    return [*found.values()]


def gain(before: Sequence[Labelled], after: Mapping[Key, str], rubric: Rubric) -> Fit:
    """Kappa with people, over the items that have a new label. Topics are resampled."""
    items = [item for item in before if item.key in after]
    topics = {topic: i for i, topic in enumerate(sorted({item.case.topic for item in items}))}
    size = len(credit_levels(rubric))
    confusion = np.zeros((2, len(topics), size, size))
    for item in items:
        for stage, label in enumerate((item.verdict.label, after[item.key])):
            ranks = rank_of(item.credit, rubric), rank_of(rubric.credits[label], rubric)
            confusion[stage, topics[item.case.topic], *ranks] += 1
    weights = topic_weights(len(topics), 1000, 0)
    old, new = (label_statistics(counts, weights)["kappa"] for counts in confusion)
    difference = (new - old).statistic()
    return Fit(
        labels=len(items),
        topics=len(topics),
        before=old.statistic(),
        after=new.statistic(),
        gain=difference,
        recommended=(difference.low or 0) > 0,
    )
