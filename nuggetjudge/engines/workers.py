"""Run jobs on a bounded number of threads, with a progress bar and a prompt stop."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

Job = TypeVar("Job")
Result = TypeVar("Result")

cancellation: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)
"""Set by an async caller, whose cancelled task must stop the spending too."""
_GRACE_SECONDS = 1.0


class Stopped(Exception):
    """The work was cancelled, or another worker met a fatal error."""


def cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def map_with_progress(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    name: str,
    *,
    workers: int | Callable[[], int],
    shown: bool | None,
    stop: threading.Event | None = None,
    finish: Callable[[], None] = lambda: None,
) -> list[Result]:
    """Results in the jobs' order. `finish` runs in each worker as it ends.

    A function as `workers` is asked again and again, and threads are added as its answer grows.
    """
    wanted = workers if callable(workers) else lambda: workers
    with _progress_bar(shown) as bar:
        row = bar.add_task(name, total=len(jobs))
        stop = stop or threading.Event()
        if stop.is_set():  # No worker would start, and the wait would never end.
            raise Stopped
        return _run_all(work, jobs, wanted, stop, lambda: bar.advance(row), finish)


def _progress_bar(shown: bool | None) -> Progress:
    console = Console(stderr=True)
    _, *columns = Progress.get_default_columns()
    return Progress(
        TextColumn("{task.description}", markup=False),
        *columns,
        MofNCompleteColumn(),
        console=console,
        disable=not (console.is_terminal if shown is None else shown),
        transient=console.is_terminal,
        redirect_stdout=False,
        refresh_per_second=4,
    )


def _run_all(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    workers: Callable[[], int],
    stop: threading.Event,
    advance: Callable[[], None],
    finish: Callable[[], None],
) -> list[Result]:
    waiting: SimpleQueue[int] = SimpleQueue()
    finished: SimpleQueue[BaseException | None] = SimpleQueue()
    results: dict[int, Result] = {}
    for index in range(len(jobs)):
        waiting.put(index)

    def worker() -> None:
        try:
            while not stop.is_set():
                index = waiting.get_nowait()
                results[index] = work(jobs[index])
                finished.put(None)
        except (Empty, Stopped):
            pass
        except BaseException as error:
            finished.put(error)
            stop.set()
        finally:
            finish()

    threads: list[threading.Thread] = []

    def add_threads() -> None:
        for _ in range(min(workers(), len(jobs)) - len(threads)):
            # Daemons, unlike an executor's threads, let Ctrl-C end the process during a request.
            threads.append(threading.Thread(target=worker, daemon=True))
            threads[-1].start()

    try:
        for _ in jobs:
            if error := _next_finished(finished, add_threads):
                raise error
            advance()
    except BaseException:
        stop.set()
        raise
    finally:
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join(max(0, deadline - time.monotonic()))
    return [results[index] for index in range(len(jobs))]


def _next_finished(
    finished: SimpleQueue[BaseException | None], meanwhile: Callable[[], None]
) -> BaseException | None:
    cancelled = cancellation.get()
    while not (cancelled and cancelled.is_set()):
        meanwhile()
        try:
            return finished.get(timeout=0.1)
        except Empty:
            continue
    return Stopped()
