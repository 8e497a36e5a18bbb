"""The options that choose topics by the columns of the input."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BeforeValidator

from nuggetjudge.options.base import Flag, Options
from nuggetjudge.options.types import Names, with_text_values


class SliceOptions(Options, group="Slices"):
    by: Annotated[
        Names, Flag("Also show each value of these columns of the input.", "COLUMN,...")
    ] = ()
    where: Annotated[
        Mapping[str, str],
        BeforeValidator(with_text_values),
        Flag("Use only the topics with this value.", "COLUMN=VALUE", example="category=billing"),
    ] = {}
