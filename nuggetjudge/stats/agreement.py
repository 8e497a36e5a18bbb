"""Agreement on labels, from one confusion matrix a topic."""

import numpy as np

from nuggetjudge.stats.resampling import Array, Replicates, ratio


def label_statistics(confusion: Array, weights: Array) -> dict[str, Replicates]:
    """`confusion` is topics by human label by judge's label, the labels in order of credit."""
    counts = np.tensordot(weights, confusion, 1)
    total = counts.sum((1, 2))
    ranks = np.arange(confusion.shape[1])
    steps = np.abs(ranks[:, None] - ranks)
    by_chance = counts.sum(2)[:, :, None] * counts.sum(1)[:, None, :]

    def kappa(distance: Array) -> Array:
        return 1 - ratio(
            (counts * distance).sum((1, 2)) * total, (by_chance * distance).sum((1, 2))
        )

    used = counts.sum(1) + counts.sum(2)
    either = used[:, :, None] * used[:, None, :]
    middle_rank = used.cumsum(1) - used / 2

    def alpha(distance: Array) -> Array:
        observed = 2 * (counts * distance).sum((1, 2)) * (2 * total - 1)
        return 1 - ratio(observed, (either * distance).sum((1, 2)))

    topics = int(confusion.any((1, 2)).sum())
    reason = "both sides give one and the same label" if topics else "no item has both labels"
    values = {
        "kappa": kappa(steps > 0),
        "kappa_weighted": kappa(steps),
        "alpha": alpha(steps > 0),
        "alpha_ordinal": alpha((middle_rank[:, :, None] - middle_rank[:, None, :]) ** 2),
    }
    agreement = ratio(np.trace(counts, axis1=1, axis2=2), total)
    # The highest label against all others, as benchmarks of hallucination detection count it.
    recalls = (
        ratio(counts[:, part, part].sum((1, 2)), counts[:, part].sum((1, 2)))
        for part in (slice(-1, None), slice(None, -1))
    )
    one_class = "people gave the highest label to all items or to none" if topics else reason
    return {
        "balanced_accuracy": Replicates(np.mean([*recalls], axis=0), topics, one_class, (0, 1)),
        "agreement": Replicates(agreement, topics, reason, (0, 1)),
        **{name: Replicates(value, topics, reason) for name, value in values.items()},
    }
