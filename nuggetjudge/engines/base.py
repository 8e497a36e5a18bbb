"""What every engine provides, and the cache and workers that those which do the work share."""

import pickle
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from nuggetjudge.engines.cache import VerdictCache
from nuggetjudge.engines.cluster.pool import Pool, WorkerLost
from nuggetjudge.engines.cluster.remote import Job
from nuggetjudge.engines.cluster.scheduler import check_address
from nuggetjudge.engines.workers import map_with_progress
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import EngineError, InputError, Warnings
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Classify, Failure, Generate, Outcome, Task, Usage, Verdict

_MOST_WORKERS_LOST = 8
_USE_AN_LLM = "An LLM can: name one with --model, such as --model openai/gpt-5.4-mini"


class Engine:
    """Answers tasks with verdicts. An engine of your own implements `solve`."""

    name: str = ""
    """For the signature and the judgments. The default is the name of the class."""
    version: str | None = None
    """Set it to have verdicts cached, and change it whenever they could change."""
    tasks: Collection[type[Task]] = (Classify, Generate)
    """The kinds of task that it can do."""
    relations: Collection[str] | None = None
    """If it cannot follow instructions: the `relation` of the rubrics that it can judge."""
    llm = False
    """It follows a rubric's instructions, so judges may ask it anything."""
    workers = 1
    """How many threads may be in `solve` at once."""
    baseline = False
    searches = False
    """It searches a long text by itself, so judges should pass texts whole."""
    threshold: float | None = None
    """In a cascade, the probability below which a verdict is asked of the second engine."""

    def solve(self, task: Any, /) -> Sequence[Verdict | Failure | str]:
        """For each of the task's items a verdict, or just the name of a label of its rubric."""
        raise NotImplementedError(f"{type(self).__name__} has no method `solve`")

    def answer(self, tasks: Sequence[Task]) -> list[Outcome]:
        """A whole round. Several threads may call this at once."""
        raise NotImplementedError

    def estimate(self, tasks: Sequence[Task]) -> Usage:
        return Usage(tasks=len(set(tasks)))

    def load(self) -> None:
        """Load what is heavy now, and not at the first task."""

    @property
    def usage(self) -> Usage:
        return Usage()

    @property
    def flags(self) -> list[str]:
        """The command line's way to name this engine."""
        return ["--model", self.name]

    def signature(self, rubric: Rubric) -> dict[str, str]:
        """All about the engine that changes a verdict, and no secret."""
        return {"model": self.name} | ({"engine": str(self.version)} if self.version else {})

    def identity(self, rubric: Rubric) -> dict[str, str]:
        """The signature, and what else tells this engine from another, such as its address."""
        return self.signature(rubric)

    def knows(self, rubric: Rubric) -> bool:
        return self.relations is None or rubric.relation in self.relations

    def trained_on(self, rubric: Rubric) -> frozenset[str]:
        """The topics, as in `Classify.topic`, whose labels its weights saw. Studies omit them."""
        return frozenset()

    def can(self, task: Task) -> bool:
        return type(task) in self.tasks and self.knows(task.rubric)

    def check(self, rubric: Rubric, warnings: Warnings) -> None:
        """Refuse, or warn of, a rubric that this engine cannot follow, before anything is spent."""
        if not self.knows(rubric):
            known = " or ".join(sorted(self.relations or ()))
            raise InputError(
                f"the engine {self.name} cannot follow the rubric '{rubric.name}': it reads no "
                f"instructions, and judges only rubrics whose `relation` is {known}",
                fix=_USE_AN_LLM,
            )

    def require(self, *kinds: type[Task]) -> None:
        """Refuse a kind of task that this engine cannot do."""
        for kind in kinds:
            if kind not in self.tasks:
                raise InputError(f"the engine {self.name} cannot {kind.purpose}", fix=_USE_AN_LLM)


class Wrapper(Engine):
    """An engine that leaves everything to another, except what a subclass overrides."""

    def __init__(self, inner: Engine) -> None:
        self.inner = inner
        self.name, self.tasks, self.relations = inner.name, inner.tasks, inner.relations
        self.llm, self.baseline, self.searches = inner.llm, inner.baseline, inner.searches

    def answer(self, tasks: Sequence[Task]) -> list[Outcome]:
        return self.inner.answer(tasks)

    def estimate(self, tasks: Sequence[Task]) -> Usage:
        return self.inner.estimate(tasks)

    def load(self) -> None:
        self.inner.load()

    @property
    def usage(self) -> Usage:
        return self.inner.usage

    @property
    def flags(self) -> list[str]:
        return self.inner.flags

    def signature(self, rubric: Rubric) -> dict[str, str]:
        return self.inner.signature(rubric)

    def identity(self, rubric: Rubric) -> dict[str, str]:
        return self.inner.identity(rubric) | self.signature(rubric)

    def knows(self, rubric: Rubric) -> bool:
        return self.inner.knows(rubric)

    def trained_on(self, rubric: Rubric) -> frozenset[str]:
        return self.inner.trained_on(rubric)

    def check(self, rubric: Rubric, warnings: Warnings) -> None:
        self.inner.check(rubric, warnings)


