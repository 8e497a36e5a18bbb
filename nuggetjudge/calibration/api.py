"""`calibrate`, as Python and the command line both call it."""

from collections.abc import Iterable
from pathlib import Path

from nuggetjudge.calibration.labels.files import compare_files
from nuggetjudge.calibration.studies import all_studies, study_named
from nuggetjudge.calibration.studies.base import Setup
from nuggetjudge.data import output
from nuggetjudge.data.io.writing import write_files
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.asynchronous import asynchronous
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.options.calibrate import CalibrateOptions
from nuggetjudge.options.function import public
from nuggetjudge.records.calibration import Calibration
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.report.api import page_for
from nuggetjudge.results.folder import check_output


@public(CalibrateOptions)
def calibrate(options: CalibrateOptions) -> Calibration:
    """Measure how far a judge agrees with people.

    Name a `study` to have each `model`, with each of the rubrics in `judge_rubric`, judge its
    data. Or give two sets of labels, `human` and `judged`. After a dry run the result holds no
    statistics, and its `usage` is the estimate.
    """
    study, human, judged, warnings = options.study, options.human, options.judged, Warnings()
    if (study is None) == (human is None and judged is None) or (human is None) != (judged is None):
        problem = "name a study, or give both --human and --judged"
        fix = "Not both ways" if study else f"The studies are {', '.join(all_studies())}"
        raise InputError(problem, fix=fix)
    folder = None if options.out is None or options.dry_run else Path(options.out).expanduser()
    if folder:
        judgments = [output.JUDGMENTS, output.HUMAN] if study else []
        check_output(folder, [output.CALIBRATION, output.REPORT, *judgments], [human, judged])
    if human is not None and judged is not None:
        only = options.only or ()
        findings = compare_files(human, judged, only, options.resamples, options.seed, warnings)
    else:
        kind = study_named(study or "")
        findings = kind(Setup(_engines(options), options, warnings)).run(options.dry_run)
    result = findings.calibration(study, options.resamples, options.seed, warnings)
    if folder:
        files: dict[str, Iterable[str]] = {
            name: output.judgment_lines(judgments) for name, judgments in findings.judgments.items()
        }
        files[output.CALIBRATION] = [result.model_dump_json(indent=1), "\n"]
        write_files(folder, {output.REPORT: page_for(folder, result), **files})
    return result


acalibrate = asynchronous(calibrate)


def _engines(options: CalibrateOptions) -> list[Engine]:
    budget = Budget(options.max_cost)
    models = [*options.model] if isinstance(options.model, tuple) and options.model else [None]
    if options.cascade is not None:
        models.append(options.cascade_from)  # Alone too, to show what lower thresholds would give.
    return [make_engine(model, options, budget) for model in dict.fromkeys(models)]
