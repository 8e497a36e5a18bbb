"""Ratings of domains that others have published. They are downloaded, never bundled."""

import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from statistics import fmean

from nuggetjudge.data.datasets.sets import OWN_FOLDER, data_set, obtain
from nuggetjudge.data.io.fields import Row, Shape
from nuggetjudge.data.io.rows import read_rows
from nuggetjudge.judges.credibility.address import Address
from nuggetjudge.judges.credibility.kinds import Kind
from nuggetjudge.records.errors import InputError, Warnings

LIN, CRED, WIKIPEDIA = "lin-domain-ratings", "cred-1", "wikipedia-perennial-sources"
Lists = dict[str, dict[str, float]]
"""By the data set's name, then by domain or path."""

_WIKIPEDIA_STATUS = {"gr": 0.85, "nc": 0.55, "gu": 0.25, "d": 0.1, "b": 0.1}
_VALUE: dict[str, Callable[[Row], float | None]] = {
    LIN: lambda row: row.number(("pc1",)),
    CRED: lambda row: row.number(("credibility_score",)),
    WIKIPEDIA: lambda row: _WIKIPEDIA_STATUS.get(row.text(("status",))),
}
_PORTALS = ("go.com", "google.com", "yahoo.com", "amazon.com", "baidu.com", "qq.com", "apple.com")
"""Their subdomains are unrelated sites."""
_PATIENCE = 5
"""Seconds to wait for the server, since scoring can go on without it."""


@dataclass(frozen=True)
class Listed:
    by: str
    place: str
    value: float


def load_lists(cache_root: Path, warnings: Warnings) -> Lists:
    lists: Lists = {}
    problems: list[InputError] = []
    for name in _VALUE:
        if problems and not os.environ.get(OWN_FOLDER) and data_set(name).missing(cache_root):
            continue  # One failed download is enough to wait for.
        try:
            lists[name] = read_list(name, obtain(name, cache_root, warnings, _PATIENCE))
        except InputError as error:
            problems.append(error)
    if problems:
        absent = ", ".join(name for name in _VALUE if name not in lists)
        warnings.add(
            f"credibility: going on without the published ratings of {absent}, so fewer sources "
            f"are rated; --no-ratings skips them. {problems[0]}"
        )
    return lists


def read_list(name: str, folder: Path) -> dict[str, float]:
    path = folder / next(iter(data_set(name).files))
    return _read(name, path, path.stat().st_mtime_ns)


@lru_cache(maxsize=len(_VALUE))
def _read(name: str, path: Path, modified: int) -> dict[str, float]:
    values = defaultdict(list)
    for row in read_rows(path, Shape("ratings", (("domain",),)), Warnings()):
        place = row.text(("domain",)).casefold().removeprefix("www.").rstrip("/")
        if place and (value := _VALUE[name](row)) is not None:
            values[place].append(min(1, max(0, value)))
    if not values:
        raise InputError("it holds no ratings", where=str(path))
    return {place: fmean(own) for place, own in values.items()}


def look_up(lists: Lists, address: Address, kind: Kind | None) -> list[Listed]:
    """Each list's narrowest entry for an address."""
    places = [
        place for place in address.places() if place not in _PORTALS or place == address.place
    ]
    found = []
    for name, ratings in lists.items():
        # Wikipedia's list says what Wikipedia may cite, which bars itself and its like.
        if name == WIKIPEDIA and kind and (kind.not_news or kind.open):
            continue
        if place := next((place for place in places if place in ratings), None):
            found.append(Listed(name, place, ratings[place]))
    return found
