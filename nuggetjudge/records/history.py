"""Scores over time, and where they really changed."""

from datetime import datetime

from nuggetjudge.records.base import Record
from nuggetjudge.records.comparison import Change, Move

FORMAT_VERSION = 1


class Entry(Record):
    """One scoring of a history."""

    folder: str
    created: datetime | None
    """None for a folder of release 1."""
    tags: dict[str, str] = {}


class Point(Record):
    folder: str
    value: float
    low: float | None = None
    high: float | None = None
    """With `low`, the 95% interval over topics."""
    topics: int
    incomplete: bool = False
    """The budget ran out or many judgments failed, so it is shown and not tested."""
    signature_changes: tuple[str, ...] = ()
    """How the judging differs from that of the point before. Any breaks the line."""


class ChangePoint(Record):
    """A real change of level between scorings that were judged alike."""

    run: str
    measure: str
    slice: dict[str, str] = {}
    folder: str
    """The first scoring at the new level."""
    previous: str
    """The last scoring at the old level."""
    runs: tuple[str, str]
    """The run's names in `previous` and in `folder`."""
    before: float
    after: float
    """With `before`, the means of the scorings up to the neighbouring changes."""
    reading: str
    """`better` or `worse`; `higher` or `lower` for a measure without a direction."""
    p: float
    """Corrected for all the scorings, measures, runs and slices that were tested."""
    tags: dict[str, tuple[str | None, str | None]] = {}
    """Those that differ, with their values in `previous` and in `folder`."""
    topics: tuple[Move, ...] = ()
    """Those that moved its way, the furthest first, with their means at either level."""
    items: tuple[Change, ...] = ()
    """The judgments of those topics that moved its way from `previous` to `folder`."""


class Series(Record):
    """One measure of one run over time."""

    run: str
    measure: str
    slice: dict[str, str] = {}
    """By column of the input, the value that all its topics have."""
    points: tuple[Point, ...]
    changes: tuple[ChangePoint, ...] = ()


class History(Record):
    """What `history` returns, and the content of `history.json`."""

    format_version: int = FORMAT_VERSION
    scorings: tuple[Entry, ...]
    """The oldest first."""
    series: tuple[Series, ...]
    warnings: tuple[str, ...] = ()

    @property
    def changes(self) -> list[ChangePoint]:
        """Of all series, the oldest first."""
        places = {entry.folder: place for place, entry in enumerate(self.scorings)}
        found = (change for series in self.series for change in series.changes)
        return sorted(found, key=lambda change: places[change.folder])
