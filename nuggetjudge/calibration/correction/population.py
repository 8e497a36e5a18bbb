"""A scoring as the sampler sees it: for each run, the items and how much each counts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nuggetjudge.judges.base import strict
from nuggetjudge.judges.unjudged import AnswerScores
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError, some
from nuggetjudge.records.judgment import RULE, Judgment, Key
from nuggetjudge.records.summary import Mean, Policy
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.aggregate import run_mean
from nuggetjudge.stats.resampling import Array


@dataclass(frozen=True)
class RunItems:
    judgments: list[Judgment]
    shares: Array
    """What an item adds to the run's mean when its credit goes from 0 to 1.

    Unavailable items are left out here, so that a draw does not depend on `--unjudged`.
    """


class Population:
    """A linear measure is a sum of its items' credits, plus what rules decided.

    Under any other, items count alike: their labels can calibrate the judge, and not correct it.
    """

    def __init__(self, scores: Scores, measure: str) -> None:
        judges = scores.summary.judges
        if measure in judges and measure not in scores.measures:
            measure = judges[measure].headline[0]
        if measure not in scores.measures:
            fix = f"Choose from {some(scores.measures, 40)}"
            raise InputError(f"the scoring has no measure '{measure}'", fix=fix)
        self.judge, self.measure = scores.judge_of(measure), measure
        self._declared = scores.measures[measure]
        if not self.judge.labelled or self._declared.by_rule:
            problem = f"{measure} rests on no reading of a text, so there is nothing to label"
            raise InputError(problem, fix="Choose another --measure")
        self._credits = self.judge.rubric.credits
        self._answers: dict[str, dict[str, list[Judgment]]] = defaultdict(lambda: defaultdict(list))
        for judgment in (j for j in scores.judgments if j.judge == self.judge.name):
            self._answers[judgment.run or ""][judgment.topic].append(judgment)
            if judgment.label:
                self._credits.setdefault(judgment.label, judgment.value or 0)
        self.linear = self._declared.linear and self._is_sum_of_credits()
        self.runs: dict[str, RunItems] = {}
        for run, answers in self._answers.items():
            shares = self._shares(run, "exclude") if self.linear else self._equal_shares(run)
            found = [j for listed in answers.values() for j in listed if j.key in shares]
            self.runs[run] = RunItems(found, np.array([shares[j.key] for j in found]))

    def require_linear(self) -> None:
        if not self.linear:
            raise InputError(
                f"{self.measure} cannot be corrected from a sample of items, since it is not "
                "known to be a weighted mean of their credits from 0 to 1",
                fix="`nuggetjudge label` and `calibrate` still measure its judge",
            )

    def shares(self, run: str, policy: Policy) -> Array:
        """As `RunItems.shares`, under a policy for the items that nobody can label."""
        answers = self._answers[run].values()
        if all(j.status != "unavailable" for listed in answers for j in listed):
            return self.runs[run].shares
        shares = self._shares(run, policy)
        return np.array([shares.get(j.key, 0) for j in self.runs[run].judgments])

    def floor(self, run: str, policy: Policy) -> Mean:
        """The run's mean if people gave no credit. Its bounds are what no label can settle."""
        scores = [self._scored(_zeroed(listed), policy) for listed in self._answers[run].values()]
        return run_mean(scores, self._declared, policy, blind=not self.runs[run].judgments)

    def _scored(self, judgments: Sequence[Judgment], policy: Policy) -> AnswerScores:
        return self.judge.item_scores(judgments, policy)

    def _is_sum_of_credits(self) -> bool:
        """A user's judge may have another range, or a formula that the folder does not hold."""
        answers = (listed for run in self._answers.values() for listed in run.values())
        floors = {self._scored(_zeroed(a), "exclude").lowest.get(self.measure) for a in answers}
        return self._declared.limits == (0, 1) and self._declared.sign > 0 and bool(floors - {None})

    def _shares(self, run: str, policy: Policy) -> dict[Key, float]:
        shares, scored = {}, 0
        for judgments in self._answers[run].values():
            zeros = _zeroed(judgments)
            if (floor := self._scored(zeros, policy).values.get(self.measure)) is None:
                continue
            scored += 1
            for index, judgment in enumerate(judgments):
                if _can_be_labelled(judgment):
                    one = [*zeros[:index], judgment.labelled("", 1.0, ""), *zeros[index + 1 :]]
                    if share := (self._scored(one, policy).values[self.measure] or 0) - floor:
                        shares[judgment.key] = share
        return {key: share / scored for key, share in shares.items()}

    def _equal_shares(self, run: str) -> dict[Key, float]:
        answers, hidden = self._answers[run].values(), self.judge.display.hidden_labels
        return {
            j.key: 1 / len(answers)
            for listed in answers
            for j in listed
            if j.status == "judged" and j.rater != RULE and j.label not in hidden
        }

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
        return strict(credit) if self._declared.strict else credit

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


def _can_be_labelled(judgment: Judgment) -> bool:
    """A person can label what the judge failed on, and not what lacks a text."""
    return judgment.status != "unavailable" and judgment.rater != RULE


def _zeroed(judgments: Sequence[Judgment]) -> list[Judgment]:
    return [j.labelled("", 0.0, j.rater) if _can_be_labelled(j) else j for j in judgments]
