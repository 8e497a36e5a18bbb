"""Choose the passages that questions are written from, evenly over the documents."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from nuggetjudge.extraction.corpus import Corpus
from nuggetjudge.records.base import digest
from nuggetjudge.records.inputs import Passage
from nuggetjudge.records.testset import Attempt, Kind
from nuggetjudge.testsets.kinds import RECIPES
from nuggetjudge.text.likeness import jaccard, term_set
from nuggetjudge.text.words import words

_FEWEST_TERMS = 12
_NEAR_DUPLICATE = 0.8
_NEIGHBOURS = 40
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+(?: [A-Z]\w+)*")
_MOST_USES = 3
"""Of one passage for one kind of question."""


@dataclass(frozen=True)
class Seed:
    kind: Kind
    passages: tuple[Passage, ...]
    """The seed itself, and then related ones."""
    earlier: tuple[str, ...]
    """Questions that were already written from it."""
    turn: int
    """How many attempts of this kind it has had."""


def document_of(docid: str) -> str:
    return docid.rpartition("#")[0] or docid


class Seeds:
    """Every document is used once before any is used twice, and likewise every passage."""

    def __init__(self, corpus: Corpus, seed: int, attempts: Iterable[Attempt]) -> None:
        self._corpus = corpus
        passages = [p for p in corpus.passages if len(term_set(p.text)) >= _FEWEST_TERMS]
        by_document = defaultdict(list)
        for passage in sorted(passages or corpus.passages, key=lambda p: digest([seed, p.docid])):
            by_document[document_of(passage.docid)].append(passage)
        documents = sorted(by_document, key=lambda name: digest([seed, name]))
        turns = zip_longest(*(by_document[name] for name in documents))
        self._order: list[Passage] = [*filter(None, chain.from_iterable(turns))]
        self._uses = Counter((attempt.seed, attempt.kind) for attempt in attempts)
        self._all_uses = Counter(docid for docid, _ in self._uses.elements())

    def take(self, kind: Kind, number: int, attempts: Sequence[Attempt]) -> list[Seed]:
        """Fewer than `number` where the corpus is small. No passage serves twice in one call."""
        seeds: list[Seed] = []
        for passage, related in self._candidates(kind):
            if len(seeds) == number:
                break
            earlier = (a.question for a in attempts if a.seed == passage.docid and a.question)
            turn = self._uses[passage.docid, kind]
            seeds.append(Seed(kind, (passage, *related), tuple(earlier), turn))
            self._uses[passage.docid, kind] += 1
            self._all_uses[passage.docid] += 1
        return seeds

    def _candidates(self, kind: Kind) -> Iterator[tuple[Passage, list[Passage]]]:
        for passage in sorted(self._order, key=lambda passage: self._all_uses[passage.docid]):
            if self._uses[passage.docid, kind] >= _MOST_USES:
                continue
            hits = self._corpus.search(passage.shown, _NEIGHBOURS, {passage.docid})
            copies = [hit for hit in hits if jaccard(hit.text, passage.text) >= _NEAR_DUPLICATE]
            if any(self._all_uses[copy.docid] for copy in copies):
                continue
            related = [hit for hit in hits if hit not in copies]
            if kind == "multi_hop":
                linked = self._corpus.search(self._rare_names(passage), _NEIGHBOURS)
                others = {hit.docid: hit for hit in (*linked, *related) if hit not in copies}
                document = document_of(passage.docid)
                related = [hit for hit in others.values() if document_of(hit.docid) != document]
            if related or kind != "multi_hop":
                yield passage, related[: RECIPES[kind].related]

    def _rare_names(self, passage: Passage) -> str:
        """A hop needs a shared entity. All the words would find documents of the same template."""
        headings = (line for line in passage.text.splitlines() if line.startswith("#"))
        names = " ".join([passage.title, *headings, *_NAME.findall(passage.text)])
        return " ".join(word for word in sorted({*words(names)}) if self._corpus.is_rare(word))
