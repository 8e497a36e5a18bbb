from typing import Annotated, Literal

import typer

from nuggetjudge.cli import common
from nuggetjudge.records.errors import count


def cache(
    action: Annotated[Literal["info", "clear"], typer.Argument()] = "info",
    cache_dir: common.CacheDir = None,
) -> None:
    """Show where verdicts are cached and how many, or delete them."""
    from nuggetjudge.engines.cache import VerdictCache
    from nuggetjudge.report.terminal import show

    store = VerdictCache(common.cache_folder(cache_dir))
    if action == "clear":
        store.clear()
    tasks, size = store.size()
    store.close()
    show(f"{store.folder}: {count(tasks, 'task')}, {size / 1e6:.1f} MB")
