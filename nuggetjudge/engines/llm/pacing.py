"""When the next request may go, and when to give up on an endpoint. All workers share one."""

import random
import threading
from collections import deque
from time import monotonic, sleep

from nuggetjudge.engines.llm.faults import Fault, RequestFailed
from nuggetjudge.engines.workers import POLL_SECONDS, check_stop
from nuggetjudge.records.errors import log

PATIENCE = 300.0
"""Seconds without one reply, after which a busy endpoint counts as down."""
_FIRST_GAP, _LONGEST_GAP = 0.5, 20.0
_DOWN_AFTER_TASKS = 16
_WINDOW = 61.0  # A second to spare, since the provider counts a request when it arrives.
_TELL_AFTER = 10.0


class Down(Exception):
    """The endpoint has not answered for so long that the task is not even tried."""


class Pacing:
    """While the endpoint is busy all workers wait, and single requests probe it, ever slower."""

    def __init__(self, requests_per_minute: int | None, tokens_per_minute: int | None) -> None:
        self._most_requests, self._most_tokens = requests_per_minute, tokens_per_minute
        self._sent: deque[tuple[float, int]] = deque()
        self._lock = threading.Lock()
        self._random = random.Random()  # The caller's seeded generator is not ours to advance.
        self._told_until = self._next_probe = self._last_fault = 0.0
        self._busy_since: float | None = None
        self._gap = _FIRST_GAP
        self._unanswered_tasks = 0
        self._ever_answered = self._told_user = False
        self._down: str | None = None

    def wait_for_turn(self, tokens: int) -> None:
        check_stop()
        while (wait := self._take_turn(tokens)) > 0:
            _pause(min(wait, POLL_SECONDS))

    def _take_turn(self, tokens: int) -> float:
        """The seconds still to wait. With none, the request is counted as sent."""
        with self._lock:
            now = monotonic()
            wait = max(self._told_until, self._next_probe) - now
            if wait > 0 and self._down:
                raise Down(self._down)
            if (wait := max(wait, self._wait_for_limits(now, tokens))) > 0:
                return wait
            if self._down or self._busy_since is not None:
                self._gap = _LONGEST_GAP if self._down else min(2 * self._gap, _LONGEST_GAP)
                self._next_probe = now + self._gap
            if self._most_requests or self._most_tokens:
                self._sent.append((now, tokens))
            return 0

    def _wait_for_limits(self, now: float, tokens: int) -> float:
        while self._sent and self._sent[0][0] <= now - _WINDOW:
            self._sent.popleft()
        full = self._most_requests and len(self._sent) >= self._most_requests
        if self._most_tokens and self._sent:  # A request above the limit goes alone.
            full = full or tokens + sum(size for _, size in self._sent) > self._most_tokens
        return self._sent[0][0] + _WINDOW - now if full else 0

    def back_off(self, failure: RequestFailed, attempt: int) -> bool:
        """Wait as the fault needs. True if it was the endpoint's, and so costs the task no try."""
        # An address that never answered is more likely misspelt than restarting.
        restarting = failure.fault is Fault.UNREACHABLE and self._ever_answered
        shared = failure.fault is Fault.BUSY or restarting
        with self._lock:
            now, told = monotonic(), failure.retry_after or 0
            self._told_until = max(self._told_until, now + told)
            if told > PATIENCE:
                self._down = f"it asks to wait {told:.0f} s: {failure}"
            elif shared:
                self._note_busy(now, failure)
        if not shared and failure.retry_after is None:
            _pause(min(0.1 * 2**attempt, 4.0) * self._random.uniform(0.5, 1))
        return shared

    def _note_busy(self, now: float, failure: RequestFailed) -> None:
        if self._busy_since is None or now - self._last_fault > 2 * PATIENCE:
            self._busy_since, self._gap, self._told_user = now, _FIRST_GAP, False
            self._next_probe = now + (_FIRST_GAP if failure.retry_after is None else 0)
        self._last_fault = now
        if now - self._busy_since > PATIENCE:
            self._down = f"no reply for {PATIENCE / 60:.0f} minutes: {failure}"
        elif max(now, self._told_until) - self._busy_since > _TELL_AFTER and not self._told_user:
            self._told_user = True
            log.warning("The endpoint is busy; waiting up to %.0f s. (%s)", PATIENCE, failure)

    def answered(self) -> None:
        with self._lock:
            self._busy_since, self._down, self._next_probe = None, None, 0.0
            self._unanswered_tasks, self._ever_answered = 0, True

    def unanswered(self, problem: str) -> None:
        """A task used up its tries without one reply."""
        with self._lock:
            self._unanswered_tasks += 1
            if self._unanswered_tasks >= _DOWN_AFTER_TASKS:
                self._down, self._next_probe = problem, monotonic() + _LONGEST_GAP


def _pause(seconds: float) -> None:
    end = monotonic() + seconds
    while (left := end - monotonic()) > 0:
        sleep(min(left, POLL_SECONDS))
        check_stop()
