"""A spending limit that is overrun by at most one request, whatever is in flight."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from nuggetjudge.engines.workers import POLL_SECONDS, check_stop
from nuggetjudge.records.errors import count, log

_FEWER = "--max-cost leaves room for %s at a time, since the longest possible reply costs $%.2f."


class OverBudget(Exception):
    pass


class Budget:
    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self._spent = self._dearest = 0.0
        self._ceilings: list[float] = []
        self._credible_bills, self._told_user = 0, False
        self._changed = threading.Condition()

    @contextmanager
    def reserved(self, asked: float, ceiling: float) -> Iterator[Callable[[float], None]]:
        """Make room for one request, and give the function to call with its bill.

        `asked` is its cost if the server keeps to the token limit, and `ceiling` if it does not.
        """
        if self.limit is None:
            yield lambda cost: None
            return
        held = self._admit(asked, ceiling, self.limit)
        bills: list[float] = []
        try:
            yield bills.append
        finally:
            with self._changed:
                self._ceilings.remove(held)
                for cost in bills:
                    self._spent += cost
                    self._dearest = max(self._dearest, cost)
                    self._credible_bills = self._credible_bills + 1 if cost <= held else 0
                self._changed.notify_all()

    def _admit(self, asked: float, ceiling: float, limit: float) -> float:
        with self._changed:
            while True:
                # Those in flight count at their ceiling, so only the last one can overrun.
                needed = self._spent + sum(self._ceilings) + max(asked, self._dearest)
                # The ceilings are guesses until bills bear them out, so each admits one more.
                if needed <= limit and len(self._ceilings) < max(1, self._credible_bills):
                    self._ceilings.append(max(ceiling, 2 * self._dearest))
                    return self._ceilings[-1]
                if not self._ceilings:
                    raise OverBudget
                if needed > limit > 2 * self._spent and not self._told_user:
                    self._told_user = True
                    log.info(_FEWER, count(len(self._ceilings), "request"), ceiling)
                self._changed.wait(POLL_SECONDS)
                check_stop()
