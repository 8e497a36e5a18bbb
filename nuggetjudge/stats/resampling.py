"""Intervals by resampling topics.

A resample is a row of weights, one for each topic, so every statistic is computed for all
resamples at once. Row 0 is the data itself. NaN marks an undefined value, and never reaches
a record.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from nuggetjudge.records.calibration import Statistic

Array = NDArray[Any]


def topic_weights(topics: int, resamples: int, seed: int) -> Array:
    if not topics:
        return np.zeros((resamples + 1, 0))
    drawn = np.random.default_rng(seed).multinomial(topics, [1 / topics] * topics, resamples)
    return np.vstack([np.ones(topics), drawn])


def ratio(top: Array, bottom: Array) -> Array:
    top, bottom = np.broadcast_arrays(top, bottom)
    quotient = np.full(top.shape, np.nan)
    np.divide(top, bottom, out=quotient, where=np.abs(bottom) > 1e-12)
    return quotient


@dataclass(frozen=True)
class Replicates:
    """A statistic on the data, and on each resample."""

    values: Array
    topics: int
    undefined: str
    """Why it would be undefined."""
    bounds: tuple[float, float] = (-1, 1)

    def __sub__(self, other: "Replicates") -> "Replicates":
        reason = self.undefined if np.isnan(self.values[0]) else other.undefined
        span = self.bounds[1] - self.bounds[0]
        topics = min(self.topics, other.topics)
        return Replicates(self.values - other.values, topics, reason, (-span, span))

    def statistic(self) -> Statistic:
        """Student's t around the value, with the resamples' spread as the standard error.

        Their percentiles would cover too little with as few topics as a TREC study has.
        """
        value, resampled = float(self.values[0]), self.values[1:][~np.isnan(self.values[1:])]
        if np.isnan(value):
            return Statistic(value=None, reason=self.undefined)
        value = float(np.clip(value, *self.bounds))
        if self.topics < 2:
            return Statistic(value=value, reason="an interval needs scores on two topics or more")
        if len(resampled) < len(self.values) / 2:
            return Statistic(value=value, reason="it is undefined on most resamples of the topics")
        error = resampled.std(ddof=1) * np.sqrt(self.topics / (self.topics - 1))
        margin = stdtrit(self.topics - 1, 0.975) * error
        low, high = np.clip([value - margin, value + margin], *self.bounds)
        return Statistic(value=value, low=low, high=high)

    def spread(self) -> Statistic:
        """The median and the middle 95% of the resamples themselves."""
        resampled = self.values[1:][~np.isnan(self.values[1:])]
        if self.topics < 2 or not len(resampled):
            reason = "it needs scores on two topics or more" if self.topics < 2 else self.undefined
            return Statistic(value=None, reason=reason)
        low, value, high = np.percentile(resampled, [2.5, 50, 97.5])
        return Statistic(value=value, low=low, high=high)


class Resampler:
    """One set of resamples for all statistics, so that their differences are paired.

    Topics are resampled within their groups, and runs are ranked only within them.
    """

    def __init__(self, groups: Mapping[str, Sequence[str]], resamples: int, seed: int) -> None:
        self.groups = groups
        self.columns = {t: i for i, t in enumerate(t for topics in groups.values() for t in topics)}
        self.weights = np.hstack(
            [
                topic_weights(len(topics), resamples, seed + i)
                for i, topics in enumerate(groups.values())
            ]
        )

    def total(self, values: Iterable[tuple[str, float]]) -> Array:
        """The sum of (topic, value) pairs in each resample."""
        sums = np.zeros(len(self.columns))
        for topic, value in values:
            sums[self.columns[topic]] += value
        totals: Array = self.weights @ sums
        return totals

    def mean(
        self, values: Collection[tuple[str, float]], bounds: tuple[float, float] = (0, 1)
    ) -> Replicates:
        """The mean of (topic, value) pairs."""
        means = ratio(self.total(values), self.total((topic, 1) for topic, _ in values))
        return Replicates(means, len({topic for topic, _ in values}), "nothing was judged", bounds)

    def correlation(
        self, points: Collection[tuple[str, float, float]], ranks: bool = False
    ) -> Replicates:
        """Pearson's correlation of (topic, x, y) points, or with `ranks` Spearman's."""
        columns = np.array([self.columns[topic] for topic, _, _ in points], dtype=int)
        first, second = np.array([point[1:] for point in points], dtype=float).reshape(-1, 2).T
        values = correlation(first, second, (row[columns] for row in self.weights), ranks)
        return Replicates(values, len(set(columns)), "one side gives all items the same value")


def correlation(first: Array, second: Array, weights: Iterable[Array], ranks: bool) -> Array:
    """For each row of weights, as if every point stood that many times."""
    distinct = [np.unique(values, return_inverse=True) for values in (first, second)]
    sums = []
    for weight in weights:
        centred = []
        for values, places in distinct:
            ties = np.bincount(places, weight)
            scores = ties.cumsum() - ties / 2 if ranks else values
            centred.append((scores - scores @ ties / (ties.sum() or 1))[places])
        x, y = centred
        sums.append([weight @ (x * y), weight @ (x * x), weight @ (y * y)])
    covariance, variance_x, variance_y = np.array(sums).T
    return ratio(covariance, np.sqrt(variance_x * variance_y))


def proportion(hits: int, size: int) -> Statistic:
    """With Wilson's interval, which unlike resampling has a width even at 0 of `size`."""
    if not size:
        return Statistic(value=None, reason="no case of this kind was judged")
    z = 1.959964
    centre = (hits + z * z / 2) / (size + z * z)
    margin = z * np.sqrt(hits * (size - hits) / size + z * z / 4) / (size + z * z)
    low, high = np.clip([centre - margin, centre + margin], 0, 1)
    return Statistic(value=hits / size, low=min(low, hits / size), high=max(high, hits / size))
