"""The options of `serve`."""

from typing import Annotated

from pydantic import Field

from nuggetjudge.options.base import Flag
from nuggetjudge.options.engine import EngineOptions, Model
from nuggetjudge.options.reading import ReadingOptions
from nuggetjudge.options.score import Judges
from nuggetjudge.options.types import FilePath, JudgeRubric, Port, Positive

_LIMITS = "Limits of one request"
_Quota = Annotated[int, Field(ge=0)]


class ServeOptions(ReadingOptions, EngineOptions, command="serve", group="The server"):
    """Those that `score` also has decide how requests are scored."""

    host: Annotated[str, Flag("Listen on this address. Any but loopback needs teams.", "IP")] = (
        "127.0.0.1"
    )
    port: Annotated[Port, Flag("Listen on this port; 0 takes a free one.", "N")] = 8000
    benchmark: Annotated[
        FilePath | None, Flag("Take submissions to this file from `pin`.", "FILE")
    ] = None
    state: Annotated[
        FilePath | None,
        Flag("Keep teams and submissions here. [default: the benchmark's stem + .sqlite]", "FILE"),
    ] = None
    track: Annotated[str | None, Flag("Hold submissions to this TREC track's rules.", "NAME")] = (
        None
    )
    decimals: Annotated[
        int, Field(ge=0, le=10), Flag("Round the scores that teams see to this many.", "N")
    ] = 2
    model: Model = None
    judge: Judges = ()
    judge_rubric: JudgeRubric = None
    max_mb: Annotated[
        float, Field(gt=0, le=512), Flag("Refuse a larger request, unzipped.", "MB", _LIMITS)
    ] = 16
    max_answers: Annotated[Positive, Flag("Refuse more answers.", "N", _LIMITS)] = 10_000
    max_items: Annotated[Positive, Flag("Refuse more items to judge.", "N", _LIMITS)] = 100_000
    progress: bool | None = None  # No flag, since a server draws no bar.


class OrganiserOptions(ServeOptions, group="For the organiser; no server is started"):
    """The command line's: a server's options, and what is done to its database."""

    add_team: Annotated[str | None, Flag("Print a new team's token.", "NAME", toml=False)] = None
    quota: Annotated[
        _Quota | None, Flag("Allow it this many submissions a day. [default: 5]", "N", toml=False)
    ] = None
    score_quota: Annotated[
        _Quota | None,
        Flag("Allow it this many answers a day at /v1/score. [default: 1000]", "N", toml=False),
    ] = None
    revoke_team: Annotated[str | None, Flag("Withdraw a team's token.", "NAME", toml=False)] = None
    close: Annotated[bool, Flag("End the benchmark for good.", toml=False)] = False
    export: Annotated[
        FilePath | None, Flag("Write each run's output folder here.", "DIR", toml=False)
    ] = None
    status: Annotated[bool, Flag("List the teams and submissions.", toml=False)] = False
