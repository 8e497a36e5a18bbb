from nuggetjudge.cli.flags import command
from nuggetjudge.options.report import ReportOptions


@command(ReportOptions)
def report(options: ReportOptions) -> None:
    """Build report.html anew from an output folder."""
    import nuggetjudge
    from nuggetjudge.report.terminal import show

    show(f"Report: {nuggetjudge.build_report.run(options)}")
