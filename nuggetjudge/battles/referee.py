"""What draws the matches, and decides those in which both runs have an answer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from heapq import nsmallest
from itertools import combinations
from pathlib import Path

from nuggetjudge.engines.base import Engine
from nuggetjudge.judges.pairwise import Match
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.tasks import Usage

RubricFiles = Mapping[str, Path | str]


class Referee(ABC):
    topics: tuple[str, ...]
    decided_by: str

    def __init__(self, inputs: Inputs, engine: Engine, warnings: Warnings) -> None:
        self.inputs, self.engine, self.warnings = inputs, engine, warnings

    def matches(self, most: int | None = None, seed: int = 0) -> list[Match]:
        """All pairs of runs on each topic, or `most` of them."""
        given = {(answer.run, answer.topic): answer for answer in self.inputs.answers}
        runs, found = self.inputs.runs, []
        for topic in self.topics:
            answers = {
                run: given.get((run, topic)) or Answer(run=run, topic=topic, skipped=True)
                for run in runs
            }
            pairs = [(topic, *pair) for pair in combinations(runs, 2)]
            if most:
                pairs = sorted(nsmallest(most, pairs, key=lambda pair: digest([seed, pair])))
            for _, run, other in pairs:
                query = self.inputs.query(answers[run]) or self.inputs.query(answers[other])
                found.append(Match(answers[run], answers[other], query))
        return found

    @abstractmethod
    def estimate(self, matches: Sequence[Match]) -> Usage: ...

    @abstractmethod
    def decide(self, matches: Sequence[Match]) -> list[Judgment]: ...

    @abstractmethod
    def fields(self, judgments: Sequence[Judgment]) -> dict[str, str]:
        """For the signature."""

    def other_signatures(self) -> dict[str, str]:
        return {}
