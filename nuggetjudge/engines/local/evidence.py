"""Match a claim's words with a text's sentences, and choose the few that bear on it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import sentencex

from nuggetjudge.engines.local.embeddings import Embedder, Words
from nuggetjudge.engines.local.graph import Array
from nuggetjudge.text.spans import windows
from nuggetjudge.text.words import length, words

_PIECE_CHARACTERS, _LINE_CHARACTERS = 320, 20_000
_TERSE_WORDS = 8
"""A claim with no more content words than this is also matched by meaning in context."""
_SHORTLIST, _TRANSLATED_SHORTLIST, _MOST_PIECES = 16, 400, 10
_PHRASE_WORDS, _NAME_WORDS = 4, 3
_LEAST_GAIN = 0.02
_TABLE_RULE = re.compile(r"\|?[\s:|]*-[\s:|-]*")
_LIST_MARKER = re.compile(r"\s*(?:[-*•+]|\d{1,2}[.)])\s+(?=\S)")
_DAY_FIRST = re.compile(r"\s*\d+\. \w+\.? \d{4}\b")
_WRAPPED_CHARACTERS = 40
_REFERS_BACK = re.compile(r"\W*(?:he|she|it|they|his|her|its|their|this|these|yes|no)\b", re.I)
_REPLY = re.compile(r"\W*(?:that|this|it|yes|no|not|false|wrong|i|we)\b", re.I)
_JSON = re.compile(r'\[?\{"')
_NEXT_FIELD = re.compile(r',\s*(?=\{?"[^"]+":)|(?<=[a-z][.!?])\s+(?=[A-Z])')
_MARKUP = re.compile(r"\*\*|^#+\s|\s*\[\d+(?:,\s*\d+)*\]")


@dataclass(frozen=True)
class Piece:
    """A sentence, a table's row, or a stretch of a long sentence."""

    quote: str
    """As it stands in the text."""
    text: str
    """As the models read it."""
    needs: int | None = None
    """The earlier piece without which it makes no sense."""


def split(text: str) -> list[Piece]:
    pieces: list[Piece] = []
    header: list[str] = []
    lead_in = None
    lines = _lines(text)
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if "|" in line and "|" in following and _TABLE_RULE.fullmatch(following):
            header = _cells(line)
        elif header and "|" in line and len(line) <= _PIECE_CHARACTERS * 2:
            if not _TABLE_RULE.fullmatch(line):
                cells = zip(header + [""] * len(line), _cells(line), strict=False)
                row = ", ".join(f"{name}: {cell}" if name else cell for name, cell in cells)
                pieces.append(Piece(line, _plain(row) + "."))
        elif _JSON.match(line):
            pieces += [Piece(field, _plain(field)) for field in _fields(line)]
        else:
            header = []
            item = without_marker(line)
            lead_in = lead_in if item != line else None
            _add_sentences(pieces, item, lead_in)
            if item != line and pieces and pieces[-1].text[-1].isalnum():
                # Or the next item would read as the rest of this one.
                pieces[-1] = replace(pieces[-1], text=f"{pieces[-1].text}.")
            if pieces and line.rstrip("*").endswith(":") and lead_in is None:
                lead_in = len(pieces) - 1
    return pieces or [Piece("", "")]


def _lines(text: str) -> list[str]:
    """A sentence that was wrapped, as in a PDF or an email, stays one line."""
    lines: list[list[str]] = []
    before = ""
    for line in text.splitlines(keepends=True):
        unfinished = len(before) >= _WRAPPED_CHARACTERS and (
            before[-1].isalnum() or before[-1] == ","
        )
        before = line.strip()
        if unfinished and before[:1].islower() and "|" not in before:
            lines[-1].append(line)
        elif before:
            lines.append([line])
    return ["".join(parts).strip() for parts in lines]


def without_marker(line: str) -> str:
    """A list's numbers are no quantities. The day in "4. Juli 1776" is one."""
    marker = _LIST_MARKER.match(line)
    if not marker or ("." in marker[0] and _DAY_FIRST.match(line)):
        return line
    return line[marker.end() :]


def _add_sentences(pieces: list[Piece], line: str, lead_in: int | None) -> None:
    for part in windows(line, _LINE_CHARACTERS, overlap=0):
        for sentence in _sentences(part):
            for number, stretch in enumerate(windows(sentence.strip(), _PIECE_CHARACTERS, 0)):
                if any(map(str.isalnum, plain := _plain(stretch))):
                    follows = pieces and (number or _REFERS_BACK.match(plain))
                    needs = len(pieces) - 1 if follows else lead_in
                    pieces.append(Piece(stretch.strip(), plain, needs))


def _sentences(line: str) -> Iterator[str]:
    """Each as it stands, with any line break inside it."""
    flat, end = re.sub(r"\s", " ", line), 0
    for sentence in filter(None, map(str.strip, sentencex.segment("en", flat))):
        start = flat.find(sentence, end)
        end = max(end, start + len(sentence)) if start >= 0 else end
        yield line[start:end] if start >= 0 else sentence


def _fields(line: str) -> list[str]:
    fields = (field for field in _NEXT_FIELD.split(line) if field)
    return [stretch for field in fields for stretch in windows(field, _PIECE_CHARACTERS, 0)]


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip("|").split("|")]


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub("", text).split())


