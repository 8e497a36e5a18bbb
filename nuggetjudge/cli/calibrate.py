import typer

from nuggetjudge.cli.common import INCOMPLETE, require_out
from nuggetjudge.cli.flags import command
from nuggetjudge.options.calibrate import CalibrateOptions


@command(CalibrateOptions)
def calibrate(options: CalibrateOptions) -> None:
    """Measure how far a judge agrees with people."""
    from nuggetjudge.calibration import api
    from nuggetjudge.report.calibration import calibration_lines
    from nuggetjudge.report.leaderboard import dry_run_lines
    from nuggetjudge.report.terminal import show

    if options.study or options.human:
        require_out(options.out, options.dry_run)
    result = api.calibrate.run(options)
    if options.dry_run:
        show(*dry_run_lines(result.usage))
        return
    show(*calibration_lines(result), f"All figures are in {options.out}; open report.html in it")
    if result.study and not result.complete:
        raise typer.Exit(INCOMPLETE)
