"""The leaderboard and all else in `summary.json`."""

from typing import Literal

from nuggetjudge.records.base import Record
from nuggetjudge.records.calibration import StoredCalibration
from nuggetjudge.records.display import Display
from nuggetjudge.records.judgment import Status
from nuggetjudge.records.measure import Measure
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Usage

FORMAT_VERSION = 1
Policy = Literal["exclude", "zero", "fail"]


class Mean(Record):
    """A run's mean on one measure."""

    value: float | None
    """None when it is left out; `reason` says why."""
    low: float | None = None
    high: float | None = None
    """With `low`, the 95% interval over topics. None with fewer than two topics."""
    lowest: float | None = None
    highest: float | None = None
    """With `lowest`, the means that the unjudged items leave possible."""
    topics: int = 0
    reason: str | None = None


class Standing(Record):
    """One run's row of the leaderboard."""

    run: str
    rank: int | None
    provisional: bool
    unranked: str | None = None
    """Which of a benchmark's limits the run misses."""
    measures: dict[str, Mean]
    counts: dict[str, dict[Status, int]]
    """Judgments by judge and status."""
    breakdown: dict[str, dict[str, dict[str, Mean]]] = {}
    """Means by a field of the topics, then by its value, then by measure."""
    findings: tuple[str, ...] = ()
    """What its judges conclude from the means, in words."""


class JudgeSummary(Record):
    rater: str
    baseline: bool = False
    topics: tuple[str, ...]
    measures: tuple[str, ...]
    headline: tuple[str, ...]
    counts: dict[Status, int]
    calibrations: tuple[StoredCalibration, ...] = ()
    calibrate_with: str | None = None
    """The command that would calibrate this model and rubric."""
    definitions: tuple[Measure, ...] = ()
    display: Display = Display()
    rubric: Rubric | None = None
    """As it was used. Release 1 stored only its hash."""
    llm: bool = True
    custom: Literal["file", "plug-in"] | None = None
    """Set for a judge that is not built in."""
    mean_credit: bool = False
    """Its first measure is the mean credit of its items."""


class Summary(Record):
    format_version: int = FORMAT_VERSION
    signature: dict[str, str]
    ranked_by: str
    provisional: bool
    unjudged: Policy
    leaderboard: tuple[Standing, ...]
    judges: dict[str, JudgeSummary]
    counts: dict[Status, int]
    usage: Usage
    warnings: tuple[str, ...]
    tags: dict[str, str] = {}
    """What the user recorded with the scoring, such as a commit."""
