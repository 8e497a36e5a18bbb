"""`report`, and the page that `score` and `calibrate` write beside their other files."""

from pathlib import Path

from nuggetjudge.data import output
from nuggetjudge.data.io.files import write_files
from nuggetjudge.data.io.rows import PathLike
from nuggetjudge.records.calibration import FORMAT_VERSION, Calibration
from nuggetjudge.records.errors import InputError, Warnings, log
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.summary import Summary
from nuggetjudge.report.html.page import Scoring, render


def build_report(folder: PathLike) -> Path:
    """Write `report.html` anew from the files that `score` or `calibrate` left in a folder."""
    folder = Path(folder).expanduser()
    scoring, calibration = _scoring_in(folder), _calibration_in(folder)
    if scoring is None and calibration is None:
        problem = f"there is no {output.SUMMARY} or {output.CALIBRATION} in it"
        raise InputError(
            problem if folder.is_dir() else "no such folder",
            where=str(folder),
            fix="Name the --out folder of score or calibrate",
        )
    write_files(folder, {output.REPORT: render(scoring, calibration)})
    return folder / output.REPORT


def page_for(folder: Path, result: Scoring | Calibration) -> bytes:
    """The page of a result that is about to be written, with the other kind if it is there."""
    scoring = result if isinstance(result, Scoring) else None
    calibration = result if isinstance(result, Calibration) else None
    notes = []
    try:
        scoring, calibration = (
            scoring or _scoring_in(folder),
            calibration or _calibration_in(folder),
        )
    except InputError as error:  # A damaged older file must not cost a finished result.
        notes.append(f"Left out of the report: {error}")
        log.warning("%s", notes[0])
    return render(scoring, calibration, notes)


def _scoring_in(folder: Path) -> Scoring | None:
    if not (folder / output.SUMMARY).exists():
        return None
    return Scoring(
        output.read_json(folder / output.SUMMARY, Summary),
        output.read_score_rows(folder / output.SCORES),
        output.read_judgments(folder / output.JUDGMENTS, Warnings()),
        output.read_json(folder / output.INPUTS, Inputs),
    )


def _calibration_in(folder: Path) -> Calibration | None:
    path = folder / output.CALIBRATION
    return output.read_json(path, Calibration, FORMAT_VERSION) if path.exists() else None
