"""How far a cited source can be trusted, and on whose word."""

from nuggetjudge.records.base import Record

TIERS = {"high": 1.0, "good": 0.7, "mixed": 0.5, "low": 0.3, "unreliable": 0.0}
"""The value that a tier's name stands for."""
CREDIBLE_FROM = 0.6
LOW_BELOW = 0.4
_FLOORS = {"high": 0.8, "good": CREDIBLE_FROM, "mixed": LOW_BELOW, "low": 0.2, "unreliable": 0.0}

POLICY = "policy"
KIND = "kind"


class Rating(Record):
    """What is known of a source before its page is read."""

    source: str
    """Equal for all ways to write one address."""
    site: str
    """Equal for the pages of one publisher."""
    value: float | None = None
    """None if it is unrated."""
    rater: str = "none"
    reason: str = ""


def tier(value: float) -> str:
    return next(name for name, floor in _FLOORS.items() if value >= floor)
