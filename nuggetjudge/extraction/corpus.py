"""A collection that can be searched by keywords, with BM25."""

import logging
from collections.abc import Container

import numpy as np

from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.references.passages import identified_passages
from nuggetjudge.records.errors import InputError, Warnings, count, log
from nuggetjudge.records.inputs import Passage
from nuggetjudge.text.words import terms


class Corpus:
    def __init__(self, source: Source, warnings: Warnings) -> None:
        import bm25s

        logging.getLogger("bm25s").setLevel(logging.WARNING)
        distinct = {e.passage.docid: e.passage for e in identified_passages(source, warnings)}
        # In the order of their ids, so that the order of the files decides no tie.
        self._passages = [distinct[docid] for docid in sorted(distinct) if distinct[docid].text]
        self._numbers: dict[str, int] = {}
        numbered = [
            [self._numbers.setdefault(term, len(self._numbers)) for term in terms(passage.shown)]
            for passage in self._passages
        ]
        if not self._numbers:
            raise InputError("the corpus holds no text", fix="Check --passages")
        self._index = bm25s.BM25()
        self._index.index((numbered, dict(self._numbers)), show_progress=False)
        log.info("Indexed %s.", count(len(self._passages), "passage"))

    def search(self, query: str, size: int, seen: Container[str] = ()) -> list[Passage]:
        """Of the best `size` passages that share a word with the query, those not yet seen."""
        known = [self._numbers[term] for term in terms(query) if term in self._numbers]
        if not known:
            return []
        scores = self._index.get_scores_from_ids(known)
        best = [self._passages[i] for i in np.argsort(-scores, kind="stable")[:size] if scores[i]]
        return [passage for passage in best if passage.docid not in seen]
