"""A spending limit that requests in flight cannot overshoot."""

import threading


class OverBudget(Exception):
    pass


class Budget:
    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self._spent = 0.0
        self._reserved: list[float] = []
        self._dearest: float | None = None
        self._changed = threading.Condition()

    def reserve(self, worst_case: float) -> float:
        """Set aside the most that a request can cost, waiting for others to settle if need be."""
        if self.limit is None:
            return 0.0
        with self._changed:
            while True:
                amount = max(worst_case, self._dearest or 0)
                fits = self._spent + sum(self._reserved) + amount <= self.limit
                # Until one bill has come, the estimate is untested, so requests go singly.
                if fits and (self._dearest is not None or not self._reserved):
                    self._reserved.append(amount)
                    return amount
                if not self._reserved:
                    raise OverBudget
                self._changed.wait()

    def settle(self, reserved: float, cost: float | None) -> None:
        """`cost` is None for a request that was refused, and so not billed."""
        if self.limit is None:
            return
        with self._changed:
            self._reserved.remove(reserved)
            if cost is not None:
                self._spent += cost
                self._dearest = max(self._dearest or 0, cost)
            self._changed.notify_all()
