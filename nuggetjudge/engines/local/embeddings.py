"""Vectors for words and sentences, from a small sentence-transformers model."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from nuggetjudge.engines.local.graph import Array
from nuggetjudge.engines.local.models import Bert
from nuggetjudge.text.words import STOP_WORDS, stem, words

_COMMONEST, _RAREST = 20, 28_000


@dataclass(frozen=True)
class Words:
    """A text's content words."""

    spellings: list[str]
    stems: list[str]
    rarity: Array
    """From 0 to 1. It stands in for IDF, and needs no collection."""


@dataclass(frozen=True)
class Sentence:
    vector: Array
    word_vectors: Array
    """One for each content word, in its context."""


class Embedder:
    """All vectors have length 1."""

    def __init__(self, folder: Path, int8: bool) -> None:
        self._model = Bert(folder, "", int8)
        self._centre = self._model.embeddings[::50].mean(0, dtype=np.float32)
        self._first_word = self._model.tokenizer.encode("the", add_special_tokens=False).ids[0]
        self.read = lru_cache(maxsize=2048)(self._read)
        self._word = lru_cache(maxsize=50_000)(self._look_up)

    def _look_up(self, word: str) -> tuple[list[int], float]:
        ids = self._model.tokenizer.encode(word, add_special_tokens=False).ids or [0]
        # The vocabulary is in order of frequency.
        rank = _RAREST if len(ids) > 1 or word[0].isdigit() else ids[0] - self._first_word
        return ids, math.log(min(max(rank, _COMMONEST), _RAREST), _RAREST) ** 2

    def words(self, text: str) -> Words:
        found = [word for word in words(text) if word not in STOP_WORDS]
        return Words(found, [*map(stem, found)], np.array([self._word(word)[1] for word in found]))

    def word_vectors(self, spellings: Sequence[str]) -> Array:
        """Out of context, which costs a look-up and no run of the model."""
        ids = [self._word(word)[0] for word in spellings]
        if not ids:
            return np.zeros((0, len(self._centre)), np.float32)
        tokens = self._model.embeddings[np.concatenate(ids)] - self._centre
        return _unit(np.add.reduceat(tokens, np.cumsum([0, *map(len, ids[:-1])])))

    def _read(self, text: str) -> Sentence:
        # The model's own tokens are cut along this text's words, so that the two lists agree.
        encoding = self._model.tokenizer.encode(text)
        vectors = self._model.vectors(encoding)
        tokens_at = defaultdict(list)
        for token, (start, end) in enumerate(encoding.offsets):
            for place in range(start, end):
                tokens_at[place].append(token)
        lowered, place, by_word = text.lower(), 0, []
        for word in words(text):
            start = lowered.find(word, place, place + len(word) + 20)
            place = max(place, start + len(word) - 1 if start >= 0 else place)
            if word not in STOP_WORDS:
                span = range(start, start + len(word)) if start >= 0 else range(place, place + 4)
                by_word.append(
                    vectors[sorted({t for p in span for t in tokens_at[p]}) or [0]].mean(0)
                )
        matrix = np.array(by_word, np.float32).reshape(-1, vectors.shape[1])
        return Sentence(_unit(vectors.mean(0)), _unit(matrix))


def _unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled
