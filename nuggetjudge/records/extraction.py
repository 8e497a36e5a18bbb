"""What `extract` returns, and keeps in the log beside the file that it writes."""

from typing import Literal

from nuggetjudge.records.base import Record
from nuggetjudge.records.inputs import Nugget
from nuggetjudge.records.tasks import Usage

FORMAT_VERSION = 2
Reason = Literal["unsupported", "irrelevant", "merged", "replaced", "over_cap"]


class Dropped(Record):
    text: str
    why: Reason


class SearchStep(Record):
    sides: dict[str, str]
    """Each aspect of the question that the model named, with its note on the evidence."""
    queries: tuple[str, ...]
    read: tuple[str, ...]
    new_nuggets: int


class TopicNuggets(Record):
    query: str
    nuggets: tuple[Nugget, ...] = ()
    passages: int = 0
    """How many were read."""
    dropped: tuple[Dropped, ...] = ()
    steps: tuple[SearchStep, ...] = ()
    stopped: str | None = None
    """Why the search ended."""
    problem: str | None = None
    """Why there are no nuggets."""
    failed: bool = False
    """The model is to blame for the problem, so running again may help."""


class Extraction(Record):
    """Each topic's nuggets, and what was read and dropped on the way."""

    format_version: int = FORMAT_VERSION
    model: str
    topics: dict[str, TopicNuggets]
    usage: Usage = Usage()
    warnings: tuple[str, ...] = ()
    written: str | None = None
    """The SHA-256 of the file as it was written, by which an edit shows."""

    @property
    def complete(self) -> bool:
        """False if the model failed on a topic or the budget ran out."""
        return not any(topic.failed for topic in self.topics.values())
