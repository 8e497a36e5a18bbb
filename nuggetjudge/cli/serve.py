from pathlib import Path

import typer

from nuggetjudge.cli.common import INCOMPLETE
from nuggetjudge.cli.flags import command
from nuggetjudge.options.serve import OrganiserOptions, ServeOptions
from nuggetjudge.records.errors import InputError, count


@command(OrganiserOptions)
def serve(options: OrganiserOptions) -> None:
    """Score over HTTP, and run a benchmark's leaderboard."""
    from nuggetjudge.report.terminal import show
    from nuggetjudge.service import api, organiser

    team, quotas = options.add_team, (options.quota, options.score_quota)
    if not team and quotas != (None, None):
        raise InputError("a quota belongs to a team", fix="Name it with --add-team")
    if options.model_fields_set <= ServeOptions.model_fields.keys():
        api.serve.run(options)
        return
    store = organiser.open_state(options, create=team is not None)
    if (revoked := options.revoke_team) is not None:
        store.revoke_team(revoked)
        show(f"The token of {revoked} no longer works. Its submissions stay.", error=True)
    if team is not None:
        if token := store.add_team(team, *quotas):
            show(f"The token of {team}, which cannot be shown again:", error=True)
            show(token)
        else:
            show(f"{team} has its new quota, and keeps its token.", error=True)
    if options.close:
        store.close()
        show("Closed. The server takes no more runs, and ranks on all topics.")
    if options.export:
        written, waiting = organiser.export(store, Path(options.export))
        show(f"{count(written, 'output folder')} in {options.export}; {waiting:,} not scored yet.")
        if waiting:
            raise typer.Exit(INCOMPLETE)
    if options.status:
        show(*organiser.status_lines(store))
