"""One engine labels everything, and a second relabels what the first is unsure of."""

from collections.abc import Sequence

from nuggetjudge.engines.base import Engine
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Generate, Outcome, Task, Usage, Verdict
from nuggetjudge.records.tasks import is_unsure as is_unsure


class Cascade(Engine):
    """A task that the first engine cannot do goes to the second whole."""

    threshold: float

    def __init__(self, first: Engine, second: Engine, threshold: float) -> None:
        self.first, self.second, self.threshold = first, second, threshold
        self.name = f"{first.name}, then {second.name}"
        self.tasks, self.relations = second.tasks, second.relations
        self.llm, self.searches = second.llm, second.searches

    @property
    def usage(self) -> Usage:
        return self.first.usage + self.second.usage

    @property
    def flags(self) -> list[str]:
        head = [] if "--head" in self.second.flags else self.first.flags[2:]
        first = ["--cascade-from", self.first.flags[1]] * (self.first.flags[1] != "local")
        return [*self.second.flags, "--cascade", f"{self.threshold:g}", *first, *head]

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

    def trained_on(self, rubric: Rubric) -> frozenset[str]:
        return self.first.trained_on(rubric) | self.second.trained_on(rubric)

    def load(self) -> None:
        self.first.load()
        self.second.load()

    def estimate(self, tasks: Sequence[Task]) -> Usage:
        """The first engine does run: it is free, and decides what would be sent."""
        doubts = map(self._doubt, tasks, self._first_outcomes(tasks))
        return self.second.estimate([task for task in doubts if task is not None])

    def answer(self, tasks: Sequence[Task]) -> list[Outcome]:
        firsts = self._first_outcomes(tasks)
        doubts = list(map(self._doubt, tasks, firsts))
        seconds = iter(self.second.answer([task for task in doubts if task is not None]))
        # Where the second fails the item is failed, so that a rerun gives what a clean run would.
        return [
            first if doubt is None else self._merged(task, first, next(seconds))
            for task, first, doubt in zip(tasks, firsts, doubts, strict=True)
        ]

    def _first_outcomes(self, tasks: Sequence[Task]) -> list[Outcome]:
        """Empty for a task that it cannot do."""
        known = iter(self.first.answer([task for task in tasks if self.first.can(task)]))
        return [next(known) if self.first.can(task) else () for task in tasks]

    def _doubt(self, task: Task, first: Outcome) -> Task | None:
        """What is left to ask of the second engine."""
        if not first:
            return task
        if not task.escalate or not any(map(self._unsure, first)):
            return None
        if isinstance(task, Generate):
            return task
        return task.about(
            item for item, r in zip(task.items, first, strict=True) if self._unsure(r)
        )

    def _merged(self, task: Task, first: Outcome, second: Outcome) -> Outcome:
        if not first or isinstance(task, Generate):
            return second
        relabelled = iter(second)
        return tuple(next(relabelled) if self._unsure(result) else result for result in first)

    def _unsure(self, result: object) -> bool:
        return isinstance(result, Verdict) and is_unsure(result.probabilities, self.threshold)
