"""Learn how to weigh an engine's grades, and where people draw the lines between labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from nuggetjudge.records.fit import Rule
from nuggetjudge.records.rubric import Rubric

_MOST_FOLDS = 25
_PULL = 2.0
"""Changing an engine's label costs this many agreements, over the root of the labels' number."""
_CLEAR = 2.0
"""The standard errors by which thresholds must beat the engine's labels in training."""
_EQUAL_WEIGHTS = 3.0
"""How hard weights are pulled toward equal: about as hard as 15 labels pull."""


@dataclass(frozen=True)
class Graded:
    """An item with a person's label and an engine's. Each is its credit's rank, from 0."""

    topic: str
    human: int
    engine: int
    grades: dict[str, float]


def credit_levels(rubric: Rubric) -> list[float]:
    return sorted({*rubric.credits.values()})


def rank_of(credit: float, rubric: Rubric) -> int:
    levels = credit_levels(rubric)
    return min(range(len(levels)), key=lambda rank: abs(levels[rank] - credit))


def cross_fit_rules(items: Sequence[Graded], rubric: Rubric) -> tuple[Rule, ...]:
    """A rule for all topics, then one for each fold of topics, fitted without that fold."""
    topics = sorted({item.topic for item in items})
    folds = [tuple(topics[start::_MOST_FOLDS]) for start in range(min(len(topics), _MOST_FOLDS))]
    rules = []
    for fold in [(), *folds]:
        left_out = set(fold)
        rule = fit_rule([item for item in items if item.topic not in left_out], rubric)
        rules.append(rule.model_copy(update={"held_out": fold}))
    return tuple(rules)


def fit_rule(items: Sequence[Graded], rubric: Rubric) -> Rule:
    """The fewer the labels, the nearer it stays to the engine's own; in doubt it keeps them."""
    levels = credit_levels(rubric)
    names = sorted(set.intersection(*({*item.grades} for item in items)))
    if not names:
        return Rule()
    grades = np.array([[item.grades[name] for name in names] for item in items])
    human, engine = np.array([(item.human, item.engine) for item in items]).T
    weights = _weights(grades, np.array(levels)[human]).round(3)
    means = (grades @ weights / weights.sum()).round(6)

    # Kappa rises with agreement, and falls with what chance would give; both add up over items.
    shares = np.bincount(human, minlength=len(levels)) / len(items)
    disagreement = (human != engine).mean() / max(1 - shares[engine].mean(), 1e-9)
    ranks = np.arange(len(levels))
    worth = (human[:, None] == ranks) - disagreement * shares
    change = (engine[:, None] != ranks) * _PULL / np.sqrt(len(items))
    cuts = _best_cuts(means, worth - change)

    fitted, rows = (means[:, None] >= cuts).sum(1), np.arange(len(items))
    gains = worth[rows, fitted] - worth[rows, engine]
    if gains.sum() <= _CLEAR * np.sqrt((gains**2).sum()):
        return Rule()
    labels = [next(n for n, credit in rubric.credits.items() if credit == c) for c in levels[1:]]
    return Rule(
        weights=dict(zip(names, weights.tolist(), strict=True)),
        thresholds={n: cut for n, cut in zip(labels, cuts.tolist(), strict=True) if cut < np.inf},
    )


def _weights(grades: NDArray[Any], credits: NDArray[Any]) -> NDArray[Any]:
    """Least squares with no negative weight. They sum to 1."""
    size = grades.shape[1]
    pull = np.sqrt(_EQUAL_WEIGHTS) * np.eye(size)
    found, _ = nnls(
        np.vstack([grades - grades.mean(0), pull]),
        np.concatenate([credits - credits.mean(), pull.diagonal() / size]),
    )
    return found / found.sum() if found.sum() else np.full(size, 1 / size)


def _best_cuts(means: NDArray[Any], worth: NDArray[Any]) -> NDArray[Any]:
    """The rising thresholds under which the items' ranks have the most worth together."""
    values, place = np.unique(means, return_inverse=True)
    by_value = np.zeros((len(values) + 1, worth.shape[1]))
    np.add.at(by_value, place + 1, worth)
    below = by_value.cumsum(0)
    # best[i] is the most that the i lowest values can be worth with the ranks so far.
    best, leads = below[:, 0], []
    for rank in range(1, worth.shape[1]):
        leads.append(best - below[:, rank])
        best = np.maximum.accumulate(leads[-1]) + below[:, rank]
    between = np.concatenate([[min(values[0], 0)], (values[:-1] + values[1:]) / 2, [np.inf]])
    cuts, end = [], len(values)
    for lead in reversed(leads):
        end = int(lead[: end + 1].argmax())
        cuts.append(between[end])
    return np.array(cuts[::-1]).round(7)
