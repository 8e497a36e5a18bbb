"""Search a long page for the parts that bear on a claim."""

import math
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from nuggetjudge.text.spans import windows
from nuggetjudge.text.words import terms

GAP = "\n[…]\n"
_PIECE = 400
_K1, _B = 1.2, 0.5
_SEEN = 0.5
"""A term's weight is multiplied by this once it is shown, so that all of a claim is covered."""


class _Index:
    """BM25 over windows of two pieces each, so that no cut hides a sentence."""

    def __init__(self, page: str, size: int) -> None:
        self.pieces = windows(page, size, overlap=0)
        counted = [Counter(terms(piece)) for piece in self.pieces]
        self._postings: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for place, counts in enumerate(counted):
            for term, times in counts.items():
                self._postings[term].append((place, times))
        lengths = np.array([a.total() + b.total() for a, b in pairwise(counted)], dtype=float)
        self._damping = _K1 * (1 - _B + _B * lengths / (lengths.mean() or 1))

    def scores(self, term: str) -> NDArray[np.float64] | None:
        """The term's score in each window."""
        if term not in self._postings:
            return None
        places, times = zip(*self._postings[term], strict=True)
        in_piece = np.bincount(places, times, len(self.pieces)).astype(np.float64)
        in_window = in_piece[:-1] + in_piece[1:]
        rarity = math.log(1 + (len(self.pieces) - len(places) + 0.5) / (len(places) + 0.5))
        scores: NDArray[np.float64] = rarity * in_window / (in_window + self._damping)
        return scores


_HUGE = 200_000
"""Characters. An index takes many times its text's memory, so few such pages are kept."""
_index, _huge_index = lru_cache(maxsize=64)(_Index), lru_cache(maxsize=4)(_Index)


def excerpt(page: str, claim: str, limit: int = 6000) -> str:
    """The page if it fits, else its parts that best match the claim, verbatim and in order."""
    if len(page) <= limit or limit < 3:
        return page[:limit]
    index = (_huge_index if len(page) > _HUGE else _index)(page, min(_PIECE, limit // 3))
    rows = [row for term in sorted(set(terms(claim))) if (row := index.scores(term)) is not None]
    if not rows:
        return page[:limit]
    scores, weights = np.array(rows), np.ones((len(rows), 1))
    chosen: set[int] = set()
    while (totals := (weights * scores).sum(axis=0)).any():
        best = int(totals.argmax())
        if len(_joined(index.pieces, chosen | {best, best + 1})) > limit:
            break
        chosen |= {best, best + 1}
        weights[scores[:, best] > 0] *= _SEEN
        scores[:, best] = 0
    return _joined(index.pieces, chosen) or page[:limit]


def _joined(pieces: list[str], chosen: set[int]) -> str:
    parts = (("" if at - 1 in chosen else GAP) + pieces[at] for at in sorted(chosen))
    return "".join(parts).removeprefix(GAP)
