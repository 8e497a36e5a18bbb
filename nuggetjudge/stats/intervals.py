"""Confidence intervals for a mean and for a proportion."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from scipy.special import betaincinv, ndtri, stdtrit

ALPHA = 0.05
Interval = tuple[float, float]
_UNBOUNDED = (-math.inf, math.inf)
_NO_VARIANCE = 1e-12


def mean_interval(
    values: Sequence[float], limits: Interval = (0, 1), alpha: float = ALPHA
) -> Interval | None:
    """For a mean of scores that lie within `limits`. None with fewer than two.

    Student's interval is too narrow where scores gather near a limit, so it serves only where a
    limit is infinite.
    """
    least, most = limits
    if len(values) < 2 or not (0 < (span := most - least) < math.inf):
        return student_interval(values, limits, alpha)
    shares = [min(1.0, max(0.0, (value - least) / span)) for value in values]
    low, high = _bounded_interval(shares, alpha)
    return least + low * span, least + high * span


def student_interval(
    values: Sequence[float], limits: Interval = _UNBOUNDED, alpha: float = ALPHA
) -> Interval | None:
    """Student's t interval, cut off at `limits`. None with fewer than two values."""
    if (size := len(values)) < 2:
        return None
    mean, variance = _moments(values)
    margin = float(stdtrit(size - 1, 1 - alpha / 2)) * math.sqrt(variance / size)
    return max(limits[0], mean - margin), min(limits[1], mean + margin)


def wilson_interval(hits: int, size: int, alpha: float = ALPHA) -> Interval:
    """For a proportion of independent trials. It has a width even at 0 of `size`."""
    from scipy.stats import binomtest  # Slow to import, and a scoring does not need it.

    low, high = binomtest(hits, size).proportion_ci(1 - alpha, "wilson")
    return float(low), float(high)


def _moments(values: Sequence[float]) -> tuple[float, float]:
    mean = fmean(values)
    return mean, math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1)


def _bounded_interval(shares: Sequence[float], alpha: float) -> Interval:
    """Clopper and Pearson's interval at an effective sample size, after Korn and Graubard.

    It is the exact binomial interval for right-or-wrong scores, and close to Student's for scores
    that spread away from the limits.
    """
    size, tail = len(shares), alpha / 2
    mean, variance = _moments(shares)
    room = _unseen_share(shares, tail)
    low, high = mean - room * mean, mean + room * (1 - mean)
    if variance > _NO_VARIANCE:
        few_topics = float(ndtri(tail) / stdtrit(size - 1, tail)) ** 2
        effective = size * max(1.0, few_topics * mean * (1 - mean) / variance)
        hits, misses = effective * mean, effective * (1 - mean)
        low = min(low, float(betaincinv(hits, misses + 1, tail)))
        high = max(high, float(betaincinv(hits + 1, misses, 1 - tail)))
    return low, high


def _unseen_share(shares: Sequence[float], tail: float) -> float:
    """The share of topics at the far limit to allow for, though the sample shows none.

    A small variance proves little where scores repeat or gather at a limit, so there the whole
    share that a sample can miss counts. The powers were chosen by simulation.
    """
    size = len(shares)
    at_limits = fmean((2 * share - 1) ** 8 for share in shares)
    repeats = (max(Counter(round(share, 9) for share in shares).values()) - 1) / (size - 1)
    return max(at_limits, repeats) ** 2 * (1 - math.pow(tail, 1 / size))
