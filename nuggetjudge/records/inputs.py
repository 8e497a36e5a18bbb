"""What is judged, and what it is judged against."""

from collections.abc import Sequence
from typing import Literal

from nuggetjudge.records.base import Record
from nuggetjudge.records.benchmark import Limits
from nuggetjudge.records.credibility import Rating
from nuggetjudge.records.page import Page
from nuggetjudge.records.spool import Spooled
from nuggetjudge.records.trajectory import Trajectory

MARKED_UNJUDGED = "unjudged"
"""Stands for a label that an input file marks as failed, such as NIST's "-1"."""


class Citation(Record):
    docid: str
    dangling: bool = False
    """It points outside the answer's own references."""
    label: str | None = None


class Sentence(Record):
    text: str
    citations: tuple[Citation, ...] = ()
    repeated: bool = False
    """Under a benchmark: the answer has said it before, so it does not count."""


class Nugget(Record):
    id: str
    text: str
    importance: Literal["vital", "okay"] = "vital"
    answers: tuple[str, ...] = ()
    """Where the text is a question."""
    needs_all: bool = False
    """Every one of the answers is needed, where otherwise one is enough."""
    docids: tuple[str, ...] = ()
    quote: str = ""
    drawn_from: tuple[str, ...] = ()
    """The runs in whose answers it was found."""

    @property
    def substance(self) -> tuple[str, ...]:
        """All about it that can change a score."""
        asked = ("AND" if self.needs_all else "OR", *self.answers) if self.answers else ()
        return self.text, self.importance, *asked


class Criterion(Record):
    id: str
    text: str
    weight: float
    """Negative for a fault."""
    axis: str = ""
    mandatory: bool = False
    drawn_from: tuple[str, ...] = ()


class Passage(Record):
    docid: str
    text: str
    title: str = ""
    url: str = ""
    document: bool = False
    """A whole file, cited by its name, of which a judge reads the best parts."""

    @property
    def shown(self) -> str:
        """The passage as a judge reads it."""
        return f"{self.title}\n{self.text}" if self.title else self.text


class Gold(Record):
    question: str = ""
    answer: str
    parts: tuple[tuple[str, ...], ...] = ()
    """Each by its aliases. Empty where the answer is still to be split."""
    aliased: bool = False
    """It came as a short answer with its aliases, which are its one part."""
    answer_type: str = ""
    problem_category: str = ""

    @property
    def single(self) -> bool:
        return self.aliased or self.answer_type == "Single Answer"

    @property
    def nothing(self) -> bool:
        """Nothing qualifies."""
        return self.answer.rstrip(".").casefold() == "none"


class Turn(Record):
    """What the assistant said in a conversation, after what the user said."""

    query: str = ""
    text: str = ""
    start: int = 0
    end: int = 0
    """With `start`, its range in the answer's sentences."""
    contexts: tuple[str, ...] = ()
    """The ids of the answer's contexts that were retrieved for this turn."""
    reference: str = ""


def dialogue(turns: Sequence[Turn]) -> str:
    """The question that the last turn answers: all that was said before it."""
    if len(turns) == 1:
        return turns[0].query
    lines = [line for t in turns for line in (f"User: {t.query}", f"Assistant: {t.text}")]
    return "\n".join(line for line in lines[:-1] if not line.endswith(": "))


