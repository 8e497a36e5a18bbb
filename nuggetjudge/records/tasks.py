"""What judges ask and engines answer."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

from nuggetjudge.records.base import Record
from nuggetjudge.records.inputs import Gold
from nuggetjudge.records.judgment import JudgeStep, Vote
from nuggetjudge.records.rubric import Rubric


class Item(Record):
    text: str
    context: str = ""
    """What came just before it, to make sense of words like "it". Never judged itself."""


class _Task(Record):
    purpose: ClassVar[str]
    """What an engine must be able to do, for the message when it cannot."""

    rubric: Rubric
    items: tuple[Item, ...] = ()
    query: str = ""
    topic: str = ""
    """Only so that a fitted engine can use a head that has not seen it."""
    repeat: int = 0
    """Sets apart askings of the same thing, to measure how stable a judge is."""
    escalate: bool = True
    """In a cascade, False lets the first engine's verdicts stand however unsure they are."""

    def about(self, items: Iterable[Item]) -> Self:
        return self.model_copy(update={"items": tuple(items)})

    def content(self) -> dict[str, Any]:
        """What a cache key holds besides the rubric. A field at its default is left out."""
        return self.model_dump(exclude={"rubric", "topic", "escalate"}, exclude_defaults=True)


class Classify(_Task):
    """Give each item one of the rubric's labels, against one text."""

    purpose = "label items"

    text: str
    material: tuple[tuple[str, str], ...] = ()
    """More to read, by name."""


class Generate(_Task):
    """Label the given items, if any, and write a list of further labelled entries."""

    purpose = "write a list"

    text: str
    material: tuple[tuple[str, str], ...] = ()
    further: str | None = None
    """Where items are given, the one label that further entries have and the items cannot."""
    gold: Gold | None = None
    """The gold answer that the text is graded against."""
    limit: int | None = None
    """The most entries to write. With a limit, the list may also be empty."""


class Compare(_Task):
    """For each item, a point of comparison, give one label to texts A and B. The credit is A's."""

    purpose = "compare two texts"

    texts: tuple[str, str]


Task = Classify | Generate | Compare

NOTHING = "nothing"
"""The label of the one verdict, without a claim, that stands for an empty list."""


class Verdict(Record):
    label: str
    claim: str | None = None
    """What a `Generate` task's entry says."""
    rater: str = ""
    reason: str | None = None
    evidence: str | None = None
    """A piece of the text, to the letter."""
    probabilities: dict[str, float] | None = None
    unsupported: tuple[str, ...] = ()
    """The pieces of the item, to the letter, that the text lacks or contradicts."""
    steps: tuple[JudgeStep, ...] = ()
    votes: tuple[Vote, ...] = ()
    features: dict[str, float] | None = None
    """Measurements for a head to decide on. They reach no judgment."""
    flags: tuple[str, ...] = ()

    def grade(self, rubric: Rubric) -> float:
        """From 0 to 1: the credit to expect by the probabilities, else that of the label."""
        chances = self.probabilities or {self.label: 1}
        return sum(credit * chances.get(name, 0) for name, credit in rubric.credits.items())


def is_unsure(probabilities: Mapping[str, float] | None, threshold: float) -> bool:
    """By the item alone, so that nothing else in the batch decides who judges it."""
    return probabilities is not None and max(probabilities.values()) < threshold


class Failure(Record):
    """The engine has no valid verdict."""

    rater: str = ""
    reason: str
    flags: tuple[str, ...] = ()


Outcome = tuple[Verdict | Failure, ...]
"""One entry for each item of a task, in the task's order.

For `Generate` the further entries follow, and a failure stands alone for the whole task.
"""


class Usage(Record):
    """What an engine was asked, or in a dry run what it would be."""

    tasks: int = 0
    cached: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    """In US dollars. None when the model's price is unknown."""

    def __add__(self, other: "Usage") -> "Usage":
        counts = {name: value + getattr(other, name) for name, value in self if name != "cost"}
        cost = None if self.cost is None or other.cost is None else self.cost + other.cost
        return Usage(**counts, cost=cost)
