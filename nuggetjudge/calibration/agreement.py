"""All statistics of one rater against people, on one set of resamples so that they pair."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from nuggetjudge.calibration.label_statistics import label_statistics
from nuggetjudge.calibration.pairing import Pair
from nuggetjudge.calibration.rank_statistics import rank_statistics, run_means
from nuggetjudge.calibration.resampling import Array, Replicates, topic_weights
from nuggetjudge.records.calibration import LabelAgreement, RankAgreement

Found = dict[str, Replicates]


class Resampler:
    """Topics are resampled within their groups, and runs are ranked only within them."""

    def __init__(self, groups: Mapping[str, Sequence[str]], resamples: int, seed: int) -> None:
        self.groups = groups
        self.columns = {t: i for i, t in enumerate(t for topics in groups.values() for t in topics)}
        self.weights = np.hstack(
            [
                topic_weights(len(topics), resamples, seed + i)
                for i, topics in enumerate(groups.values())
            ]
        )

    def by_topic(self, values: Iterable[tuple[str, float]]) -> Array:
        """The sum of (topic, value) pairs in each resample."""
        sums = np.zeros(len(self.columns))
        for topic, value in values:
            sums[self.columns[topic]] += value
        totals: Array = self.weights @ sums
        return totals

    def labels(self, pairs: Collection[Pair]) -> tuple[LabelAgreement, Found]:
        credits = {j.label or "": j.value or 0 for p in pairs for j in (p.judged, p.human)}
        credits |= {p.human.label or "": p.human.value or 0 for p in pairs}
        scale = {label: i for i, label in enumerate(sorted(credits, key=lambda k: (credits[k], k)))}
        confusion = np.zeros((len(self.columns), len(scale), len(scale)))
        for pair in pairs:
            human, judged = (scale[j.label or ""] for j in (pair.human, pair.judged))
            confusion[self.columns[pair.human.topic], human, judged] += 1
        found = label_statistics(confusion, self.weights)
        total = confusion.sum(0)
        agreement = LabelAgreement(
            n=len(pairs),
            confusion={
                h: {j: int(total[a, b]) for j, b in scale.items()} for h, a in scale.items()
            },
            **{name: replicates.statistic() for name, replicates in found.items()},
        )
        return agreement, found

    def ranks(
        self, human: Mapping[tuple[str, str], float], judged: Mapping[tuple[str, str], float]
    ) -> tuple[RankAgreement, Found]:
        shared = human.keys() & judged.keys()
        if not any(topic in self.columns for _, topic in shared):
            return self._ranks_of_means(human, judged)
        parts = {}
        for name, topics in self.groups.items():
            wanted = set(topics)
            if cells := {cell for cell in shared if cell[1] in wanted}:
                weights = self.weights[:, [self.columns[topic] for topic in topics]]
                parts[name] = _ranks(human, judged, cells, topics, weights)
        if len(parts) == 1:
            return next(iter(parts.values()))
        each = [found for _, found in parts.values()]
        means = {
            name: replace(
                first,
                values=np.mean([found[name].values for found in each], axis=0),
                topics=sum(found[name].topics for found in each) - len(each) + 1,
            )
            for name, first in each[0].items()
        }
        groups = {name: agreement for name, (agreement, _) in parts.items()}
        scores = {run: pair for group in groups.values() for run, pair in group.scores.items()}
        topics_used = sum(group.topics for group in groups.values())
        return _record(means, topics_used, scores).model_copy(update={"groups": groups}), means

    def _ranks_of_means(
        self, human: Mapping[tuple[str, str], float], judged: Mapping[tuple[str, str], float]
    ) -> tuple[RankAgreement, Found]:
        """A leaderboard without topics allows only the statistics over runs, without intervals."""
        sides = _means(human), _means(judged)
        cells = sides[0].keys() & sides[1].keys()
        agreement, found = _ranks(*sides, cells, ["all"], np.ones((len(self.weights), 1)))
        for name in ("tau_topic", "tau_pooled", "significance_agreement"):
            found[name] = Replicates(np.full(len(self.weights), np.nan), 0, "there are only means")
        return _record(found, 0, agreement.scores), found


def _means(cells: Mapping[tuple[str, str], float]) -> dict[tuple[str, str], float]:
    by_run = defaultdict(list)
    for (run, _), value in cells.items():
        by_run[run].append(value)
    return {(run, "all"): cells.get((run, "all"), fmean(values)) for run, values in by_run.items()}


def _ranks(
    human: Mapping[tuple[str, str], float],
    judged: Mapping[tuple[str, str], float],
    cells: Collection[tuple[str, str]],
    topics: Sequence[str],
    weights: Array,
) -> tuple[RankAgreement, Found]:
    runs = sorted({run for run, _ in cells})
    first, second = (
        np.array(
            [[side[run, t] if (run, t) in cells else np.nan for t in topics] for run in runs]
        ).reshape(len(runs), len(topics))
        for side in (human, judged)
    )
    found = rank_statistics(first, second, weights)
    means = zip(runs, *(run_means(side, weights[:1])[0] for side in (first, second)), strict=True)
    scores = {run: (float(a), float(b)) for run, a, b in means}
    return _record(found, len({topic for _, topic in cells}), scores), found


def _record(found: Found, topics: int, scores: dict[str, tuple[float, float]]) -> RankAgreement:
    statistics = {name: replicates.statistic() for name, replicates in found.items()}
    statistics["human_self"] = found["human_self"].spread()
    fields = {"runs": len(scores), "topics": topics, "scores": scores, **statistics}
    return RankAgreement.model_validate(fields)
