"""How far two runs' result lists differ, which needs no labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nuggetjudge.data.answers.ranked import NAMED_DEPTH, SHOWN_DEPTH, read_runs, trimmed
from nuggetjudge.records.comparison import Reordering, RunPair
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.inputs import Answer

_PERSISTENCE = 0.9


def rank_biased_overlap(first: Sequence[str], second: Sequence[str]) -> float:
    """Extrapolated from the longer list's end. What a shorter list lacks counts as a change."""
    seen: set[str] = set()
    shared, total, share = 0, 0.0, 1.0
    depth = min(max(len(first), len(second)), NAMED_DEPTH)
    for place in range(depth):
        for docid in (*first[place : place + 1], *second[place : place + 1]):
            shared += docid in seen
            seen.add(docid)
        share = shared / (place + 1)
        total += (1 - _PERSISTENCE) * _PERSISTENCE**place * share
    return round(total + _PERSISTENCE**depth * share, 12)


def reorderings(
    before: Sequence[Answer], after: Sequence[Answer], queries: Mapping[str, str]
) -> tuple[Reordering, ...]:
    """Every topic that either run has results for, the most changed first."""
    old, new = ({a.topic: a.ranking for a in run if a.ranking} for run in (before, after))
    asked = {a.topic: a.query for a in (*before, *after) if a.query} | dict(queries)
    found = []
    for topic in old | new:
        was, now = old.get(topic, ()), new.get(topic, ())
        found.append(
            Reordering(
                topic=topic,
                query=asked.get(topic, ""),
                overlap=rank_biased_overlap(was, now),
                entered=tuple(d for d in now[:SHOWN_DEPTH] if d not in was[:SHOWN_DEPTH]),
                left=tuple(d for d in was[:SHOWN_DEPTH] if d not in now[:SHOWN_DEPTH]),
            )
        )
    return tuple(sorted(found, key=lambda moved: (moved.overlap, moved.topic)))


def run_file_pairs(paths: Sequence[Path], runs: Sequence[str], warnings: Warnings) -> list[RunPair]:
    """The first run against each other one."""
    by_run: dict[str, list[Answer]] = {}
    answers = read_runs(paths, warnings, lambda answer: trimmed(answer, {}))
    if answers is None:
        fix = "Score answers first, and name the --out of `score`"
        raise InputError("this is no retrieval run", where=str(paths[0]), fix=fix)
    for answer in answers:
        by_run.setdefault(answer.run, []).append(answer)
    first, *others = runs or by_run
    if unknown := {first, *others} - by_run.keys():
        raise InputError(f"there is no run '{min(unknown)}'", fix=f"There are {some(by_run, 9)}")
    others = others or [run for run in by_run if run != first]
    if not others and len(paths) == 1:
        raise InputError("it holds one run", where=str(paths[0]), fix="Name a second run file")
    pairs = []
    for other in others or [first]:
        old, new = ({answer.topic for answer in by_run[run]} for run in (first, other))
        if not old & new:
            raise _nothing_shared(old, new)
        if alone := old ^ new:
            warnings.add(
                f"Only one of {first} and {other} has results for {count(len(alone), 'topic')}, "
                f"where the overlap is 0: {some(alone)}."
            )
        found = reorderings(by_run[first], by_run[other], {})
        pairs.append(RunPair(before=first, after=other, differences=(), reordered=found))
    if not others and len({path.resolve() for path in paths}) > 1:
        raise InputError(f"the runs have no topic in common ({first})", fix="Use the same ids")
    return pairs


def _nothing_shared(old: set[str], new: set[str]) -> InputError:
    problem = f"the runs have no topic in common ({some(old)}; {some(new)})"
    return InputError(problem, fix="Use the same ids in both")
