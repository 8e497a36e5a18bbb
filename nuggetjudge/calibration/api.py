"""`calibrate`, as Python and the command line both call it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Unpack

from pydantic import Field

from nuggetjudge.calibration.labels.files import compare_files
from nuggetjudge.calibration.studies import study_named
from nuggetjudge.calibration.studies.base import Setup
from nuggetjudge.data import output
from nuggetjudge.data.io.files import write_files
from nuggetjudge.data.io.rows import Source
from nuggetjudge.engines import LOCAL, make_engine
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.engines.options import EngineOptions, Names, Positive, Seed
from nuggetjudge.records.calibration import Calibration
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.report.api import page_for
from nuggetjudge.scoring.api import check_output
from nuggetjudge.scoring.calling import asynchronous, command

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
    if human is not None and judged is not None:
        if sample or repeats > 1 or probes:
            raise InputError(
                "--sample, --repeats and --probes need a study, since they ask a model"
            )
        findings = compare_files(human, judged, only or (), resamples, seed, warnings)
    else:
        kind = study_named(study or "")
        rubrics = {
            judge: [str(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
            for judge, paths in (judge_rubric or {}).items()
        }
        engines = _engines(model, options)
        setup = Setup(engines, options, rubrics, sample, repeats, probes, resamples, seed, warnings)
        findings = kind(setup).run(dry_run)
    result = findings.calibration(study, resamples, seed, warnings)
    if folder:
        files: dict[str, Iterable[str]] = {
            name: output.judgment_lines(judgments) for name, judgments in findings.judgments.items()
        }
        files[output.CALIBRATION] = [result.model_dump_json(indent=1), "\n"]
        write_files(folder, {output.REPORT: page_for(folder, result), **files})
    return result


acalibrate = asynchronous(calibrate)


def _engines(models: Sequence[str] | None, options: EngineOptions) -> list[Engine]:
    budget = Budget(options.get("max_cost"))
    names: list[str | None] = [*models] if models else [None]
    if options.get("cascade") is not None:
        names.append(LOCAL)  # Alone too, which shows what lower thresholds would give.
    return [make_engine(name, options, budget) for name in dict.fromkeys(names)]
