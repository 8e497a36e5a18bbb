"""Keep what studies found, so that every score can say how far its judge was trusted."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from nuggetjudge.data.io.writing import write_files
from nuggetjudge.data.output import read_json
from nuggetjudge.engines.base import Engine
from nuggetjudge.judges.base import Judge
from nuggetjudge.records.base import digest
from nuggetjudge.records.calibration import FORMAT_VERSION, StoredCalibration
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.summary import Summary

SHIPPED = Path(__file__).with_name("calibrations")
"""Those of the built-in engines, written by `make agreement`."""


class CalibrationStore:
    def __init__(self, cache_root: Path) -> None:
        self.folder = cache_root / "calibrations"

    def find(self, judge: Judge, engine: Engine) -> dict[str, StoredCalibration]:
        """By study, the calibration on most labels."""
        found: dict[str, StoredCalibration] = {}
        for folder in (SHIPPED, self.folder):
            for path in sorted(folder.glob(f"{_key(judge, engine)}-*.json")):
                with suppress(InputError):  # A damaged note must not cost a finished scoring.
                    stored = read_json(path, StoredCalibration, FORMAT_VERSION)
                    if stored.n >= found.get(stored.study, stored).n:
                        found[stored.study] = stored
        return found

    def keep(self, judge: Judge, engine: Engine, result: StoredCalibration) -> None:
        if result.n >= self.find(judge, engine).get(result.study, result).n:
            self.write(judge, engine, result)

    def write(self, judge: Judge, engine: Engine, result: StoredCalibration) -> None:
        name = f"{_key(judge, engine)}-{result.study}.json"
        write_files(self.folder, {name: [result.model_dump_json(), "\n"]})

    def attach(
        self,
        summary: Summary,
        judges: Sequence[Judge],
        engine: Engine,
        rubric_files: Mapping[str, Path | str],
    ) -> Summary:
        described = dict(summary.judges)
        for judge in (judge for judge in judges if not judge.decided_by):
            words = ["nuggetjudge", "calibrate", judge.study or "", *engine.flags]
            if judge.name in rubric_files:
                words += ["--judge-rubric", f"{judge.name}={rubric_files[judge.name]}"]
            found = sorted(self.find(judge, engine).values(), key=lambda c: c.study != judge.study)
            update = {
                "calibrations": tuple(found),
                "calibrate_with": None
                if found or not judge.study
                else shlex.join([*words, "--out", "calibration"]),
            }
            described[judge.name] = summary.judges[judge.name].model_copy(update=update)
        return summary.model_copy(update={"judges": described})


def _key(judge: Judge, engine: Engine) -> str:
    identity = engine.identity(judge.rubric)
    return digest([judge.name, judge.protocol, judge.rubric.hash, identity])
