"""From a request to scores: read, plan, judge and summarise."""

from collections.abc import Sequence
from dataclasses import replace

from nuggetjudge.benchmark.rules import made_fair
from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.references.gold import read_gold
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.judges import judge_named
from nuggetjudge.judges.base import Rounds
from nuggetjudge.judges.inputs import read_inputs
from nuggetjudge.records.benchmark import Benchmark
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.summary import Policy, Summary
from nuggetjudge.records.tasks import Usage
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.ask import ask, estimate
from nuggetjudge.scoring.cautions import warn_of_own_references
from nuggetjudge.scoring.leaderboard import summarise, summarise_dry_run
from nuggetjudge.scoring.plan import Assignment, load_judges, plan
from nuggetjudge.scoring.primary import owner_of
from nuggetjudge.scoring.request import Request
from nuggetjudge.scoring.signature import version_of
from nuggetjudge.scoring.sources import with_pages, with_ratings
from nuggetjudge.scoring.trust import CalibrationStore


def score_request(
    runs: Source, request: Request, dry_run: bool = False, engine: Engine | None = None
) -> Scores:
    """A caller that scores often passes its own `engine`, which stays loaded."""
    warnings = Warnings()
    for name in request.only or ():
        judge_named(name)
    if not (engine or request.use_labels):
        engine = make_engine(request.model, request.options)
    rubrics, policy = request.judge_rubric or {}, request.unjudged or "exclude"
    judges = load_judges(rubrics, warnings, engine is None or engine.llm)
    inputs = _inputs(runs, request, dry_run, warnings)
    assignments = plan(judges, inputs, engine, request.only, warnings)
    running = [assignment.judge for assignment in assignments]
    if (
        engine
        and request.references.get("nuggets") is None
        and "nuggets" in (j.name for j in running)
    ):
        warnings.add("The nuggets come from the run's own file; --nuggets overrides them.")
    warn_of_own_references(inputs, warnings)
    primary = request.benchmark.primary if request.benchmark else None
    if request.benchmark:
        owner_of(request.benchmark.primary, assignments, inputs)
        planned = summarise_dry_run(assignments, inputs, engine, policy, Usage(), warnings)
        _check_versions(request.benchmark, planned)
    if dry_run:
        usage = estimate(rounds(assignments, inputs), engine) if engine else Usage()
        summary = summarise_dry_run(assignments, inputs, engine, policy, usage, warnings)
        summary = summary.model_copy(update={"ranked_by": primary or summary.ranked_by})
        return Scores(summary, [], [], inputs)
    result = run_plan(assignments, inputs, engine, policy, warnings, primary)
    summary = result.summary
    if engine:
        store = CalibrationStore(cache_root(request.options.get("cache_dir")))
        summary = store.attach(summary, running, engine, rubrics)
    return replace(result, summary=summary, _settings=request.settings())


def _inputs(runs: Source, request: Request, dry_run: bool, warnings: Warnings) -> Inputs:
    root, given = cache_root(request.options.get("cache_dir")), request.references
    gold = given.get("gold")
    holes, named = request.options.get("grade_holes", False), "relevance" in (request.only or ())
    inputs = read_inputs(
        runs,
        warnings,
        topics=given.get("topics"),
        nuggets=given.get("nuggets"),
        passages=given.get("passages"),
        gold=None if gold is None else read_gold(gold, root, warnings),
        rubric=given.get("rubric"),
        qrels=given.get("qrels"),
        search_tools=request.options.get("search_tools", ()),
        critique=request.options.get("critic") or "critic" in (request.only or ()),
        headings=request.benchmark is not None,
        grading=holes or named,
    )
    retrieval = {
        "retrieval_measures": tuple(request.options.get("measures", ())),
        "grade_holes": holes or (named and request.benchmark is not None),
        "grade_judged": named and not holes and not request.benchmark,
    }
    inputs = inputs.model_copy(update=retrieval)
    if request.benchmark:
        inputs = made_fair(inputs, request.benchmark, given.get("passages"), warnings)
    inputs = with_pages(inputs, request.options, root, warnings, dry_run)
    if not request.use_labels and (not request.only or "credibility" in request.only):
        inputs = with_ratings(inputs, request.options, root, warnings)
    return inputs


def _check_versions(benchmark: Benchmark, planned: Summary) -> None:
    for judge, line in planned.signature.items():
        pinned, found = benchmark.versions.get(judge), version_of(line)
        # A model that rejects the temperature shows that only once it is asked.
        if pinned and pinned.replace("temperature=default", "temperature=0") != found:
            differing = {*pinned.split("|")} ^ {*found.split("|")}
            what = f"{judge}: {some(differing, 6)}"
            raise InputError(
                f"this release judges otherwise than the benchmark pins ({what})",
                fix="Use the release that pinned it, or drop [versions] and score all runs again",
            )


def rounds(assignments: Sequence[Assignment], inputs: Inputs) -> list[Rounds]:
    return [work for assignment in assignments for work in assignment.rounds(inputs)]


def run_plan(
    assignments: Sequence[Assignment],
    inputs: Inputs,
    engine: Engine | None,
    policy: Policy,
    warnings: Warnings,
    primary: str | None = None,
) -> Scores:
    if engine:
        judgments = ask(rounds(assignments, inputs), engine)
    else:
        judgments = [
            judgment
            for assignment in assignments
            for answer in assignment.answers(inputs)
            for judgment in assignment.judge.from_labels(answer, inputs)
        ]
    summary, rows = summarise(assignments, judgments, inputs, engine, policy, warnings, primary)
    return Scores(summary, judgments, rows, inputs)
