"""Find the pairs of runs that a comparison means."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nuggetjudge.data.answers.ranked import GRADED_DEPTH
from nuggetjudge.data.io.rows import PathLike
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.summary import Standing
from nuggetjudge.results.scores import Scores


@dataclass(frozen=True, eq=False)
class Side:
    scores: Scores
    run: str
    name: str

    @property
    def standing(self) -> Standing:
        return next(own for own in self.scores.summary.leaderboard if own.run == self.run)

    @cached_property
    def judgments(self) -> list[Judgment]:
        """The run's own, and the relevance grades of the documents that it found."""
        found = {(a.topic, d) for a in self.answers for d in (a.ranking or ())[:GRADED_DEPTH]}
        return [
            j
            for j in self.scores.judgments
            if j.run == self.run or (j.run is None and (j.topic, j.item) in found)
        ]

    @cached_property
    def answers(self) -> list[Answer]:
        inputs = self.scores._inputs
        listed = None if inputs.topics is None else set(inputs.topics)
        own = (answer for answer in inputs.answers if answer.run == self.run)
        return [answer for answer in own if listed is None or answer.topic in listed]

    @cached_property
    def values(self) -> dict[str, dict[str, float]]:
        """By measure and topic."""
        found: dict[str, dict[str, float]] = defaultdict(dict)
        for row in self.scores._rows:
            if row.run == self.run and row.topic != "all":
                found[row.measure][row.topic] = row.value
        return found


def find_pairs(
    a: Scores | PathLike, b: Scores | PathLike | None, runs: Sequence[str], warnings: Warnings
) -> list[tuple[Side, Side]]:
    first, first_name, first_run = _opened(a, "A")
    second, second_name, second_run = (first, first_name, None) if b is None else _opened(b, "B")
    ours, theirs = first._inputs.runs, second._inputs.runs
    if first_run or second_run:
        runs = [first_run or _only(ours, second_run), second_run or _only(theirs, first_run)]
    if len(runs) > 1:
        names = [(runs[0], other) for other in runs[1:]]
    elif b is None:
        if (not runs and len(ours) != 2) or len(ours) < 2:
            fix = "Name a second folder, or runs as --runs BEFORE,AFTER"
            raise InputError(f"it holds the runs {some(ours, 9)}", where=first_name, fix=fix)
        baseline = runs[0] if runs else ours[0]
        names = [(baseline, other) for other in ours if other != baseline]
    elif len(ours) == len(theirs) == 1 and not runs:
        names = [(ours[0], theirs[0])]
    else:
        names = [(run, run) for run in runs or sorted({*ours} & {*theirs})]
        if not names:
            problem = f"no run's name is in both ({some(ours)}; {some(theirs)})"
            raise InputError(problem, fix="Pair them with --runs BEFORE,AFTER")
        if not runs and (alone := {*ours} ^ {*theirs}):
            warnings.add(f"These runs are in one folder only, and not compared: {some(alone)}.")
    apart = first_name != second_name
    return [
        (_side(first, first_name, before, apart), _side(second, second_name, after, apart))
        for before, after in names
    ]


def _opened(source: Scores | PathLike, default: str) -> tuple[Scores, str, str | None]:
    """The scores, their name, and the run if it is given as `FOLDER:RUN`."""
    if isinstance(source, Scores):
        if not source.summary.leaderboard:
            raise InputError("a dry run has no scores to compare", where=default)
        return source, default, None
    text = str(source)
    for at in (len(text), *(at for at, letter in enumerate(text) if letter == ":")):
        if (folder := Path(text[:at]).expanduser()).is_dir():
            return Scores.load(folder), text[:at], text[at + 1 :] or None
    if Path(text).expanduser().is_file():
        fix = "Name two output folders, or two retrieval run files"
        raise InputError("this is a file, and the other side is not", where=text, fix=fix)
    raise InputError("there is no such folder", where=text, fix="Name the --out of a `score`")


def _only(runs: Sequence[str], otherwise: str | None) -> str:
    return runs[0] if len(runs) == 1 or otherwise is None else otherwise


def _side(scores: Scores, folder: str, run: str, apart: bool) -> Side:
    if run not in (known := scores._inputs.runs):
        raise InputError(f"there is no run '{run}'", where=folder, fix=f"It has {some(known, 9)}")
    return Side(scores, run, f"{folder}:{run}" if apart else run)


def signature_changes(before: Scores, after: Scores, judges: Sequence[str]) -> list[str]:
    changes = []
    for judge in judges:
        old, new = (
            dict(part.partition("=")[::2] for part in own.summary.signature[judge].split("|"))
            for own in (before, after)
        )
        changes += [
            f"{judge}: {key} {old.get(key, 'absent')} against {new.get(key, 'absent')}"
            for key in old | new
            if old.get(key) != new.get(key)
        ]
    return changes
