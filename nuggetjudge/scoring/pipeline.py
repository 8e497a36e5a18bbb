"""From options to scores: read, plan, judge and summarise."""

from collections.abc import Sequence
from dataclasses import replace

from nuggetjudge.benchmark.rules import made_fair
from nuggetjudge.benchmark.settings import settings_of
from nuggetjudge.benchmark.versions import check_judges, check_primary, check_versions
from nuggetjudge.data.io.rows import Source
from nuggetjudge.engines import LOCAL, make_engine
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.judges.base import Judge
from nuggetjudge.judges.inputs import inputs_for
from nuggetjudge.judges.registry import load_judges
from nuggetjudge.options.score import ScoringOptions
from nuggetjudge.records.benchmark import Benchmark
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.summary import Summary
from nuggetjudge.records.tasks import Usage
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.aggregate import count_statuses
from nuggetjudge.scoring.cautions import warn_of_own_references
from nuggetjudge.scoring.judging import estimated, judged_answers
from nuggetjudge.scoring.leaderboard import Leaderboard
from nuggetjudge.scoring.pages import with_pages
from nuggetjudge.scoring.plan import plan, traits_of
from nuggetjudge.scoring.signature import signature_of
from nuggetjudge.scoring.trust import CalibrationStore


def score_runs(
    runs: Source,
    options: ScoringOptions,
    *,
    benchmark: Benchmark | None = None,
    engine: Engine | None = None,
    dry_run: bool = False,
) -> Scores:
    """With a `benchmark`, the options must be those that `under` gives for it.

    A caller that scores often passes its own `engine`, which stays loaded.
    """
    warnings, policy = Warnings(), options.unjudged or "exclude"
    if not (engine or options.use_labels):
        engine = make_engine(options.model, options)
    named = options.only or ()
    judges = load_judges(options.judge_rubric, warnings, traits_of(engine), options.judge, named)
    # A judge that --judge adds runs beside those that --only names, except under a benchmark.
    only = [*named, *(j.name for j in judges if j.origin and not benchmark)] if named else None
    wanted = [judge for judge in judges if not only or judge.name in only]
    if only and not benchmark:
        wanted += [judge for judge in judges if judge.part_of in only and judge not in wanted]
    if benchmark:
        check_judges(benchmark, wanted)
    inputs = _inputs(runs, options, wanted, benchmark, dry_run, warnings)
    assignments = plan(judges, inputs, engine, only, warnings)
    running = [assignment.judge for assignment in assignments]
    warn_of_own_references(inputs, warnings)
    primary = benchmark.primary if benchmark else None
    signatures = {
        a.judge.name: signature_of(a.judge, a.topics, engine, inputs, policy) for a in assignments
    }
    if benchmark:
        check_primary(benchmark.primary, running, inputs)
        check_versions(benchmark, running, signatures, inputs, warnings)
    if dry_run:
        estimate = Summary(
            signature={name: str(signature) for name, signature in signatures.items()},
            ranked_by=primary or running[0].headline_for(inputs)[0],
            provisional=True,
            unjudged=policy,
            leaderboard=(),
            judges={},
            counts=count_statuses([]),
            usage=estimated(assignments, inputs, engine) if engine else Usage(),
            warnings=tuple(warnings),
        )
        return Scores(estimate, [], [], inputs)
    board = Leaderboard(assignments, inputs, policy, primary)
    for answer, judged in judged_answers(assignments, inputs, engine):
        board.add(answer, judged)
    result = board.scores(engine, warnings)
    if engine is None:
        return replace(result, settings=settings_of(options, running, None))
    store = CalibrationStore(cache_root(options.cache_dir))
    summary = store.attach(result.summary, running, engine, options.judge_rubric or {})
    model = getattr(options.model, "name", options.model) or LOCAL
    return replace(result, summary=summary, settings=settings_of(options, running, str(model)))


def _inputs(
    runs: Source,
    options: ScoringOptions,
    judges: Sequence[Judge],
    benchmark: Benchmark | None,
    dry_run: bool,
    warnings: Warnings,
) -> Inputs:
    root = cache_root(options.cache_dir)
    inputs = inputs_for(runs, options, benchmark is not None, root, warnings)
    if benchmark:
        inputs = made_fair(inputs, benchmark, judges, options.passages, warnings)
    inputs = with_pages(inputs, options, root, warnings, dry_run)
    for judge in judges:
        inputs = judge.prepare(inputs, options, root, warnings)
    return inputs
