"""A rubric: what to decide, on which scale, and for how much credit."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from nuggetjudge.records.base import Record, digest

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Relation = Literal["coverage", "support", "relevance"]
"""Whether an answer gives a fact, a source backs a sentence, or a passage answers a query."""


class Label(Record):
    model_config = ConfigDict(extra="forbid")

    name: Text
    credit: Share
    meaning: Text
    overlap: Share | None = None
    """The share of an item's words from which the lexical engine gives this label."""


class Example(Record):
    """A worked case that an LLM is shown."""

    model_config = ConfigDict(extra="forbid")

    item: Text
    """What is labelled: the answer, sentence or nugget."""
    label: Text
    text: str = ""
    """What it is read against, if anything."""
    question: str = ""
    contexts: str = ""
    reference: str = ""
    reason: str = ""
    topic: str = ""
    """Where it was taken from, so that agreement is not measured there."""


class Rubric(Record):
    model_config = ConfigDict(extra="forbid")

    format_version: int = Field(default=1, ge=1, le=1)
    name: Text
    instructions: Text
    text_name: Text = "text"
    items_name: Text = "items"
    batch_size: int = Field(default=10, ge=1, le=100)
    labels: tuple[Label, ...] = Field(min_length=2)
    examples: tuple[Example, ...] = ()
    unit: Literal["answer", "sentence"] | None = None
    """With this the file is a judge of its own, which labels each of these."""
    shows: tuple[Literal["question", "contexts", "reference"], ...] = ("question",)
    """What such a judge reads beside the answer."""
    relation: Relation | None = None
    """What is asked, for the engines that cannot follow instructions."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({label.name.casefold() for label in self.labels}) < len(self.labels):
            raise ValueError("two labels have the same name")
        if (self.scale[0].credit, self.scale[-1].credit) != (0, 1):
            raise ValueError("one label must have credit 0 and one credit 1")
        if len({self.text_name, self.items_name, "question"}) < 3:
            raise ValueError("text_name and items_name must differ, and not be 'question'")
        if unknown := {example.label for example in self.examples} - self.credits.keys():
            raise ValueError(f"an example has the label '{min(unknown)}', and the rubric does not")
        if (
            self.unit
            and self.relation
            and (self.relation != "support" or {*self.shows} <= {"question"})
        ):
            raise ValueError(
                "with unit, relation can only be support, and shows must name contexts or reference"
            )
        return self

    @property
    def scale(self) -> list[Label]:
        """The labels from least to most credit."""
        return sorted(self.labels, key=lambda label: label.credit)

    @property
    def credits(self) -> dict[str, float]:
        return {label.name: label.credit for label in self.scale}

    @property
    def hash(self) -> str:
        # Defaults are left out so that a field added later does not empty users' caches.
        return digest(self.model_dump(exclude={"relation"}, exclude_defaults=True), 8)