class Answer(Record):
    run: str
    topic: str
    query: str = ""
    text: str = ""
    sentences: tuple[Sentence, ...] | None = None
    """None for running text that is not yet read as a report."""
    body: str | None = None
    """The text without its source list, if it has one."""
    unread_words: int = 0
    """Words in code blocks, formulas and comments, which are in no sentence."""
    sources: tuple[str, ...] = ()
    """What is listed with running text, for its markers to count into."""
    anchors: tuple[tuple[int, int, str], ...] = ()
    """A provider's citations, as start, end and source, until they are put on sentences."""
    unplaced: tuple[Citation, ...] = ()
    """What a provider cites without saying where."""
    bibliography: tuple[Citation, ...] = ()
    """The sources of a report that lists them and cites none. They support no sentence."""
    titles: dict[str, str] = {}
    passages: dict[str, Passage] = {}
    """Text that the run itself gives for its sources."""
    contexts: tuple[Passage, ...] | None = None
    """What the system retrieved and was given. None where the input does not say."""
    reference: str = ""
    """A right answer, to compare with."""
    turns: tuple[Turn, ...] = ()
    """Only where the assistant has several. `text`, `sentences` and `contexts` span them all."""
    columns: dict[str, str] = {}
    """The row's other short fields, such as a category, by which scores can be sliced."""
    corrections: tuple[str, ...] = ()
    """The mended readings by which it reads otherwise than in release 1."""
    nuggets: tuple[Nugget, ...] = ()
    nugget_labels: dict[str, str] = {}
    """Labels from an assignment file, by the nugget's text."""
    confidence: float | None = None
    trajectory: Trajectory | None = None
    ranking: tuple[str, ...] | None = None
    """A retrieval run's documents, best first."""
    copied: float | None = None
    """Under a benchmark: the share of its words that are copied from the passages."""
    skipped: bool = False
    """The run has no answer for this topic."""

    def __contains__(self, part: str) -> bool:
        """Otherwise `"gold" in answer` would search the fields, and quietly be false."""
        return part in self.text

    @property
    def citations(self) -> list[Citation]:
        placed = (citation for sentence in self.sentences or () for citation in sentence.citations)
        return [*placed, *self.unplaced, *self.bibliography]

    @property
    def prose(self) -> str:
        """What the answer itself says: the titles of its sources earn nothing."""
        return self.text if self.body is None else self.body

    def turns_until(self, sentence: int) -> tuple[Turn, ...]:
        """The turns up to and including the one that holds this sentence."""
        ends = (number for number, turn in enumerate(self.turns, 1) if sentence < turn.end)
        return self.turns[: next(ends, None)]

    def reference_at(self, sentence: int) -> str:
        """In a conversation whose turns have their own references, that of this sentence's turn."""
        by_turn = any(turn.reference for turn in self.turns)
        return self.turns_until(sentence)[-1].reference if by_turn else self.reference

    def contexts_at(self, sentence: int) -> tuple[Passage, ...] | None:
        """The contexts that had been retrieved when this sentence was said."""
        later = {docid for turn in self.turns for docid in turn.contexts}
        later.difference_update(*(turn.contexts for turn in self.turns_until(sentence)))
        return self.contexts and tuple(c for c in self.contexts if c.docid not in later)


class Inputs(Record):
    answers: Spooled[Answer]
    """By run, and then by topic."""
    topics: tuple[str, ...] | None = None
    """The topics that the user asked for, if any."""
    queries: dict[str, str] = {}
    nuggets: dict[str, tuple[Nugget, ...]] = {}
    gold: dict[str, Gold] = {}
    criteria: dict[str, tuple[Criterion, ...]] = {}
    passages: dict[str, dict[str, Passage]] = {}
    """The cited passages, by topic and then by document id."""
    passages_hash: str | None = None
    """Of the whole collection, so that it does not depend on what was cited."""
    pages: dict[str, Page] = {}
    """By the URL as cited."""
    ratings: dict[str, Rating] = {}
    """By `Cited.key`."""
    ratings_hash: str | None = None
    qrels: dict[str, dict[str, int]] = {}
    """People's grades, by topic and document."""
    retrieval_measures: tuple[str, ...] = ()
    """Empty for the default ones."""
    grade_holes: bool = False
    grade_judged: bool = False
    """The judge also grades what people did, so that it can be calibrated."""
    critique: bool = False
    limits: Limits | None = None
    """Set under a benchmark, and only then."""

    @property
    def runs(self) -> list[str]:
        return sorted({answer.run for answer in self.answers})

    def query(self, answer: Answer) -> str:
        return self.queries.get(answer.topic) or answer.query

    def query_at(self, answer: Answer, sentence: int) -> str:
        """The question that a sentence answers. In a conversation it is the turns before it."""
        return dialogue(answer.turns_until(sentence)) if answer.turns else self.query(answer)

    def passage(self, answer: Answer, docid: str) -> tuple[str, Passage] | None:
        """A cited text, after where it comes from: `passages`, `fetched` or `run`."""
        if (listed := self.passages.get(answer.topic, {}).get(docid)) and listed.text:
            return "passages", listed
        if (page := self.pages.get(self.url(answer, docid))) and page.text:
            return "fetched", Passage(docid=docid, text=page.text, title=page.title, url=page.url)
        quoted = answer.passages.get(docid)
        return ("run", quoted) if quoted and quoted.text else None

    def url(self, answer: Answer, docid: str) -> str:
        """The address of what is cited, or nothing."""
        if docid.casefold().startswith(("http://", "https://")):
            return docid
        known = self.passages.get(answer.topic, {}).get(docid) or answer.passages.get(docid)
        return known.url if known else ""
