"""The options for reading runs, and those of `read` and `validate`."""

from collections.abc import Iterable, Mapping
from typing import Annotated

from pydantic import BeforeValidator, Field

from nuggetjudge.options.base import Flag, Options
from nuggetjudge.options.types import Names, Source, Topics


def _field_map(value: object) -> object:
    if not isinstance(value, str):
        return value
    pairs = [part.partition("=") for part in value.split(",") if part.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError("write each as FIELD=COLUMN, such as answer=out,contexts=docs")
    return {field.strip(): column.strip() for field, _, column in pairs}


def _rejoined(pairs: Iterable[tuple[str, str]]) -> str:
    """The flag may be repeated, and each use may hold several pairs."""
    return ",".join(map("=".join, pairs))


class ReadingOptions(Options, group="Reading the runs"):
    columns: Annotated[
        Mapping[str, str] | str | None,
        BeforeValidator(_field_map),
        Flag(
            "Take a field from this column, as in answer=out,contexts=docs. The fields are "
            "topic_id, run_id, query, answer, contexts and reference.",
            "FIELD=COLUMN",
            parse=_rejoined,
            example="answer=out,contexts=docs",
        ),
    ] = None
    search_tools: Annotated[
        Names,
        Flag(
            "Count the calls of these tools as searches. By default a tool's name decides.",
            "NAME,...",
            pinned=True,
        ),
    ] = ()


class ReadOptions(ReadingOptions, command="read"):
    runs: Annotated[
        Source, Flag("Read these run files, or folders of them.", "RUN...", repeat=True, toml=False)
    ] = Field(kw_only=False)
    topic: Annotated[str | None, Flag("Show only this topic.", "ID", toml=False)] = None
    passages: Annotated[
        Source | None, Flag("Let citation markers name the passages in this file.", "FILE")
    ] = None


class ValidateOptions(Options, command="validate"):
    run: Annotated[
        Source,
        Flag("Check these run files, or folders of them.", "RUN...", repeat=True, toml=False),
    ] = Field(kw_only=False)
    track: Annotated[
        str | None,
        Flag(
            "Apply the rules of rag24, rag25, rag26, ragtime25, ragtime26 or dragun25. By default "
            "the track is detected.",
            "NAME",
        ),
    ] = None
    topics: Topics = None
