"""Order statements by how much each adds to an answer, with the small local models."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nuggetjudge.engines.local.api import embed, rerank
from nuggetjudge.extraction.sources import Material, origin
from nuggetjudge.extraction.statements import SHORT_WORDS, Statement, statements
from nuggetjudge.text.likeness import share_within, term_set

Array = NDArray[np.floating]
_MOST_EMBEDDED, _MOST_RERANKED = 800, 200
_ON_TOPIC, _ON_TOPIC_SECTION = 0.12, 0.3
"""Cosines with the query: the least for a statement, and for the best one of its section."""
_SHARE_OF_BEST, _FULL_LIST = 0.62, 20
"""Sections below this share of the best cosine must not pad a list that is not full."""
_AGREES, _REPEATS = 0.55, 0.85
"""Cosines between statements."""

# The weights of a statement's score, chosen on two thirds of NIST's 2024 topics.
_RERANKER, _SECTION, _COSINE, _SOURCES = 0.45, 0.3, 0.5, 0.25
_NEW_TERMS, _REDUNDANCY, _WORD_OVER_TEN, _LONG = 0.08, 0.3, 0.015, 0.6


@dataclass(frozen=True)
class Candidate:
    statement: Statement
    centrality: float
    """How relevant it is and how many sources agree, whatever else was chosen."""
    like: tuple[int, ...]
    """The places of earlier candidates that may say the same, the most alike first."""


def best_statements(material: Material, number: int, weights: Path | str | None) -> list[Candidate]:
    found = _distinct(material)
    if not found:
        return []
    query, *read = embed([material.query, *(s.with_heading for s in found)], weights)
    cosines = np.array(read) @ query
    places = _on_topic(found, cosines)
    if not places:
        return []
    found, cosines, vectors = [found[i] for i in places], cosines[places], np.array(read)[places]
    ranks = _percentiles(rerank(material.query, [s.with_heading for s in found], weights))
    relevance = _RERANKER * ranks + _SECTION * _best_in_section(found, ranks) + _COSINE * cosines
    # What all statements share is the question. They agree only if what remains is alike too.
    rest = vectors - np.outer(cosines, query)
    rest /= np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 1e-6)
    likeness = rest @ rest.T
    origins = np.array([origin(statement.passage) for statement in found])
    sources = [max(len({*origins[row >= _AGREES]}), 1) for row in likeness]
    lengths = np.array([len(statement.text.split()) for statement in found])
    wordy = _WORD_OVER_TEN * np.maximum(lengths - 10, 0) + _LONG * (lengths > SHORT_WORDS)
    centrality = relevance + _SOURCES * np.log(sources) - wordy
    has_term, worth = _terms(found, material.query, origins, relevance)
    return _greedy(found, centrality, likeness, has_term, worth, number)


def _distinct(material: Material) -> list[Statement]:
    """Overlapping passages repeat their sentences. Of very many, those nearest the query stay."""
    found = {
        (statement.text.casefold(), origin(passage)): statement
        for _, passage in sorted(material.passages.items(), reverse=True)
        for statement in statements(passage)
        if term_set(statement.text) - term_set(material.query)
    }
    ordered = sorted(found.values(), key=lambda s: (-share_within(material.query, s.text), s.text))
    return ordered[:_MOST_EMBEDDED]


def _on_topic(found: Sequence[Statement], cosines: Array) -> list[int]:
    sections = _best_in_section(found, cosines)
    passes = (cosines >= _ON_TOPIC) & (sections >= _ON_TOPIC_SECTION)
    close = passes & (sections >= _SHARE_OF_BEST * cosines.max())
    if close.sum() < _FULL_LIST:
        passes = close
    return [int(i) for i in np.argsort(-cosines, kind="stable") if passes[i]][:_MOST_RERANKED]


def _best_in_section(found: Sequence[Statement], values: Array) -> Array:
    """A detail seldom repeats the question's words, but stands near a sentence that does."""
    best: dict[tuple[str, str], float] = defaultdict(lambda: -np.inf)
    sections = [(statement.passage.docid, statement.heading) for statement in found]
    for section, value in zip(sections, values, strict=True):
        best[section] = max(best[section], float(value))
    return np.array([best[section] for section in sections])


def _percentiles(logits: Sequence[float]) -> Array:
    """Rerankers differ in scale. Among few statements, a place counts for less."""
    return np.searchsorted(np.sort(logits), logits) / max(len(logits), 20)


def _terms(
    found: Sequence[Statement], query: str, origins: NDArray[np.str_], relevance: Array
) -> tuple[Array, Array]:
    """Which statement has which term, and each term's worth: how many good sources use it."""
    terms = sorted({term for s in found for term in term_set(s.text)} - term_set(query))
    has_term = np.array([[term in term_set(s.text) for term in terms] for s in found], float)
    weight = np.exp(0.7 * (relevance - relevance.max()) / max(relevance.std(), 1e-6))
    weighted = has_term * weight[:, None]
    by_origin = [weighted[origins == name].max(axis=0) for name in np.unique(origins)]
    worth = np.sqrt(np.sum(by_origin, axis=0)) * (has_term.sum(axis=0) > 1)
    return has_term, worth / max(np.sort(worth)[-10:].mean(), 1e-6)


def _greedy(
    found: Sequence[Statement],
    centrality: Array,
    likeness: Array,
    has_term: Array,
    worth: Array,
    number: int,
) -> list[Candidate]:
    chosen: list[int] = []
    candidates = []
    for _ in range(min(number, len(found))):
        nearest = likeness[:, chosen].max(axis=1, initial=0)
        score = centrality + _NEW_TERMS * (has_term @ worth) - _REDUNDANCY * nearest
        score -= nearest >= _REPEATS
        score[chosen] = -np.inf
        best = int(score.argmax())
        to_earlier = likeness[best, chosen]
        like = (int(place) for place in np.argsort(-to_earlier) if to_earlier[place] >= _AGREES)
        candidates.append(Candidate(found[best], float(centrality[best]), tuple(like)))
        chosen.append(best)
        worth = worth * (1 - has_term[best])
    return candidates
