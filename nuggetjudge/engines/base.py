"""What every engine provides, and the cache and workers that those which do the work share."""

import pickle
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from nuggetjudge.engines.cache import VerdictCache
from nuggetjudge.engines.cluster.pool import Pool, WorkerLost
from nuggetjudge.engines.cluster.remote import Job
from nuggetjudge.engines.cluster.scheduler import check_address
from nuggetjudge.engines.workers import map_with_progress
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import EngineError, Warnings
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Classify, Generate, Outcome, Usage, Verdict

_MOST_WORKERS_LOST = 8


class Engine(ABC):
    name: str
    baseline = False
    llm = False
    """It follows a rubric's instructions, so it can be asked anything."""

    @property
    @abstractmethod
    def usage(self) -> Usage: ...

    @property
    def flags(self) -> list[str]:
        """The command line's way to name this engine."""
        return ["--model", self.name]

    @abstractmethod
    def signature(self, rubric: Rubric) -> dict[str, str]:
        """All about the engine that changes a verdict, and no secret."""

    def identity(self, rubric: Rubric) -> dict[str, str]:
        """The signature, and what else tells this engine from another, such as its address."""
        return self.signature(rubric)

    def knows(self, rubric: Rubric) -> bool:
        return True

    def check(self, rubric: Rubric, warnings: Warnings) -> None:  # noqa: B027
        """Refuse, or warn of, a rubric that this engine cannot follow, before anything is spent."""

    @abstractmethod
    def estimate(self, tasks: Sequence[Classify]) -> Usage: ...

    @abstractmethod
    def answer(self, tasks: Sequence[Classify]) -> list[Outcome]: ...


class Solver(Engine):
    """An engine that does its own work: each distinct task once, and never again after that."""

    workers = 1

    def __init__(
        self, cache: VerdictCache | None, progress: bool | None, cluster: str | None = None
    ) -> None:
        if cluster is not None:
            check_address(cluster)
        self.cluster = cluster
        self._one_round = threading.Lock()
        self.cache = cache
        self.progress = progress
        self.stop = threading.Event()
        self._usage = Usage()
        self._usage_lock = threading.Lock()

    @property
    def usage(self) -> Usage:
        return self._usage

    @abstractmethod
    def solve(self, task: Classify) -> Outcome:
        """Answer one task. Several threads call this at once."""

    def prepare(self) -> None:
        """Load what is heavy. Called only when something is not in the cache."""

    def twin(self) -> Callable[[], "Solver"]:
        """How a cluster's worker makes this solver. It is pickled, and so holds no secret."""
        raise NotImplementedError

    def expected_usage(self, tasks: Sequence[Classify]) -> Usage:
        return Usage()

    def spend(self, usage: Usage) -> None:
        with self._usage_lock:
            self._usage += usage

    def estimate(self, tasks: Sequence[Classify]) -> Usage:
        known = {task: self._recall(task) for task in dict.fromkeys(tasks)}
        todo = [_unanswered(task, found) for task, found in known.items() if None in found]
        counts = Usage(tasks=len(known), cached=len(known) - len(todo))
        return counts + self.expected_usage(todo) if todo else counts

    def answer(self, tasks: Sequence[Classify]) -> list[Outcome]:
        known = {task: self._recall(task) for task in dict.fromkeys(tasks)}
        outcomes: dict[Classify, Outcome] = {
            task: tuple(filter(None, found)) for task, found in known.items() if None not in found
        }
        self.spend(Usage(tasks=len(known), cached=len(outcomes)))
        if todo := [task for task in known if task not in outcomes]:
            with self._ready() as workers:
                solved = map_with_progress(
                    self.settle,
                    todo,
                    self.name,
                    workers=workers,
                    shown=self.progress,
                    stop=self.stop,
                    finish=self._close_cache,
                )
            outcomes.update(zip(todo, solved, strict=True))
        self._close_cache()
        return [outcomes[task] for task in tasks]

    def settle(self, task: Classify) -> Outcome:
        """Solve the items that the cache lacks, and store them at once, so a kill loses nothing."""
        known = self._recall(task)
        if None not in known:
            return tuple(filter(None, known))
        outcome = (self.solve_on_cluster if self.cluster else self.solve)(_unanswered(task, known))
        if any(known):
            fresh = iter(outcome)
            outcome = tuple(verdict or next(fresh) for verdict in known)
        verdicts = [result if isinstance(result, Verdict) else None for result in outcome]
        if self.cache and verdicts != known:
            self.cache.put(self._key(task), verdicts)
        return outcome

    def solve_on_cluster(self, task: Classify) -> Outcome:
        for _ in range(_MOST_WORKERS_LOST):
            with suppress(WorkerLost):
                outcome: Outcome = self.on_worker("solve", task)
                return outcome
        raise EngineError(
            f"{_MOST_WORKERS_LOST} workers of {self.cluster} were lost on one task. See their "
            "logs; they may need a higher --memory-limit."
        )

    def on_worker(self, method: str, task: Classify, *arguments: object) -> Any:
        """The result of the twin's method."""
        recipe = pickle.dumps(self.twin())
        return self._pool.run(Job(recipe, self.identity(task.rubric), method, task, arguments))

    @contextmanager
    def _ready(self) -> Iterator[int | Callable[[], int]]:
        """Get ready for a round, and say on how many threads it runs."""
        if self.llm or not self.cluster:  # Only the workers need a local model.
            self.prepare()
        if not self.cluster:
            yield self.workers
            return
        requests = self.workers if self.llm else None
        with self._one_round, Pool(self.cluster, requests, self.stop) as self._pool:
            yield self._pool.places

    def _key(self, task: Classify) -> str:
        content = task.model_dump(exclude={"rubric", "topic"}, exclude_defaults=True)
        return digest([self.identity(task.rubric), task.rubric.hash, content], 64)

    def _recall(self, task: Classify) -> list[Verdict | None]:
        found = self.cache.get(self._key(task)) if self.cache else None
        if isinstance(task, Generate):  # It is answered whole, or not at all.
            return found or [None]
        return found if found and len(found) == len(task.items) else [None] * len(task.items)

    def _close_cache(self) -> None:
        if self.cache:
            self.cache.close()


def _unanswered(task: Classify, known: Sequence[Verdict | None]) -> Classify:
    if not any(known):
        return task
    items = tuple(item for item, verdict in zip(task.items, known, strict=True) if verdict is None)
    return task.model_copy(update={"items": items})
