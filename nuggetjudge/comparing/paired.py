"""Statistics of differences that are paired by topic."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev

import numpy as np
from scipy.special import nctdtr, stdtrit

ALPHA = 0.05
TIE = 1e-9
_POWER = 0.8
_EXACT_UP_TO = 16
_FLIPS = 20_000
_FLIPS_AT_ONCE = 1000


def randomisation_p(differences: Sequence[float], seed: int) -> float:
    """How often swapping the runs within topics gives a difference as large, either way."""
    moved = np.array([value for value in differences if abs(value) > TIE])
    observed = abs(moved.sum()) - TIE
    if len(moved) <= _EXACT_UP_TO:
        swaps = np.arange(2 ** len(moved))[:, None] >> np.arange(len(moved)) & 1
        return float(np.mean(np.abs((1 - 2 * swaps) @ moved) >= observed))
    generator, as_large = np.random.default_rng(seed), 0
    for _ in range(_FLIPS // _FLIPS_AT_ONCE):
        swaps = generator.integers(0, 2, (_FLIPS_AT_ONCE, len(moved)))
        as_large += int(np.sum(np.abs((1 - 2 * swaps) @ moved) >= observed))
    return (as_large + 1) / (_FLIPS + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    corrected, floor = [1.0] * len(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = corrected[index] = max(floor, min(1.0, (len(p_values) - place) * p_values[index]))
    return corrected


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
