"""The types of options' values, and the single options that several commands have."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator, Field, GetPydanticSchema
from pydantic_core import core_schema

from nuggetjudge.options.base import Flag

Unchecked = GetPydanticSchema(lambda *_: core_schema.any_schema())
"""In `Annotated`, it passes a Python object on untouched: data, an engine, a function."""


def comma_separated(value: object) -> object:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def listed(value: object) -> object:
    """One value, or several, as a tuple. Unlike `comma_separated`, it never splits a text."""
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """For `Flag.parse`: a key that is repeated keeps all its values."""
    groups: dict[str, list[str]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def with_text_values(value: object) -> object:
    """TOML and Python give `year = 2024` as a number, where the command line gives a text."""
    if not isinstance(value, Mapping):
        return value
    return {
        key: str(item) if isinstance(item, int | float) else item for key, item in value.items()
    }


def _as_path(value: object) -> object:
    return Path(value) if isinstance(value, os.PathLike) else value


Source: TypeAlias = Annotated[str | os.PathLike[str] | Mapping[Any, Any] | Iterable[Any], Unchecked]
"""A path, a dict, a DataFrame, or a list of any of these. It is checked as it is read."""
FilePath: TypeAlias = Annotated[Path | str, BeforeValidator(_as_path)]
Names: TypeAlias = Annotated[Sequence[str], BeforeValidator(comma_separated)]
Positive: TypeAlias = Annotated[int, Field(ge=1)]
Seed: TypeAlias = Annotated[int, Field(ge=0)]
Port: TypeAlias = Annotated[int, Field(ge=0, le=65535)]
Amount: TypeAlias = Annotated[float, Field(ge=0, allow_inf_nan=False)]
PositiveAmount: TypeAlias = Annotated[float, Field(gt=0, allow_inf_nan=False)]

Out: TypeAlias = Annotated[FilePath | None, Flag("Write the results to this folder.", "DIR")]
Topics: TypeAlias = Annotated[
    Source | None, Flag("Read the topics, each an id and a question, from this file.", "FILE")
]
Qrels: TypeAlias = Annotated[Source | None, Flag("Read relevance grades from this file.", "FILE")]
JudgeRubric: TypeAlias = Annotated[
    Mapping[str, FilePath] | None,
    Flag("Replace a judge's rubric with this file.", "JUDGE=FILE", example="nuggets=my.yaml"),
]
DryRun: TypeAlias = Annotated[
    bool, Flag("Only estimate the calls, tokens and cost. No model is asked.")
]
CacheDir: TypeAlias = Annotated[
    FilePath | None, Flag("Keep verdicts, pages and downloads in this folder.", "DIR")
]
