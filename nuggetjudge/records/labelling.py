"""What `label` writes when it stops: who labelled how much, their agreement, and the wins."""

from nuggetjudge.records.base import Record
from nuggetjudge.records.calibration import LabelAgreement


class RaterPair(Record):
    judge: str
    first: str
    second: str
    labels: LabelAgreement


class Wins(Record):
    """A comparison that several raters made counts once, divided among them."""

    run: str
    wins: float
    ties: float
    losses: float

    @property
    def share(self) -> float:
        return (self.wins + self.ties / 2) / (self.wins + self.ties + self.losses)


class Labelling(Record):
    format_version: int = 1
    items: int
    raters: dict[str, int]
    """How many of the items each has labelled."""
    agreement: tuple[RaterPair, ...]
    wins: tuple[Wins, ...] = ()
