"""The options of every command that asks a model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict


def comma_separated(value: object) -> object:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


Names = Annotated[Sequence[str], BeforeValidator(comma_separated)]
Positive = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class SolverOptions(TypedDict, total=False):
    api_base: str | None
    """The address of an OpenAI-compatible server, or of another provider's."""
    concurrency: Annotated[int, Field(ge=1, le=1024)] | None
    """The most requests in flight (default 8); with `cluster`, for each worker."""
    cluster: str | None
    """The address of a dask scheduler, whose workers then do what is not in the cache."""
    cache_dir: Path | str | None
    max_cost: Dollars | None
    price: Annotated[tuple[Dollars, Dollars], BeforeValidator(comma_separated)] | None
    """Dollars for a million tokens in and out, where litellm's table lacks the model."""
    timeout: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None
    """Seconds for one request (default 180)."""
    context_tokens: Annotated[int, Field(ge=512)] | None
    """The model's context (default: litellm's table, else 8,192)."""
    weights: Path | str | None
    """A folder with the local judge's models, instead of Hugging Face."""
    progress: bool | None
    """Show a progress bar (default: in a terminal)."""


class EngineOptions(SolverOptions, total=False):
    cascade: Annotated[float, Field(ge=0, le=1)] | None
    """Let the local judge label all, and send `model` the items that it is less sure of."""
    head: Path | str | None
    """A file from `fit`."""
