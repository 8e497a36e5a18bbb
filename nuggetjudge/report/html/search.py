"""What searching buys: each outcome by effort, and the searches behind good and bad answers."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from nuggetjudge.report.html.grid import Grid, Places
from nuggetjudge.stats.paired import TIE, Array

_MOST_BINS = 8
_MOST_LOGS_FOR_ALL_OUTCOMES = 2000


def search(grid: Grid, agents: Sequence[int]) -> dict[str, object] | None:
    """None unless a judge measures the effort of runs that came with logs."""
    judges = sorted(grid.summary.judges.values(), key=lambda judge: not judge.display.effort)
    if not agents or (effort := judges[0].display.effort) not in grid.values or not effort:
        return None
    groups: dict[str, list[str]] = defaultdict(list)
    for judge in judges:
        for title, names in judge.display.search_groups.items():
            groups[title] += [name for name in names if name in grid.values]
    correctness = [n for judge in judges for n in judge.display.correctness if n in grid.values]
    few = len(agents) * len(grid.topics) <= _MOST_LOGS_FOR_ALL_OUTCOMES
    outcomes = dict.fromkeys([*correctness, *(grid.by_importance if few else grid.headlines)])
    described = [name for names in groups.values() for name in names]

    def by_run(name: str) -> dict[int, dict[str, object]]:
        # To split by effort or by repeats would say nothing of how the answer came out.
        splits = name not in judges[0].measures or grid.measures[name].better == "higher"
        return {run: _outcome(grid, run, name, effort, described * splits) for run in agents}

    return {
        "effort": effort,
        "groups": groups,
        "outcomes": [
            {"name": name, "correctness": name in correctness, "byRun": by_run(name)}
            for name in outcomes
            if name != effort
        ],
    }


def _outcome(
    grid: Grid, run: int, outcome: str, effort: str, described: Sequence[str]
) -> dict[str, object]:
    scores, efforts = grid.shown(outcome, run), grid.values[effort][run]
    topics = np.flatnonzero(np.isfinite(scores) & np.isfinite(efforts))
    found: dict[str, object] = {
        "effort": grid.mean(effort, run, topics),
        "bins": [
            {"name": _range(efforts[members]), **(grid.mean(outcome, run, members) or {})}
            for members in _bins(topics, efforts)
        ],
    }
    if described:
        measure, values = grid.measures[outcome], grid.values[outcome]
        binary = measure.limits == (0, 1) and np.isin(values[np.isfinite(values)], (0, 1)).all()
        middle = 0.5 if binary or not len(topics) else float(scores[topics].mean())
        better = measure.sign * (scores[topics] - middle) > TIE
        found["splitAt"] = None if binary else middle
        found["halves"] = [
            {"size": len(half), "means": {name: grid.mean(name, run, half) for name in described}}
            for half in (topics[better], topics[~better])
        ]
    return found


def _bins(topics: Places, efforts: Array) -> list[Places]:
    """Each amount of effort alone, or ranges of about equal size."""
    amounts = np.unique(efforts[topics])
    bins: list[Places] = []
    for amount in amounts:
        same = topics[efforts[topics] == amount]
        full = not bins or max(len(bins[-1]), len(same)) >= len(topics) / _MOST_BINS
        bins.append(same if full or len(amounts) <= _MOST_BINS else np.append(bins.pop(), same))
    return bins


def _range(efforts: Array) -> str:
    return "–".join(f"{end:g}" for end in sorted({efforts.min(), efforts.max()}))
