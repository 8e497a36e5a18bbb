from typing import Annotated, Literal

import typer

from nuggetjudge.cli import common
from nuggetjudge.records.errors import count


def cache(
    action: Annotated[Literal["info", "clear", "clear-pages"], typer.Argument()] = "info",
    cache_dir: common.CacheDir = None,
) -> None:
    """Show the cached verdicts and fetched pages, or delete either."""
    from nuggetjudge.engines.cache import VerdictCache
    from nuggetjudge.fetching.snapshots import Snapshots
    from nuggetjudge.report.terminal import show

    root = common.cache_folder(cache_dir)
    store, snapshots = VerdictCache(root), Snapshots(root)
    if action == "clear":
        store.clear()
    # Apart from the verdicts, because a page as it once was cannot be had again.
    if action == "clear-pages":
        snapshots.clear()
    tasks, size = store.size()
    store.close()
    show(f"{store.folder}: {count(tasks, 'task')}, {size / 1e6:.1f} MB")
    pages, size = snapshots.size()
    show(f"{snapshots.folder}: {count(pages, 'page')}, {size / 1e6:.1f} MB")
