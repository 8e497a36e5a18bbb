from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nuggetjudge.cli import common


def pin(
    context: typer.Context,
    folder: Annotated[Path, Argument(metavar="DIR", help="The output of a finished `score`.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="The benchmark file.")] = None,
    name: Annotated[str | None, Option(metavar="TEXT", help="[default: the file's stem]")] = None,
    primary: Annotated[
        str | None, Option(metavar="MEASURE", help="What ranks the runs. [default: as in DIR]")
    ] = None,
    max_words: Annotated[
        int | None, Option(metavar="N", help="[default: 400, or room for DIR's longest answer]")
    ] = None,
    min_support: Annotated[
        float | None, Option(metavar="SHARE", help="[default: half that of DIR's best run]")
    ] = None,
    max_copied: Annotated[float | None, Option(metavar="SHARE", help="[default: 0.6]")] = None,
    private_topics: Annotated[
        str | None, Option(metavar="ID,...", help="Topics that `serve` holds back until it closes.")
    ] = None,
    overwrite: Annotated[bool | None, Option("--overwrite", help="Replace the file.")] = None,
    cache_dir: common.CacheDir = None,
) -> None:
    """Write a benchmark file that pins how a finished scoring was judged."""
    import nuggetjudge
    from nuggetjudge.report.terminal import show

    written = nuggetjudge.pin(folder, **common.keywords(context, "folder"))
    show(f"Wrote {written}. Use it as: nuggetjudge score RUN --benchmark {written} --out DIR")
