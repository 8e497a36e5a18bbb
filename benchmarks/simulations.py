"""Seeded simulations of the intervals, the gate and the search for changes. No model is asked."""

import sys
from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from nuggetjudge.comparing.gate import decide, decide_further
from nuggetjudge.stats.change_points import change_points
from nuggetjudge.stats.intervals import ALPHA, mean_interval, student_interval

Array = NDArray[np.float64]
TRIALS = 2000
NIGHTS, MEASURES = 30, 4
random = np.random.default_rng(20)
SCORES: dict[str, Callable[[float, tuple[int, int]], Array]] = {
    "right or wrong": lambda rate, size: random.binomial(1, rate, size) / 1,
    "share of 5 items": lambda rate, size: random.binomial(5, rate, size) / 5,
    "1 or anything": lambda rate, size: np.maximum(
        random.random(size) < 2 * rate - 1, random.random(size)
    ),
    "skewed": lambda rate, size: random.beta(2 * rate, 2 * (1 - rate), size),
    "bell-shaped": lambda rate, size: random.beta(30 * rate, 30 * (1 - rate), size),
}


def intervals() -> None:
    print("Lowest coverage over the rates .5 to .95, against Student's; the width ratio at .5")
    for (name, draw), topics in product(SCORES.items(), (5, 10, 50)):
        covered, widths = [], []
        for rate in (0.5, 0.6, 0.7, 0.8, 0.9, 0.95):
            samples = draw(rate, (TRIALS, topics)).tolist()
            ends = np.array([[mean_interval(s), student_interval(s, (0, 1))] for s in samples])
            covered.append(((ends[..., 0] <= rate) & (rate <= ends[..., 1])).mean(axis=0))
            widths.append(np.ptp(ends, axis=2).mean(axis=0))
        (bounded, student), ratio = np.min(covered, axis=0), widths[0][0] / widths[0][1]
        print(f"  {name}, {topics} topics: {bounded:.1%} against {student:.1%}; {ratio:.2f}")


def gate() -> None:
    print("Equal systems that fail the default gate, and the gate on 14 independent measures")
    for topics, items in product((5, 10, 21, 100), (1, 12)):
        failures = []
        for ease in random.beta(2, 2, (TRIALS, 14, topics)):
            gains = (random.binomial(items, ease) - random.binomial(items, ease)) / items
            main, *rest = gains.tolist()
            further = decide_further({n: ("", row) for n, row in enumerate(rest)}, 0)
            failed = [c.outcome == "failed" for c in (decide("", main, 0, 1), *further.values())]
            failures.append((failed[0], any(failed)))
        default, every = np.mean(failures, axis=0)
        print(f"  {topics} topics, {items} items each: {default:.1%}, {every:.1%}")


def nightly(topics: int, drop: Array, together: float = 0) -> list[int]:
    """The changes found in one of several measures. A topic's score is a share of five items."""
    shift = drop + together * random.normal(size=NIGHTS)
    chances = np.clip(random.beta(4, 2, topics) - shift[:, None], 0, 1)
    return [
        point.start for point in change_points(random.binomial(5, chances) / 5, ALPHA / MEASURES)
    ]


def history() -> None:
    print(f"Alarms in {NIGHTS} nights without a drop, on any of {MEASURES} independent measures")
    for topics, together in product((20, 50), (0, 0.03, 0.1)):
        trials = [
            any(nightly(topics, np.zeros(NIGHTS), together) for _ in range(MEASURES))
            for _ in range(TRIALS // 4)
        ]
        print(f"  {topics} topics, whole nights varying by {together}: {np.mean(trials):.1%}")
    print("A drop from a night between the 4th and the 28th, found within one night")
    for topics, drop in product((20, 50), (0.05, 0.1, 0.15)):
        trials = [
            any(
                abs(found - night) <= 1
                for found in nightly(topics, drop * (np.arange(NIGHTS) >= night))
            )
            for night in random.integers(3, 28, TRIALS // 4)
        ]
        print(f"  {topics} topics, a drop of {drop}: {np.mean(trials):.1%}")


if __name__ == "__main__":
    for simulation in (intervals, gate, history):
        if simulation.__name__ in sys.argv[1:] or not sys.argv[1:]:
            simulation()
