import signal

from nuggetjudge.cli.flags import command
from nuggetjudge.options.label import LabelOptions


@command(LabelOptions)
def label(options: LabelOptions) -> None:
    """Label a sample, or choose between answers, on a local page."""
    import nuggetjudge

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    nuggetjudge.label.run(options)
