"""Where the mean of a series of scorings changed, with the topics held fixed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtr

from nuggetjudge.stats.intervals import ALPHA
from nuggetjudge.stats.paired import TIE, Array

_TILTS = np.geomspace(0.02, 200, 42)
"""In units of one over the standard deviation of a scoring's total."""
_ENOUGH_SCORINGS = 6
"""To estimate how much whole scorings vary."""
_JUMP = 4
"""Standard deviations beyond which a step between two scorings is taken for no noise."""


class ChangePoint(NamedTuple):
    start: int
    """The first scoring at the new level."""
    p: float
    """Corrected for the places that were tried."""


def change_points(scores: ArrayLike, alpha: float = ALPHA) -> list[ChangePoint]:
    """From scores by scoring and topic, with NaN for gaps. `alpha` bounds the chance of any alarm.

    The likeliest change is tested, and then the stretches on either side, which share `alpha` by
    their lengths.
    """
    values = np.asarray(scores, dtype=float)
    if len(values) < 2 or (found := _likeliest(values)) is None or found.p > alpha:
        return []
    share = found.start / len(values)
    earlier = change_points(values[: found.start], alpha * share)
    later = change_points(values[found.start :], alpha * (1 - share))
    return [
        *(ChangePoint(start, p / share) for start, p in earlier),
        found,
        *(ChangePoint(found.start + start, p / (1 - share)) for start, p in later),
    ]


def _likeliest(values: Array) -> ChangePoint | None:
    """Each stretch of scorings is set against the rest, so that a dip that ends is found too."""
    values = values[:, np.isfinite(values).any(axis=0)]
    residuals = np.nan_to_num(values - np.nanmean(values, axis=0))
    residuals = residuals[:, np.ptp(residuals, axis=0) > TIE]
    if not residuals.size:
        return None
    size, sums = len(values), np.concatenate([[0], residuals.sum(axis=1).cumsum()])
    starts, ends = (edges + 1 for edges in np.triu_indices(size, 1))
    lasting = ends == size
    # Half of the chance of an alarm goes to lasting changes, and half to those that end.
    tried = np.where(lasting, size - 1, (~lasting).sum()) * (1 if lasting.all() else 2)
    lengths, totals = ends - starts, sums[ends] - sums[starts]
    contrasts = np.abs(totals) / np.sqrt(lengths * (1 - lengths / size))
    noise, degrees = _noise(residuals)
    best = np.argmax(contrasts**2 / 2 - noise * np.log(tried))
    p = _within_topics_p(residuals, int(lengths[best]), float(totals[best]))
    if size >= _ENOUGH_SCORINGS and noise:
        p = max(p, 2 * float(stdtr(degrees, -contrasts[best] / np.sqrt(noise))))
    start, end = int(starts[best]), int(ends[best])
    if end < size and _step(sums, start, end, size) > _step(sums, 0, start, end):
        start = end  # The clearer edge. The other is tested again within its own stretch.
    return ChangePoint(start, min(1.0, p * int(tried[best])))


def _step(sums: Array, start: int, middle: int, end: int) -> float:
    before, after = middle - start, end - middle
    gap = (sums[end] - sums[middle]) / after - (sums[middle] - sums[start]) / before
    return float(gap**2 / (1 / before + 1 / after))


def _noise(residuals: Array) -> tuple[float, float]:
    """The variance of a scoring's total, and its degrees of freedom.

    It comes from the steps between neighbours, which a change of level hardly touches. Where all
    topics tend to move together, it is more than the topics' own variances add up to.
    """
    steps = np.diff(residuals, axis=0)
    together, apart = steps.sum(axis=1) ** 2 / 2, (steps**2).sum(axis=1) / 2
    typical = max(np.median(together) / 0.455, np.median(apart))  # The median of chi-squared.
    calm = together <= _JUMP**2 * typical + TIE**2
    variance, of_topics = float(together[calm].mean()), float(apart[calm].mean())
    if (variance := max(variance, of_topics)) <= TIE**2:
        return 0, np.inf
    # The topics' share of it is well known. It counts half, since a low estimate inflates it.
    return variance, 2 / 3 * calm.sum() / (1 - of_topics / variance / 2) ** 2


def _within_topics_p(residuals: Array, length: int, total: float) -> float:
    """About how often shuffling each topic's scores over time gives a stretch such a total.

    A likelihood ratio by exponential tilting, since the normal tail is far too thin where a few
    topics flip now and then.
    """
    size = len(residuals)
    tilts = np.concatenate([-_TILTS, [0], _TILTS]) / np.sqrt((residuals**2).sum() / size)
    cumulants = np.array([_cumulant(t * residuals) for t in tilts])
    inside = np.max(tilts * total - length * cumulants)
    outside = np.max(-tilts * total - (size - length) * cumulants)
    ratio = max(0.0, float(inside + outside)) * (size - 1) / size
    if size < _ENOUGH_SCORINGS:
        return 2 * float(np.exp(-ratio))  # Chernoff's bound, as the approximation is poor here.
    return 2 * float(ndtr(-np.sqrt(2 * ratio)))


def _cumulant(tilted: Array) -> float:
    top = tilted.max(axis=0)
    return float(np.sum(top + np.log(np.exp(tilted - top).mean(axis=0))))
