"""Means over the topics that share a value of a column, such as a category or a customer."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from nuggetjudge.report.html.grid import Grid

MOST_SLICES = 50
"""Of one column. The largest are kept."""
_FEW_VALUES = 10
_MOST_VALUES = 2000
# Each slice needs a mean for every run and measure, and a test for every pair of runs.
_MOST_MEANS, _MOST_TESTS = 20_000, 50_000
_VARIES = "the runs give it different values for one topic"
_UNIQUE = "nearly every topic has a value of its own"


class Columns:
    """Each topic's value of each column, gathered an answer at a time."""

    def __init__(self, topics: int) -> None:
        self._numbers: dict[str, dict[str, int]] = defaultdict(dict)
        self._by_topic = defaultdict[str, np.ndarray](lambda: np.full(topics, -1, np.int32))
        self._unusable: dict[str, str] = {}

    def add(self, topic: int, columns: Mapping[str, str]) -> None:
        for name, value in columns.items():
            if value and name not in self._unusable:
                numbers, by_topic = self._numbers[name], self._by_topic[name]
                number = numbers.setdefault(value, len(numbers))
                if by_topic[topic] not in (-1, number):
                    self._unusable[name] = _VARIES
                elif len(numbers) > _MOST_VALUES:
                    self._unusable[name] = _UNIQUE
                by_topic[topic] = number

    def groups(self) -> tuple[dict[tuple[str, str], np.ndarray], list[str]]:
        """The topics by column and value, and sentences on what gives no slice."""
        groups, notes = {}, []
        for name, numbers in self._numbers.items():
            by_topic = self._by_topic[name]
            sizes = np.bincount(by_topic[by_topic >= 0], minlength=len(numbers))
            unique = len(numbers) > max(_FEW_VALUES, 0.8 * sizes.sum())
            if reason := self._unusable.get(name) or (unique and _UNIQUE):
                notes.append(f"The column {name} gives no slices: {reason}.")
            elif sizes.max() < len(by_topic):
                largest = sorted(numbers, key=lambda value: (-sizes[numbers[value]], value))
                for value in sorted(largest[:MOST_SLICES]):
                    groups[name, value] = np.flatnonzero(by_topic == numbers[value])
                if len(numbers) > MOST_SLICES:
                    notes.append(
                        f"Of the {len(numbers):,} values of {name}, the {MOST_SLICES} with the "
                        "most topics are shown."
                    )
        return groups, notes


def slices(grid: Grid, columns: Columns) -> dict[str, object]:
    groups, notes = columns.groups()
    measures, runs = grid.by_importance, range(len(grid.runs))
    if not (groups and measures):
        return {"slices": [], "unsliced": notes}
    measures = measures[: max(len(grid.headlines), 1, _MOST_MEANS // (len(groups) * len(runs)))]
    tested = measures[: _MOST_TESTS // (len(groups) * max(grid.pairs, 20))]
    found = [
        {
            "column": column,
            "value": value,
            "topics": topics.tolist(),
            "means": {name: [grid.mean(name, run, topics) for run in runs] for name in measures},
            "apart": grid.apart(tested, topics),
        }
        for (column, value), topics in groups.items()
    ]
    return {"slices": found, "unsliced": notes}
