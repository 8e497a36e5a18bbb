"""One rater's judgments, or only its scores."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from nuggetjudge.data.output import ScoreRow
from nuggetjudge.judges.base import Case, Judge
from nuggetjudge.judges.pairwise import are_both_orders, over_both_orders
from nuggetjudge.judges.registry import JUDGES
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import Judgment, Key
from nuggetjudge.scoring.plan import Assignment

Judges = Mapping[str, Judge]


def default_judges() -> dict[str, Judge]:
    return {name: kind() for name, kind in JUDGES.items()}


@dataclass
class LabelSet:
    name: str
    judgments: dict[Key, Judgment] = field(default_factory=dict)
    scores: list[ScoreRow] = field(default_factory=list)
    cases: dict[Key, Case] = field(default_factory=dict)
    """The texts behind the judgments, where they are known."""
    votes: dict[Key, dict[str, Judgment]] = field(default_factory=dict)
    """By rater, the labels of each item that was labelled on the page."""
    judges: dict[str, Judge] = field(default_factory=default_judges)
    """They give the labels' scales, and turn judgments into scores."""

    @property
    def runs(self) -> set[str]:
        named = (run for j in self.judgments.values() for run in (j.run, j.other_run) if run)
        return {*named, *(row.run for row in self.scores)}

    def add(self, judgments: Iterable[Judgment]) -> Self:
        for judgment in judgments:
            if judgment.repeat:
                continue
            first = self.judgments.setdefault(judgment.key, judgment)
            if are_both_orders(first, judgment):
                self.judgments[judgment.key] = over_both_orders(first, judgment)
            elif first.label is None:
                self.judgments[judgment.key] = judgment
            elif judgment.label not in (None, first.label):
                place = ", ".join(filter(None, judgment.key))
                problem = (
                    f"one item has the labels '{first.label}' and '{judgment.label}' ({place})"
                )
                raise InputError(problem, where=self.name, fix="Give one rater's labels at a time")
        return self


def cases_of(
    inputs: Inputs, judgments: Iterable[Judgment], judges: Judges | None = None
) -> dict[Key, Case]:
    """The texts behind the judgments, and behind others of the same judges and topics."""
    topics = defaultdict(set)
    for judgment in judgments:
        topics[judgment.judge].add(judgment.topic)
    return {
        case.judgment.key: case
        for name, judge in (judges or default_judges()).items()
        if name in topics
        for answer in Assignment(judge, tuple(topics[name])).answers(inputs)
        for case in judge.cases(answer, inputs)
    }


def labelled_judgments(inputs: Inputs) -> list[Judgment]:
    """The labels inside answers, and the zeros for what runs skipped."""
    topics = tuple(sorted({answer.topic for answer in inputs.answers}))
    return [
        judgment
        for judge in default_judges().values()
        if judge.has_labels(inputs)
        for answer in Assignment(judge, topics).answers(inputs)
        for judgment in judge.from_labels(answer, inputs)
    ]
