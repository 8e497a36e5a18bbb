"""The options of `cache`."""

from typing import Annotated, Literal

from pydantic import Field

from nuggetjudge.options.base import Flag, Options
from nuggetjudge.options.types import CacheDir


class CacheOptions(Options, command="cache"):
    action: Annotated[
        Literal["info", "clear", "clear-pages"],
        Flag("Show the sizes, delete the verdicts and documents, or delete the pages.", toml=False),
    ] = Field(default="info", kw_only=False)
    cache_dir: CacheDir = None
