from nuggetjudge.cli.flags import command
from nuggetjudge.options.benchmark import PinOptions


@command(PinOptions)
def pin(options: PinOptions) -> None:
    """Write a benchmark file that pins how a finished scoring was judged."""
    import nuggetjudge
    from nuggetjudge.report.terminal import show

    written = nuggetjudge.pin.run(options)
    show(f"Wrote {written}. Use it as: nuggetjudge score RUN --benchmark {written} --out DIR")
