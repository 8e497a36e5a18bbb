"""Exit statuses, and the options that several commands have.

Every option defaults to None, which leaves it to the settings file and then to the library.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from nuggetjudge.records.errors import InputError, log

BAD_INPUT = 2
INCOMPLETE = 3
GATE_FAILED = 4


def _silence_notices(wanted: bool) -> bool:
    if wanted:
        log.setLevel("WARNING")  # Notices would share the standard output.
    return wanted


def output_format(flag: str, help: str) -> Any:
    """A switch, for `Annotated[bool, ...]`, that prints something for a program to read."""
    return Option(flag, help=help, callback=_silence_notices, rich_help_panel="Output")


def require_out(
    out: object, dry_run: bool = False, wanted: str = "a folder for the results, as --out DIR"
) -> None:
    """The library can do without `--out`; a command would throw its results away."""
    if not (out or dry_run):
        raise InputError("--out is missing", fix=f"Name {wanted}")


# The rest serves the commands that have no options model yet.

Out = Annotated[Path | None, Option(metavar="DIR", help="The folder for the results.")]
Topics = Annotated[Path | None, Option(metavar="FILE", help="Topics: id and question.")]
Qrels = Annotated[Path | None, Option(metavar="FILE", help="Relevance grades.")]
JudgeRubric = Annotated[
    list[str] | None, Option(metavar="JUDGE=FILE", help="Replace a judge's rubric.")
]
DryRun = Annotated[bool | None, Option("--dry-run", help="Estimate calls, tokens and cost only.")]
ApiBase = Annotated[str | None, Option(metavar="URL", help="The address of the model's server.")]
Concurrency = Annotated[
    int | None,
    Option(metavar="N", help="Requests at once; with --cluster, for each worker. [default: 8]"),
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A dask scheduler, whose workers do the judging.")
]
CacheDir = Annotated[Path | None, Option(metavar="DIR", help="Where verdicts are kept.")]
MaxCost = Annotated[float | None, Option(metavar="USD", help="Stop before spending more.")]
Price = Annotated[
    str | None, Option(metavar="IN,OUT", help="The model's dollars for a million tokens.")
]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="For a request. [default: 180]")]
ContextTokens = Annotated[
    int | None, Option(metavar="N", help="The model's context; longer text goes in windows.")
]
Cascade = Annotated[
    float | None,
    Option(metavar="P", help="Judge locally, and send --model only what is less sure than P."),
]
Head = Annotated[Path | None, Option(metavar="FILE", help="A head from `nuggetjudge fit`.")]
Weights = Annotated[
    Path | None, Option(metavar="DIR", help="The local judge's models, instead of a download.")
]
ShowProgress = Annotated[
    bool | None, Option("--progress/--no-progress", help="A progress bar. [default: in a terminal]")
]

SOLVER: dict[str, object] = {
    "weights": Weights,
    "api_base": ApiBase,
    "concurrency": Concurrency,
    "cluster": Cluster,
    "cache_dir": CacheDir,
    "max_cost": MaxCost,
    "price": Price,
    "timeout": Timeout,
    "context_tokens": ContextTokens,
    "progress": ShowProgress,
}
ENGINE = {"cascade": Cascade, "head": Head, **SOLVER}
Command = Callable[..., None]


def with_options(shared: Mapping[str, object]) -> Callable[[Command], Command]:
    """Give a command further options, which it reads through `keywords`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call(**given: object) -> None:
            command(**{name: value for name, value in given.items() if name not in shared})

        own = inspect.signature(command)
        more = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)
            for name, hint in shared.items()
        ]
        call.__signature__ = own.replace(parameters=[*own.parameters.values(), *more])  # type: ignore[attr-defined]
        call.__annotations__ = {**command.__annotations__, **shared}
        return call

    return decorate


def keywords(context: typer.Context, *without: str) -> dict[str, Any]:
    """The options that were given, which are the library's keywords too."""
    given = context.params.items()
    options = {
        name: value for name, value in given if value not in (None, (), []) and name not in without
    }
    if "judge_rubric" in options:
        options["judge_rubric"] = dict(rubric_pairs(options["judge_rubric"]))
    return options


def out_and_dry_run(
    command: str, options: dict[str, Any], wanted: str = "a folder for the results, as --out DIR"
) -> tuple[str | None, bool]:
    """The library can do without `--out`; a command would throw its results away."""
    from nuggetjudge.scoring.calling import settings

    chosen = settings(command, ("out", "dry_run")) | options
    if not (chosen.get("out") or chosen.get("dry_run")):
        raise InputError("--out is missing", fix=f"Name {wanted}")
    return chosen.get("out"), bool(chosen.get("dry_run"))


def rubric_pairs(values: list[str]) -> list[tuple[str, str]]:
    if not all("=" in value for value in values):
        raise InputError("--judge-rubric takes JUDGE=FILE", fix="For example: nuggets=my.yaml")
    return [(judge, path) for judge, _, path in (value.partition("=") for value in values)]


def cache_folder(given: Path | None) -> Path:
    from nuggetjudge.engines.cache import cache_root
    from nuggetjudge.scoring.calling import settings

    return cache_root(given or settings("cache", ["cache_dir"]).get("cache_dir"))
