"""A collection that can be searched by keywords, with BM25."""

import logging
from collections.abc import Container, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.references.passages import identified_passages
from nuggetjudge.records.errors import InputError, Warnings, count, log
from nuggetjudge.records.inputs import Passage
from nuggetjudge.text.words import terms

_RARE_SHARE = 0.05


class Corpus:
    def __init__(self, source: Source, warnings: Warnings, cache_root: Path | None = None) -> None:
        import bm25s

        logging.getLogger("bm25s").setLevel(logging.WARNING)
        distinct: dict[str, Passage] = {}
        for entry in identified_passages(source, warnings, cache_root):
            passage = entry.passage
            if passage.text and distinct.setdefault(passage.docid, passage).text != passage.text:
                problem = f"passage {passage.docid} stands twice, with different texts"
                raise InputError(
                    problem, where=entry.where, fix="Give each its own id or file name"
                )
        # In the order of their ids, so that the order of the files decides no tie.
        self.passages = [distinct[docid] for docid in sorted(distinct)]
        self._places = {passage.docid: place for place, passage in enumerate(self.passages)}
        self._numbers: dict[str, int] = {}
        numbered = [
            [self._numbers.setdefault(term, len(self._numbers)) for term in terms(passage.shown)]
            for passage in self.passages
        ]
        if not self._numbers:
            raise InputError("the corpus holds no text", fix="Check the documents or passages")
        self._index = bm25s.BM25()
        self._index.index((numbered, dict(self._numbers)), show_progress=False)
        log.info("Indexed %s.", count(len(self.passages), "passage"))

    def __getitem__(self, docid: str) -> Passage:
        return self.passages[self._places[docid]]

    def __contains__(self, docid: str) -> bool:
        return docid in self._places

    def search(self, query: str, size: int, seen: Container[str] = ()) -> list[Passage]:
        """Of the best `size` passages that share a word with the query, those not yet seen."""
        scores = self._scores(query)
        best = [self.passages[i] for i in np.argsort(-scores, kind="stable")[:size] if scores[i]]
        return [passage for passage in best if passage.docid not in seen]

    def is_rare(self, word: str) -> bool:
        passages = int(np.count_nonzero(self._scores(word)))
        return passages <= max(_RARE_SHARE * len(self.passages), 3)

    def depth(self, query: str, docids: Sequence[str]) -> int | None:
        """The rank of the last of these passages, with ties counted against it."""
        if not docids:
            return None
        scores = self._scores(query)
        return int((scores >= min(scores[self._places[docid]] for docid in docids)).sum())

    def _scores(self, query: str) -> NDArray[np.float32]:
        known = [self._numbers[term] for term in terms(query) if term in self._numbers]
        if not known:
            return np.zeros(len(self.passages), np.float32)
        scores: NDArray[np.float32] = self._index.get_scores_from_ids(known)
        return scores
