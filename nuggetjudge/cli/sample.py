from nuggetjudge.cli.flags import command
from nuggetjudge.options.calibrate import SampleOptions


@command(SampleOptions)
def sample(options: SampleOptions) -> None:
    """Draw items for people to label, as a spreadsheet."""
    import nuggetjudge
    from nuggetjudge.report.terminal import show

    sheet = nuggetjudge.sample.run(options)
    show(f"Fill in the label column of {sheet}, then run: nuggetjudge correct {options.folder}")
