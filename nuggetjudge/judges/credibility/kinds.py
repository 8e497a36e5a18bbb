"""The kind of a source, from its address alone. The kinds and their values are in kinds.toml."""

import re
import tomllib
from functools import cache
from pathlib import Path

from nuggetjudge.judges.credibility.address import Address
from nuggetjudge.records.base import Record, digest

_VERSION = 1
"""Raise it with any change to this package's code that can change a rating."""
_RESTRICTED = {
    "government": re.compile(
        r"(.+\.)?(gov|mil|int|(gov|mil|gob|gouv|govt|gub)\.[a-z]{2}|go\.(jp|kr|id|th|ke|tz|ug|cr)"
        r"|lg\.jp|nhs\.uk|police\.uk)"
    ),
    "academic": re.compile(r"edu|(edu|ac)\.[a-z]{2}"),
}
"""Public suffixes under which not everyone may register."""
_SOLD_AS_A_SUFFIX = re.compile(r"([a-z]{2}|com|net|org)\.[a-z]+")
_SHORTEST_BRAND = 6


class Kind(Record):
    about: str
    value: float | None = None
    sites: str = ""
    pattern: re.Pattern[str] | None = None
    name: re.Pattern[str] | None = None
    first: bool = False
    open: bool = False
    not_news: bool = False


@cache
def _table() -> dict[str, dict[str, object]]:
    return tomllib.loads(Path(__file__).with_name("kinds.toml").read_text(encoding="utf-8"))


@cache
def _kinds() -> dict[str, Kind]:
    return {name: Kind.model_validate(fields) for name, fields in _table().items()}


@cache
def _sites() -> dict[str, Kind]:
    return {site: kind for kind in _kinds().values() for site in kind.sites.split()}


@cache
def _respected() -> frozenset[str]:
    return frozenset(site for site, kind in _sites().items() if (kind.value or 0) >= 0.6)


def rules_hash() -> str:
    return digest([_VERSION, _table()])


def named_site(address: Address) -> str | None:
    """The narrowest of the sites in the table that holds this address."""
    return next((place for place in address.places(beyond_site=True) if place in _sites()), None)


def kind_of(address: Address) -> Kind | None:
    site = named_site(address)
    known = _sites()[site] if site else kind_by_suffix(address)
    # A forum or a user's page can only lower what the site around it is worth.
    part = _by_pattern(address, first=True)
    if part and (not known or (part.value or 0) < (known.value or 0)):
        return part
    if known:
        return known
    if _imitates(address):
        return _kinds()["imitation"]
    if address.hosted and not _SOLD_AS_A_SUFFIX.fullmatch(address.suffix):
        return _kinds()["self_published"]
    guess = _by_pattern(address, first=False)
    return None if guess and (guess.value or 0) > 0.5 and _borrows_a_name(address) else guess


def kind_by_suffix(address: Address) -> Kind | None:
    names = (name for name, suffixes in _RESTRICTED.items() if suffixes.fullmatch(address.suffix))
    return _kinds().get(next(names, ""))


def _by_pattern(address: Address, first: bool) -> Kind | None:
    name, place = address.site.partition(".")[0] if address.suffix else "", address.place[:1000]
    for kind in _kinds().values():
        if kind.first == first and (
            (kind.pattern and kind.pattern.search(place)) or (kind.name and kind.name.search(name))
        ):
            return kind
    return None


def _imitates(address: Address) -> bool:
    """As cdc.gov.example.com and nature-com.net do."""
    words = re.split(r"[.-]", address.host.removesuffix(f".{address.suffix}"))
    spans = (words[start : start + size] for size in (2, 3) for start in range(len(words)))
    return "gov" in words[1:] or any(".".join(span) in _respected() for span in spans)


def _borrows_a_name(address: Address) -> bool:
    brands = (site.split(".")[-2] for site in _respected() if site.count(".") == 1)
    return any(len(brand) >= _SHORTEST_BRAND and brand in address.host for brand in brands)
