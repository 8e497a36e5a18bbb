"""A scoring's numbers by run and topic, which the page names by their places in two lists."""

from collections.abc import Iterable
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from nuggetjudge.results.scores import Scores
from nuggetjudge.stats.intervals import mean_interval
from nuggetjudge.stats.paired import Array, told_apart

Places = NDArray[np.intp]
"""Of some topics."""
MeanJson = dict[str, float | None]


class Grid:
    def __init__(self, scores: Scores) -> None:
        self.summary, self.measures = scores.summary, scores.measures
        judges = self.summary.judges.values()
        self.runs = [standing.run for standing in self.summary.leaderboard]
        self.topics = list(dict.fromkeys(topic for judge in judges for topic in judge.topics))
        self.run_at = {run: at for at, run in enumerate(self.runs)}
        self.topic_at = {topic: at for at, topic in enumerate(self.topics)}
        self.values = {
            name: self.empty() for name, m in self.measures.items() if m.aggregate == "mean"
        }
        """By measure, run and topic. NaN is no score."""
        for run, topic, measure, value in scores.rows:
            if measure in self.values and topic in self.topic_at:
                self.values[measure][self.run_at[run], self.topic_at[topic]] = value
        leading = [self.summary.ranked_by, *(name for judge in judges for name in judge.headline)]
        self.headlines = [name for name in dict.fromkeys(leading) if name in self.values]
        self.by_importance = list(dict.fromkeys([*self.headlines, *self.values]))

    def empty(self) -> Array:
        return np.full((len(self.runs), len(self.topics)), np.nan)

    def shown(self, measure: str, run: int) -> Array:
        """A run's scores. Where the leaderboard withholds their mean, no other is made of them."""
        mean = self.summary.leaderboard[run].measures.get(measure)
        if mean is None or mean.value is None:
            return np.full(len(self.topics), np.nan)
        return np.asarray(self.values[measure][run])

    def mean(self, measure: str, run: int, topics: Places) -> MeanJson | None:
        """Over some topics, with the interval that the leaderboard would give."""
        chosen = self.shown(measure, run)[topics]
        if not (values := chosen[~np.isnan(chosen)].tolist()):
            return None
        low, high = mean_interval(values, self.measures[measure].limits) or (None, None)
        figures = {"value": fmean(values), "low": low, "high": high, "topics": len(values)}
        return {name: figure and round(figure, 10) for name, figure in figures.items()}

    def apart(self, measures: Iterable[str], topics: Places) -> dict[str, list[str]]:
        """For each run, a character a run: `>` if it is higher, `<` if lower, else `=`."""
        found: dict[str, list[str]] = {}
        if self.summary.provisional or len(self.runs) < 2:
            return found
        unranked = [bool(standing.unranked) for standing in self.summary.leaderboard]
        for name in measures:
            values = np.array([self.shown(name, run)[topics] for run in range(len(self.runs))])
            values[unranked] = np.nan
            if np.isfinite(values).any():
                signs = np.frombuffer(b"<=>", np.uint8)[told_apart(values) + 1]
                found[name] = [row.tobytes().decode() for row in signs]
        return found

    @property
    def pairs(self) -> int:
        return len(self.runs) * (len(self.runs) - 1) // 2

    def weakest_topics(self) -> list[int]:
        """By the runs' mean on the measure that ranks them. Topics without one come last."""
        if not self.by_importance:
            return list(range(len(self.topics)))
        name = self.by_importance[0]
        means = np.ma.masked_invalid(self.values[name] * self.measures[name].sign).mean(axis=0)
        return [int(topic) for topic in np.argsort(means.filled(np.inf), kind="stable")]
