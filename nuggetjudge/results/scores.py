"""What `score` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from nuggetjudge.data import output
from nuggetjudge.data.io.rows import PathLike
from nuggetjudge.records.benchmark import Settings
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.summary import Summary
from nuggetjudge.report.api import page_for
from nuggetjudge.report.html.page import Scoring

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Scores:
    """A leaderboard, with the verdict behind every number."""

    summary: Summary
    """The content of `summary.json`."""
    judgments: Sequence[Judgment]
    _rows: Sequence[output.ScoreRow]
    _inputs: Inputs = field(compare=False)
    _settings: Settings | None = field(default=None, compare=False)

    @property
    def complete(self) -> bool:
        """False if judgments failed or the budget ran out, so that running again will help."""
        return not self.summary.counts["failed"]

    def value(self, measure: str, run: str | None = None, topic: str = "all") -> float | None:
        """One score, or None if it was left out. `run` may be omitted when there is only one."""
        runs = self._inputs.runs
        if run is None and len(runs) > 1:
            raise InputError(f"there are several runs ({some(runs)})", fix="Name one with run=")
        judges = self.summary.judges.values()
        for kind, name, known in (
            ("run", run or runs[0], runs),
            ("measure", measure, [name for judge in judges for name in judge.measures]),
            ("topic", topic, ["all", *(name for judge in judges for name in judge.topics)]),
        ):
            if name not in known:
                raise InputError(f"there is no {kind} '{name}'", fix=f"There are {some(known, 20)}")
        wanted = (run or runs[0], topic, measure)
        return next((row.value for row in self._rows if row[:3] == wanted), None)

    def to_frame(self) -> "pd.DataFrame":
        """The rows of `scores.tsv`: run, topic, measure, value."""
        import pandas as pd

        return pd.DataFrame(self._rows, columns=output.ScoreRow._fields)

    def save(self, out: PathLike) -> None:
        scoring = Scoring(self.summary, self._rows, self.judgments, self._inputs)
        output.write_output(Path(out), *scoring, page_for(Path(out), scoring), self._settings)

    @classmethod
    def load(cls, folder: PathLike) -> "Scores":
        """Open an output folder."""
        folder = Path(folder)
        settings = folder / output.SETTINGS
        return cls(
            output.read_json(folder / output.SUMMARY, Summary),
            output.read_judgments(folder / output.JUDGMENTS, Warnings()),
            output.read_score_rows(folder / output.SCORES),
            output.read_json(folder / output.INPUTS, Inputs),
            output.read_json(settings, Settings) if settings.exists() else None,
        )

    def __repr__(self) -> str:
        rows = [
            f"  {standing.run!r}: {standing.measures[self.summary.ranked_by].value}"
            for standing in self.summary.leaderboard
        ]
        return "\n".join([f"Scores by {self.summary.ranked_by}, {self.summary.counts}", *rows])
