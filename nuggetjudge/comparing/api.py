"""`compare`, as Python and the command line both call it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from nuggetjudge.comparing.changes import changes
from nuggetjudge.comparing.differences import difference, reading
from nuggetjudge.comparing.measures import ALL, chosen_measures, named_measures, signature_changes
from nuggetjudge.comparing.rankings import reorderings, run_file_pairs
from nuggetjudge.comparing.runs import Pair, find_pairs
from nuggetjudge.comparing.slices import merged, slices
from nuggetjudge.comparing.verdict import Checks, check_pairs
from nuggetjudge.data.io.rows import PathLike
from nuggetjudge.options.compare import CompareOptions
from nuggetjudge.options.function import public
from nuggetjudge.records.comparison import Comparison, RunPair
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.measure import Measure
from nuggetjudge.results.scores import Scores
from nuggetjudge.stats.paired import holm


@public(CompareOptions)
def compare(options: CompareOptions) -> Comparison:
    """Say what changed from `a` to `b`, which are output folders or results of `score`.

    Runs of the same name are paired, unless `runs` names a baseline and then others. With `gate`
    or a `margin`, the result's `passed` says whether `b` may be let through. Two retrieval
    run files need no scoring: the result then says only which topics' lists changed most.
    """
    a, b = cast("tuple[Scores | PathLike, Scores | PathLike | None]", (options.a, options.b))
    margin = 0.0 if options.gate and options.margin is None else options.margin
    wanted, warnings = named_measures(options.measure), Warnings()
    if files := _run_files(a, b):
        if wanted or margin is not None or options.by or options.where:
            fix = "Score them with --qrels, and compare the output"
            raise InputError("run files have no measures to compare or gate", fix=fix)
        found = run_file_pairs(files, options.runs, warnings)
        return Comparison(pairs=tuple(found), warnings=tuple(warnings))
    runs = find_pairs(a, b, options.runs, warnings)
    first, second = (run.scores for run in runs[0])
    if margin is not None and b is None and not options.runs:
        fix = f"Give --runs BEFORE,AFTER, from {some(runs[0][0].scoring.runs)}"
        raise InputError("a gate must be told which run is the baseline", fix=fix)
    measures = chosen_measures(first, second, wanted, margin is not None, warnings)
    judges = list(dict.fromkeys(measures.values()))
    if differing := signature_changes(first, second, judges, ALL in wanted):
        problem = f"the signatures differ ({'; '.join(differing)})"
        if margin is not None and not options.allow_different_signatures:
            fix = "Score both alike, or pass --allow-different-signatures"
            raise InputError(f"{problem}, so a gate would not be fair", fix=fix)
        warnings.add(f"A difference may come from the judging and not the runs: {problem}.")
    pairs = [
        Pair(before, after, part)
        for before, after in runs
        for part in slices(merged([after.columns, before.columns]), options, warnings)
    ]
    for pair in pairs:
        _warn_of_gaps(pair, judges, margin is not None, warnings)
    checks = {} if margin is None else check_pairs(pairs, wanted, margin, warnings)
    compared = [_compared(pair, measures, checks.get(pair, Checks()), warnings) for pair in pairs]
    if not any(pair.differences or pair.gate for pair in compared):
        fix = "Score the same topics, and see that both were judged"
        raise InputError("no topic has a score on both sides", fix=fix)
    read = _with_readings(
        compared, [checks.get(pair, Checks()) for pair in pairs], measures, margin
    )
    return Comparison(pairs=read, margin=margin, warnings=tuple(warnings))


def _run_files(*sources: Scores | PathLike | None) -> list[Path]:
    named = [source for source in sources if source is not None]
    paths = [Path(source).expanduser() for source in named if not isinstance(source, Scores)]
    files = len(paths) == len(named) and paths[0].is_file() and not any(map(Path.is_dir, paths))
    return paths if files else []


def _warn_of_gaps(pair: Pair, judges: Sequence[str], gated: bool, warnings: Warnings) -> None:
    for run in (pair.before, pair.after):
        if run.standing.unranked:
            warnings.add(f"The benchmark does not rank {run.name}: {run.standing.unranked}.")
        if gaps := sum(j.value is None and j.judge in judges for j in run.judgments):
            easier = ", which makes it easier to pass" if run is pair.before else ""
            effect = f" The gate counts them at their worst{easier}." if gated else ""
            warnings.add(f"{run.name} has {count(gaps, 'unjudged item')}.{effect}")


def _compared(
    pair: Pair, measures: Mapping[Measure, str], checks: Checks, warnings: Warnings
) -> RunPair:
    before, after, part = pair.before, pair.after, pair.slice
    differences = (difference(before, after, m, part.topics, warnings) for m in measures)
    gained, lost = changes(before, after, list(dict.fromkeys(measures.values())))
    reordered = reorderings(before.answers, after.answers, after.queries)
    return RunPair(
        before=before.name,
        after=after.name,
        slice=part.values,
        differences=tuple(filter(None, differences)),
        gained=tuple(change for change in gained if change.topic in part),
        lost=tuple(change for change in lost if change.topic in part),
        reordered=tuple(topic for topic in reordered if topic.topic in part),
        gate=tuple(checks.gating),
    )


def _with_readings(
    pairs: Sequence[RunPair],
    checks: Sequence[Checks],
    measures: Mapping[Measure, str],
    margin: float | None,
) -> tuple[RunPair, ...]:
    """Correct all p-values together, and say what each difference means."""
    corrected = iter(holm([found.p for pair in pairs for found in pair.differences]).tolist())
    by_name, finished = {measure.name: measure for measure in measures}, []
    for pair, checked in zip(pairs, checks, strict=True):
        gating = {check.measure: check for check in checked.gating}
        fallen = {check.measure: check for check in checked.others if check.outcome == "failed"}
        tolerated = {c.measure: c for c in checked.others if margin and c.outcome == "passed"}
        failed = any(check.outcome == "failed" for check in checked.gating)
        differences = []
        for found in pair.differences:
            found = found.model_copy(update={"p_corrected": next(corrected)})
            check = (tolerated | fallen | gating).get(found.measure)
            text = reading(found, by_name[found.measure], check, margin or 0, failed)
            differences.append(found.model_copy(update={"reading": text}))
        worse = {d.measure for d in differences if d.reading == "worse"}
        also_fell = tuple(c for c in checked.others if c.measure in fallen.keys() | worse)
        changed = {"differences": tuple(differences), "also_fell": also_fell}
        finished.append(pair.model_copy(update=changed))
    return tuple(finished)
