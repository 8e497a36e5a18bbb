"""What a leaderboard pins, so that its scores repeat."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from nuggetjudge.records.base import Record
from nuggetjudge.records.rubric import Share

FORMAT_VERSION = 1
Reference = Literal[
    "topics", "nuggets", "passages", "gold", "rubric", "qrels", "source_policy", "head"
]


class _Strict(Record):
    # A misspelt limit must not pass for no limit.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Pinned(_Strict):
    paths: Annotated[tuple[str, ...], Field(min_length=1)]
    """In the file they are relative to it."""
    sha256: str = ""


class Limits(_Strict):
    max_words: Annotated[int, Field(ge=1)] | None = None
    min_support: Share | None = None
    max_copied: Share | None = None


class Benchmark(_Strict):
    format_version: int = FORMAT_VERSION
    name: str = "benchmark"
    model: str
    cascade: Share | None = None
    context_tokens: int | None = None
    fetch: bool = False
    ratings: bool = True
    measures: tuple[str, ...] = ()
    search_tools: tuple[str, ...] = ()
    judges: Annotated[tuple[str, ...], Field(min_length=1)]
    primary: str
    topics: Annotated[tuple[str, ...], Field(min_length=1)]
    private_topics: tuple[str, ...] = ()
    """Those of `topics` that a service keeps out of its scores until the benchmark is closed."""
    limits: Limits = Limits()
    references: dict[Reference, Pinned] = {}
    rubrics: dict[str, Pinned] = {}
    """By judge, where they replace its own."""
    versions: dict[str, str] = {}
    """By judge, its signature without what the rest of the file says."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if stray := {*self.private_topics} - {*self.topics}:
            raise ValueError(f"the private topic {min(stray)} is not among the topics")
        limits = (self.limits.min_support, self.limits.max_copied)
        if "support" in self.judges and not (self.fetch or "passages" in self.references):
            raise ValueError("support needs passages or fetch, since a run's own text is ignored")
        if limits != (None, None) and "support" not in self.judges:
            raise ValueError("min_support and max_copied need the judge support")
        if self.limits.max_copied is not None and "passages" not in self.references:
            raise ValueError("max_copied needs passages among the references")
        return self


class Settings(Record):
    """`settings.json`: the options of a scoring that a benchmark would pin, with paths as given."""

    format_version: int = FORMAT_VERSION
    model: str | None = None
    cascade: float | None = None
    context_tokens: int | None = None
    fetch: bool = False
    ratings: bool = True
    measures: tuple[str, ...] = ()
    search_tools: tuple[str, ...] = ()
    references: dict[Reference, tuple[str, ...]] = {}
    """No paths where it was given as Python data."""
    rubrics: dict[str, str] = {}
