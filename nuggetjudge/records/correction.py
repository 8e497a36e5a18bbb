"""The content of `sample.json` and `corrected.json`."""

from nuggetjudge.records.base import Record
from nuggetjudge.records.calibration import Statistic

FORMAT_VERSION = 1


class SampledItem(Record):
    run: str
    topic: str
    item: str
    content_hash: str | None
    probability: float
    """That it would be drawn, given the draws for the run's other items."""


class Sample(Record):
    format_version: int = FORMAT_VERSION
    judge: str
    measure: str
    size: int
    """Labels a run."""
    seed: int
    population: str
    """A hash of all the items that it was drawn from."""
    items: tuple[SampledItem, ...]


class CorrectedRun(Record):
    run: str
    labels: int
    items: int
    judge: float | None
    corrected: Statistic
    human_only: Statistic
    """From the same labels, without the judge's help."""
    more_labels: int | None
    """How many more the wanted width needs."""
    lowest: float | None = None
    highest: float | None = None
    """With `lowest`, what the items that nobody can label leave possible, if there are any."""


class Correction(Record):
    """The scores that people would have given on these topics, best first."""

    format_version: int = FORMAT_VERSION
    measure: str
    width: float
    runs: tuple[CorrectedRun, ...]
    warnings: tuple[str, ...]
