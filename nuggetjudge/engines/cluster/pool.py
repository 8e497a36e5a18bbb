"""One round's use of a cluster: who the workers are now, and which has room for a job."""

import pickle
import threading
import time
from dataclasses import dataclass, field
from typing import Any, Self

from nuggetjudge.engines.cluster.remote import Job
from nuggetjudge.engines.cluster.scheduler import Scheduler
from nuggetjudge.engines.workers import Stopped, check_stop
from nuggetjudge.records.errors import EngineError, log

NO_WORKER_SECONDS = 20.0
_POLL_SECONDS = 0.25
_MOST_IN_FLIGHT = 1024
"""Each job holds one of the caller's threads."""


class WorkerLost(Exception):
    """The job has no result, though it may have been done."""


@dataclass
class _Worker:
    address: str
    places: int
    taken: int = 0
    futures: set[Any] = field(default_factory=set)
    gone: bool = False


class Pool:
    def __init__(self, address: str, requests: int | None) -> None:
        """`requests` is for jobs that only wait: so many for each worker, whatever its threads."""
        self._requests = requests
        self._workers: dict[str, _Worker] = {}
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._problem: Exception | None = None
        self._scheduler = Scheduler(address)

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        with self._changed:
            self._changed.notify_all()
        self._scheduler.close()

    def places(self) -> int:
        """How many jobs can be in flight now. Raises once the cluster is of no more use."""
        if self._problem:
            raise self._problem
        with self._changed:
            return min(sum(w.places for w in self._workers.values()), _MOST_IN_FLIGHT)

    def run(self, job: Job) -> Any:
        """Do the job on the least busy worker, at most once."""
        pickled = pickle.dumps(job)
        worker, future = self._take_place(), None
        try:
            with self._changed:
                if worker.gone:
                    raise WorkerLost
                future = self._scheduler.submit(worker.address, pickled, bool(self._requests))
                worker.futures.add(future)
            reply = future.result()
        except Exception:  # A job returns its own errors, so this one is dask's.
            self._closed.wait(2 * _POLL_SECONDS)  # Let the watcher see who is gone.
            if self._closed.is_set():
                raise Stopped from None
            raise WorkerLost(f"the worker {worker.address} was lost") from None
        finally:
            with self._changed:
                worker.taken -= 1
                worker.futures.discard(future)
                self._changed.notify()
        if isinstance(result := pickle.loads(reply), EngineError):
            raise EngineError(f"The worker {worker.address} cannot be used: {result}")
        return result

    def _take_place(self) -> _Worker:
        with self._changed:
            while not self._closed.is_set():
                check_stop()
                if free := [w for w in self._workers.values() if w.taken < w.places]:
                    worker = min(free, key=lambda w: w.taken / w.places)
                    worker.taken += 1
                    return worker
                self._changed.wait(_POLL_SECONDS)
        raise Stopped

    def _watch(self) -> None:
        address, last_seen, told = self._scheduler.address, time.monotonic(), False
        try:
            self._scheduler.check()
            while not self._closed.is_set():
                self._update()
                if self._workers:
                    last_seen, told = time.monotonic(), False
                elif time.monotonic() - last_seen > NO_WORKER_SECONDS:
                    raise EngineError(
                        f"The cluster at {address} has no workers that take work. Start one with "
                        f"`dask worker {address}`, and run this again."
                    )
                elif not told:
                    log.info("Waiting %.0f s for a worker to join %s.", NO_WORKER_SECONDS, address)
                    told = True
                self._closed.wait(_POLL_SECONDS)
        except Exception as error:
            self._problem = error

    def _update(self) -> None:
        threads = self._scheduler.workers()
        for address in self._workers.keys() - threads.keys():
            with self._changed:
                worker = self._workers.pop(address)
                worker.gone, futures = True, list(worker.futures)
            if futures:
                log.warning("The worker %s left; its work is given out again.", address)
                self._scheduler.cancel(futures)
        if joined := sorted(threads.keys() - self._workers.keys()):
            for address in self._scheduler.greet(joined):
                # Two for each thread, so that the next job is there when one ends.
                places = self._requests or 2 * threads[address]
                with self._changed:
                    self._workers[address] = _Worker(address, places)
                    self._changed.notify_all()
