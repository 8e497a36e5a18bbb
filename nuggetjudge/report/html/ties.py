"""Which runs can be told apart, with all pairs tested at once."""

import numpy as np
from scipy.special import stdtr

Grid = list[list[float | None]]
"""By run, then by topic."""
_LEVEL = 0.05
_NOISE = 5e-6
"""Of rounding: the scores come with six decimals."""


def told_apart(scores: Grid) -> list[str]:
    """For each run, a character a run: `>` if it is higher, `<` if lower, else `=`.

    Paired t-tests on shared topics, with Holm's correction over all pairs.
    """
    values = np.array(scores, dtype=float)
    first, second = np.triu_indices(len(values), 1)
    tests = [_paired(values[run] - values[run + 1 :]) for run in range(len(values) - 1)]
    p, gap, tested = (np.concatenate(part) for part in zip(*tests, strict=True))
    order = np.argsort(p, kind="stable")[: tested.sum()]
    passed = p[order] * np.arange(len(order), 0, -1) <= _LEVEL
    real = order[np.logical_and.accumulate(passed)]
    signs = np.full((len(values), len(values)), ord("="), dtype=np.uint8)
    signs[first[real], second[real]] = np.where(gap[real] > 0, ord(">"), ord("<"))
    signs[second[real], first[real]] = np.where(gap[real] > 0, ord("<"), ord(">"))
    return [row.tobytes().decode() for row in signs]


def _paired(differences: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row, the p-value, the mean, and whether it has the topics for a test."""
    size = np.isfinite(differences).sum(axis=1)
    with np.errstate(all="ignore"):
        mean = np.nansum(differences, axis=1) / size
        variance = np.nansum((differences - mean[:, None]) ** 2, axis=1) / (size - 1)
        p = 2 * stdtr(size - 1, -np.abs(mean) / np.sqrt(variance / size))
    return np.minimum(np.maximum(np.nan_to_num(p, nan=1), _floor(differences)), 1), mean, size > 1


def _floor(differences: np.ndarray) -> np.ndarray:
    """t is too sure where differences are very few, or repeat as right-or-wrong scores make them.

    There, no p-value may be below the chance that all of them fall the same way.
    """
    sizes = np.sort(np.abs(np.nan_to_num(differences)), axis=1)
    differing = (sizes > _NOISE).sum(axis=1)
    distinct = (np.diff(sizes, axis=1, prepend=0) > _NOISE).sum(axis=1)
    one_way = 2.0 ** (1 - differing)
    return np.where((one_way > _LEVEL) | (2 * distinct <= differing), one_way, 0)
