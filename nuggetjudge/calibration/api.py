"""`calibrate`, as Python and the command line both call it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Unpack

from pydantic import Field

from nuggetjudge.calibration.from_files import compare_files
from nuggetjudge.calibration.from_study import Rater, StudyRun
from nuggetjudge.calibration.right_or_wrong import exact_match
from nuggetjudge.calibration.sides import Side
from nuggetjudge.calibration.studies import load_study, study_named, trial
from nuggetjudge.calibration.whole import WHOLE_STUDIES, run_whole_study
from nuggetjudge.calibration.whole.base import Setting
from nuggetjudge.data import output
from nuggetjudge.data.io.files import write_files
from nuggetjudge.data.io.rows import Source
from nuggetjudge.engines import LOCAL, make_engine
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.cascade import Cascade
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.engines.options import EngineOptions, Names, Positive, Seed
from nuggetjudge.records.calibration import Calibration, RaterAgreement, StoredCalibration
from nuggetjudge.records.errors import InputError, Warnings, log
from nuggetjudge.records.tasks import Usage
from nuggetjudge.report.api import page_for
from nuggetjudge.scoring.api import check_output
from nuggetjudge.scoring.calling import asynchronous, command
from nuggetjudge.scoring.plan import load_judges
from nuggetjudge.scoring.trust import CalibrationStore

_PROBES_OF_A_KIND = 50
RubricFiles = Mapping[str, Path | str | Sequence[Path | str]]


@command("calibrate")
def calibrate(
    study: str | None = None,
    *,
    out: Path | str | None = None,
    human: Source | None = None,
    judged: Source | None = None,
    only: Names | None = None,
    model: Names | None = None,
    judge_rubric: RubricFiles | None = None,
    sample: Positive | None = None,
    repeats: Positive = 1,
    probes: Annotated[int, Field(ge=0)] | None = None,
    resamples: Annotated[int, Field(ge=20, le=100_000)] = 1000,
    seed: Seed = 0,
    dry_run: bool = False,
    **options: Unpack[EngineOptions],
) -> Calibration:
    """Measure how far a judge agrees with people.

    Name a `study` to have each `model`, with each of the rubrics in `judge_rubric`, judge its
    data. Or give two sets of labels, `human` and `judged`. After a dry run the result holds no
    statistics, and its `usage` is the estimate.
    """
    warnings = Warnings()
    if (study is None) == (human is None and judged is None) or (human is None) != (judged is None):
        raise InputError("name a study, or give both --human and --judged", fix="Not both ways")
    folder = None if out is None or dry_run else Path(out).expanduser()
    if folder:
        check_output(folder, [output.CALIBRATION, output.REPORT], [human, judged])
        if study and any((folder / name).exists() for name in (output.SUMMARY, output.BATTLE)):
            problem = "it holds a scoring or a battle, whose judgments a study would overwrite"
            raise InputError(problem, where=str(folder), fix="Choose another --out")
    files: dict[str, Iterable[str]] = {}
    if human is not None and judged is not None:
        if sample or repeats > 1 or probes:
            raise InputError(
                "--sample, --repeats and --probes need a study, since they ask a model"
            )
        result = compare_files(human, judged, only, resamples, seed, warnings)
    elif study in WHOLE_STUDIES:
        if repeats > 1 or probes or judge_rubric:
            raise InputError(f"the study {study} takes no --repeats, --probes or --judge-rubric")
        setting = Setting(_engines(model, options), options, sample, resamples, seed, warnings)
        result = run_whole_study(study, setting, dry_run)
    else:
        name = study or ""
        chosen, root = study_named(name), cache_root(options.get("cache_dir"))
        raters = _raters(chosen.judge, model, judge_rubric or {}, options, warnings)
        answers = load_study(chosen, root, warnings)
        if sample:
            answers = trial(answers, sample, seed)
            warnings.add(
                "This is a sample: each run's mean is over few answers, so taus say little."
            )
        if probes is None:
            probes = min(_PROBES_OF_A_KIND, sample // 20) if sample else _PROBES_OF_A_KIND
        run = StudyRun(
            chosen, answers, repeats=repeats, probes=probes, resamples=resamples, seed=seed
        )
        run.describe(warnings)
        found, baselines, usage = (
            _dry(run, raters) if dry_run else _judge(run, raters, files, warnings)
        )
        result = Calibration(
            **dict(found[0]),
            study=name,
            headline=run.comparison.headline,
            others=tuple(found[1:]),
            baselines=baselines,
            published=chosen.published,
            resamples=resamples,
            seed=seed,
            usage=usage,
            warnings=tuple(warnings),
        )
        for rater, own in zip(raters, found, strict=False):
            if own.labels.kappa.value is not None and not own.counts["failed"]:
                CalibrationStore(root).keep(rater.judge, rater.engine, _stored(result, own))
    if folder:
        files[output.CALIBRATION] = [result.model_dump_json(indent=1), "\n"]
        write_files(folder, {output.REPORT: page_for(folder, result), **files})
    return result


acalibrate = asynchronous(calibrate)
_Outcome = tuple[list[RaterAgreement], dict[str, RaterAgreement], Usage]


def _engines(models: Sequence[str] | None, options: EngineOptions) -> list[Engine]:
    budget = Budget(options.get("max_cost"))
    names: list[str | None] = [*models] if models else [None]
    if options.get("cascade") is not None:
        names.append(LOCAL)  # Alone too, which shows what lower thresholds would give.
    return [make_engine(name, options, budget) for name in dict.fromkeys(names)]


def _raters(
    judge_name: str,
    models: Sequence[str] | None,
    rubrics: RubricFiles,
    options: EngineOptions,
    warnings: Warnings,
) -> list[Rater]:
    given = rubrics.get(judge_name, ["default"])
    if rubrics and judge_name not in rubrics:
        warnings.add(f"This study is of the judge {judge_name}, so --judge-rubric is not used.")
    paths = [given] if isinstance(given, str | Path) else given
    raters = []
    for engine in _engines(models, options):
        for path in dict.fromkeys(map(str, paths)):
            files = {} if path == "default" else {judge_name: path}
            (judge,) = (j for j in load_judges(files, warnings) if j.name == judge_name)
            engine.check(judge.rubric, warnings)
            raters.append(Rater(f"{engine.name} + {path}" if files else engine.name, judge, engine))
            log.info("%s: judged by %s", judge_name, raters[-1].name)
    return raters


def _dry(run: StudyRun, raters: Sequence[Rater]) -> _Outcome:
    nothing = run.comparison.resampler.labels([])[0]
    empty = RaterAgreement(rater=raters[0].name, labels=nothing, measures={})
    return [empty], {}, sum(map(run.estimate, raters), Usage())


def _judge(
    run: StudyRun, raters: Sequence[Rater], files: dict[str, Iterable[str]], warnings: Warnings
) -> _Outcome:
    """Also adds the labels of each side to `files`."""
    judgments = [run.judge(rater) for rater in raters]
    overlap, first = run.overlap(), Side(raters[0].name).add(judgments[0])
    local = [
        Side(LOCAL).add(own)
        for r, own in zip(raters, judgments, strict=True)
        if r.engine.name == LOCAL
    ]
    found = []
    files[output.HUMAN] = output.judgment_lines(run.human.judgments.values())
    for index, (rater, own) in enumerate(zip(raters, judgments, strict=True)):
        rivals = [*([] if rater.engine.baseline else [overlap]), *([first] if index else [])]
        found.append(run.evaluate(rater, own, rivals, warnings))
        if local and rater.engine.name != LOCAL and not rater.engine.baseline:
            up_to = rater.engine.threshold if isinstance(rater.engine, Cascade) else 1
            curve = run.comparison.cascade(local[0], Side(rater.name).add(own), up_to)
            found[-1] = found[-1].model_copy(update={"cascade": curve})
        files[f"judgments-{index + 1}.jsonl" if index else output.JUDGMENTS] = (
            output.judgment_lines(own)
        )
    baselines = {
        "overlap": run.comparison.evaluate(overlap),
        "length": run.comparison.length_baseline(),
    }
    if run.right_or_wrong:
        baselines["exact_match"] = run.comparison.evaluate(
            exact_match(run.comparison.cases.values())
        )
    return found, baselines, sum((engine.usage for engine in {r.engine for r in raters}), Usage())


def _stored(result: Calibration, rater: RaterAgreement) -> StoredCalibration:
    return StoredCalibration(
        study=result.study or "",
        n=rater.labels.n,
        kappa=rater.labels.kappa,
        measure=result.headline,
        tau_run=rater.measures[result.headline].tau_run if result.headline else None,
    )
