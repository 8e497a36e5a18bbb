"""Run jobs on a bounded number of threads, with a progress bar and a prompt stop."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from queue import Empty, SimpleQueue
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

cancellation: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)
"""Set by an async caller, whose cancelled task must stop the spending too."""
_round_stop: ContextVar[threading.Event | None] = ContextVar("round_stop", default=None)
"""Each round has its own, so that an error in one thread's round leaves the engine usable."""
POLL_SECONDS = 0.1
_GRACE_SECONDS = 1.0
_BAR_AFTER_SECONDS = 0.5


class Stopped(Exception):
    """The work was cancelled, or another worker met a fatal error."""


def check_stop() -> None:
    if any(event and event.is_set() for event in (cancellation.get(), _round_stop.get())):
        raise Stopped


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
    """Results in the jobs' order. `finish` runs in each thread that was started, as it ends.

    A function as `workers` is asked again and again, and threads are added as its answer grows.
    """
    if stop and stop.is_set():
        raise Stopped
    with _progress(name, len(jobs), shown) as report:
        if callable(workers) or min(workers, len(jobs)) > 1:
            wanted = workers if callable(workers) else lambda: workers
            return _on_threads(work, jobs, wanted, stop or threading.Event(), report, finish)
        results = []
        for job in jobs:
            check_stop()
            results.append(work(job))
            report(len(results))
        return results


@contextmanager
def _progress(name: str, total: int, shown: bool | None) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the jobs done. Unasked, a quick round draws no bar."""
    terminal = bool(sys.stderr and sys.stderr.isatty())
    if not (terminal if shown is None else shown):
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TextColumn

    due = time.monotonic() + (0 if shown else _BAR_AFTER_SECONDS)
    bar: Progress | None = None

    def report(done: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() >= due:
            bar = Progress(
                TextColumn("{task.description}", markup=False),
                *Progress.get_default_columns()[1:],
                MofNCompleteColumn(),
                console=Console(stderr=True),
                transient=terminal,
                redirect_stdout=False,
                refresh_per_second=4,
            )
            bar.add_task(name, total=total)
            stack.enter_context(bar)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack:
        yield report


def _on_threads(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    workers: Callable[[], int],
    stop: threading.Event,
    report: Callable[[int], None],
    finish: Callable[[], None],
) -> list[Result]:
    waiting: SimpleQueue[int] = SimpleQueue()
    finished: SimpleQueue[BaseException | None] = SimpleQueue()
    results: dict[int, Result] = {}
    for index in range(len(jobs)):
        waiting.put(index)

    def worker() -> None:
        _round_stop.set(stop)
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
    try:
        while len(results) < len(jobs):
            check_stop()
            for _ in range(min(workers(), len(jobs)) - len(threads)):
                # Daemons, unlike an executor's threads, let Ctrl-C end the process in a request.
                thread = threading.Thread(target=copy_context().run, args=[worker], daemon=True)
                thread.start()
                threads.append(thread)
            try:
                if error := finished.get(timeout=POLL_SECONDS):
                    raise error
            except Empty:
                pass
            report(len(results))
        report(len(results))
    except BaseException:
        stop.set()
        raise
    finally:
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))
    return [results[index] for index in range(len(jobs))]