class Solver(Engine):
    """An engine that does its own work: each distinct task once, and never again after that."""

    def __init__(
        self, cache: VerdictCache | None, progress: bool | None, cluster: str | None = None
    ) -> None:
        if cluster is not None:
            check_address(cluster)
        self.cache, self.progress, self.cluster = cache, progress, cluster
        self._usage, self._usage_lock = Usage(), threading.Lock()
        self._prepared, self._preparing = False, threading.Lock()
        self._one_round = threading.Lock()

    def solve(self, task: Any, /) -> Outcome:
        """Answer one task. Several threads call this at once."""
        raise NotImplementedError

    def prepare(self) -> None:
        """Load what is heavy. Called once, and only when something is not in the cache."""

    def recipe(self) -> Callable[[], "Solver"]:
        """How a cluster's worker makes this solver. It is pickled, and so holds no secret."""
        raise InputError(
            f"the engine {self.name} cannot run on a cluster", fix="Leave out --cluster"
        )

    def worker_identity(self, rubric: Rubric) -> dict[str, str]:
        """What must be the same on a cluster's worker as here."""
        return self.identity(rubric)

    def expected_usage(self, tasks: Sequence[Task]) -> Usage:
        return Usage()

    @property
    def usage(self) -> Usage:
        return self._usage

    def spend(self, usage: Usage) -> None:
        with self._usage_lock:
            self._usage += usage

    def load(self) -> None:
        with self._preparing:
            if not self._prepared:
                self.prepare()
                self._prepared = True

    def estimate(self, tasks: Sequence[Task]) -> Usage:
        known = self._recall_round(tasks)
        todo = [_unanswered(task, found) for task, found in known.items() if None in found]
        counts = Usage(tasks=len(known), cached=len(known) - len(todo))
        return counts + self.expected_usage(todo) if todo else counts

    def answer(self, tasks: Sequence[Task]) -> list[Outcome]:
        known = self._recall_round(tasks)
        outcomes: dict[Task, Outcome] = {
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
                    finish=self._close_cache,
                )
            outcomes.update(zip(todo, solved, strict=True))
        self._close_cache()
        return [outcomes[task] for task in tasks]

    def settle(self, task: Task) -> Outcome:
        """Solve the items that the cache lacks, and store them at once, so a kill loses nothing."""
        known = self.recall(task)
        if None not in known:
            return tuple(filter(None, known))
        outcome = (self.solve_on_cluster if self.cluster else self.solve)(_unanswered(task, known))
        if any(known):
            fresh = iter(outcome)
            outcome = tuple(verdict or next(fresh) for verdict in known)
        verdicts = [result if isinstance(result, Verdict) else None for result in outcome]
        if verdicts != known:
            self.store(task, verdicts)
        return outcome

    def store(self, task: Task, verdicts: Sequence[Verdict | None]) -> None:
        if self.cache:
            self.cache.put(self.key(task), verdicts)

    def key(self, task: Task) -> str:
        return digest([self.identity(task.rubric), task.rubric.hash, task.content()], 64)

    def solve_on_cluster(self, task: Task) -> Outcome:
        for _ in range(_MOST_WORKERS_LOST):
            with suppress(WorkerLost):
                outcome: Outcome = self.on_worker("solve", task.rubric, task)
                return outcome
        raise EngineError(
            f"{_MOST_WORKERS_LOST} workers of {self.cluster} were lost on one task. See their "
            "logs; they may need a higher --memory-limit."
        )

    def on_worker(self, method: str, rubric: Rubric, *arguments: object) -> Any:
        """Call a method of a worker's copy of this solver."""
        recipe = pickle.dumps(self.recipe())
        return self._pool.run(Job(recipe, rubric, self.worker_identity(rubric), method, arguments))

    @contextmanager
    def _ready(self) -> Iterator[int | Callable[[], int]]:
        """Get ready for a round, and say on how many threads it runs."""
        if self.llm or not self.cluster:  # Only the workers need a local model.
            self.load()
        if not self.cluster:
            yield self.workers
            return
        requests = self.workers if self.llm else None
        with self._one_round, Pool(self.cluster, requests) as self._pool:
            yield self._pool.places

    def _recall_round(self, tasks: Sequence[Task]) -> dict[Task, list[Verdict | None]]:
        self.require(*{type(task) for task in tasks})
        return {task: self.recall(task) for task in dict.fromkeys(tasks)}

    def recall(self, task: Task) -> list[Verdict | None]:
        found = self.cache.get(self.key(task)) if self.cache else None
        if isinstance(task, Generate):  # It is answered whole, or not at all.
            return found or [None]
        return found if found and len(found) == len(task.items) else [None] * len(task.items)

    def _close_cache(self) -> None:
        if self.cache:
            self.cache.close()


def _unanswered(task: Task, known: Sequence[Verdict | None]) -> Task:
    if not any(known):
        return task
    return task.about(item for item, found in zip(task.items, known, strict=True) if found is None)
