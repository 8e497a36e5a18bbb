import typer

from nuggetjudge.cli.common import INCOMPLETE, require_out
from nuggetjudge.cli.flags import command
from nuggetjudge.options.battle import BattleOptions


@command(BattleOptions)
def battle(options: BattleOptions) -> None:
    """Judge runs in pairs, and rate them by Bradley-Terry."""
    import nuggetjudge
    from nuggetjudge.report.battle import battle_lines
    from nuggetjudge.report.leaderboard import dry_run_lines
    from nuggetjudge.report.terminal import show

    require_out(options.out, options.dry_run)
    result = nuggetjudge.battle.run(options)
    if options.dry_run:
        show(*dry_run_lines(result.usage))
        return
    show(*battle_lines(result), f"Output folder: {options.out}")
    if not result.complete:
        raise typer.Exit(INCOMPLETE)
