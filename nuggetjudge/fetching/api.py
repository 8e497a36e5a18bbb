"""Get each cited page once: from its snapshot, or else from the web."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib.util import find_spec
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from nuggetjudge.data.io.writing import check_writable
from nuggetjudge.engines.workers import map_with_progress
from nuggetjudge.fetching.faults import TooLarge, Unfetched
from nuggetjudge.fetching.guard import Guard, Target
from nuggetjudge.fetching.snapshots import Snapshot, Snapshots
from nuggetjudge.records.errors import InputError, Warnings, count, log, missing_extra
from nuggetjudge.records.page import Page
from nuggetjudge.text.urls import page_of

if TYPE_CHECKING:
    from nuggetjudge.fetching.visit import Visitor

TIMEOUT_SECONDS = 30.0
MAX_MB = 20.0
_WORKERS = 16
_EXTRA = ("lxml", "protego", "pypdf", "trafilatura", "webencodings")


def fetch_pages(
    urls: Iterable[str],
    cache_root: Path,
    warnings: Warnings,
    *,
    refetch: bool = False,
    allow_host: Sequence[str] = (),
    timeout: float | None = None,
    max_mb: float | None = None,
    progress: bool | None = None,
    offline: bool = False,
) -> dict[str, Page]:
    """Pages by the URL as cited. `offline` gives only those that have a snapshot."""
    seconds = _limit("--fetch-timeout", timeout, TIMEOUT_SECONDS)
    max_bytes = int(_limit("--fetch-max-mb", max_mb, MAX_MB) * 1e6)
    guard, store = Guard(allow_host), Snapshots(cache_root)
    pages: dict[str, Page] = {}
    spellings: dict[Target, list[str]] = defaultdict(list)
    for url in sorted(set(urls)):
        try:
            spellings[Target.of(page_of(url))].append(url)
        except Unfetched as fault:
            if not offline:
                pages[url] = Page(url=url, health=fault.health, fetched=_now(), problem=str(fault))
    found = {
        target: snapshot.page
        for target in spellings
        if (offline or not refetch)
        and (snapshot := store.get(target.url))
        and all(guard.allows(*host) for host in snapshot.private_hosts)
        and (snapshot.larger_than is None or max_bytes <= snapshot.larger_than)
    }
    if found:
        oldest = min(page.fetched for page in found.values())[:10]
        log.info("fetch: %s from snapshots, the oldest of %s", count(len(found), "page"), oldest)
    missing = _interleaved(target for target in spellings if target not in found)
    if missing and not offline:
        if not all(map(find_spec, _EXTRA)):
            raise missing_extra("fetch", "--fetch")
        from nuggetjudge.fetching.visit import Visitor

        check_writable(store.folder)
        log.info("fetch: asking the web for %s", count(len(missing), "page"))
        visitor = Visitor(guard, seconds, max_bytes)
        fetched = map_with_progress(
            lambda target: _fetch(target, visitor, store, seconds, max_bytes),
            missing,
            "fetch",
            workers=_WORKERS,
            shown=progress,
            stop=visitor.stop,
        )
        found |= zip(missing, fetched, strict=True)
    _warn([*pages.values(), *found.values()], warnings)
    for target, page in found.items():
        pages |= {url: page.model_copy(update={"url": url}) for url in spellings[target]}
    return dict(sorted(pages.items()))


def _fetch(
    target: Target, visitor: "Visitor", store: Snapshots, seconds: float, max_bytes: int
) -> Page:
    from nuggetjudge.fetching.visit import Trip

    trip, lasting, larger_than = Trip(target, seconds), True, None
    try:
        content = visitor.read(trip)
        fields = {"health": "ok", "title": content.title, "text": content.text}
        problem = content.problem
    except Unfetched as fault:
        fields, problem, lasting = {"health": fault.health}, fault.problem, fault.lasting
        larger_than = max_bytes if isinstance(fault, TooLarge) else None
    place = {"url": target.url, "final_url": trip.target.url, "fetched": _now()}
    page = Page.model_validate({**place, **fields, "problem": problem})
    if lasting:
        hosts = tuple(sorted(trip.private_hosts))
        store.put(Snapshot(page=page, private_hosts=hosts, larger_than=larger_than))
    return page


def _limit(option: str, value: float | None, default: float) -> float:
    if value is not None and not 0 < value <= 1e6:
        raise InputError(f"{option} cannot be {value}", fix=f"Give a number such as {default:g}")
    return default if value is None else value


def _interleaved(targets: Iterable[Target]) -> list[Target]:
    """Interleave the hosts, so that the workers do not all wait for the same one."""
    by_host = defaultdict(list)
    for target in targets:
        by_host[target.host].append(target)
    return list(filter(None, chain.from_iterable(zip_longest(*by_host.values()))))


def _warn(pages: Sequence[Page], warnings: Warnings) -> None:
    if not (problems := Counter(page.problem for page in pages if page.problem)):
        return
    ordered = sorted(problems.items(), key=lambda entry: (-entry[1], entry[0]))
    listed = ", ".join(f"{number:,} × {problem}" for problem, number in ordered)
    warnings.add(
        f"fetch: no text for {problems.total():,} of {count(len(pages), 'cited page')}: {listed}."
    )
    if all(page.health == "failed" for page in pages):
        warnings.add("fetch: every page failed. Is this machine online? No proxy is used.")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
