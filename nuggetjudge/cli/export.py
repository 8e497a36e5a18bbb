from nuggetjudge.cli.flags import command
from nuggetjudge.options.benchmark import ExportOptions


@command(ExportOptions)
def export(options: ExportOptions) -> None:
    """Write a scoring in the layout that another leaderboard or tool reads."""
    import nuggetjudge
    from nuggetjudge.report.terminal import show

    show(*(f"Wrote {path}" for path in nuggetjudge.export.run(options)))
