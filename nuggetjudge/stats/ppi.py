"""Prediction-powered inference for a weighted sum over a finite set of items.

A run's score is a constant plus the sum of share times credit over its items. Items are drawn by
priority sampling (Duffield, Lund and Thorup), in proportion to their shares.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from nuggetjudge.records.calibration import Statistic
from nuggetjudge.stats.resampling import Array


def draw(shares: Array, uniforms: Array, size: int) -> tuple[Array, Array]:
    """The indices drawn, and their probabilities. A larger size adds to a smaller one's draw."""
    keys = uniforms / shares
    order = np.argsort(keys)
    threshold = keys[order[size]] if size < len(keys) else np.inf
    return order[:size], np.minimum(1, shares[order[:size]] * threshold)


@dataclass(frozen=True)
class Estimate:
    value: float
    margin: float


def estimate(
    shares: Array, predictions: Array, drawn: Array, probabilities: Array, labels: Array
) -> tuple[Estimate, Estimate]:
    """The sum of share times label: with the judge's help, and from the labels alone."""
    total, size = shares.sum(), len(drawn)
    weights = shares[drawn] / probabilities
    weights *= total / weights.sum()
    exposure = (1 - probabilities) * weights**2

    def with_slope(slope: float, fitted: int) -> Estimate:
        errors = labels - slope * predictions[drawn]
        mean_error = weights @ errors / total
        variance = exposure @ (errors - mean_error) ** 2 * size / (size - fitted)
        # A sample without any surprise does not show that there is none: allow for one.
        variance = max(variance, exposure.mean())
        value = slope * (shares @ predictions) + total * mean_error
        return Estimate(value, stdtrit(size - fitted, 0.975) * np.sqrt(variance))

    if not exposure.any():
        census = Estimate(float(shares[drawn] @ labels), 0.0)
        return census, census
    alone = with_slope(0, 1)
    spread = predictions[drawn] - weights @ predictions[drawn] / total
    if size < 3 or exposure @ spread**2 < 1e-12:
        return alone, alone
    slope = exposure @ (spread * (labels - weights @ labels / total)) / (exposure @ spread**2)
    helped = with_slope(max(slope, 0), 2)
    return (helped if helped.margin < alone.margin else alone), alone


def within_bounds(helped: Estimate, plain: Estimate, most: float) -> tuple[Statistic, Statistic]:
    """Both kept to possible scores. That can narrow the plain one more, and then it stands."""
    (low, value, high), (plain_low, plain_value, plain_high) = (
        np.clip([e.value - e.margin, e.value, e.value + e.margin], 0, most) for e in (helped, plain)
    )
    alone = Statistic(value=plain_value, low=plain_low, high=plain_high)
    narrower = high - low < plain_high - plain_low
    return (Statistic(value=value, low=low, high=high) if narrower else alone), alone


def labels_needed(shares: Array, size: int, margin: float, wanted: float) -> int:
    """The size at which the margin found with `size` labels would shrink to the wanted one."""
    now = _exposure(shares, size)
    sizes = range(size, len(shares) + 1)
    index = bisect_left(
        sizes, True, key=lambda n: margin**2 * _exposure(shares, n) <= wanted**2 * now
    )
    return min(size + index, len(shares))


def _exposure(shares: Array, size: int) -> float:
    """What the variance is proportional to. The largest shares are drawn for certain."""
    rest = np.sort(shares)
    while len(rest) and size and size * rest[-1] >= rest.sum() * (1 - 1e-12):
        rest, size = rest[:-1], size - 1
    return float(rest.sum() ** 2 / size - rest @ rest) if size and len(rest) else 0.0
