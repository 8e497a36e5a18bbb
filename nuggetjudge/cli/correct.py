from nuggetjudge.cli.flags import command
from nuggetjudge.options.calibrate import CorrectOptions


@command(CorrectOptions)
def correct(options: CorrectOptions) -> None:
    """Correct a judge's scores with people's labels on the sample."""
    import nuggetjudge
    from nuggetjudge.report.calibration import correction_lines
    from nuggetjudge.report.terminal import show

    show(*correction_lines(nuggetjudge.correct.run(options)))
