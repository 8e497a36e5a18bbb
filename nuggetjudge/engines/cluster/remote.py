"""What runs on a worker: a twin of the caller's solver, with no cache and no budget."""

import pickle
import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from nuggetjudge.records.errors import EngineError, NuggetJudgeError
from nuggetjudge.records.tasks import Classify

if TYPE_CHECKING:
    from nuggetjudge.engines.base import Solver

_loading = threading.Lock()


@dataclass(frozen=True)
class Job:
    """Call one of the twin's methods on a task."""

    recipe: bytes
    """A pickled function that makes the twin."""
    identity: dict[str, str]
    method: str
    task: Classify
    arguments: tuple[object, ...]


def perform(pickled: bytes, waits: bool) -> bytes:
    """Bytes both ways, so that dask does not look into them, or write answers to its log."""
    if waits:
        from distributed import secede

        secede()  # type: ignore[no-untyped-call] # So that --nthreads does not cap --concurrency.
    try:
        job: Job = pickle.loads(pickled)
        with _loading:
            _check(_twin(job.recipe).identity(job.task.rubric), job.identity)
            twin = _prepared(job.recipe)
        return pickle.dumps(getattr(twin, job.method)(job.task, *job.arguments))
    except NuggetJudgeError as error:
        return pickle.dumps(EngineError(str(error)))
    except Exception as error:
        from nuggetjudge.engines.llm.secrets import redact

        return pickle.dumps(EngineError(redact(f"{type(error).__name__}: {error}", None)))


@lru_cache(maxsize=8)
def _twin(recipe: bytes) -> "Solver":
    twin: Solver = pickle.loads(recipe)()
    return twin


@lru_cache(maxsize=8)
def _prepared(recipe: bytes) -> "Solver":
    twin = _twin(recipe)
    twin.prepare()
    return twin


def _check(own: dict[str, str], callers: dict[str, str]) -> None:
    """The caller caches and signs the verdict as its own, so it must be what it would get."""
    fixes = {
        "endpoint": "Give --api-base, or set the provider's address alike on both",
        "precision": "Use a GPU on both or on neither",
    }
    for name in sorted(own.keys() | callers.keys()):
        if own.get(name) != callers.get(name):
            fix = fixes.get(name, "Install the same nuggetjudge on both, and restart the worker")
            raise EngineError(
                f"its {name} is '{own.get(name)}', and the caller's is '{callers.get(name)}'. {fix}"
            )
