"""What runs on a worker: a copy of the caller's solver, with no cache and no budget."""

import pickle
import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

from nuggetjudge.engines.llm.secrets import redact
from nuggetjudge.records.errors import EngineError, NuggetJudgeError
from nuggetjudge.records.rubric import Rubric

_loading = threading.Lock()


class _Solver(Protocol):
    def worker_identity(self, rubric: Rubric) -> dict[str, str]: ...

    def load(self) -> None: ...


@dataclass(frozen=True)
class Job:
    """Call a method of the worker's solver."""

    recipe: bytes
    """A pickled function that makes the solver."""
    rubric: Rubric
    identity: dict[str, str]
    """That of the caller's solver, under the rubric."""
    method: str
    arguments: tuple[object, ...]


def perform(pickled: bytes, waits: bool) -> bytes:
    """Bytes both ways, so that dask does not look into them, or write answers to its log."""
    if waits:
        from distributed import secede

        secede()  # type: ignore[no-untyped-call] # So that --nthreads does not cap --concurrency.
    try:
        job: Job = pickle.loads(pickled)
        with _loading:
            solver = _made(job.recipe)
        _check(solver.worker_identity(job.rubric), job.identity)
        solver.load()
        return pickle.dumps(getattr(solver, job.method)(*job.arguments))
    except NuggetJudgeError as error:
        return pickle.dumps(EngineError(str(error)))
    except Exception as error:
        return pickle.dumps(EngineError(redact(f"{type(error).__name__}: {error}")))


@lru_cache(maxsize=8)
def _made(recipe: bytes) -> _Solver:
    solver: _Solver = pickle.loads(recipe)()
    return solver


def _check(workers: dict[str, str], callers: dict[str, str]) -> None:
    """The caller caches and signs the verdict as its own, so it must be what it would get."""
    fixes = {
        "endpoint": "Give --api-base, or set the provider's address alike on both",
        "precision": "Use a GPU on both or on neither",
    }
    for name in sorted(workers.keys() | callers.keys()):
        if (here := workers.get(name)) != (there := callers.get(name)):
            fix = fixes.get(name, "Install the same nuggetjudge on both, and restart the worker")
            raise EngineError(f"its {name} is '{here}', and the caller's is '{there}'. {fix}")