def size(text: str) -> int:
    """In words, or what stands for them in a script without spaces."""
    return len(text.split()) if text.isascii() else length(text)


class Passage:
    """A text, read once for all the claims that are judged against it."""

    def __init__(self, text: str, embedder: Embedder) -> None:
        self.embedder = embedder
        self.pieces = split(text)
        self.words = [embedder.words(piece.text) for piece in self.pieces]
        distinct = {word: None for found in self.words for word in found.spellings}
        places = {word: place for place, word in enumerate(distinct)}
        self._vectors = embedder.word_vectors(list(places))
        # Each piece starts with a blank word, so that none is empty.
        self._columns = np.array(
            [place for w in self.words for place in (len(places), *map(places.get, w.spellings))]
        )
        self._starts = np.cumsum([0, *(len(w.spellings) + 1 for w in self.words[:-1])])
        self._with_stem: dict[str, list[int]] = {}
        for index, found in enumerate(self.words):
            for stem in found.stems:
                self._with_stem.setdefault(stem, []).append(index)

    def same(self, claim: Words) -> Array:
        """Whether each of the claim's words (rows) is in each piece (columns)."""
        found = np.zeros((max(len(claim.stems), 1), len(self.pieces)), np.float32)
        for row, stem in enumerate(claim.stems):
            found[row, self._with_stem.get(stem, [])] = 1
        return found

    def alike(self, claim: Words) -> Array:
        """Likewise, the cosine of the nearest word, out of context."""
        if not claim.stems:
            return np.zeros((1, len(self.pieces)), np.float32)
        cosines = np.einsum("ik,jk", self.embedder.word_vectors(claim.spellings), self._vectors)
        padded = np.pad(cosines, ((0, 0), (0, 1)))
        return np.maximum.reduceat(padded[:, self._columns], self._starts, axis=1)


class Alignment:
    """How well each of a claim's words (rows) is matched in each of a text's pieces (columns)."""

    def __init__(self, claim: str, passage: Passage, translated: bool = False) -> None:
        self.claim, self.passage = _plain(claim), passage
        self.words = passage.embedder.words(self.claim)
        self.rarity = self.words.rarity if self.words.stems else np.ones(1)
        self.weights = self.rarity / self.rarity.sum()
        self.same = passage.same(self.words)
        self.matched = np.maximum(self.same, passage.alike(self.words))
        self.cosines = np.zeros(len(passage.pieces))
        if translated or len(self.words.stems) <= _TERSE_WORDS:
            self._match_in_context(_TRANSLATED_SHORTLIST if translated else _SHORTLIST)

    def _match_in_context(self, most: int) -> None:
        read = self.passage.embedder.read
        claim = read(self.claim)
        for column in np.argsort(-(self.weights @ self.matched), kind="stable")[:most]:
            piece = read(self.passage.pieces[column].text)
            self.cosines[column] = piece.vector @ claim.vector
            if len(piece.word_vectors) and len(claim.word_vectors):
                alike = np.einsum("ik,jk", claim.word_vectors, piece.word_vectors).max(1)
                self.matched[:, column] = np.maximum(self.same[:, column], alike)

    @cached_property
    def chosen(self) -> list[int]:
        """The best piece, then those that add most of what is unmatched, wherever they lie."""
        pieces = self.passage.pieces
        room = min(40 + size(self.claim) * 5 // 2, 110)
        alone = self.weights @ self.matched + self.cosines
        chosen: list[int] = []
        covered = np.zeros(len(self.weights))
        gains = alone.copy()
        for _ in range(min(len(pieces), _MOST_PIECES)):
            best = int(gains.argmax())
            if chosen and gains[best] < _LEAST_GAIN:
                break
            for index in self._with_neighbours(best, first=not chosen):
                if index not in chosen and (not chosen or size(pieces[index].text) <= room):
                    chosen.append(index)
                    room -= size(pieces[index].text)
                    covered = np.maximum(covered, self.matched[:, index])
                elif index == best:
                    break
            alone[[best, *chosen]] = -np.inf
            gains = self.weights @ np.maximum(self.matched - covered[:, None], 0) + alone / 4
            gains -= alone.max(initial=0) / 16
        return chosen

    def _with_neighbours(self, index: int, first: bool) -> list[int]:
        """What it refers back to, and a reply that may confirm it or take it back."""
        pieces = self.passage.pieces
        needs = pieces[index].needs
        after = pieces[index + 1].text if index + 1 < len(pieces) else ""
        asks = pieces[index].text.endswith("?")
        replied = after and (asks or (first and size(after) <= 10 and _REPLY.match(after)))
        return [index, *([index + 1] if replied else []), *([] if needs is None else [needs])]

    @property
    def is_repeated(self) -> bool:
        """The claim is more than a phrase, and one sentence has all its words."""
        return len(self.words.stems) >= _PHRASE_WORDS and bool(self.same.all(0).any())

    @property
    def is_named(self) -> bool:
        """The claim is a name or a short phrase, and the evidence has it word for word."""
        if not self.words.stems or size(self.claim) > _NAME_WORDS:
            return False
        name, evidence = (f" {' '.join(words(text))} " for text in (self.claim, self.premise()))
        return name in evidence

    def premise(self, chosen: Sequence[int] | None = None) -> str:
        return " ".join(self.passage.pieces[index].text for index in sorted(chosen or self.chosen))
