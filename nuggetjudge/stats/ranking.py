"""Agreement on rankings. Scores are runs by topics, with NaN in the same cells on both sides."""

import numpy as np
from scipy.special import stdtrit

from nuggetjudge.stats.resampling import Array, Replicates, ratio

_CELLS_AT_ONCE = 2_000_000
_ONE_SIDED_95 = 1.644854


def rank_statistics(human: Array, judged: Array, weights: Array) -> dict[str, Replicates]:
    runs, topics = (int((~np.isnan(human)).any(axis).sum()) for axis in (1, 0))
    human, judged = _rounded(human), _rounded(judged)
    means = run_means(human, weights), run_means(judged, weights)
    step = max(1, _CELLS_AT_ONCE // max(len(human), 1) ** 2)
    chunks = [
        _over_runs(means[0][start : start + step], means[1][start : start + step], means[0][0])
        for start in range(0, len(weights), step)
    ]
    values = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}
    few = "there are fewer than two runs" if runs < 2 else None
    found = {
        name: Replicates(value, topics, few or "all runs have the same score on one side")
        for name, value in values.items()
    }
    by_topic, pooled = _over_answers(human, judged, weights)
    tied = "on every topic, all runs have the same score on one side"
    unrelated = "it needs three runs, and scores that rise with people's"
    return found | {
        "tau_topic": Replicates(by_topic, topics, few or tied),
        "tau_pooled": Replicates(pooled, topics, "all answers have the same score on one side"),
        "significance_agreement": Replicates(
            _significance(human, judged, weights, step),
            topics,
            few or "a test needs two runs with scores on two topics",
            (0, 1),
        ),
        "resolution": Replicates(_resolution(*means), topics, unrelated, (0, np.inf)),
    }


def run_means(scores: Array, weights: Array) -> Array:
    present = ~np.isnan(scores)
    return _rounded(ratio(weights @ np.nan_to_num(scores).T, weights @ present.T))


def _rounded(scores: Array) -> Array:
    """So that scores which differ only by floating-point error are ties."""
    return np.round(scores, 10)


def _order(first: Array, second: Array) -> Array:
    """1, 0 or -1 for each pair. A pair with a missing score is a tie, and so counts nowhere."""
    signs: Array = (first > second).view(np.int8) - (first < second).view(np.int8)
    return signs


def _over_runs(human: Array, judged: Array, observed: Array) -> dict[str, Array]:
    a, b = (_order(side[:, :, None], side[:, None, :]) for side in (human, judged))

    def by_run(pairs: Array) -> Array:
        sums: Array = np.einsum("bij->bi", pairs, dtype=np.int32).astype(float)
        return sums

    def correlation(weight: Array | float, *parts: Array) -> Array:
        both, first, second = ((weight * part).sum(1) for part in parts)
        return ratio(both, np.sqrt(first * second))

    parts = by_run(a * b), by_run(a * a), by_run(b * b)
    rank_a, rank_b = by_run(a), by_run(b)  # Twice the distance from the middle rank.
    places = (
        np.lexsort((-second, -first)).argsort()
        for first, second in ((human, judged), (judged, human))
    )
    original = _order(observed[:, None], observed) * ~np.isnan(human[:, :, None] + human[:, None])
    return {
        "tau_run": correlation(1, *parts),
        "spearman": correlation(1, rank_a * rank_b, rank_a**2, rank_b**2),
        # Vigna's weighted tau: a swap at place r weighs 1 / (1 + r), by each side's order in turn.
        "tau_top": np.mean([correlation(1 / (1 + place), *parts) for place in places], axis=0),
        "human_self": correlation(1, by_run(a * original), parts[1], by_run(original**2)),
    }


def _over_answers(human: Array, judged: Array, weights: Array) -> tuple[Array, Array]:
    """Tau-b within topics and pooled, from pair counts between each two topics."""
    topics = human.shape[1]
    topic_of, run_of = np.nonzero(~np.isnan(human.T))
    first, second = human[run_of, topic_of], judged[run_of, topic_of]
    counts = np.zeros((3, topics, topics))
    for topic in range(topics):
        within = topic_of == topic
        a, b = _order(first[within, None], first), _order(second[within, None], second)
        for index, pairs in enumerate((a * b, a * a, b * b)):
            counts[index, topic] = np.bincount(topic_of, pairs.sum(0), topics)
    both, in_first, in_second = counts.diagonal(axis1=1, axis2=2)
    each = ratio(both, np.sqrt(in_first * in_second))
    both, in_first, in_second = ((weights @ counts) * weights).sum(2)
    return (
        ratio(weights @ np.nan_to_num(each), weights @ ~np.isnan(each)),
        ratio(both, np.sqrt(in_first * in_second)),
    )


def _significance(human: Array, judged: Array, weights: Array, step: int) -> Array:
    """The share of run pairs on which paired t tests at 5% say the same, direction included."""
    first, second = np.triu_indices(len(human), 1)
    gaps = [_rounded(side[first] - side[second]).T for side in (human, judged)]
    present = ~np.isnan(gaps[0])
    gaps = [np.nan_to_num(gap) for gap in gaps]
    critical = stdtrit(np.maximum(np.arange(int(weights.sum(1).max()) + 1) - 1, 1), 0.975) ** 2
    shares = []
    for start in range(0, len(weights), step):
        chunk = weights[start : start + step]
        size = chunk @ present
        needed = critical[size.astype(int)]
        outcomes = []
        for gap in gaps:
            total, squares = chunk @ gap, chunk @ gap**2
            # t squared above the critical value, rearranged so that nothing is divided.
            significant = total**2 * (size - 1) > needed * (size * squares - total**2) + 1e-12
            outcomes.append(np.sign(total) * significant)
        tested = size > 1
        shares.append(ratio(((outcomes[0] == outcomes[1]) & tested).sum(1), tested.sum(1)))
    return np.concatenate(shares)


def _resolution(human: Array, judged: Array) -> Array:
    """Fit people's means to the judge's; find the gap that outweighs two runs' scatter."""
    size = (~np.isnan(human)).sum(1)
    x, y = (
        np.nan_to_num(side - ratio(np.nansum(side, 1), size)[:, None]) for side in (judged, human)
    )
    slope = ratio((x * y).sum(1), (x * x).sum(1))
    variance = ratio(((y - slope[:, None] * x) ** 2).sum(1), np.maximum(size - 2, 0))
    return ratio(_ONE_SIDED_95 * np.sqrt(2 * variance), np.maximum(slope, 0))
