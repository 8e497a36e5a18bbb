"""Which checks a gate makes, and how they share the chance of a false alarm."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nuggetjudge.comparing.gate import decide, decide_further, topic_gains
from nuggetjudge.comparing.measures import ALL, measures_of
from nuggetjudge.comparing.runs import Pair
from nuggetjudge.records.comparison import GateCheck
from nuggetjudge.records.errors import InputError, Warnings, some


@dataclass
class Checks:
    gating: list[GateCheck] = field(default_factory=list)
    others: list[GateCheck] = field(default_factory=list)
    """Of the measures that were not asked for. They never decide the verdict."""


def check_pairs(
    pairs: Sequence[Pair], wanted: Sequence[str], margin: float, warnings: Warnings
) -> dict[Pair, Checks]:
    """The main checks are the same with `all` and with slices, so neither excuses a failure."""
    first, second = pairs[0].before.scores.summary, pairs[0].after.scores.summary
    measures = {m: judge for m, judge in measures_of(first).items() if judge in second.judges}
    named = [name for name in wanted if name != ALL] or [first.ranked_by]
    main_checks = len(named) * sum(not pair.slice.is_part for pair in pairs)
    checks = {pair: Checks() for pair in pairs}
    further, unchecked = {}, set()
    for pair in pairs:
        for measure, judge in measures.items():
            name, is_main = measure.name, measure.name in named and not pair.slice.is_part
            if name not in named and (measure.better is None or measure.aggregate == "run"):
                if measure.better and ALL in wanted:
                    unchecked.add(name)
                continue
            try:
                gains = topic_gains(
                    pair.before, pair.after, judge, measure, pair.slice.topics, name in named
                )
            except InputError:
                if is_main:
                    raise
                if ALL in wanted or name in named:
                    unchecked.add(f"{name} for {pair.slice}" if pair.slice.is_part else name)
            else:
                if is_main:
                    checks[pair].gating.append(_main_check(pair, name, gains, margin, main_checks))
                else:
                    further[pair, name] = name, gains
    gating = {key: found for key, found in further.items() if ALL in wanted or key[1] in named}
    for (pair, _), check in decide_further(gating, margin).items():
        checks[pair].gating.append(check)
    for (pair, name), check in decide_further(further, margin).items():
        if (pair, name) not in gating:
            checks[pair].others.append(check)
    if unchecked:
        warnings.add(
            f"The gate cannot check these, for lack of paired scores: {some(unchecked, 9)}."
        )
    return checks


def _main_check(
    pair: Pair, measure: str, gains: Sequence[float], margin: float, checks: int
) -> GateCheck:
    check = decide(measure, gains, margin, checks)
    if pair.after.standing.unranked and not pair.before.standing.unranked:
        reason = f"the benchmark does not rank it: {pair.after.standing.unranked}"
        return check.model_copy(update={"outcome": "failed", "reason": reason})
    return check
