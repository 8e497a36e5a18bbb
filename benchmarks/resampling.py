"""All of a calibration's statistics for 45 runs and 1,000 resamples, against a loop over scipy."""

import time

import numpy as np
from scipy import stats

from benchmarks.common import report
from nuggetjudge.stats.agreement import label_statistics
from nuggetjudge.stats.ranking import rank_statistics
from nuggetjudge.stats.resampling import Array, topic_weights

RUNS, TOPICS, RESAMPLES = 45, 21, 1000


def plain_loop(human: Array, judged: Array, weights: Array) -> list[float]:
    """Only the rank statistics, so the comparison favours the loop."""
    first, second = np.triu_indices(RUNS, 1)
    taus = []
    for row in weights:
        topics = np.repeat(np.arange(TOPICS), row.astype(int))
        a, b = human[:, topics], judged[:, topics]
        taus.append(stats.kendalltau(a.mean(1), b.mean(1)).statistic)
        stats.kendalltau(a.mean(1), human.mean(1))
        stats.spearmanr(a.mean(1), b.mean(1))
        stats.weightedtau(a.mean(1), b.mean(1))
        stats.kendalltau(a.ravel(), b.ravel())
        stats.linregress(b.mean(1), a.mean(1))
        for topic in range(TOPICS):
            stats.kendalltau(a[:, topic], b[:, topic])
        for side in (a, b):
            stats.ttest_rel(side[first], side[second], axis=1)
    return taus


if __name__ == "__main__":
    random = np.random.default_rng(0)
    human = random.random((RUNS, 1)) / 2 + random.random((RUNS, TOPICS)) / 2
    judged = human + random.normal(0, 0.15, human.shape)
    weights = topic_weights(TOPICS, RESAMPLES, 0)
    start = time.perf_counter()
    found = rank_statistics(human, judged, weights)
    found |= label_statistics(random.integers(0, 200, (TOPICS, 3, 3)), weights)
    intervals = [replicates.statistic() for replicates in found.values()]
    middle = time.perf_counter()
    assert np.allclose(plain_loop(human, judged, weights), found["tau_run"].values)
    speed_up = (time.perf_counter() - middle) / (middle - start)
    report(
        f"{len(intervals)} statistics with intervals: scipy loop / ours", speed_up, "at least 10"
    )
