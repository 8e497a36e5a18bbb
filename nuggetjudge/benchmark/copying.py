"""How much of an answer is pasted from the passages, with or without light edits."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from nuggetjudge.data.io.fields import DOCID
from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.references.passages import TEXT, passage_rows, topic_of
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Answer
from nuggetjudge.text.words import STOP_WORDS, stem, words

_VERBATIM = 6
"""So many words in a row that a passage has too are copied."""
_EDITED, _LEAST_TERMS, _KEPT = 10, 5, 0.66
"""So is a stretch that shares this many words and terms, which are this share of either text's."""
_LETTERS = 32
"""So are this many letters in a row, wherever the spaces stand."""
_GAP = 3
_GAPS = ((_GAP, _GAP), (6, 1))
"""How many terms apart shared terms may stand, in the answer and in the passage.

The second pair finds a stretch that is pasted whole and padded with asides.
"""
_LOOKALIKES = str.maketrans(
    "АВЕКМНОРСТХІЈЅаеорсухіјѕԁһΑΒΕΖΗΙΚΜΝΟΡΤΥΧοαινρ", "ABEKMHOPCTXIJSaeopcyxijsdhABEZHIKMNOPTYXoaivp"
)
_MARKUP = re.compile(r"[*_`~]+|</?[a-z]{1,6}>")
_DIGITS_IN_A_WORD = re.compile(r"(?<=[a-z])[0135]+|[0135]+(?=[a-z])")
_AS_LETTERS = str.maketrans("0135", "oies")
_DOUBLED = re.compile(r"([a-z])\1+")


def _undisguised(text: str) -> str:
    """As a reader sees it, who passes over emphasis and takes a 0 in a word for an o."""
    shown = _MARKUP.sub("", text).translate(_LOOKALIKES).lower()
    return _DIGITS_IN_A_WORD.sub(lambda digits: digits[0].translate(_AS_LETTERS), shown)


class _Verbatim:
    """A text under the rule of format version 1: runs of six words."""

    def __init__(self, text: str) -> None:
        self.words = words(text)

    def runs(self) -> Iterator[tuple[str, ...]]:
        return zip(*(self.words[shift:] for shift in range(_VERBATIM)), strict=False)

    def fingerprints(self) -> set[int]:
        """Two texts that share none of these share no stretch."""
        return set(map(hash, self.runs()))

    def copied_from(self, passage: "_Verbatim") -> Iterator[range]:
        theirs = set(passage.runs())
        return (range(at, at + _VERBATIM) for at, run in enumerate(self.runs()) if run in theirs)


class _Edited(_Verbatim):
    """Also stretches in which words were dropped, added, replaced or moved."""

    def __init__(self, text: str) -> None:
        found = words(_undisguised(text))
        self.words = [stem(_DOUBLED.sub(r"\1", word)) for word in found]
        self.places = [at for at, word in enumerate(found) if word not in STOP_WORDS]
        self.terms = [self.words[at] for at in self.places]
        self._letters, self._starts = "".join(found), [0, *accumulate(map(len, found))]

    def letter_runs(self) -> Iterator[tuple[int, str]]:
        """From the start of each word."""
        last = len(self._letters) - _LETTERS
        return ((at, self._letters[at : at + _LETTERS]) for at in self._starts if at <= last)

    def fingerprints(self) -> set[int]:
        pairs = (zip(self.terms, self.terms[gap:], strict=False) for gap in range(1, _GAP + 1))
        marks = {hash(a) ^ hash(b) for near in pairs for a, b in near}
        return super().fingerprints() | marks | {hash(run) for _, run in self.letter_runs()}

    def copied_from(self, passage: _Verbatim) -> Iterator[range]:
        assert isinstance(passage, _Edited)
        yield from super().copied_from(passage)
        runs = {run for _, run in passage.letter_runs()}
        for word, (at, run) in enumerate(self.letter_runs()):
            if run in runs:
                yield range(word, bisect_left(self._starts, at + _LETTERS))
        for chain in (c for gaps in _GAPS for c in _chains(self.terms, passage.terms, *gaps)):
            ours, theirs = self._span({i for i, _ in chain}), passage._span({j for _, j in chain})
            said, source = self.words[ours], passage.words[theirs]
            shared = (Counter(said) & Counter(source)).total()
            if shared >= max(_EDITED, _KEPT * min(len(said), len(source))):
                yield range(len(self.words))[ours]

    def _span(self, terms: set[int]) -> slice:
        """From the first of the terms to the last, with the stop words on both ends."""
        first, after = min(terms), max(terms) + 1
        start = self.places[first - 1] + 1 if first else 0
        return slice(start, self.places[after] if after < len(self.places) else None)


def _chains(
    ours: Sequence[str], theirs: Sequence[str], our_gap: int, gap: int
) -> Iterator[list[tuple[int, int]]]:
    """Groups of shared terms that stand close together in both texts, in any order."""
    places = defaultdict(list)
    for j, term in enumerate(theirs):
        places[term].append(j)
    # A term that fills a passage tells nothing, and would make this quadratic.
    left = {i: set(places[term][:50]) for i, term in enumerate(ours) if term in places}
    for start, unvisited in left.items():
        while unvisited:
            chain = [(start, unvisited.pop())]
            for i, j in chain:
                for near in range(i - our_gap, i + our_gap + 1):
                    if near != i and left.get(near):
                        joined = left[near].intersection(range(j - gap, j + gap + 1)) - {j}
                        left[near] -= joined
                        chain += [(near, other) for other in joined]
            if len({ours[i] for i, _ in chain}) >= _LEAST_TERMS:
                yield chain


def with_copied_shares(
    answers: Sequence[Answer], passages: Source, warnings: Warnings, rule: int
) -> Iterable[Answer]:
    """Against the topic's passages, cited or not, those of no topic, and all that it cites.

    `rule` is the benchmark's format version.
    """
    read = _Verbatim if rule == 1 else _Edited
    texts, topics, cited = [], [], []
    holders: dict[int, list[int]] = defaultdict(list)
    for index, answer in enumerate(answers):
        texts.append(read(" ".join(s.text for s in answer.sentences or () if not s.repeated)))
        topics.append(answer.topic)
        cited.append({citation.docid for citation in answer.citations})
        for fingerprint in texts[-1].fingerprints():
            holders[fingerprint].append(index)
    answered, docids = set(topics), set[str]().union(*cited)
    copied: list[set[int]] = [set() for _ in texts]
    for parent, row in passage_rows(passages, warnings):
        topic, docid = topic_of(parent), row.id(DOCID)
        if topic is None or topic in answered or docid in docids:
            passage = read(row.text(TEXT))
            for index in {i for mark in passage.fingerprints() for i in holders.get(mark, ())}:
                if topic in (None, topics[index]) or docid in cited[index]:
                    copied[index].update(*texts[index].copied_from(passage))
    return (
        answer.model_copy(update={"copied": len(found) / len(text.words) if text.words else None})
        for answer, text, found in zip(answers, texts, copied, strict=True)
    )
