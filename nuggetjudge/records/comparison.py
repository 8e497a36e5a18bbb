"""What changed between two runs, and whether it is real."""

from typing import Literal

from nuggetjudge.records.base import Record

FORMAT_VERSION = 1


class Move(Record):
    topic: str
    query: str = ""
    before: float
    after: float


class Difference(Record):
    """One measure of two runs, over the topics that both have."""

    measure: str
    lower_is_better: bool = False
    topics: int
    before: float
    after: float
    difference: float
    """After less before."""
    low: float | None
    high: float | None
    p: float
    """Of the two-sided randomisation test."""
    p_corrected: float = 1.0
    """By Holm's method, over all differences of the comparison."""
    wins: int
    losses: int
    ties: int
    topics_needed: int | None
    """To find a difference of this size four times in five. None if there is none."""
    rose: tuple[Move, ...]
    fell: tuple[Move, ...]
    reading: str = ""
    """What it means, such as `worse` or `could be chance`. Under a gate it follows the verdict."""


class Change(Record):
    """An item, such as a nugget or a citation, for which one run has more credit."""

    kind: str
    judge: str = ""
    topic: str
    item: str
    text: str
    before: str
    after: str


class Reordering(Record):
    """How one topic's results changed."""

    topic: str
    query: str = ""
    overlap: float
    """Rank-biased, with p = 0.9: 1 for the same list, 0 for nothing in common."""
    entered: tuple[str, ...]
    left: tuple[str, ...]
    """With `entered`, the documents that did so for the top ten."""


class GateCheck(Record):
    measure: str
    difference: float
    """With everything unjudged or missing at its worst. Negative is worse, for every measure."""
    low: float
    high: float
    outcome: Literal["passed", "undecided", "failed"]
    """Undecided passes: the topics can neither show a drop beyond the margin nor rule it out."""
    reason: str | None = None
    """Why it failed, where the interval does not show it."""


class RunPair(Record):
    before: str
    after: str
    slice: dict[str, str] = {}
    """By column of the input, the value that all its topics have."""
    differences: tuple[Difference, ...]
    gained: tuple[Change, ...] = ()
    lost: tuple[Change, ...] = ()
    reordered: tuple[Reordering, ...] = ()
    """Of retrieval runs: every topic, the most changed first."""
    gate: tuple[GateCheck, ...] = ()
    also_fell: tuple[GateCheck, ...] = ()
    """The measures that clearly fell, though the gate was not asked to check them."""


class Comparison(Record):
    """What `compare` returns."""

    format_version: int = FORMAT_VERSION
    pairs: tuple[RunPair, ...]
    margin: float | None = None
    """None without a gate."""
    warnings: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """False where the command exits with 4."""
        return all(check.outcome != "failed" for pair in self.pairs for check in pair.gate)
