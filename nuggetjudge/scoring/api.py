"""`score` and `validate`, as Python and the command line both call them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from nuggetjudge.data import output
from nuggetjudge.data.files import check_writable
from nuggetjudge.data.gold import read_gold
from nuggetjudge.data.inputs import read_inputs
from nuggetjudge.data.rows import Source, parts
from nuggetjudge.data.topics import read_topics
from nuggetjudge.data.tracks import Validation, validate_run
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.options import Names
from nuggetjudge.judges import judge_named
from nuggetjudge.judges.base import Rounds
from nuggetjudge.records.errors import InputError, Warnings, log
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.summary import Policy
from nuggetjudge.records.tasks import Usage
from nuggetjudge.scoring.aggregate import nothing_judged
from nuggetjudge.scoring.ask import ask, estimate
from nuggetjudge.scoring.calling import asynchronous, command
from nuggetjudge.scoring.cautions import warn_of_own_references
from nuggetjudge.scoring.leaderboard import summarise, summarise_dry_run
from nuggetjudge.scoring.plan import Assignment, load_judges, plan
from nuggetjudge.scoring.result import Scores
from nuggetjudge.scoring.sources import ScoreOptions, with_pages, with_ratings
from nuggetjudge.scoring.trust import CalibrationStore


@command("score")
def score(
    runs: Source,
    *,
    out: Path | str | None = None,
    topics: Source | None = None,
    nuggets: Source | None = None,
    passages: Source | None = None,
    gold: Source | None = None,
    rubric: Source | None = None,
    only: Names | None = None,
    model: str | None = None,
    use_labels: bool = False,
    judge_rubric: Mapping[str, Path | str] | None = None,
    unjudged: Policy = "exclude",
    dry_run: bool = False,
    **options: Unpack[ScoreOptions],
) -> Scores:
    """Score runs with every judge that the inputs allow.

    Each input is a path, a dict, a DataFrame or a list of these. The keywords are the options of
    `nuggetjudge score`; what is not given comes from `nuggetjudge.toml`. With `out` the files are
    written too. A dry run asks no model and writes nothing: its result has no scores, and its
    `summary.usage` is the estimate.

    >>> result = score(
    ...     {"topic_id": "1", "answer": "Tides follow the Moon."},
    ...     nuggets={"1": ["Tides follow the Moon"]},
    ...     model="lexical",
    ... )
    >>> result.value("nugget_vital")
    1.0
    """
    warnings = Warnings()
    for name in only or ():
        judge_named(name)
    folder = None if out is None or dry_run else Path(out).expanduser()
    if folder:
        check_output(folder, output.FILES, [runs, topics, nuggets, passages, gold, rubric])
        if (folder / output.HUMAN).exists() and not (folder / output.SUMMARY).exists():
            problem = "it holds a study, whose judgments a scoring would overwrite"
            raise InputError(problem, where=str(folder), fix="Choose another --out")
    engine = None if use_labels else make_engine(model, options)
    judges = load_judges(judge_rubric or {}, warnings, engine is None or engine.llm)
    root = cache_root(options.get("cache_dir"))
    golds = None if gold is None else read_gold(gold, root, warnings)
    inputs = read_inputs(
        runs, warnings, topics=topics, nuggets=nuggets, passages=passages, gold=golds, rubric=rubric
    )
    inputs = with_pages(inputs, options, root, warnings, dry_run)
    if engine and (not only or "credibility" in only):
        inputs = with_ratings(inputs, options, root, warnings)
    assignments = plan(judges, inputs, engine, only, warnings)
    if engine and nuggets is None and any(a.judge.name == "nuggets" for a in assignments):
        warnings.add("The nuggets come from the run's own file; --nuggets overrides them.")
    warn_of_own_references(inputs, warnings)
    if dry_run:
        usage = estimate(rounds(assignments, inputs), engine) if engine else Usage()
        summary = summarise_dry_run(assignments, inputs, engine, unjudged, usage, warnings)
        return Scores(summary, [], [], inputs)
    result = run_plan(assignments, inputs, engine, unjudged, warnings)
    if engine:
        store = CalibrationStore(root)
        judges = [assignment.judge for assignment in assignments]
        summary = store.attach(result.summary, judges, engine, judge_rubric or {})
        result = replace(result, summary=summary)
    if (
        folder
        and not result.complete
        and nothing_judged(result.judgments)
        and (folder / output.SUMMARY).exists()
    ):
        log.warning(
            "Nothing was judged, so the earlier results in %s are left as they were.", folder
        )
    elif folder:
        result.save(folder)
    return result


ascore = asynchronous(score)


def rounds(assignments: Sequence[Assignment], inputs: Inputs) -> list[Rounds]:
    return [a.judge.judge(answer, inputs) for a in assignments for answer in a.answers(inputs)]


def run_plan(
    assignments: Sequence[Assignment],
    inputs: Inputs,
    engine: Engine | None,
    policy: Policy,
    warnings: Warnings,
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
    summary, rows = summarise(assignments, judgments, inputs, engine, policy, warnings)
    return Scores(summary, judgments, rows, inputs)


def check_output(folder: Path, names: Sequence[str], sources: Sequence[Source | None]) -> None:
    check_writable(folder)
    written = {(folder / name).resolve() for name in names}
    for source in sources:
        for part in () if source is None else parts(source):
            if isinstance(part, Path) and part.resolve() in written:
                problem = "the results would overwrite this input"
                raise InputError(problem, where=str(part), fix="Choose another --out")


@command("validate")
def validate(run: Source, *, track: str | None = None, topics: Source | None = None) -> Validation:
    """Check one run against its track's rules. The track is detected unless it is named."""
    warnings = Warnings()
    listed = None if topics is None else read_topics(topics, warnings)
    return validate_run(run, track, listed, warnings)
