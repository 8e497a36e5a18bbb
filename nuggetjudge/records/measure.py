"""A measure as a value, so that other code never needs to know it by name."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Literal


@dataclass(frozen=True)
class Measure:
    """A score's name, its range, which way is better, and how it aggregates."""

    name: str
    meaning: str = ""
    _: KW_ONLY
    low: float | None = 0
    high: float | None = 1
    """With `low`, its range. None is no bound."""
    better: Literal["higher", "lower"] | None = "higher"
    """None for a measure that only describes."""
    aggregate: Literal["mean", "run"] = "mean"
    """The mean over topics, or one value for a whole run."""
    optional: bool = False
    """It is reported only for runs that have it."""
    absent: str | None = None
    """Why a run may lack it."""
    linear: bool = False
    """It is a weighted sum of items' credits, so a sample of people's labels can correct it."""
    strict: bool = False
    """Only full credit counts."""
    by_rule: bool = False
    """It needs no judgment."""
    of_sets: bool = False
    """It takes a gold answer of no stated type for a set of answers."""
    from_log: bool = False
    """It has a value only where a run brings a log."""
    benchmark_only: bool = False
    limited_by: Literal["min_support", "max_copied"] | None = None
    """The benchmark's limit that a run must meet on it to be ranked."""

    @property
    def limits(self) -> tuple[float, float]:
        return (
            -math.inf if self.low is None else self.low,
            math.inf if self.high is None else self.high,
        )

    @property
    def sign(self) -> int:
        """Multiplied by this, more is better."""
        return -1 if self.better == "lower" else 1
