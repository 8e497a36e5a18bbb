"""What the inside of a bracket cites."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Sequence

from nuggetjudge.data.markdown.sources import Entry
from nuggetjudge.records.inputs import Citation

BRACKET = (
    r"\\?(?:\[\[(?P<double>[^\[\]\n]{1,40})\]\]"
    r"|[\[【［](?P<inside>[^\[\]【】［］\n]{1,1000}+)[\]】］])"
)
CITE_TAG = r"<cite\s+(?:ids?|index)=[\"']?(?P<ids>[^\"'<>]*+)[\"']?[^<>]*+>"
_NAMING = re.compile(f"{BRACKET}|{CITE_TAG}")
_SEPARATOR = re.compile(r"[,;，；、]| and | & ")
_WORD = (
    r"(?i:(?:sources?|refs?\.?|references?|doc(?:ument|id)?s?|passage|citation|cite|web|id|来源|文献)"
    r"[ _:：-]{0,2})"
)
_PREFIX = re.compile(rf"^{_WORD}")
_NUMBERS = re.compile(
    rf"(?:\^|#|{_WORD})?(\d{{1,12}})(?: ?[-‐‑‒–—―−~～－]{{1,2}} ?\^?(\d{{1,12}}))?\^?"
)
_PAGE = re.compile(
    r"(?:pp?\.|pages?|ch\.|sec\.|§|table|fig\.) ?[\d.–-]+|L\d+(?:-L?\d+)?", re.IGNORECASE
)
_ZERO = re.compile(r"(?:(?<![\w\]])|(?<=\w{4}))\[0\](?! ?=)")
_YEARS = range(1500, 2101)
_WIDEST_RANGE = 100


def _parts(inside: str) -> list[str]:
    parts = (part.partition("†")[0].strip() for part in _SEPARATOR.split(inside))
    return [part.replace("\\", "") for part in parts if part]


def possible_ids(text: str) -> set[str]:
    """All that the text's markers could name as a document's id, and more."""
    found: set[str] = set()
    for match in _NAMING.finditer(text):
        inside = match["double"] or match["inside"] or match["ids"] or ""
        found.add(inside.strip())
        for part in _parts(inside):
            found.update((part, _PREFIX.sub("", part).lstrip("^"), *part.split(), *_numbers(part)))
    return found - {""}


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
        self, text: str, entries: list[Entry], listed: Sequence[str], known_ids: Container[str]
    ) -> None:
        self._known = known_ids
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        by_position = not listed and not any(entry.label for entry in entries)
        for number, entry in enumerate(entries, 1):
            self._entries[str(number) if by_position else entry.label].append(entry)
        self._entries.pop("", None)
        self._titles = {entry.title.casefold(): entry.docid for entry in entries if entry.url}
        first = 0 if listed and _ZERO.search(text) else 1
        self._listed = {str(number): source for number, source in enumerate(listed, first)}
        self.markers = self.unresolved = 0

    def find(self, name: str, at: int) -> str | None:
        """Where sections number their own lists, a marker means the next list."""
        if entries := self._entries.get(name.casefold()):
            after = bisect_left(entries, at, key=lambda entry: entry.lines[0].start)
            return entries[min(after, len(entries) - 1)].docid
        return self._listed.get(name) or (name if name in self._known else None)

    def defines(self, name: str) -> bool:
        """The name is that of a reference-style link."""
        entries = self._entries.get(name.casefold())
        return bool(entries and entries[0].form == "definition")

    def cite(self, inside: str, at: int, sure: bool = False) -> list[Citation]:
        """Nothing if it is no marker. `sure` says that its form allows nothing else."""
        inside = inside.removesuffix("\\").strip()
        if not inside.isdecimal():
            whole = self.find(inside.removeprefix("^"), at) or self._titles.get(inside.casefold())
            if whole and inside and not _NUMBERS.fullmatch(inside.removeprefix("^")):
                return [Citation(docid=whole)]
        sure = sure or "†" in inside or bool(re.fullmatch(r"\^[\w-]+", inside))
        named: list[tuple[str, str | None]] = []
        for part in _parts(inside):
            if part in self._known and not part.isdecimal():
                named.append((part, part))
            elif numbers := _numbers(part):
                if re.fullmatch(r"0\d+", part) and part not in self._known:
                    return []  # As in [1,000].
                named += [(n, self.find(n, at)) for n in ([part] if part.isdecimal() else numbers)]
            elif all(word in self._known or word.isdecimal() for word in part.split()):
                named += [(word, self.find(word, at)) for word in part.split()]
            elif not (named and _PAGE.fullmatch(part)):
                named.append((part, self.find(_PREFIX.sub("", part).lstrip("^"), at)))
        if not sure and not _is_marker(named):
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
