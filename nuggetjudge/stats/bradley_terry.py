"""Bradley-Terry ratings, with intervals over topics."""

import numpy as np
from scipy.special import expit, stdtrit

from nuggetjudge.stats.resampling import Array


def ratings(credits: Array) -> tuple[Array, Array | None]:
    """Log-odds with mean 0, and the half-widths of their 95% intervals if there are two topics.

    `credits[t, i, j]` is what run i earned against run j on topic t. The two sides of a battle sum
    to 1, and to 0 where there was none.
    """
    credits = credits[credits.any((1, 2))]
    topics, runs, _ = credits.shape
    # One more tie for each run, shared among its opponents, keeps an unbeaten run's rating finite.
    total = credits.sum(0) + (1 - np.eye(runs)) / (2 * (runs - 1))
    found = fit(total, np.zeros(runs))
    if topics < 2:
        return found, None
    # The battles of a topic share its answers, so whole topics are left out in turn.
    jackknife = (topics - 1) * np.var([fit(total - topic, found) for topic in credits], axis=0)
    # That spread vanishes where every topic ends alike, which few topics can do by chance.
    floor = np.diag(np.linalg.pinv(_information(total, found), hermitian=True, rcond=1e-10))
    return found, stdtrit(topics - 1, 0.975) * np.sqrt(np.maximum(jackknife, floor))


def fit(credits: Array, start: Array) -> Array:
    """Newton's method on the likelihood, which is concave."""
    found, battles = start, credits + credits.T
    for _ in range(200):
        gradient = (credits - battles * _chances(found)).sum(1)
        # Adding a constant pins the mean, which the likelihood leaves free.
        step = np.linalg.solve(_information(credits, found) + 1, gradient)
        largest = np.abs(step).max()
        found = found + step / max(1, 2 * largest)
        if largest < 1e-8:
            break
    return found


def _chances(found: Array) -> Array:
    chances: Array = expit(found[:, None] - found)
    return chances


def _information(credits: Array, found: Array) -> Array:
    chances = _chances(found)
    weights = (credits + credits.T) * chances * (1 - chances)
    information: Array = np.diag(weights.sum(1)) - weights
    return information
