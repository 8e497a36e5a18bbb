"""The one test of differences that are paired by topic, and the correction for many tests."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import nctdtr, ndtr, stdtrit

from nuggetjudge.stats.intervals import ALPHA

TIE = 1e-9
"""A smaller difference is rounding."""
Array = NDArray[np.float64]
_EXACT_UP_TO = 16
_EQUAL_SUMS = 1e-6
"""As a share of the largest possible sum."""
_CELLS_AT_ONCE = 2**18
_POWER = 0.8


def paired_p(differences: Sequence[float]) -> float:
    """How often swapping the runs within topics gives a mean difference as large, either way.

    It is exact where at most 16 topics differ, and else a saddlepoint approximation.
    """
    return float(paired_p_values([differences])[0])


def paired_p_values(differences: ArrayLike) -> Array:
    """`paired_p` of each row. NaN is a topic that a run lacks."""
    rows = np.nan_to_num(np.asarray(differences, dtype=float))
    rows[np.abs(rows) <= TIE] = 0
    moved, total = np.count_nonzero(rows, axis=1), np.abs(rows).sum(axis=1)
    rows /= np.maximum(total, TIE)[:, None]
    sizes, observed = -np.sort(-np.abs(rows), axis=1), np.abs(rows.sum(axis=1))
    p, few = np.ones(len(rows)), moved <= _EXACT_UP_TO
    step = max(1, _CELLS_AT_ONCE // max(rows.shape[1], 2 ** (_EXACT_UP_TO // 2)))
    for chosen, method in ((few & (moved > 0), _exact), (~few, _saddlepoint)):
        places = np.flatnonzero(chosen)
        for part in np.split(places, range(step, len(places), step)):
            if len(part):
                p[part] = method(sizes[part, : moved[part].max()], observed[part])
    return np.clip(p, 2.0 ** (1 - np.minimum(moved, 1000)), 1).clip(max=1)


def _exact(sizes: Array, observed: Array) -> Array:
    """Count the swaps by meeting in the middle: each half of the topics has few enough to list."""
    first, second = (_signed_sums(half) for half in np.array_split(sizes, 2, axis=1))
    rows, width = second.shape
    apart = 8 * np.arange(rows)[:, None]  # So that one search serves all rows.
    wanted = (observed - _EQUAL_SUMS)[:, None] - first
    below = np.searchsorted((np.sort(second, axis=1) + apart).ravel(), wanted + apart)
    return np.asarray(2 * (np.arange(1, rows + 1) - below.mean(axis=1) / width))


def _signed_sums(sizes: Array) -> Array:
    topics = sizes.shape[1]
    swapped = np.arange(2**topics) >> np.arange(topics)[:, None] & 1
    return np.asarray(sizes @ (1.0 - 2 * swapped))


def _saddlepoint(sizes: Array, observed: Array) -> Array:
    """Barndorff-Nielsen's tail, which unlike random swaps reaches the p-values that Holm needs."""
    gaps = -np.diff(sizes, axis=1, append=0)
    # Scores such as thirds make the sum move in steps, so the tail starts half a step earlier.
    half_step = np.where(gaps > _EQUAL_SUMS * sizes[:, :1], gaps, 1).min(axis=1)
    target = np.clip(observed - half_step, 0, 1 - _EQUAL_SUMS)
    tilt = np.zeros(len(sizes))
    for _ in range(100):
        slopes = np.tanh(tilt[:, None] * sizes)
        curvature = (sizes**2 * (1 - slopes**2)).sum(axis=1)
        short = target - (sizes * slopes).sum(axis=1)
        if np.abs(short).max() < 1e-12:
            break
        tilt += short / curvature
    tilted = tilt[:, None] * sizes
    cumulant = (np.logaddexp(tilted, -tilted) - math.log(2)).sum(axis=1)
    root = np.sqrt(np.maximum(2 * (tilt * target - cumulant), 0))
    with np.errstate(all="ignore"):
        shift = np.where(root > 0.01, np.log(tilt * np.sqrt(curvature) / root) / root, 0)
    return np.where(observed < 1 - _EQUAL_SUMS, 2 * ndtr(-root - shift), 0)


def holm(p_values: ArrayLike) -> Array:
    """The p-values, corrected for being tested together."""
    p = np.asarray(p_values, dtype=float)
    order, corrected = np.argsort(p, kind="stable"), np.empty_like(p)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return corrected.clip(max=1)


def told_apart(scores: ArrayLike) -> NDArray[np.int8]:
    """From scores by run and topic: 1 where a row's run is above a column's, -1 below, else 0.

    All pairs that share two topics are tested together. A missing score is None or NaN.
    """
    values = np.asarray(scores, dtype=float)
    size = len(values)
    p, gap = np.full((size, size), np.nan), np.zeros((size, size))
    for run in range(size - 1):
        differences = values[run] - values[run + 1 :]
        testable = np.isfinite(differences).sum(axis=1) > 1
        p[run, run + 1 :] = np.where(testable, paired_p_values(differences), np.nan)
        gap[run, run + 1 :] = np.nansum(differences, axis=1)
    tested = np.isfinite(p)
    p[tested] = holm(p[tested])
    signs = (np.sign(gap) * (p <= ALPHA)).astype(np.int8)
    return signs - signs.T


def topics_needed(differences: Sequence[float]) -> int | None:
    """For a paired t-test to find this mean, with this spread, four times in five."""
    if len(differences) < 2 or abs(mean := fmean(differences)) <= TIE:
        return None
    fewest = math.ceil(math.log2(2 / ALPHA))  # No randomisation test succeeds on fewer.
    effect = abs(mean) / max(stdev(differences), TIE)
    size = max(fewest, math.floor((2.8 / effect) ** 2))  # The normal approximation is a floor.
    while size < 1000 and _power(effect, size) < _POWER:
        size += 1
    return size


def _power(effect: float, size: int) -> float:
    critical = stdtrit(size - 1, 1 - ALPHA / 2)
    return 1 - float(nctdtr(size - 1, min(effect * math.sqrt(size), 30), critical))
