"""One run of a scoring, and the pairs of runs that a comparison means."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from nuggetjudge.comparing.slices import Columns, Slice
from nuggetjudge.data.answers.ranked import GRADED_DEPTH
from nuggetjudge.data.io.rows import PathLike
from nuggetjudge.judges.unjudged import AnswerScores
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.measure import Measure
from nuggetjudge.records.summary import Standing
from nuggetjudge.results.scores import Scores


@dataclass(eq=False)
class Scoring:
    """Scores under the name that the user gave them. Only the runs asked for are kept in memory."""

    scores: Scores
    name: str
    _wanted: set[str] = field(default_factory=set)

    @property
    def runs(self) -> list[str]:
        return sorted(standing.run for standing in self.scores.summary.leaderboard)

    def run(self, run: str, qualified: bool = False) -> "ScoredRun":
        """Ask for all runs before using any, so that one pass over the files serves them all."""
        if run not in self.runs:
            fix = f"It has {some(self.runs, 9)}"
            raise InputError(f"there is no run '{run}'", where=self.name, fix=fix)
        self._wanted.add(run)
        return ScoredRun(self, run, f"{self.name}:{run}" if qualified else run)

    @cached_property
    def answers(self) -> dict[str, list[Answer]]:
        inputs, by_run = self.scores.inputs, defaultdict(list)
        listed = None if inputs.topics is None else set(inputs.topics)
        for answer in inputs.answers:
            if answer.run in self._wanted and (listed is None or answer.topic in listed):
                by_run[answer.run].append(answer)
        return by_run

    @cached_property
    def judgments(self) -> dict[str | None, list[Judgment]]:
        by_run = defaultdict(list)
        for judgment in self.scores.judgments:
            if judgment.run is None or judgment.run in self._wanted:
                by_run[judgment.run].append(judgment)
        return by_run

    @cached_property
    def values(self) -> dict[str, dict[str, dict[str, float]]]:
        """By run, measure and topic."""
        found: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
        for row in self.scores.rows:
            if row.run in self._wanted and row.topic != "all":
                found[row.run][row.measure][row.topic] = row.value
        return found


@dataclass(frozen=True, eq=False)
class ScoredRun:
    scoring: Scoring
    run: str
    name: str
    _bounds: dict[str, dict[str, AnswerScores]] = field(default_factory=dict)
    """By judge, of the topics that have unjudged items."""

    @property
    def scores(self) -> Scores:
        return self.scoring.scores

    @property
    def standing(self) -> Standing:
        return next(row for row in self.scores.summary.leaderboard if row.run == self.run)

    @property
    def answers(self) -> list[Answer]:
        return self.scoring.answers[self.run]

    @property
    def values(self) -> dict[str, dict[str, float]]:
        """By measure and topic."""
        return self.scoring.values[self.run]

    @cached_property
    def judgments(self) -> list[Judgment]:
        """Those of the run, and the relevance grades of the documents that it found."""
        found = {(a.topic, d) for a in self.answers for d in (a.ranking or ())[:GRADED_DEPTH]}
        grades = (j for j in self.scoring.judgments[None] if (j.topic, j.item) in found)
        return [*self.scoring.judgments[self.run], *grades]

    @cached_property
    def queries(self) -> dict[str, str]:
        return {answer.topic: answer.query for answer in self.answers} | self.scores.inputs.queries

    @cached_property
    def columns(self) -> Columns:
        """Those of its answers' rows, and the fields by which its judges group topics."""
        columns: dict[str, dict[str, str]] = defaultdict(dict)
        for name, judge in self.scores.judges.items():
            for topic in self.topics_of(name):
                for column, value in judge.groups(self.scores.inputs, topic).items():
                    if value:
                        columns[column][topic] = value
        for answer in self.answers:
            for column, value in answer.columns.items():
                columns[column][answer.topic] = value
        return dict(columns)

    def worst(self, judge: str, measure: Measure) -> dict[str, float]:
        """By topic, with all that is unjudged at its worst."""
        if judge not in self._bounds:
            gaps = {j.topic for j in self.judgments if j.value is None} & self.topics_of(judge)
            scores, bounds = self.scores, self._bounds.setdefault(judge, {})
            for topic in gaps:
                answer, judged = scores.judged(self.run, topic)
                scorer = scores.judges[judge]
                bounds[topic] = scorer.answer_scores(answer, scores.inputs, judged, "exclude")
        worst = dict(self.values[measure.name])
        for topic, found in self._bounds[judge].items():
            bound = (found.lowest if measure.sign > 0 else found.highest).get(measure.name)
            if bound is not None:
                worst[topic] = bound
        return worst

    def topics_of(self, judge: str) -> set[str]:
        return set(self.scores.summary.judges[judge].topics)


@dataclass(frozen=True, eq=False)
class Pair:
    before: ScoredRun
    after: ScoredRun
    slice: Slice


def within(values: dict[str, float], topics: Collection[str] | None) -> dict[str, float]:
    """The scores of a slice's topics. None is all topics."""
    return values if topics is None else {t: values[t] for t in topics if t in values}


def find_pairs(
    a: Scores | PathLike, b: Scores | PathLike | None, runs: Sequence[str], warnings: Warnings
) -> list[tuple[ScoredRun, ScoredRun]]:
    first, first_run = _opened(a, "A")
    second, second_run = (first, None) if b is None else _opened(b, "B")
    old, new = first.runs, second.runs
    if first_run or second_run:
        runs = [first_run or _only(old, second_run), second_run or _only(new, first_run)]
    if len(runs) > 1:
        names = [(runs[0], other) for other in runs[1:]]
    elif b is None:
        if (not runs and len(old) != 2) or len(old) < 2:
            fix = "Name a second folder, or runs as --runs BEFORE,AFTER"
            raise InputError(f"it holds the runs {some(old, 9)}", where=first.name, fix=fix)
        baseline = runs[0] if runs else old[0]
        names = [(baseline, other) for other in old if other != baseline]
    elif len(old) == len(new) == 1 and not runs:
        names = [(old[0], new[0])]
    else:
        names = [(run, run) for run in runs or sorted({*old} & {*new})]
        if not names:
            problem = f"no run's name is in both ({some(old)}; {some(new)})"
            raise InputError(problem, fix="Pair them with --runs BEFORE,AFTER")
        if not runs and (alone := {*old} ^ {*new}):
            warnings.add(f"These runs are in one folder only, and not compared: {some(alone)}.")
    qualified = first.name != second.name
    return [(first.run(before, qualified), second.run(after, qualified)) for before, after in names]


def _opened(source: Scores | PathLike, default_name: str) -> tuple[Scoring, str | None]:
    """The scoring, and the run if it is named as `FOLDER:RUN`."""
    if isinstance(source, Scores):
        if not source.summary.leaderboard:
            raise InputError("a dry run has no scores to compare", where=default_name)
        return Scoring(source, default_name), None
    text = str(source)
    for at in (len(text), *(at for at, letter in enumerate(text) if letter == ":")):
        if (folder := Path(text[:at]).expanduser()).is_dir():
            return Scoring(Scores.load(folder), text[:at]), text[at + 1 :] or None
    if Path(text).expanduser().is_file():
        fix = "Name two output folders, or two retrieval run files"
        raise InputError("this is a file, and the other side is not", where=text, fix=fix)
    raise InputError("there is no such folder", where=text, fix="Name the --out of a `score`")


def _only(runs: Sequence[str], otherwise: str | None) -> str:
    return runs[0] if len(runs) == 1 or otherwise is None else otherwise
