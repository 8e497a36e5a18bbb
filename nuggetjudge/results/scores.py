"""What `score` returns, and what an output folder opens as."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nuggetjudge.data.io.rows import PathLike
from nuggetjudge.data.output import ScoreRow
from nuggetjudge.judges.base import Judge, Judged
from nuggetjudge.judges.stored import stored_judge
from nuggetjudge.judges.survey import answer_at, survey
from nuggetjudge.judges.unjudged import AnswerScores
from nuggetjudge.records.benchmark import Settings
from nuggetjudge.records.errors import InputError, some
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.measure import Measure
from nuggetjudge.records.summary import Policy, Summary
from nuggetjudge.results.signature import Signature

if TYPE_CHECKING:
    import pandas as pd

JUDGMENTS_IN_MEMORY, ROWS_IN_MEMORY = 20_000, 50_000


@dataclass(frozen=True, repr=False)
class Scores:
    """A leaderboard, with the verdict behind every number."""

    summary: Summary
    """The content of `summary.json`."""
    judgments: Sequence[Judgment]
    """By judge, run and topic. Those of a large scoring stay on disk until they are read."""
    rows: Sequence[ScoreRow]
    """The rows of `scores.tsv`."""
    inputs: Inputs = field(compare=False)
    """The answers and references that were judged."""
    settings: Settings | None = field(default=None, compare=False)
    """The options that a benchmark would pin."""
    created: datetime | None = field(default_factory=lambda: datetime.now(UTC), compare=False)
    """None for a folder of release 1."""
    loaded_judges: Mapping[str, Judge] = field(default_factory=dict, compare=False)

    @property
    def complete(self) -> bool:
        """False if judgments failed or the budget ran out, so that running again will help."""
        return not self.summary.counts["failed"]

    @cached_property
    def judges(self) -> dict[str, Judge]:
        """Those that ran, with the rubrics that they used."""
        return {
            name: self.loaded_judges.get(name) or stored_judge(name, summary, self.judgments)
            for name, summary in self.summary.judges.items()
        }

    @cached_property
    def measures(self) -> dict[str, Measure]:
        return {m.name: m for judge in self.summary.judges.values() for m in judge.definitions}

    @property
    def signatures(self) -> dict[str, Signature]:
        return {name: Signature.parse(line) for name, line in self.summary.signature.items()}

    def judge_of(self, measure: str) -> Judge:
        for name, summary in self.summary.judges.items():
            if measure in summary.measures:
                return self.judges[name]
        fix = f"There are {some(self.measures, 20)}"
        raise InputError(f"there is no measure '{measure}'", fix=fix)

    def value(self, measure: str, run: str | None = None, topic: str = "all") -> float | None:
        """One score, or None if it was left out. `run` may be omitted when there is only one."""
        runs = survey(self.inputs).runs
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
        return next((row.value for row in self.rows if row[:3] == wanted), None)

    def judged(self, run: str, topic: str) -> tuple[Answer, Judged]:
        """An answer, or the stand-in for a skipped topic, and its judgments by judge."""
        answer, found = answer_at(self.inputs, run, topic), defaultdict(list)
        for place in self._places.get((run, topic), ()):
            judgment = self.judgments[place]
            found[judgment.judge].append(judgment)
        shared = [self.judgments[place] for place in self._places.get((None, topic), ())]
        for name in dict.fromkeys(judgment.judge for judgment in shared):
            items = {case.judgment.item for case in self.judges[name].cases(answer, self.inputs)}
            found[name] += [j for j in shared if j.judge == name and j.item in items]
        return answer, dict(found)

    def topic_scores(
        self, judge: str, run: str, unjudged: Policy | None = None
    ) -> Iterator[tuple[str, AnswerScores]]:
        """A judge's scores of each topic, with the bounds that unjudged items leave."""
        for topic in self.summary.judges[judge].topics:
            answer, judged = self.judged(run, topic)
            policy = unjudged or self.summary.unjudged
            yield topic, self.judges[judge].answer_scores(answer, self.inputs, judged, policy)

    def to_frame(self) -> "pd.DataFrame":
        """The rows of `scores.tsv`: run, topic, measure, value."""
        import pandas as pd

        return pd.DataFrame(list(self.rows), columns=ScoreRow._fields)

    def save(self, out: PathLike) -> None:
        from nuggetjudge.results.folder import write_scores

        write_scores(Path(out).expanduser(), self)

    @classmethod
    def load(cls, folder: PathLike) -> "Scores":
        """Open an output folder. One whose files are of different scorings is refused."""
        from nuggetjudge.results.folder import read_scores

        return read_scores(Path(folder).expanduser())

    @cached_property
    def _places(self) -> dict[tuple[str | None, str], "array[int]"]:
        places: dict[tuple[str | None, str], array[int]] = defaultdict(lambda: array("I"))
        for place, judgment in enumerate(self.judgments):
            places[judgment.run, judgment.topic].append(place)
        return dict(places)

    def __getstate__(self) -> dict[str, Any]:
        """A user's judge may not pickle. As for a folder, its declarations stand in."""
        return {k: v for k, v in vars(self).items() if k != "judges"} | {"loaded_judges": {}}

    def __repr__(self) -> str:
        rows = [
            f"  {standing.run!r}: {standing.measures[self.summary.ranked_by].value}"
            for standing in self.summary.leaderboard
        ]
        return "\n".join([f"Scores by {self.summary.ranked_by}, {self.summary.counts}", *rows])
