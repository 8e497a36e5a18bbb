"""When to ask again, and when to give up on an endpoint."""

import random
import threading
import time

from nuggetjudge.engines.llm.faults import Fault, RequestFailed
from nuggetjudge.engines.workers import Stopped

LONGEST_WAIT = 300.0
_DOWN_AFTER_TASKS = 16


class Pacing:
    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._random = random.Random()  # The caller's seeded generator is not ours to advance.
        self._paused_until = 0.0
        self._unanswered_tasks = 0
        self.down: str | None = None
        """Why the remaining tasks are not even tried."""

    def wait_for_turn(self) -> None:
        while (pause := self._paused_until - time.monotonic()) > 0 and not self._stop.wait(pause):
            pass
        if self._stop.is_set():
            raise Stopped

    def back_off(self, failure: RequestFailed, attempt: int) -> None:
        if failure.retry_after is not None:
            # The limit is the account's, so all workers keep to it.
            self._paused_until = max(self._paused_until, time.monotonic() + failure.retry_after)
            return
        first, longest = (1.0, 30.0) if failure.fault is Fault.RATE_LIMIT else (0.1, 4.0)
        self._stop.wait(min(first * 2**attempt, longest) * self._random.uniform(0.5, 1))

    def answered(self) -> None:
        self._unanswered_tasks = 0

    def unanswered(self, problem: str) -> None:
        self._unanswered_tasks += 1
        if self._unanswered_tasks >= _DOWN_AFTER_TASKS:
            self.down = problem
