"""Drive the judges in rounds: gather all tasks, answer them together, hand back the outcomes."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from nuggetjudge.engines.base import Engine
from nuggetjudge.judges.base import Rounds
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.tasks import Outcome, Task, Usage

T = TypeVar("T")
Work = Generator[list[Any], list[Outcome], T]


def ask(work: Sequence[Rounds], engine: Engine, repeat: int = 0) -> list[Judgment]:
    return [judgment for judgments in drive(work, engine, repeat) for judgment in judgments]


def drive(work: Sequence[Work[T]], engine: Engine, repeat: int = 0) -> list[T]:
    finished: dict[int, T] = {}
    outcomes: dict[int, list[Outcome] | None] = dict.fromkeys(range(len(work)))
    while outcomes:
        waiting: dict[int, list[Task]] = {}
        for index, received in outcomes.items():
            try:
                rounds = work[index]
                waiting[index] = next(rounds) if received is None else rounds.send(received)
            except StopIteration as end:
                finished[index] = end.value
        answered = iter(engine.answer(_tasks(waiting.values(), repeat)))
        outcomes = {index: list(islice(answered, len(tasks))) for index, tasks in waiting.items()}
    return [finished[index] for index in range(len(work))]


def estimate(work: Sequence[Work[T]], engine: Engine, repeat: int = 0) -> Usage:
    """What the first paid round would take. Later ones depend on its verdicts."""
    paid = []
    for rounds in work:
        with suppress(StopIteration):
            tasks = next(rounds)
            # What a cascade never sends on is free, and decides what is asked next.
            while not tasks or (
                engine.threshold is not None and not any(t.escalate for t in tasks)
            ):
                tasks = rounds.send(engine.answer(_tasks([tasks], repeat)))
            paid.append(tasks)
    return engine.estimate(_tasks(paid, repeat))


def _tasks(rounds: Iterable[list[Task]], repeat: int) -> list[Task]:
    tasks = [task for tasks in rounds for task in tasks]
    return [task.model_copy(update={"repeat": repeat}) for task in tasks] if repeat else tasks
