from nuggetjudge.cli.flags import command
from nuggetjudge.options.fit import FitOptions


@command(FitOptions)
def fit(options: FitOptions) -> None:
    """Fit a judge to your own people's labels, and see the gain on held-out topics."""
    import nuggetjudge
    from nuggetjudge.report.fit import fit_lines
    from nuggetjudge.report.terminal import show

    show(*fit_lines(nuggetjudge.fit.run(options), str(options.out)))
