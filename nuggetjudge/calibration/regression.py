"""Fit heads so that every figure about them comes from topics that they never saw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from nuggetjudge.calibration.labelled import Labelled
from nuggetjudge.engines.fitted import measurements
from nuggetjudge.records.head import CREDITS, Head, Triple
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.stats.resampling import Array

_FOLDS = 7
_STRENGTHS = (3.0, 30.0, 300.0)


@dataclass(frozen=True)
class Example:
    topic: str
    features: dict[str, float]
    target: Triple
    """The share of belief in none, partial and full."""
    generated: bool = False
    """It is trained on, and never counts when a choice is made."""


def target_for(credit: float) -> Triple:
    nearest = min(CREDITS, key=lambda level: abs(level - credit))
    return float(nearest == 0), float(nearest == 0.5), float(nearest == 1)


def examples_of(items: Sequence[Labelled], rubric: Rubric) -> list[Example]:
    return [
        Example(item.case.topic, measurements(item.verdict, rubric), target_for(item.credit))
        for item in items
    ]


def cross_fit(
    examples: Sequence[Example], prior: Head | None = None, optional: Sequence[str] = ()
) -> tuple[Head, ...]:
    """A head for all topics, then one for each fold of topics, fitted without that fold.

    Each head makes its own choices, by cross-validation on its own training topics: how hard to
    pull the weights toward `prior` (or 0), and whether to drop one of the `optional` groups.
    """
    from threadpoolctl import threadpool_limits  # Importing it sets environment variables.

    # The products are small, and the threads of numpy's and scipy's BLAS would only fight.
    with threadpool_limits(1):
        return _cross_fit(examples, prior, optional)


def _cross_fit(
    examples: Sequence[Example], prior: Head | None, optional: Sequence[str]
) -> tuple[Head, ...]:
    topics = sorted({example.topic for example in examples if not example.generated})
    fold_of = {topic: index % _FOLDS for index, topic in enumerate(topics)}
    problem = _Problem(examples, prior)
    folds = np.array([fold_of.get(example.topic, -1) for example in examples])
    real = np.array([not example.generated for example in examples])
    numbers = sorted(set(fold_of.values()))
    heads = []
    for outer in [None, *numbers]:
        training = folds != outer
        losses = {
            (dropped, strength): sum(
                problem.loss(
                    problem.solve(training & (folds != inner), dropped, strength),
                    real & (folds == inner),
                )
                for inner in numbers
                if inner != outer
            )
            for dropped in (None, *optional)
            for strength in _STRENGTHS
        }
        weights = problem.solve(training, *min(losses, key=losses.__getitem__))
        held_out = tuple(topic for topic in topics if fold_of[topic] == outer)
        heads.append(problem.head(weights, held_out))
    return tuple(heads)


class _Problem:
    """The first column is the bias."""

    def __init__(self, examples: Sequence[Example], prior: Head | None) -> None:
        self.names = sorted({name for example in examples for name in example.features})
        self.inputs = np.array([[1, *(e.features.get(n, 0) for n in self.names)] for e in examples])
        self.targets = np.array([example.target for example in examples])
        self.prior = np.zeros((len(self.names) + 1, 3))
        if prior:
            self.prior[:] = [prior.bias, *(prior.weights.get(n, (0, 0, 0)) for n in self.names)]

    def loss(self, weights: Array, rows: Array) -> float:
        return -float((self.targets[rows] * log_softmax(self.inputs[rows] @ weights, 1)).sum())

    def solve(self, rows: Array, dropped: str | None, strength: float) -> Array:
        inputs, targets = self.inputs[rows], self.targets[rows]
        # Centred and scaled, so that the pull is alike on all features. A rare one's scale has a
        # floor, or it would be free to swing on a handful of examples.
        to_standard = np.diag([1, *(1 / np.maximum(inputs[:, 1:].std(0), 0.1))])
        to_standard[0, 1:] = -inputs[:, 1:].mean(0) * to_standard.diagonal()[1:]
        kept = [True, *(name.partition(".")[0] != dropped for name in self.names)]
        to_standard = to_standard[:, kept]
        # Stored by column, which makes the sums over the three labels many times faster.
        standard, start, wanted = (
            (inputs @ to_standard).T,
            (inputs @ self.prior).T.copy(),
            targets.T,
        )
        pull = np.array([1.0, *[strength] * (len(standard) - 1)])

        def objective(flat: Array) -> tuple[float, Array]:
            change = flat.reshape(3, -1)
            logs = log_softmax(start + change @ standard, 0)
            value = (pull * change**2).sum() / 2 - (wanted * logs).sum()
            slope = pull * change + (np.exp(logs) - wanted) @ standard.T
            return float(value), slope.ravel()

        found = minimize(objective, np.zeros(3 * len(standard)), jac=True, method="L-BFGS-B")
        weights: Array = self.prior + to_standard @ found.x.reshape(3, -1).T
        return weights

    def head(self, weights: Array, held_out: tuple[str, ...]) -> Head:
        bias, *rest = weights.round(4).tolist()
        named = {name: row for name, row in zip(self.names, rest, strict=True) if any(row)}
        return Head(bias=bias, weights=named, held_out=held_out)
