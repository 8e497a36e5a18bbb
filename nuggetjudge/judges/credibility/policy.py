"""The user's own ratings of domains, paths and document ids."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode

import yaml

from nuggetjudge.data.io.fields import DOCID, Row, Shape, describe, matching_keys, plain
from nuggetjudge.data.io.files import read_text
from nuggetjudge.data.io.rows import Source, filled_lines, parts, read_rows
from nuggetjudge.judges.credibility.address import Address, address
from nuggetjudge.records.base import digest
from nuggetjudge.records.credibility import TIERS
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.text.urls import is_url

_PLACE = ("source", "domain", "url", "site", "host", "path", "pattern")
_SOURCE = (*_PLACE, *DOCID)
_RATING = ("rating", "value", "score", "credibility", "tier")
_REASON = ("reason", "note", "comment")
_SHAPE = Shape("sources", (_SOURCE, _RATING), headless_columns=("source", "rating", "reason"))
_TIERS = TIERS | {"medium": TIERS["mixed"], "trusted": 1.0, "blocked": 0.0}
_FIX = f"Give a number from 0 to 1, or one of: {', '.join(TIERS)}"
_HEADINGS = ("sources", "domains", "paths", "urls", "documents", "docids", "ids", "policy", "tiers")
_DEEPEST = 8


@dataclass(frozen=True)
class Entry:
    written: str
    value: float
    reason: str


@dataclass
class Policy:
    ids: dict[str, Entry] = field(default_factory=dict)
    """An id that ends in * stands for all that start so."""
    places: dict[str, dict[tuple[tuple[str, str], ...], Entry]] = field(default_factory=dict)
    """By host and path, then by the parameters that a URL must have."""

    @property
    def hash(self) -> str:
        ids = {docid: entry.value for docid, entry in self.ids.items()}
        places = {
            f"{place}?{urlencode(query)}": entry.value
            for place, own in self.places.items()
            for query, entry in own.items()
        }
        return digest([ids, places])

    def for_id(self, docid: str) -> Entry | None:
        starts = (f"{docid[:end]}*" for end in range(min(len(docid), 200), 0, -1))
        names = (docid, docid.partition("#")[0], *starts)
        return next((self.ids[name] for name in names if name in self.ids), None)

    def for_address(self, cited: Address) -> Entry | None:
        for place in cited.places(beyond_site=True):
            own = self.places.get(place, {})
            if fitting := [query for query in own if set(query) <= set(cited.query)]:
                return own[max(fitting, key=lambda query: (len(query), query))]
        return None

    @property
    def default(self) -> Entry | None:
        return self.ids.get("*")

    def add(self, row: Row) -> None:
        column = _filled(row, _SOURCE)
        written = row.id((column,))
        entry = Entry(written, _value(row), row.text(_REASON))
        earlier = [] if is_url(written) else [self.ids.setdefault(written, entry)]
        if is_url(written) or (matching_keys((column,), _PLACE) and "#" not in written):
            bare = re.sub(r"^(https?://)?\*?\.|/\*+$", "", written)
            if "*" not in bare and (place := address(bare)):
                own = self.places.setdefault(place.place, {})
                # Ids may differ in case alone, where hosts do not.
                known = own.setdefault(place.query, entry)
                earlier += [known] if "." in written else []
            elif is_url(written) or "*" in bare[:-1] or re.match(r"[\w.-]+\.\w+/", bare):
                fix = "Write it like example.org, *.example.org or example.org/path"
                raise row.error(column, f"'{written[:80]}' is no domain or path", fix)
        if other := next((e for e in earlier if e.value != entry.value), None):
            problem = f"'{other.written[:80]}' already has the rating {other.value:g}"
            raise row.error(column, problem, "Keep one of the two")


def read_policy(source: Source, warnings: Warnings) -> Policy:
    policy = Policy()
    for part in parts(source):
        tree = _tree(part, warnings) if isinstance(part, Path) else part
        if isinstance(tree, Mapping) or (isinstance(part, Path) and tree is not None):
            rows = _tree_rows(tree, str(part) if isinstance(part, Path) else "source_policy")
        else:
            rows = read_rows(part, _SHAPE, warnings)
        for row in rows:
            policy.add(row)
    if not policy.ids and not policy.places:
        raise InputError("it rates no source", where="--source-policy", fix="Add one, or omit it")
    return policy


def _filled(row: Row, names: tuple[str, ...]) -> str:
    """A table may have a column of domains and one of ids, and fill either."""
    keys = matching_keys(tuple(row.values), names)
    return next((key for key in keys if row.text((key,))), None) or row.require(names)


def _value(row: Row) -> float:
    column = _filled(row, _RATING)
    text = row.text((column,))
    if plain(text) in _TIERS:
        return _TIERS[plain(text)]
    try:
        value = row.number((column,))
    except InputError:
        value = None
    if value is None or not 0 <= value <= 1:
        raise row.error(column, f"'{text[:40]}' is no rating", _FIX)
    return value


def _tree(path: Path, warnings: Warnings) -> object:
    """The content of a TOML or YAML file, or of a JSON object. None for a table."""
    suffix = path.suffix.casefold()
    try:
        if suffix == ".toml":
            return tomllib.loads(read_text(path, warnings))
        if suffix in (".yaml", ".yml"):
            # Every scalar stays text, or the id 007 would become 7.
            return yaml.load(read_text(path, warnings), Loader=yaml.BaseLoader) or {}
    except (tomllib.TOMLDecodeError, yaml.YAMLError, RecursionError) as error:
        problem = f"not valid {suffix[1:].upper()}: {' '.join(str(error).split())[:200]}"
        fix = 'Put quotation marks around each source, as in "*.example.org"'
        raise InputError(problem, where=str(path), fix=fix) from None
    if path.is_dir() or not next(filled_lines(path, warnings), ("", ""))[1].lstrip().startswith(
        "{"
    ):
        return None
    try:
        return json.loads(read_text(path, warnings))
    except (ValueError, RecursionError):
        return None  # JSON Lines, or broken JSON, which the reader of rows explains.


def _tree_rows(tree: object, where: str, depth: int = 0) -> Iterator[Row]:
    """Sources with their ratings, tiers with their sources, or records, under any heading."""
    if isinstance(tree, list) and depth <= _DEEPEST:
        for number, record in enumerate(tree, 1):
            yield from _tree_rows(record, f"{where}, entry {number}", depth + 1)
        return
    if not isinstance(tree, Mapping) or depth > _DEEPEST:
        problem = f"expected sources with their ratings, found {describe(tree)}"
        raise InputError(problem, where=where, fix='Write it like "example.org": high')
    if matching_keys(tuple(tree), _SOURCE) and matching_keys(tuple(tree), _RATING):
        yield from read_rows(tree, _SHAPE, Warnings()) if _by_columns(tree) else [Row(tree, where)]
        return
    for key, value in tree.items():
        here = f"{where}, '{str(key)[:80]}'"
        if key == "format_version":
            if str(value) != "1":
                raise InputError("this version is unknown", where=here, fix="Upgrade nuggetjudge")
        elif plain(str(key)) in _TIERS and isinstance(value, list):
            yield from (Row({"source": source, "rating": key}, here) for source in value)
        elif not isinstance(value, Mapping | list):
            yield Row({"source": "*" if key == "default" else key, "rating": value}, here)
        elif isinstance(value, Mapping) and matching_keys(tuple(value), _RATING):
            yield Row({"source": key, **value}, here)
        elif isinstance(value, list) or plain(str(key)) in _HEADINGS:
            yield from _tree_rows(value, here, depth + 1)
        else:
            # In TOML, example.org without quotation marks is the key org in the table example.
            joined = {f"{key}.{inner}": rating for inner, rating in value.items()}
            yield from _tree_rows(joined, where, depth + 1)


def _by_columns(tree: Mapping[object, object]) -> bool:
    return all(isinstance(column, list) for column in tree.values())
