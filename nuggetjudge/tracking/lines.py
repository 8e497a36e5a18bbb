"""One measure of one run over time, and its real changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from nuggetjudge.comparing.differences import direction, moves
from nuggetjudge.comparing.measures import signature_differences
from nuggetjudge.comparing.slices import Columns, Slice
from nuggetjudge.records.history import ChangePoint, Point
from nuggetjudge.records.measure import Measure
from nuggetjudge.stats.change_points import change_points
from nuggetjudge.stats.intervals import ALPHA, mean_interval
from nuggetjudge.stats.paired import TIE, Array
from nuggetjudge.tracking.folders import Snapshot

_MOST_FAILED = 0.1
"""The share of failed judgments beyond which a scoring says more of the judge than of the run."""


@dataclass(frozen=True, eq=False)
class Observation:
    snapshot: Snapshot
    point: Point
    signature: str
    values: dict[str, float]
    """By topic."""


@dataclass(frozen=True, eq=False)
class Stretch:
    """Complete scorings that were judged alike, and so can be tested together."""

    observations: Sequence[Observation]

    @cached_property
    def scores(self) -> Array:
        topics = sorted({topic for seen in self.observations for topic in seen.values})
        return np.array([[s.values.get(t, np.nan) for t in topics] for s in self.observations])

    @property
    def varies(self) -> bool:
        scores = self.scores
        return bool(np.any(np.nanmax(scores, axis=0) - np.nanmin(scores, axis=0) > TIE))


@dataclass(frozen=True, eq=False)
class Line:
    run: str
    measure: Measure
    judge: str
    slice: Slice
    observations: Sequence[Observation]

    @cached_property
    def stretches(self) -> list[Stretch]:
        by_signature: dict[str, list[Observation]] = {}
        for seen in self.observations:
            if seen.values and not seen.point.incomplete:
                by_signature.setdefault(seen.signature, []).append(seen)
        return [stretch for stretch in map(Stretch, by_signature.values()) if stretch.varies]

    def changes(self, alpha_each: float) -> Iterator[ChangePoint]:
        """`alpha_each` is the chance of a false alarm that each of its scorings may take."""
        for stretch in self.stretches:
            seen = stretch.observations
            alpha = alpha_each * len(seen)
            found = change_points(stretch.scores, alpha)
            edges = [0, *(point.start for point in found), len(seen)]
            for since, point, until in zip(edges, found, edges[2:], strict=False):
                levels = seen[since : point.start], seen[point.start : until]
                yield self._change(*levels, point.p * ALPHA / alpha)

    def _change(
        self, earlier: Sequence[Observation], later: Sequence[Observation], p: float
    ) -> ChangePoint:
        old, new = _topic_means(earlier), _topic_means(later)
        before, after = (fmean(s.point.value for s in level) for level in (earlier, later))
        last, first = earlier[-1].snapshot, later[0].snapshot
        was, now = last.entry.tags, first.entry.tags
        return ChangePoint(
            run=self.run,
            measure=self.measure.name,
            slice=self.slice.values,
            folder=first.entry.folder,
            previous=last.entry.folder,
            runs=(last.standing.run, first.standing.run),
            before=before,
            after=after,
            reading=direction(self.measure, after - before),
            p=p,
            tags={k: (was.get(k), now.get(k)) for k in was | now if was.get(k) != now.get(k)},
            topics=moves(old, new, 1 if after > before else -1, {}),
        )


def _topic_means(observations: Sequence[Observation]) -> dict[str, float]:
    topics = {topic for seen in observations for topic in seen.values}
    return {t: fmean(s.values[t] for s in observations if t in s.values) for t in topics}


def observe(
    snapshots: Sequence[Snapshot], measure: Measure, judge: str, part: Slice, columns: Columns
) -> list[Observation]:
    """`columns` serve the topics for which a scoring has no value, as after a skipped answer."""
    observations: list[Observation] = []
    for snapshot in snapshots:
        mean, values = snapshot.standing.measures.get(measure.name), snapshot.values[measure.name]
        for column, wanted in part.values.items():
            of_topic = {**columns[column], **snapshot.columns.get(column, {})}
            values = {t: value for t, value in values.items() if of_topic.get(t) == wanted}
        signature = snapshot.summary.signature.get(judge)
        if not signature or not mean or mean.value is None or (part.values and not values):
            continue
        low, high = mean_interval([*values.values()], measure.limits) or (None, None)
        earlier = observations[-1].signature if observations else signature
        point = Point(
            folder=snapshot.entry.folder,
            value=fmean(values.values()) if part.values else mean.value,
            low=low,
            high=high,
            topics=len(values) or mean.topics,
            incomplete=_is_incomplete(snapshot, judge),
            signature_changes=tuple(signature_differences(earlier, signature, "{} -> {}")),
        )
        observations.append(Observation(snapshot, point, signature, values))
    return observations


def _is_incomplete(snapshot: Snapshot, judge: str) -> bool:
    counts = snapshot.standing.counts.get(judge, {})
    many_failed = counts.get("failed", 0) > _MOST_FAILED * sum(counts.values())
    return many_failed or snapshot.standing.provisional
