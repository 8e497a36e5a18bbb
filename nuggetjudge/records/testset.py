"""What `questions` returns, and keeps in `questions.json`."""

from typing import Literal, get_args

from nuggetjudge.records.base import Record
from nuggetjudge.records.tasks import Usage

FORMAT_VERSION = 1
Kind = Literal["fact", "multi_hop", "set", "long_form", "unanswerable"]
Stage = Literal["written", "distinct", "quotes_checked", "needs_documents", "confirmed"]
"""What a question must pass, in order."""
KINDS: tuple[Kind, ...] = get_args(Kind)
STAGES: tuple[Stage, ...] = get_args(Stage)


class Fact(Record):
    """A part of an answer or a step towards it, with the words of a passage that state it."""

    text: str
    quote: str = ""
    docid: str = ""
    vital: bool = True


class Question(Record):
    id: str
    kind: Kind
    text: str
    answer: tuple[Fact, ...] = ()
    """One part, a set's members, or a long answer's nuggets. Empty if it is unanswerable."""
    hops: tuple[Fact, ...] = ()
    """How a multi-hop question's description leads to the entity that it does not name."""
    bm25_rank: int | None = None
    """How deep a search for the question must go to return every quoted passage."""
    review: Literal["edited", "added", "rejected"] | None = None
    """What a person did to it in the review sheet."""

    @property
    def docids(self) -> list[str]:
        return [*dict.fromkeys(fact.docid for fact in (*self.hops, *self.answer) if fact.docid)]

    @property
    def difficulty(self) -> str:
        """For BM25: `easy` if the evidence is in the top 5, `medium` in the top 20, else `hard`."""
        if self.bm25_rank is None:
            return ""
        return "easy" if self.bm25_rank <= 5 else "medium" if self.bm25_rank <= 20 else "hard"


class Attempt(Record):
    """One try at a question, and what became of it."""

    kind: Kind
    seed: str
    """The passage that it was to be about."""
    question: str = ""
    dropped_at: Stage | None = None
    why: str = ""
    detail: str = ""


class Yield(Record):
    attempts: int
    passed: dict[Stage, int]
    kept: int


class QuestionSet(Record):
    """The questions, and a log of every attempt at one."""

    format_version: int = FORMAT_VERSION
    model: str
    verifier: str
    questions: tuple[Question, ...] = ()
    """With the edits of the review sheet, and without what it rejects."""
    generated: tuple[Question, ...] = ()
    """As the models left them."""
    attempts: tuple[Attempt, ...] = ()
    yields: dict[Kind, Yield] = {}
    failed: int = 0
    """Attempts that the model gave no valid reply for, or that the budget did not reach."""
    usage: Usage = Usage()
    warnings: tuple[str, ...] = ()
    written: dict[str, str] = {}
    """The SHA-256 of each file as it was written, by which an edit shows."""

    @property
    def complete(self) -> bool:
        """False if running again would ask for more."""
        return not self.failed
