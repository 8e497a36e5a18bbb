"""The options of every command that asks a model."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Protocol, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, PlainValidator

from nuggetjudge.options import model_option as parameters
from nuggetjudge.options.base import Flag, Options
from nuggetjudge.options.types import (
    Amount,
    CacheDir,
    FilePath,
    Positive,
    PositiveAmount,
    comma_separated,
    listed,
)

_MODEL = "The judge's model"


class EngineObject(Protocol):
    """An instance of `nuggetjudge.Engine`."""

    def solve(self, task: Any, /) -> object: ...


def _name_or_engine(value: object) -> object:
    if not (value.strip() if isinstance(value, str) else hasattr(value, "solve")):
        raise ValueError("it should be the name of a model, or a nuggetjudge.Engine")
    return value


ModelChoice: TypeAlias = Annotated[str | EngineObject, PlainValidator(_name_or_engine)]
Model: TypeAlias = Annotated[
    ModelChoice | None,
    Flag(
        "Judge with local, lexical, a plug-in's engine, or an LLM such as openai/gpt-5.4-mini. "
        "[default: local]",
        "MODEL",
        _MODEL,
        pinned=True,
    ),
]


class SolverOptions(Options, group="Requests and cost"):
    """How one model is reached."""

    api_base: Annotated[
        str | None, Flag("Send requests to the server at this address.", "URL", _MODEL)
    ] = None
    model_option: Annotated[
        Mapping[str, Any],
        AfterValidator(parameters.checked),
        PlainSerializer(parameters.public),
        Flag(
            "Pass a parameter to the LLM, such as temperature, reasoning_effort or extra_headers. "
            "VALUE is read as JSON, else as text.",
            "KEY=VALUE",
            _MODEL,
            parse=parameters.parsed,
            example="reasoning_effort=low",
            pinned=True,
        ),
    ] = Field(default={}, repr=False)
    context_tokens: Annotated[
        Annotated[int, Field(ge=512)] | None,
        Flag("Judge text that exceeds this context in windows.", "N", _MODEL, pinned=True),
    ] = None
    weights: Annotated[
        FilePath | None,
        Flag("Load the local judge's models from this folder, with no download.", "DIR", _MODEL),
    ] = None
    max_cost: Annotated[Amount | None, Flag("Stop before spending more than this.", "USD")] = None
    price: Annotated[
        Annotated[tuple[Amount, Amount], BeforeValidator(comma_separated)] | None,
        Flag("Use this price, in dollars for a million tokens in and out.", "IN,OUT"),
    ] = None
    concurrency: Annotated[
        int,
        Field(ge=1, le=1024),
        Flag("Keep this many requests in flight; with --cluster, for each worker.", "N"),
    ] = 8
    requests_per_minute: Annotated[
        Positive | None, Flag("Send a model at most this many requests a minute.", "N")
    ] = None
    tokens_per_minute: Annotated[
        Positive | None,
        Flag("Send a model at most this many tokens a minute, room for replies included.", "N"),
    ] = None
    timeout: Annotated[
        PositiveAmount, Flag("Cut off a request after this long, and ask again.", "SECONDS")
    ] = 180
    cluster: Annotated[
        str | None, Flag("Have the workers of this dask scheduler do the judging.", "ADDRESS")
    ] = None
    cache_dir: CacheDir = None
    progress: Annotated[bool | None, Flag("Show a progress bar. [default: in a terminal]")] = None


class JudgingOptions(SolverOptions, group=_MODEL):
    """Who is asked, and how."""

    panel: Annotated[
        Sequence[ModelChoice],
        BeforeValidator(lambda value: listed(comma_separated(value))),
        Flag("Let these models vote with --model.", "MODEL,...", pinned=True),
    ] = ()
    graded: Annotated[
        bool, Flag("Ask the LLM how sure it is, so that `fit` can learn thresholds.", pinned=True)
    ] = False
    agent: Annotated[
        bool, Flag("Let the LLM search and read long texts with tools.", pinned=True)
    ] = False
    agent_steps: Annotated[
        int,
        Field(ge=1, le=100),
        Flag("Let the agent use its tools at most this many times for one task.", "N", pinned=True),
    ] = 6
    template: Annotated[
        Mapping[str, FilePath],
        Flag(
            "Ask the LLM with the prompt in this file, such as a benchmark's official one.",
            "JUDGE=FILE",
            example="set_answer=official.yaml",
        ),
    ] = {}


class EngineOptions(JudgingOptions, group=_MODEL):
    cascade: Annotated[
        Annotated[float, Field(ge=0, le=1)] | None,
        Flag("Judge locally, and send --model only what is less sure than P.", "P", pinned=True),
    ] = None
    cascade_from: Annotated[
        str, Flag("Begin the cascade with this judge, such as local-1.", "MODEL", pinned=True)
    ] = "local"
    head: Annotated[
        FilePath | None, Flag("Decide by what `nuggetjudge fit` wrote to this file.", "FILE")
    ] = None
