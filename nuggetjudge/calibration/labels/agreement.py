"""Agreement on labels and on rankings, as records with intervals."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from nuggetjudge.calibration.labels.pairing import Cells, Pair
from nuggetjudge.records.calibration import LabelAgreement, RankAgreement
from nuggetjudge.records.errors import some
from nuggetjudge.stats.agreement import label_statistics
from nuggetjudge.stats.ranking import rank_statistics, run_means
from nuggetjudge.stats.resampling import Array, Replicates, Resampler

Resampled = dict[str, Replicates]
"""By statistic. Differences between raters are taken on these."""


def topic_groups(answers: Iterable[tuple[str | None, str]]) -> dict[str, list[str]]:
    """Topics that share no run, even by way of others, cannot be on one leaderboard."""
    runs_of: dict[str, set[str | None]] = defaultdict(set)
    for run, topic in answers:
        runs_of[topic].add(run)
    groups: list[tuple[set[str | None], set[str]]] = []
    for topic, runs in sorted(runs_of.items()):
        joined = [group for group in groups if group[0] & runs]
        groups = [group for group in groups if not group[0] & runs]
        groups.append((runs.union(*(g[0] for g in joined)), {topic}.union(*(g[1] for g in joined))))
    if len(groups) < 2 or any(len(runs) < 3 or len(topics) < 2 for runs, topics in groups):
        return {"all": sorted(runs_of)}
    return {f"topics {some(topics)}": sorted(topics) for _, topics in groups}


def label_agreement(
    pairs: Collection[Pair], resampler: Resampler
) -> tuple[LabelAgreement, Resampled]:
    credits = {j.label or "": j.value or 0 for p in pairs for j in (p.judged, p.human)}
    credits |= {p.human.label or "": p.human.value or 0 for p in pairs}
    scale = {label: i for i, label in enumerate(sorted(credits, key=lambda k: (credits[k], k)))}
    confusion = np.zeros((len(resampler.columns), len(scale), len(scale)))
    for pair in pairs:
        human, judged = (scale[j.label or ""] for j in (pair.human, pair.judged))
        confusion[resampler.columns[pair.human.topic], human, judged] += 1
    resampled = label_statistics(confusion, resampler.weights)
    total = confusion.sum(0)
    agreement = LabelAgreement(
        n=len(pairs),
        confusion={h: {j: int(total[a, b]) for j, b in scale.items()} for h, a in scale.items()},
        **{name: replicates.statistic() for name, replicates in resampled.items()},
    )
    return agreement, resampled


def rank_agreement(
    human: Cells, judged: Cells, resampler: Resampler
) -> tuple[RankAgreement, Resampled]:
    shared = human.keys() & judged.keys()
    if not any(topic in resampler.columns for _, topic in shared):
        return _of_means(human, judged, len(resampler.weights))
    parts = {}
    for name, topics in resampler.groups.items():
        wanted = set(topics)
        if cells := {cell for cell in shared if cell[1] in wanted}:
            weights = resampler.weights[:, [resampler.columns[topic] for topic in topics]]
            parts[name] = _of_group(human, judged, cells, topics, weights)
    if len(parts) == 1:
        return next(iter(parts.values()))
    each = [resampled for _, resampled in parts.values()]
    means = {
        name: replace(
            first,
            values=np.mean([resampled[name].values for resampled in each], axis=0),
            topics=sum(resampled[name].topics for resampled in each) - len(each) + 1,
        )
        for name, first in each[0].items()
    }
    groups = {name: agreement for name, (agreement, _) in parts.items()}
    scores = {run: pair for group in groups.values() for run, pair in group.scores.items()}
    topics_used = sum(group.topics for group in groups.values())
    return _record(means, topics_used, scores).model_copy(update={"groups": groups}), means


def _of_means(human: Cells, judged: Cells, rows: int) -> tuple[RankAgreement, Resampled]:
    """A leaderboard without topics allows only the statistics over runs, without intervals."""
    human, judged = _means(human), _means(judged)
    cells = human.keys() & judged.keys()
    agreement, resampled = _of_group(human, judged, cells, ["all"], np.ones((rows, 1)))
    for name in ("tau_topic", "tau_pooled", "significance_agreement"):
        resampled[name] = Replicates(np.full(rows, np.nan), 0, "there are only means")
    return _record(resampled, 0, agreement.scores), resampled


def _means(cells: Cells) -> Cells:
    by_run = defaultdict(list)
    for (run, _), value in cells.items():
        by_run[run].append(value)
    return {(run, "all"): cells.get((run, "all"), fmean(values)) for run, values in by_run.items()}


def _of_group(
    human: Cells,
    judged: Cells,
    cells: Collection[tuple[str, str]],
    topics: Sequence[str],
    weights: Array,
) -> tuple[RankAgreement, Resampled]:
    runs = sorted({run for run, _ in cells})
    first, second = (
        np.array(
            [[scores[run, t] if (run, t) in cells else np.nan for t in topics] for run in runs]
        ).reshape(len(runs), len(topics))
        for scores in (human, judged)
    )
    resampled = rank_statistics(first, second, weights)
    means = (run_means(matrix, weights[:1])[0] for matrix in (first, second))
    scores = {run: (float(a), float(b)) for run, a, b in zip(runs, *means, strict=True)}
    return _record(resampled, len({topic for _, topic in cells}), scores), resampled


def _record(
    resampled: Resampled, topics: int, scores: dict[str, tuple[float, float]]
) -> RankAgreement:
    statistics = {name: replicates.statistic() for name, replicates in resampled.items()}
    statistics["human_self"] = resampled["human_self"].spread()
    fields = {"runs": len(scores), "topics": topics, "scores": scores, **statistics}
    return RankAgreement.model_validate(fields)
