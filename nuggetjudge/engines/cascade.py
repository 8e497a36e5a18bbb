"""The local judge labels everything, and an LLM relabels what it is unsure of."""

from collections.abc import Mapping, Sequence

from nuggetjudge.engines.base import Engine
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Classify, Failure, Generate, Outcome, Usage, Verdict


def is_unsure(probabilities: Mapping[str, float] | None, threshold: float) -> bool:
    """By the item alone, so that nothing else in the batch decides who judges it."""
    return probabilities is not None and max(probabilities.values()) < threshold


class Cascade(Engine):
    llm = True

    def __init__(self, first: Engine, second: Engine, threshold: float) -> None:
        self.first, self.second, self.threshold = first, second, threshold
        self.name = f"{first.name}, then {second.name}"

    @property
    def usage(self) -> Usage:
        return self.first.usage + self.second.usage

    @property
    def flags(self) -> list[str]:
        head = self.first.flags[2:]
        return [*self.second.flags, "--cascade", f"{self.threshold:g}", *head]

    def signature(self, rubric: Rubric) -> dict[str, str]:
        return self.second.signature(rubric) | self._first_stage(rubric)

    def identity(self, rubric: Rubric) -> dict[str, str]:
        return self.second.identity(rubric) | self._first_stage(rubric)

    def _first_stage(self, rubric: Rubric) -> dict[str, str]:
        first = ",".join(self.first.signature(rubric).values())
        return {"cascade": f"{self.threshold:g}", "after": first}

    def check(self, rubric: Rubric, warnings: Warnings) -> None:
        if self.first.knows(rubric):
            self.first.check(rubric, warnings)
        self.second.check(rubric, warnings)

    def estimate(self, tasks: Sequence[Classify]) -> Usage:
        """The local judge does run: it is free, and decides what would be sent."""
        return self.second.estimate(self._doubts(tasks, self._first_outcomes(tasks)))

    def answer(self, tasks: Sequence[Classify]) -> list[Outcome]:
        outcomes = self._first_outcomes(tasks)
        second = iter(self.second.answer(self._doubts(tasks, outcomes)))
        # Where the LLM fails the item is failed, so that a rerun gives what a clean run would.
        return [
            self._merged(task, outcome, next(second)) if any(map(self._sent, outcome)) else outcome
            for task, outcome in zip(tasks, outcomes, strict=True)
        ]

    def _first_outcomes(self, tasks: Sequence[Classify]) -> list[Outcome]:
        """Under a rubric that the first engine does not know, it is unsure of everything."""
        known = iter(self.first.answer([task for task in tasks if self.first.knows(task.rubric)]))
        unsure = Verdict(label="", rater=self.first.name, probabilities={"": -1})
        return [
            next(known) if self.first.knows(task.rubric) else (unsure,) * max(len(task.items), 1)
            for task in tasks
        ]

    def _merged(self, task: Classify, first: Outcome, second: Outcome) -> Outcome:
        if isinstance(task, Generate):
            return second
        relabelled = iter(second)
        return tuple(next(relabelled) if self._sent(result) else result for result in first)

    def _sent(self, result: Verdict | Failure) -> bool:
        return isinstance(result, Verdict) and is_unsure(result.probabilities, self.threshold)

    def _doubts(self, tasks: Sequence[Classify], outcomes: Sequence[Outcome]) -> list[Classify]:
        doubts: list[Classify] = []
        for task, outcome in zip(tasks, outcomes, strict=True):
            if isinstance(task, Generate):
                doubts += [task] if any(map(self._sent, outcome)) else []
            elif items := [
                item for item, r in zip(task.items, outcome, strict=True) if self._sent(r)
            ]:
                doubts.append(task.model_copy(update={"items": tuple(items)}))
        return doubts
