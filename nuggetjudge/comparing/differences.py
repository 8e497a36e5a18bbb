"""The difference between two runs on one measure, and how to read it."""

from collections.abc import Collection, Mapping
from statistics import fmean

from nuggetjudge.comparing.runs import ScoredRun, within
from nuggetjudge.records.comparison import Difference, GateCheck, Move
from nuggetjudge.records.errors import Warnings, count, some
from nuggetjudge.records.measure import Measure
from nuggetjudge.stats.intervals import ALPHA, student_interval
from nuggetjudge.stats.paired import TIE, paired_p, topics_needed

_MOVES = 3
_FEWEST_TOPICS = 6
"""On fewer, the randomisation test cannot reach 5%."""


def difference(
    before: ScoredRun,
    after: ScoredRun,
    measure: Measure,
    in_slice: Collection[str] | None,
    warnings: Warnings,
) -> Difference | None:
    old, new = (within(run.values[measure.name], in_slice) for run in (before, after))
    topics = sorted(old.keys() & new.keys())
    if (alone := old.keys() ^ new.keys()) or not topics:
        which = f"{count(len(alone), 'topic')} ({some(alone)})" if topics else "every topic"
        means = " and ".join(f"{fmean(run.values()):.4f}" for run in (old, new) if run)
        warnings.add(
            f"{measure.name}: {before.name} or {after.name} has no score on {which}, which the "
            "difference leaves out." + f" With them, the means are {means}." * bool(old and new)
        )
    if not topics:
        return None
    values = [new[topic] - old[topic] for topic in topics]
    wins, losses = (sum(sign * measure.sign * d > TIE for d in values) for sign in (1, -1))
    least, most = measure.limits
    low, high = student_interval(values, (least - most, most - least)) or (None, None)
    return Difference(
        measure=measure.name,
        lower_is_better=measure.better == "lower",
        topics=len(topics),
        before=fmean(old[topic] for topic in topics),
        after=fmean(new[topic] for topic in topics),
        difference=fmean(values),
        low=low,
        high=high,
        p=paired_p(values),
        wins=wins,
        losses=losses,
        ties=len(topics) - wins - losses,
        topics_needed=topics_needed(values),
        rose=moves(old, new, 1, after.queries)[:_MOVES],
        fell=moves(old, new, -1, after.queries)[:_MOVES],
    )


def moves(
    old: Mapping[str, float], new: Mapping[str, float], sign: int, queries: Mapping[str, str]
) -> tuple[Move, ...]:
    """The topics that rose, or with a `sign` of -1 fell, the furthest first."""
    steps = {topic: sign * (new[topic] - old[topic]) for topic in sorted(old.keys() & new.keys())}
    return tuple(
        Move(topic=topic, query=queries.get(topic, ""), before=old[topic], after=new[topic])
        for topic in sorted(steps, key=lambda topic: -steps[topic])
        if steps[topic] > TIE
    )


def direction(measure: Measure, change: float) -> str:
    if measure.better is None:
        return "higher" if change > 0 else "lower"
    return "better" if measure.sign * change > 0 else "worse"


def reading(
    found: Difference, measure: Measure, check: GateCheck | None, margin: float, failed: bool
) -> str:
    """The gate has a test of its own, so where it checked the measure the reading follows it.

    `failed` says that the gate failed this pair of runs, on any measure.
    """
    real = direction(measure, found.difference) if found.p_corrected <= ALPHA else None
    if check and check.outcome == "failed":
        if measure.sign * found.difference - check.difference > TIE and real != "worse":
            return "worse, counting what is unjudged or missing"
        if check.difference >= 0:
            return "no longer ranked"
        return "worse" if real else "worse, by the gate's test"
    if check and real == "worse":
        within_margin = margin and check.outcome == "passed"
        return "a loss within the margin" if within_margin else "a loss, not enough for the gate"
    if real:
        return real
    if failed and measure.better and measure.sign * found.difference < -TIE:
        return "a loss too"
    if found.ties == found.topics:
        return "same"
    if min(found.wins, found.losses) >= found.topics / 4:
        return "a seesaw"
    return "too few topics to tell" if found.topics < _FEWEST_TOPICS else "could be chance"
