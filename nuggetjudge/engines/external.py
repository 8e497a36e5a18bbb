"""An engine of a user or a plug-in, given the cache and threads, and held to the rubric."""

import threading
from collections.abc import Callable

from nuggetjudge.engines.base import Engine, Solver
from nuggetjudge.engines.cache import VerdictCache
from nuggetjudge.records.errors import EngineError, Warnings, count
from nuggetjudge.records.plugins import blamed_on
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import NOTHING, Failure, Generate, Outcome, Task, Usage, Verdict


class External(Solver):
    def __init__(
        self,
        engine: Engine,
        name: str,
        origin: str,
        cache: Callable[[], VerdictCache],
        progress: bool | None,
    ) -> None:
        # Without a version, nothing would tell the cache that the engine's code was edited.
        super().__init__(cache() if engine.version else None, progress)
        self._engine, self.name, self._origin = engine, name, origin
        self.tasks, self.relations, self.workers = engine.tasks, engine.relations, engine.workers
        self.llm, self.baseline, self.searches = engine.llm, engine.baseline, engine.searches
        self._places = threading.Semaphore(self.workers)

    @property
    def usage(self) -> Usage:
        return super().usage + self._engine.usage

    def signature(self, rubric: Rubric) -> dict[str, str]:
        with blamed_on(self._origin):
            return self._engine.signature(rubric) | {"model": self.name}

    def knows(self, rubric: Rubric) -> bool:
        with blamed_on(self._origin):
            return self._engine.knows(rubric)

    def check(self, rubric: Rubric, warnings: Warnings) -> None:
        super().check(rubric, warnings)
        with blamed_on(self._origin):
            self._engine.check(rubric, warnings)

    def prepare(self) -> None:
        with blamed_on(self._origin):
            self._engine.load()

    def solve(self, task: Task) -> Outcome:
        with self._places, blamed_on(self._origin):
            given = self._engine.solve(task)
            results = [given] if given is None or isinstance(given, str | Verdict) else list(given)
        if not results if isinstance(task, Generate) else len(results) != len(task.items):
            raise EngineError(
                f"{self._origin} gave {count(len(results), 'verdict')} for a task of "
                f"{count(len(task.items), 'item')}. `solve` must return a list with one for each."
            )
        return tuple(self._checked(result, task) for result in results)

    def _checked(self, result: object, task: Task) -> Verdict | Failure:
        if isinstance(result, str):
            result = Verdict(label=result)
        labels = [*task.rubric.credits, *([NOTHING] if isinstance(task, Generate) else [])]
        if isinstance(result, Failure) or (isinstance(result, Verdict) and result.label in labels):
            return result.model_copy(update={"rater": self.name})
        raise EngineError(
            f"{self._origin} gave {getattr(result, 'label', result)!r}, which is no label of the "
            f"rubric '{task.rubric.name}' ({', '.join(task.rubric.credits)})."
        )
