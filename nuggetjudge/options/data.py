"""The options of `data`."""

from typing import Annotated, Literal

from pydantic import Field

from nuggetjudge.options.base import Flag, Options
from nuggetjudge.options.types import CacheDir, Names


class DataOptions(Options, command="data"):
    action: Annotated[
        Literal["list", "download", "verify"],
        Flag("List the sets, download them, or check their files' hashes.", toml=False),
    ] = Field(default="list", kw_only=False)
    names: Annotated[Names, Flag("Act on these sets only.", "NAME...", repeat=True, toml=False)] = (
        Field(default=(), kw_only=False)
    )
    cache_dir: CacheDir = None
