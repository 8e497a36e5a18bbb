"""What a search agent did on the way to its answer."""

from typing import Literal

from nuggetjudge.records.base import Record

Origin = Literal["question", "queries", "results", "memory"]
Relation = Literal["specialisation", "generalisation", "exploration", "repetition"]


class Document(Record):
    id: str = ""
    """Its id or URL, where the log has one."""
    title: str = ""
    text: str = ""
    url: str = ""
    """Its address, where its id is something else."""


class Action(Record):
    """A search, or else an answer."""

    query: str | None = None
    answer: str | None = None


class Query(Record):
    text: str
    repeat: Literal["exact", "reworded"] | None = None
    """Of any earlier query."""
    relation: Relation | None = None
    """To the query before."""
    shift: bool = False
    """It shares no word with the query before."""


class Step(Record):
    kind: Literal["search", "open", "answer", "other"]
    tool: str = ""
    queries: tuple[Query, ...] = ()
    """One search call may hold several. Empty where the log does not say what was asked."""
    target: str = ""
    """What was opened, what was answered, or another tool's arguments."""
    documents: tuple[Document, ...] | None = None
    """None where the log does not say what came back. Their text is dropped once it is analysed."""
    summary: str = ""
    """What a search said about its hits together. It is dropped with their text."""
    ran: bool = True
    """False for a call that the agent wrote and that was never run."""
    candidates: tuple[Action, ...] = ()
    """The actions that it chose among, where the log has them."""
    seen: str = ""
    """The start of what came back."""
    origins: dict[str, Origin] = {}
    """Where each word of its queries first stood. A word whose origin cannot be known is absent."""
    traced: bool = False
    """The origin of every word is known."""
    novelty: float | None = None

    @property
    def retrieved(self) -> tuple[Document, ...]:
        """All that came back, with the summary first."""
        return *([Document(text=self.summary)] if self.summary else ()), *(self.documents or ())


class Trajectory(Record):
    format: str
    steps: tuple[Step, ...] = ()
    input_tokens: int | None = None
    output_tokens: int | None = None
    retrieved: tuple[str, ...] | None = None
    """The ids of all retrieved documents, where the log lists them apart from its steps."""
    tool_counts: dict[str, int] = {}
    """Calls by tool, where the log states them apart from its steps."""
    reward: float | None = None
    """The outcome that the log itself records."""
    cut_off: bool = False
    evidence: dict[str, str] = {}
    """By a nugget's id, the retrieved text that is likeliest to hold it."""
    readable: bool = True
    """The text of everything that was retrieved is in the log."""

    @property
    def searches(self) -> list[Step]:
        return [step for step in self.steps if step.kind == "search" and step.ran]


class RatedAction(Action):
    index: int
    """Its place among the candidates given."""
    score: float | None
    """The mean of its criteria. None if the judge failed on it."""
    criteria: dict[str, float | None]
    reasons: dict[str, str]
    rater: str


class DoubtfulClaim(Record):
    text: str
    label: str | None
    """`partial` or `none`. None if the judge failed on it."""
    reason: str
    query: str
    """What to search for next."""
