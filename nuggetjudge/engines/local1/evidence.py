"""Align a claim's words with a text's sentences, and choose the few that bear on it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nuggetjudge.engines.local1.graph import Array
from nuggetjudge.engines.local1.models import Similarity
from nuggetjudge.engines.local1.text import STOP_WORDS, sentences, stem, windows

_PIECE_CHARACTERS = 320
_FIRST_WORD_ID, _WORDS = 1990, 28_000


@dataclass(frozen=True)
class Piece:
    """A sentence, as the similarity model sees it."""

    text: str
    vector: Array
    stems: list[str]
    word_vectors: Array
    rarity: Array


def pieces(text: str) -> list[str]:
    found = [p.strip() for s in sentences(text) for p in windows(s, _PIECE_CHARACTERS, overlap=0)]
    return [piece for piece in found if any(map(str.isalnum, piece))] or found[:1] or [""]


def read_piece(model: Similarity, text: str) -> Piece:
    vectors, encoding = model.vectors(text)
    ids, offsets = encoding.ids, encoding.offsets
    tokens_of = defaultdict(list)
    for token, word_number in enumerate(encoding.word_ids):
        if word_number is not None:
            tokens_of[word_number].append(token)
    stems, word_vectors, rarity = [], [], []
    for tokens in tokens_of.values():
        word = text[offsets[tokens[0]][0] : offsets[tokens[-1]][1]].lower()
        if word not in STOP_WORDS and any(map(str.isalnum, word)):
            stems.append(stem(word))
            word_vectors.append(vectors[tokens].mean(0))
            # The vocabulary is in order of frequency, which gives an IDF that needs no collection.
            rank = (
                _WORDS if len(tokens) > 1 or word[0].isdigit() else ids[tokens[0]] - _FIRST_WORD_ID
            )
            rarity.append(math.log(max(rank, 20), _WORDS) ** 2)
    matrix = np.array(word_vectors, np.float32).reshape(-1, vectors.shape[1])
    return Piece(text, _unit(vectors.mean(0)), stems, _unit(matrix), np.array(rarity))


def _unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


class Alignment:
    """How well each of a claim's words (rows) is matched in each sentence (columns)."""

    def __init__(self, claim: Piece, text: Sequence[Piece]) -> None:
        self.claim, self.text = claim, text
        self.rarity = claim.rarity if claim.stems else np.ones(1)
        self.weights = self.rarity / self.rarity.sum()
        self.cosines = np.array([piece.vector @ claim.vector for piece in text])
        self.same = np.zeros((len(self.rarity), len(text)))
        self.alike = self.same.copy()
        for column, piece in enumerate(text):
            if piece.stems and claim.stems:
                self.same[:, column] = [word in piece.stems for word in claim.stems]
                self.alike[:, column] = (claim.word_vectors @ piece.word_vectors.T).max(1)
        self.matched = np.maximum(self.same, self.alike)

    def choose(self, most: int, words: int) -> list[int]:
        """The best sentence, then those that add most of what is still unmatched."""
        chosen: list[int] = []
        covered = np.zeros(len(self.weights))
        while len(chosen) < min(most, len(self.text)):
            gains = self.weights @ np.maximum(self.matched - covered[:, None], 0)
            gains += self.cosines / (2 if chosen else 1)
            gains[chosen] = -np.inf
            best = int(gains.argmax())
            words -= max(
                len(self.text[best].text.split()), len(self.text[best].text.encode()) // 12
            )
            if chosen and words < 0:
                break
            chosen.append(best)
            covered = np.maximum(covered, self.matched[:, best])
        return chosen

    def premise(self, chosen: Sequence[int]) -> str:
        return " ".join(word for index in sorted(chosen) for word in self.text[index].text.split())
