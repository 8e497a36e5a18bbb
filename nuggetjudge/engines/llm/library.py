"""The texts of one task, as an agent's tools see them. Nothing else can be reached from here."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate

from nuggetjudge.text.excerpts import GAP, excerpt
from nuggetjudge.text.spans import windows
from nuggetjudge.text.words import terms

PART_CHARACTERS = 2000
_FOUND_CHARACTERS = 1700


class Library:
    def __init__(self, texts: Mapping[str, str]) -> None:
        """The first text is the one that is judged."""
        self._texts = texts
        self._main = next(iter(texts))
        self._parts = {name: windows(text, PART_CHARACTERS, 0) for name, text in texts.items()}
        self._read: set[tuple[str, int]] = set()
        self._found: set[str] = set()

    @property
    def all_read(self) -> bool:
        return len(self._read) == sum(map(len, self._parts.values()))

    def contents(self) -> dict[str, dict[str, int]]:
        return {name: {"parts": len(parts)} for name, parts in self._parts.items()}

    def openings(self) -> list[dict[str, str]]:
        """The first part of the judged text, and the other texts that have only one."""
        names = [n for n, parts in self._parts.items() if n == self._main or len(parts) == 1]
        return [{"input": f"{name} 1", "result": self.read(f"{name} 1")} for name in names]

    def read(self, part: str) -> str:
        name, _, number = part.strip().rpartition(" ")
        name = self._named(name) if name else self._main
        if not name or not number.isdecimal() or not 0 < int(number) <= len(self._parts[name]):
            return "There is no such part."
        if (name, int(number)) in self._read:
            return "You have read it; see above."
        self._read.add((name, int(number)))
        return self._parts[name][int(number) - 1]

    def search(self, query: str) -> str:
        prefix, _, rest = query.partition(":")
        name, words = (named, rest) if (named := self._named(prefix)) else (self._main, query)
        text, wanted = self._texts[name], set(terms(words))
        starts = [0, *accumulate(map(len, self._parts[name][:-1]))]
        hits = []
        for passage in excerpt(text, words, _FOUND_CHARACTERS).split(GAP):
            if wanted.intersection(terms(passage)):
                start = text.find(passage)
                first, last = (bisect_right(starts, at) for at in (start, start + len(passage) - 1))
                known = passage in self._found or {(name, first), (name, last)} <= self._read
                hits.append(f"[{name} {first}] {'See above.' if known else passage.strip()}")
                self._found.add(passage)
        return "\n".join(hits) or "Nothing matches these words."

    def _named(self, name: str) -> str:
        return next((n for n in self._texts if n.casefold() == name.strip().casefold()), "")
