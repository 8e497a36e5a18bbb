"""The content of `battle.json`."""

from pydantic import Field

from nuggetjudge.records.base import Record
from nuggetjudge.records.calibration import Statistic
from nuggetjudge.records.judgment import Judgment, Status
from nuggetjudge.records.summary import Mean
from nuggetjudge.records.tasks import Usage

FORMAT_VERSION = 1


class Tally(Record):
    """Battles, each by its verdict over both orders."""

    wins: int = 0
    ties: int = 0
    losses: int = 0
    unjudged: int = 0
    win_rate: float | None = None
    """The mean credit over the judged battles and both their orders."""


class Contender(Record):
    run: str
    rank: int | None
    rating: Statistic
    """Bradley-Terry strength in natural log-odds. The mean over the runs is 0."""
    win_rate: Mean
    """The mean over topics of the mean credit against the topic's opponents."""
    against: dict[str, Tally]
    """This run's row of the pair matrix."""


class Battle(Record):
    """Ratings from pairwise judgments."""

    format_version: int = FORMAT_VERSION
    signature: dict[str, str]
    decided_by: str
    provisional: bool = False
    topics: tuple[str, ...]
    leaderboard: tuple[Contender, ...] = ()
    position_bias: Statistic = Statistic(value=None)
    """The share of verdicts for the answer shown first, minus the share for the second."""
    order_consistency: Statistic = Statistic(value=None)
    """The share of pairs that get the same label in both orders."""
    counts: dict[Status, int] = {}
    usage: Usage
    warnings: tuple[str, ...]
    judgments: tuple[Judgment, ...] = Field(default=(), exclude=True, repr=False)
    """They are stored in `judgments.jsonl`."""

    @property
    def complete(self) -> bool:
        """False if judgments failed or the budget ran out, so that running again will help."""
        return not self.counts.get("failed")
