from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from nuggetjudge.cli import common
from nuggetjudge.records.errors import InputError, count

_ORGANISING = ("add_team", "quota", "score_quota", "revoke_team", "close", "export", "status")


@common.with_options({name: hint for name, hint in common.ENGINE.items() if name != "progress"})
def serve(
    context: typer.Context,
    model: Annotated[
        str | None,
        Option(
            "--model", metavar="MODEL", help="local (the default), lexical, or a litellm model."
        ),
    ] = None,
    host: Annotated[
        str | None, Option(metavar="IP", help="Any but loopback needs teams. [default: 127.0.0.1]")
    ] = None,
    port: Annotated[
        int | None, Option(metavar="N", help="0 takes a free one. [default: 8000]")
    ] = None,
    benchmark: Annotated[
        Path | None, Option(metavar="FILE", help="Take submissions to this file from `pin`.")
    ] = None,
    state: Annotated[
        Path | None,
        Option(metavar="FILE", help="Teams and submissions. [default: BENCHMARK's stem + .sqlite]"),
    ] = None,
    track: Annotated[
        str | None, Option(metavar="NAME", help="Hold submissions to this TREC track's rules.")
    ] = None,
    decimals: Annotated[
        int | None, Option(metavar="N", help="Of the scores that teams see. [default: 2]")
    ] = None,
    max_mb: Annotated[
        float | None, Option(metavar="MB", help="The largest request, unzipped. [default: 16]")
    ] = None,
    max_answers: Annotated[
        int | None, Option(metavar="N", help="In one request. [default: 10000]")
    ] = None,
    max_items: Annotated[
        int | None, Option(metavar="N", help="To judge for one request. [default: 100000]")
    ] = None,
    add_team: Annotated[
        str | None, Option(metavar="NAME", help="Print a new team's token, and exit.")
    ] = None,
    quota: Annotated[
        int | None, Option(metavar="N", min=0, help="The team's submissions a day. [default: 5]")
    ] = None,
    score_quota: Annotated[
        int | None,
        Option(metavar="N", min=0, help="The team's answers a day to /v1/score. [default: 1000]"),
    ] = None,
    revoke_team: Annotated[
        str | None, Option(metavar="NAME", help="Withdraw a team's token, and exit.")
    ] = None,
    close: Annotated[
        bool | None, Option("--close", help="End the benchmark for good, and exit.")
    ] = None,
    export: Annotated[
        Path | None, Option(metavar="DIR", help="Write each run's output folder, and exit.")
    ] = None,
    status: Annotated[
        bool | None, Option("--status", help="List the teams and submissions, and exit.")
    ] = None,
) -> None:
    """Score over HTTP, and run a benchmark's leaderboard."""
    from nuggetjudge.report.terminal import show
    from nuggetjudge.service import api, organiser

    if not add_team and (quota, score_quota) != (None, None):
        raise InputError("a quota belongs to a team", fix="Name it with --add-team")
    if common.keywords(context).keys().isdisjoint(_ORGANISING):
        api.serve(**common.keywords(context))
        return
    store = organiser.open_state(benchmark, state, create=add_team is not None)
    if revoke_team is not None:
        store.revoke_team(revoke_team)
        show(f"The token of {revoke_team} no longer works. Its submissions stay.", error=True)
    if add_team is not None:
        if token := store.add_team(add_team, quota, score_quota):
            show(f"The token of {add_team}, which cannot be shown again:", error=True)
            show(token)
        else:
            show(f"{add_team} has its new quota, and keeps its token.", error=True)
    if close:
        store.close()
        show("Closed. The server takes no more runs, and ranks on all topics.")
    if export:
        written, waiting = organiser.export(store, export)
        show(f"{count(written, 'output folder')} in {export}; {waiting:,} not scored yet.")
        if waiting:
            raise typer.Exit(common.INCOMPLETE)
    if status:
        show(*organiser.status_lines(store))
