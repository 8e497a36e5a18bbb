"""The options of `reflect`, `rank_actions` and `export_preferences`."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import Field

from nuggetjudge.options.base import Flag
from nuggetjudge.options.engine import EngineOptions, Model
from nuggetjudge.options.types import FilePath, JudgeRubric, Source, Topics, Unchecked

Texts = str | Mapping[Any, Any] | Iterable[str | Mapping[str, Any]]
"""A text, texts by their id, or a list of texts or of dicts with `text` and perhaps `docid`."""
_DATA = Flag("", toml=False, cli=False)


class CriticOptions(EngineOptions):
    model: Model = None
    judge_rubric: JudgeRubric = None


class ReflectOptions(CriticOptions, command="reflect"):
    draft: Annotated[str, Unchecked, _DATA] = Field(kw_only=False)
    evidence: Annotated[Texts, Unchecked, _DATA] = Field(kw_only=False)
    question: str = ""


class RankActionsOptions(CriticOptions, command="rank_actions"):
    question: Annotated[str, Unchecked, _DATA] = Field(kw_only=False)
    history: Annotated[Iterable[Mapping[str, Any]], Unchecked, _DATA] = Field(kw_only=False)
    candidates: Annotated[Iterable[str | Mapping[str, Any]], Unchecked, _DATA] = Field(
        kw_only=False
    )


class PreferencesOptions(CriticOptions, command="export_preferences"):
    runs: Annotated[
        Source, Flag("Read these logs, which hold candidate actions.", "RUN...", repeat=True)
    ] = Field(kw_only=False)
    out: Annotated[
        FilePath | None, Flag("Write the pairs to this file, as JSON Lines.", "FILE")
    ] = None
    topics: Topics = None
