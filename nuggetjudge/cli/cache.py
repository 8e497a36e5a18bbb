import shutil

from nuggetjudge.cli.flags import command
from nuggetjudge.options.cache import CacheOptions
from nuggetjudge.records.errors import count


@command(CacheOptions)
def cache(options: CacheOptions) -> None:
    """Show or delete the cached verdicts, converted documents and fetched pages."""
    from nuggetjudge.data.documents.reader import CACHE_FOLDER
    from nuggetjudge.engines.cache import VerdictCache, cache_root
    from nuggetjudge.fetching.snapshots import Snapshots
    from nuggetjudge.report.terminal import show

    root = cache_root(options.cache_dir)
    store, snapshots = VerdictCache(root), Snapshots(root)
    if options.action == "clear":
        store.clear()
        shutil.rmtree(root / CACHE_FOLDER, ignore_errors=True)
    # Apart from the verdicts, because a page as it once was cannot be had again.
    if options.action == "clear-pages":
        snapshots.clear()
    tasks, size = store.size()
    store.close()
    show(f"{store.folder}: {count(tasks, 'task')}, {size / 1e6:.1f} MB")
    pages, size = snapshots.size()
    show(f"{snapshots.folder}: {count(pages, 'page')}, {size / 1e6:.1f} MB")
    if sizes := [path.stat().st_size for path in (root / CACHE_FOLDER).glob("*.json")]:
        show(f"{root / CACHE_FOLDER}: {count(len(sizes), 'document')}, {sum(sizes) / 1e6:.1f} MB")
