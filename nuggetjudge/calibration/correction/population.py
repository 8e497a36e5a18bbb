"""A scoring as the sampler sees it: for each run, the items and how much each counts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nuggetjudge.judges import JUDGES
from nuggetjudge.judges.base import Judge, strict
from nuggetjudge.judges.set_answer import EXTRA
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.judgment import RULE, Judgment
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.aggregate import by_answer
from nuggetjudge.stats.resampling import Array

_PARTLY_LABELLED = ("set_answer", "credibility")
"""Their items are not known in advance, but a person can label those that the judge has."""


@dataclass(frozen=True)
class RunItems:
    judgments: list[Judgment]
    shares: Array
    """What an item adds to the run's mean when its credit goes from 0 to 1."""


class Population:
    """A linear measure is a sum of its items' credits, in which what a rule decided is 0.

    Under any other, items count alike: their labels can calibrate the judge, and not correct it.
    """

    def __init__(self, scores: Scores, measure: str) -> None:
        judges = scores.summary.judges
        measure = judges[measure].headline[0] if measure in judges else measure
        name = next((name for name, own in judges.items() if measure in own.measures), None)
        if name is None:
            known = ", ".join(m for own in judges.values() for m in own.measures)
            raise InputError(f"the scoring has no measure '{measure}'", fix=f"Choose from {known}")
        self.judge, self.measure = JUDGES[name](), measure
        if not (self.judge.itemwise or name in _PARTLY_LABELLED):
            problem = f"{measure} rests on no reading of a text, so there is nothing to label"
            raise InputError(problem, fix="Choose another --measure")
        own = [judgment for judgment in scores.judgments if judgment.judge == name]
        self._credits = self.judge.rubric.credits | {j.label: j.value or 0 for j in own if j.label}
        answers = defaultdict(list)
        for (run, _), judgments in by_answer(own).items():
            if (shares := _shares(self.judge, judgments, measure)) is not None:
                answers[run].append(shares)
        self.runs = {
            run: RunItems(
                [judgment for answer in found for judgment, _ in answer],
                np.array([share for answer in found for _, share in answer]) / len(found),
            )
            for run, found in answers.items()
        }

    def require_linear(self) -> None:
        if not self.judge.linear:
            raise InputError(
                f"{self.measure} cannot be corrected from a sample of items",
                fix="`nuggetjudge label` and `calibrate` still measure its judge",
            )

    @property
    def hash(self) -> str:
        return digest(
            [
                [judgment.key, judgment.content_hash, round(share, 9)]
                for items in self.runs.values()
                for judgment, share in zip(items.judgments, items.shares, strict=True)
            ]
        )

    def counted(self, credit: float) -> float:
        return strict(credit) if self.measure.endswith("_strict") else credit

    def predictions(self, run: str) -> Array:
        """The judge's expected credit where it gives probabilities, else its label's."""
        values = np.array([self._expected(j) for j in self.runs[run].judgments], dtype=float)
        known = values[~np.isnan(values)]
        values[np.isnan(values)] = known.mean() if len(known) else 0
        return values

    def _expected(self, judgment: Judgment) -> float | None:
        if chances := judgment.probabilities:
            return sum(
                p * self.counted(self._credits.get(label, 0)) for label, p in chances.items()
            )
        return None if judgment.value is None else self.counted(judgment.value)


def _shares(
    judge: Judge, judgments: Sequence[Judgment], measure: str
) -> list[tuple[Judgment, float]] | None:
    """None if the answer has no score. A person can label what the judge failed on."""
    if not judge.linear:
        asked = (j for j in judgments if j.status == "judged" and j.rater != RULE)
        # An extra is the judge's own find, and so has no other label to be given.
        return [(j, 1.0) for j in asked if (j.judge, j.label) != ("set_answer", EXTRA)]
    zeros = [j if j.status == "unavailable" else j.labelled("", 0.0, j.rater) for j in judgments]
    if judge.measure(zeros)[measure] is None:
        return None
    shares = []
    for index, judgment in enumerate(judgments):
        if judgment.status != "unavailable" and judgment.rater != RULE:
            one = [*zeros[:index], judgment.labelled("", 1.0, ""), *zeros[index + 1 :]]
            if share := judge.measure(one)[measure]:
                shares.append((judgment, share))
    return shares
