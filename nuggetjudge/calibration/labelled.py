"""An engine's verdicts on the items that people labelled, and the gain from changing them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nuggetjudge.calibration.thresholds import credit_levels, rank_of
from nuggetjudge.engines.base import Engine
from nuggetjudge.judges.asking import Case, batches
from nuggetjudge.records.errors import EngineError, Warnings, count
from nuggetjudge.records.fit import Fit
from nuggetjudge.records.judgment import Key
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Failure, Verdict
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


def labelled_verdicts(
    engine: Engine,
    rubric: Rubric,
    answers: Sequence[Sequence[Case]],
    credits: Mapping[Key, float],
    warnings: Warnings,
) -> list[Labelled]:
    """Ask in the batches that scoring uses, so that its verdicts are found in the cache."""
    asked = [
        (task, [cases[index] for index in indices])
        for cases in answers
        for task, indices in batches(cases, rubric)
        if any(cases[index].judgment.key in credits for index in indices)
    ]
    found, failures = [], []
    for (_, cases), outcome in zip(asked, engine.answer([a[0] for a in asked]), strict=True):
        for case, result in zip(cases, outcome, strict=True):
            if (credit := credits.get(case.judgment.key)) is None:
                continue
            if isinstance(result, Failure):
                failures.append(result.reason)
            else:
                found.append(Labelled(case, credit, result))
    if len(failures) > _MOST_FAILED * len(found):
        raise EngineError(f"Not all verdicts are in; run it again. ({failures[0]})")
    if failures:
        warnings.add(f"{count(len(failures), 'label')} left out, with no verdict: {failures[0]}")
    return found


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
