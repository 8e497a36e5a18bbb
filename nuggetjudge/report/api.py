"""`report`, and the page that `score` and `calibrate` write with their other files."""

from collections.abc import Iterator
from pathlib import Path

from nuggetjudge.data import output
from nuggetjudge.data.io.writing import write_files
from nuggetjudge.options.function import public
from nuggetjudge.options.report import ReportOptions
from nuggetjudge.records.calibration import FORMAT_VERSION, Calibration
from nuggetjudge.records.errors import InputError, log
from nuggetjudge.report.html.page import render
from nuggetjudge.results.scores import Scores


@public(ReportOptions)
def build_report(options: ReportOptions) -> Path:
    """Write `report.html` anew from the files that `score` or `calibrate` left in a folder."""
    folder = Path(options.folder).expanduser()
    scores, calibration = _scores_in(folder), _calibration_in(folder)
    if scores is None and calibration is None:
        problem = f"there is no {output.SUMMARY} or {output.CALIBRATION} in it"
        raise InputError(
            problem if folder.is_dir() else "no such folder",
            where=str(folder),
            fix="Name the --out folder of score or calibrate",
        )
    write_files(folder, {output.REPORT: render(scores, calibration, (), options.answers_mb)})
    return folder / output.REPORT


def page_for(folder: Path, result: Scores | Calibration) -> Iterator[str]:
    """The page of a result that is about to be written, with the other kind if it is there."""
    scores = result if isinstance(result, Scores) else None
    calibration = result if isinstance(result, Calibration) else None
    notes = []
    try:
        scores, calibration = scores or _scores_in(folder), calibration or _calibration_in(folder)
    except InputError as error:  # A damaged older file must not cost a finished result.
        notes.append(f"Left out of the report: {error}")
        log.warning("%s", notes[0])
    return render(scores, calibration, notes)


def _scores_in(folder: Path) -> Scores | None:
    return Scores.load(folder) if (folder / output.SUMMARY).exists() else None


def _calibration_in(folder: Path) -> Calibration | None:
    path = folder / output.CALIBRATION
    return output.read_json(path, Calibration, FORMAT_VERSION) if path.exists() else None
