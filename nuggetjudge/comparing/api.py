"""`compare`, as Python and the command line both call it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import cast

from nuggetjudge.comparing import gate as gating
from nuggetjudge.comparing.changes import changes
from nuggetjudge.comparing.paired import TIE, holm, randomisation_p, topics_needed
from nuggetjudge.comparing.rankings import reorderings, run_file_pairs
from nuggetjudge.comparing.sides import Side, find_pairs, signature_changes
from nuggetjudge.data.io.rows import PathLike
from nuggetjudge.judges import judge_named
from nuggetjudge.judges.base import Judge
from nuggetjudge.judges.ranking_measures import split_names
from nuggetjudge.options.compare import CompareOptions
from nuggetjudge.options.function import public
from nuggetjudge.records.comparison import Comparison, Difference, Move, RunPair
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.aggregate import interval

_MOVES = 3


@public(CompareOptions)
def compare(options: CompareOptions) -> Comparison:
    """Say what changed from `a` to `b`, which are output folders or results of `score`.

    Runs of the same name are paired, unless `runs` names a baseline and then others. With `gate`
    or a `margin`, the result's `passed` says whether `b` may be let through. Two retrieval
    run files need no scoring: the result then says only which topics' lists changed most.
    """
    warnings, runs, seed = Warnings(), options.runs, options.seed
    a, b = cast("tuple[Scores | PathLike, Scores | PathLike | None]", (options.a, options.b))
    margin = 0.0 if options.gate and options.margin is None else options.margin
    measure = split_names(
        [",".join(options.measure)]
    )  # A retrieval measure's name may hold commas.
    if files := _run_files(a, b):
        if measure or margin is not None:
            fix = "Score them with --qrels, and compare the output"
            raise InputError("run files have no measures to compare or gate", fix=fix)
        return Comparison(pairs=tuple(run_file_pairs(files, runs, warnings)), warnings=(*warnings,))
    sides = find_pairs(a, b, runs, warnings)
    first, second = sides[0][0].scores, sides[0][1].scores
    if margin is not None and b is None and not runs:
        problem = "a gate must be told which run is the baseline"
        raise InputError(problem, fix=f"Give --runs BEFORE,AFTER, from {some(first._inputs.runs)}")
    judges = _judges(first, second, measure, margin is not None, warnings)
    names = list(dict.fromkeys(judge.name for judge in judges.values()))
    if differing := signature_changes(first, second, names):
        problem = f"the signatures differ ({'; '.join(differing)})"
        if margin is not None and not options.allow_different_signatures:
            fix = "Score both alike, or pass --allow-different-signatures"
            raise InputError(f"{problem}, so a gate would not be fair", fix=fix)
        warnings.add(f"A difference may come from the judging and not the runs: {problem}.")
    gated = [] if margin is None else list(dict.fromkeys(measure or [first.summary.ranked_by]))
    pairs = []
    for before, after in sides:
        _warn_of_gaps(before, after, names, margin is not None, warnings)
        found = (_difference(before, after, m, j, seed, warnings) for m, j in judges.items())
        gained, lost = changes(before, after, names)
        checks = len(gated) * len(sides)
        pairs.append(
            RunPair(
                before=before.name,
                after=after.name,
                differences=tuple(filter(None, found)),
                gained=tuple(gained),
                lost=tuple(lost),
                reordered=reorderings(before.answers, after.answers, second._inputs.queries),
                gate=tuple(
                    gating.check(before, after, judges[m], m, margin or 0, checks) for m in gated
                ),
            )
        )
    if not any(pair.differences or pair.gate for pair in pairs):
        raise InputError(
            "no topic has a score on both sides",
            fix="Score the same topics, and see that both were judged",
        )
    return Comparison(pairs=_corrected(pairs), margin=margin, warnings=tuple(warnings))


def _run_files(*sources: Scores | PathLike | None) -> list[Path]:
    given = [source for source in sources if source is not None]
    paths = [Path(source).expanduser() for source in given if not isinstance(source, Scores)]
    files = len(paths) == len(given) and paths[0].is_file() and not any(map(Path.is_dir, paths))
    return paths if files else []


def _judges(
    first: Scores, second: Scores, wanted: Sequence[str], gated: bool, warnings: Warnings
) -> dict[str, Judge]:
    """The measures to compare, each with its judge."""
    ours, theirs = first.summary.judges, second.summary.judges
    shared = {m: name for name, own in ours.items() if name in theirs for m in own.measures}
    if alone := ours.keys() ^ theirs.keys():
        warnings.add(f"These judges ran on one side only, and are not compared: {some(alone)}.")
    for name in wanted or [first.summary.ranked_by] * (gated or not shared):
        if name not in shared:
            fix = f"Choose a --measure from {some(shared, 30)}" if shared else "Score both alike"
            raise InputError(f"the measure '{name}' is not on both sides", fix=fix)
        if {row.topic for row in first._rows if row.measure == name} == {"all"}:
            problem = f"{name} is one number for a whole run, and has no topics to pair"
            raise InputError(problem, fix="Choose another --measure, or use assert_score")
    headline = [m for own in ours.values() for m in own.headline if m in shared]
    return {name: judge_named(shared[name])() for name in wanted or headline}


def _warn_of_gaps(
    before: Side, after: Side, judges: Sequence[str], gated: bool, warnings: Warnings
) -> None:
    for side in (before, after):
        if side.standing.unranked:
            warnings.add(f"The benchmark does not rank {side.name}: {side.standing.unranked}.")
        if gaps := sum(j.value is None and j.judge in judges for j in side.judgments):
            easier = ", which makes it easier to pass" if side is before else ""
            effect = f" The gate counts them at their worst{easier}." if gated else ""
            warnings.add(f"{side.name} has {count(gaps, 'unjudged item')}.{effect}")


def _difference(
    before: Side, after: Side, measure: str, judge: Judge, seed: int, warnings: Warnings
) -> Difference | None:
    old, new = before.values[measure], after.values[measure]
    topics = sorted(old.keys() & new.keys())
    if (alone := old.keys() ^ new.keys()) or not topics:
        which = f"{count(len(alone), 'topic')} ({some(alone)})" if topics else "every topic"
        warnings.add(
            f"{measure}: {before.name} or {after.name} has no score on {which}, which the "
            "difference leaves out."
        )
    if not topics:
        return None
    deltas = {topic: new[topic] - old[topic] for topic in topics}
    values = list(deltas.values())
    rises, falls = sum(d > TIE for d in values), sum(d < -TIE for d in values)
    lower = measure in judge.lower_is_better
    least, most = judge.limits(measure)
    low, high = interval(values, (least - most, most - least)) or (None, None)
    return Difference(
        measure=measure,
        lower_is_better=lower,
        topics=len(topics),
        before=fmean(old[topic] for topic in topics),
        after=fmean(new[topic] for topic in topics),
        difference=fmean(values),
        low=low,
        high=high,
        p=randomisation_p(values, seed),
        wins=falls if lower else rises,
        losses=rises if lower else falls,
        ties=len(topics) - rises - falls,
        topics_needed=topics_needed(values),
        rose=_moves(deltas, 1, old, after, measure),
        fell=_moves(deltas, -1, old, after, measure),
    )


def _moves(
    deltas: Mapping[str, float], sign: int, old: Mapping[str, float], after: Side, measure: str
) -> tuple[Move, ...]:
    moved = sorted((t for t in deltas if sign * deltas[t] > TIE), key=lambda t: -sign * deltas[t])
    inputs = after.scores._inputs
    queries = {answer.topic: answer.query for answer in inputs.answers} | inputs.queries
    new = after.values[measure]
    return tuple(
        Move(topic=topic, query=queries.get(topic, ""), before=old[topic], after=new[topic])
        for topic in moved[:_MOVES]
    )


def _corrected(pairs: Sequence[RunPair]) -> tuple[RunPair, ...]:
    corrected = iter(holm([own.p for pair in pairs for own in pair.differences]))
    return tuple(
        pair.model_copy(
            update={
                "differences": tuple(
                    own.model_copy(update={"p_corrected": next(corrected)})
                    for own in pair.differences
                )
            }
        )
        for pair in pairs
    )
