"""What the inside of a bracket cites."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence

from nuggetjudge.data.answers.markdown.listed import by_number
from nuggetjudge.data.answers.markdown.source_lists import Entry
from nuggetjudge.records.inputs import Citation
from nuggetjudge.text.urls import is_url

BRACKET = (
    r"\\?(?:\[\[(?P<double>[^\[\]\n]{1,40})\]\]"
    r"|[\[【［](?P<inside>[^\[\]【】［］\n]{1,1000}+)[\]】］])"
)
CITE_TAG = r"<cite\s+(?:ids?|index)=[\"']?(?P<ids>[^\"'<>]*+)[\"']?[^<>]*+>"
SPAN = r"\[(?P<low>\d{1,3})\] ?[-–—] ?\[(?P<high>\d{1,3})\](?!\()"
RAISED = r"<sup>(?P<raised>[\d, –-]{1,40})</sup>|(?P<small>[⁰¹²³⁴-⁹]{1,3}+(?:⁻[⁰¹²³⁴-⁹]{1,3}+)?)"
SMALL = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_NAMING = re.compile(rf"{SPAN}|{BRACKET}(?:\((?P<target>[^()\s]{{1,200}}+)\))?|{CITE_TAG}|{RAISED}")
_SEPARATOR = re.compile(r"[,;，；、]| and | & ")
_WORD = (
    r"(?i:(?:sources?|refs?\.?|references?|doc(?:ument|id)?s?|passage|citation|cite|web|id|来源|文献"
    r"|quellen?)"
    r"[ _:：-]{0,2})"
)
_PREFIX = re.compile(rf"^{_WORD}")
_NUMBERS = re.compile(
    rf"(?:\^|#|{_WORD})?(\d{{1,12}})(?: ?[-‐‑‒–—―−~～－]{{1,2}} ?\^?(\d{{1,12}}))?\^?"
)
_PAGE = re.compile(
    r"(?:pp?\.|S\.|pages?|ch\.|sec\.|§|table|fig\.) ?[\d.–-]+|L\d+(?:-L?\d+)?", re.IGNORECASE
)
_DIGITS = re.compile(r"\d+")
_YEARS = range(1500, 2101)
_WIDEST_RANGE = 100


def _parts(inside: str) -> list[str]:
    parts = (part.partition("†")[0].strip() for part in _SEPARATOR.split(inside))
    return [part.replace("\\", "") for part in parts if part]


def possible_ids(text: str) -> set[str]:
    """All that the text's markers could name as a document's id, and more."""
    found: set[str] = set()
    for match in _NAMING.finditer(text):
        inside = match["double"] or match["inside"] or match["ids"] or match["raised"] or ""
        inside = f"{match['low']}-{match['high']}" if match["low"] else inside
        inside = inside.removesuffix("\\").strip() or (match["small"] or "").translate(SMALL)
        found.update((inside, inside.removeprefix("^"), match["target"] or ""))
        for part in _parts(inside):
            found.update((part, _PREFIX.sub("", part).lstrip("^"), *part.split(), *_numbers(part)))
            found.add(_squeezed(part))
    return found - {""}


def _squeezed(part: str) -> str:
    """As "Doc 1" is written for doc1."""
    return part.casefold().replace(" ", "") if _NUMBERS.fullmatch(part) else part


def _shape(name: str) -> str:
    return _DIGITS.sub("0", name.casefold())


def _numbers(part: str) -> list[str]:
    if not (match := _NUMBERS.fullmatch(part)):
        return []
    first, last = int(match[1]), int(match[2] or match[1])
    if not 0 <= last - first < _WIDEST_RANGE:
        return [f"{first}-{last}"]
    return [str(number) for number in range(first, last + 1)]


class Sources:
    """Resolves markers, and counts the numeric ones."""

    def __init__(
        self, text: str, entries: list[Entry], listed: Sequence[str], known_ids: Collection[str]
    ) -> None:
        self._known = {*known_ids, *(name for name in listed if name and not name.isdecimal())}
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        by_position = not listed and not any(entry.label for entry in entries)
        for number, entry in enumerate(entries, 1):
            self._entries[str(number) if by_position else entry.label].append(entry)
        self._entries.pop("", None)
        self._titles = {entry.title.casefold(): entry.docid for entry in entries if entry.url}
        self._listed = by_number(listed, text)
        names = (name for name in (*self._known, *self._entries) if not name.isdecimal())
        self._shapes = {_shape(name) for name in names if _DIGITS.search(name)}
        self.markers = self.unresolved = 0

    def find(self, name: str, at: int) -> str | None:
        """Where sections number their own lists, a marker means the next list."""
        if entries := self._entries.get(name.casefold()):
            after = bisect_left(entries, at, key=lambda entry: entry.lines[0].start)
            entry = entries[min(after, len(entries) - 1)]
            listed = self._listed.get(name, "")
            return listed if not entry.url and is_url(listed) else entry.docid
        return self._listed.get(name) or (name if name in self._known else None)

    def defines(self, name: str) -> bool:
        """The name is that of a reference-style link."""
        entries = self._entries.get(name.casefold())
        return bool(entries and entries[0].form == "definition")

    def cite(self, inside: str, at: int, sure: bool = False) -> list[Citation]:
        """Nothing if it is no marker. `sure` says that its form allows nothing else."""
        inside = inside.removesuffix("\\").strip()
        if not inside.isdecimal():
            found = self.find(inside.removeprefix("^"), at) or self._titles.get(inside.casefold())
            if found and inside and not _NUMBERS.fullmatch(inside.removeprefix("^")):
                return [Citation(docid=found)]
        sure = sure or "†" in inside or bool(re.fullmatch(r"\^[\w-]+", inside))
        named: list[tuple[str, str | None]] = []
        for part in _parts(inside):
            known = next((name for name in (part, _squeezed(part)) if name in self._known), None)
            if known and not known.isdecimal():
                named.append((part, known))
            elif numbers := _numbers(part):
                if re.fullmatch(r"0\d+", part) and part not in self._known:
                    return []  # As in [1,000].
                named += [(n, self.find(n, at)) for n in ([part] if part.isdecimal() else numbers)]
            elif all(word in self._known or word.isdecimal() for word in part.split()):
                named += [(word, self.find(word, at)) for word in part.split()]
            elif not (named and _PAGE.fullmatch(part)):
                named.append((part, self.find(_PREFIX.sub("", part).lstrip("^"), at)))
        # What is spelled like the answer's other ids is an id, though no source has it.
        alike = named and all(_shape(name) in self._shapes for name, _ in named)
        if not sure and not alike and not _is_marker(named):
            return []
        numeric = [docid for name, docid in named if name[:1].isdecimal()]
        self.markers += len(numeric)
        self.unresolved += numeric.count(None)
        return [Citation(docid=docid or f"[{name}]", dangling=not docid) for name, docid in named]


def _is_marker(named: list[tuple[str, str | None]]) -> bool:
    lacking = [name for name, docid in named if not docid]
    if any(docid and not name.isdecimal() for name, docid in named):
        return not any(" " in name for name in lacking)
    return all(
        re.fullmatch(r"[1-9]\d{0,11}(?:-\d+)?", name) and not _is_date(name) for name in lacking
    )


def _is_date(name: str) -> bool:
    return int(name.partition("-")[0]) in _YEARS
