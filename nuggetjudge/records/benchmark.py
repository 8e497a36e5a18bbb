"""What a leaderboard pins, so that its scores repeat."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from nuggetjudge.records.base import Record
from nuggetjudge.records.rubric import Share

FORMAT_VERSION = SETTINGS_VERSION = 2
Reference = Literal[
    "topics", "nuggets", "passages", "gold", "rubric", "qrels", "source_policy", "head"
]
"""The options that name files, which are pinned by their hash."""
_OPTIONS_OF_VERSION_1 = (
    "cascade",
    "context_tokens",
    "fetch",
    "ratings",
    "measures",
    "search_tools",
)


class _Strict(Record):
    # A misspelt limit must not pass for no limit.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _WithOptions(Record):
    options: dict[str, Any] = {}
    """Those options of `score` that are pinned, where they are not at their defaults."""

    @model_validator(mode="before")
    @classmethod
    def _gather_options(cls, fields: Any) -> Any:
        """Version 1 had a key for each."""
        if not (isinstance(fields, dict) and isinstance(fields.get("options", {}), dict)):
            return fields
        rest = {key: value for key, value in fields.items() if key not in _OPTIONS_OF_VERSION_1}
        found = {key: fields[key] for key in _OPTIONS_OF_VERSION_1 if fields.get(key) is not None}
        return rest | {"options": fields.get("options", {}) | found}


class Pinned(_Strict):
    paths: Annotated[tuple[str, ...], Field(min_length=1)]
    """In the file they are relative to it."""
    sha256: str = ""


class Limits(_Strict):
    max_words: Annotated[int, Field(ge=1)] | None = None
    min_support: Share | None = None
    max_copied: Share | None = None


class Benchmark(_WithOptions, _Strict):
    format_version: int = 1
    """A file of version 1 keeps the local judge and the rule for copying that it was made with."""
    name: str = "benchmark"
    model: str
    judges: Annotated[tuple[str, ...], Field(min_length=1)]
    primary: str
    topics: Annotated[tuple[str, ...], Field(min_length=1)]
    private_topics: tuple[str, ...] = ()
    """Those of `topics` that a service keeps out of its scores until the benchmark is closed."""
    limits: Limits = Limits()
    references: dict[Reference, Pinned] = {}
    rubrics: dict[str, Pinned] = {}
    """By judge: a rubric that replaces its own, or that is the whole judge."""
    templates: dict[str, Pinned] = {}
    versions: dict[str, str] = {}
    """By judge, its signature without what the rest of the file says."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if stray := {*self.private_topics} - {*self.topics}:
            raise ValueError(f"the private topic {min(stray)} is not among the topics")
        if self.limits.max_copied is not None and "passages" not in self.references:
            raise ValueError("max_copied needs passages among the references")
        return self


class Settings(_WithOptions):
    """`settings.json`: the options of a scoring that a benchmark would pin, with paths as given."""

    format_version: int = SETTINGS_VERSION
    model: str | None = None
    engine_object: bool = False
    """An engine was given in Python, so that no name can select it again."""
    references: dict[Reference, tuple[str, ...]] = {}
    """No paths where it was given as Python data."""
    rubrics: dict[str, str] = {}
    templates: dict[str, str] = {}
