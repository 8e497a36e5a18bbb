"""The options of `gold questions` and `gold split`."""

from typing import Annotated

from pydantic import Field

from nuggetjudge.options.base import Flag, Options
from nuggetjudge.options.engine import ModelChoice, SolverOptions
from nuggetjudge.options.types import CacheDir, FilePath, Source


class _GoldOptions(Options):
    gold: Annotated[Source, Flag("Read this gold file, or deepsearchqa.", "GOLD")] = Field(
        kw_only=False
    )
    out: Annotated[FilePath, Flag("Write this JSON Lines file.", "FILE")]


class ExportQuestionsOptions(_GoldOptions, command="export_questions"):
    cache_dir: CacheDir = None


class SplitGoldOptions(_GoldOptions, SolverOptions, command="split_gold"):
    model: Annotated[
        ModelChoice | None, Flag("Split with this LLM. [default: by rule]", "MODEL")
    ] = None
