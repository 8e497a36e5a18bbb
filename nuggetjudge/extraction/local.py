"""Nuggets without an LLM: statements that answer the query, weighed by who else says them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nuggetjudge.engines.local.reader import Models
from nuggetjudge.extraction.drafts import Draft, Drafts
from nuggetjudge.extraction.sources import Material, origin
from nuggetjudge.extraction.statements import Statement, statements
from nuggetjudge.records.extraction import Dropped
from nuggetjudge.text.likeness import clash, same_words, share_within, term_set

_MOST_STATEMENTS = 800
_ON_TOPIC, _ON_TOPIC_PASSAGE = 0.2, 0.3
"""Cosines with the query: the least for a statement, and for the best one of its passage."""
_ALIKE, _AGREES = 0.72, 0.6


@dataclass
class _Candidate:
    statement: Statement
    index: int
    score: float
    agreeing: list[Statement]

    @property
    def origins(self) -> int:
        return len({origin(other.passage) for other in (self.statement, *self.agreeing)})


def by_agreement(material: Material, cap: int, models: Models) -> Drafts:
    found = _distinct(material)
    if not found:
        return Drafts()
    vectors = np.array([models.read(statement.text).vector for statement in found])
    query = models.read(material.query).vector
    # What all statements share is the question. They agree only if what remains is alike too.
    rest = vectors - np.outer(vectors @ query, query)
    rest /= np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 1e-6)
    likeness = rest @ rest.T
    waiting = _candidates(found, (vectors @ query).tolist(), likeness.tolist(), material.query)
    chosen: list[tuple[_Candidate, Draft]] = []
    dropped = []
    while waiting and len(chosen) < cap:
        places = [earlier.index for earlier, _ in chosen]
        best = max(waiting, key=lambda c: c.score - 0.7 * likeness[c.index, places].max(initial=0))
        waiting.remove(best)
        own = best.statement
        twins = (
            draft
            for earlier, draft in chosen
            if _say_the_same(own.text, draft.text, likeness[best.index, earlier.index], models)
        )
        if twin := next(twins, None):
            twin.also_in([own.passage.docid])
            dropped.append(Dropped(text=own.text, why="merged"))
        elif not _entails(own.quote, own.text, models):
            dropped.append(Dropped(text=own.text, why="unsupported"))
        else:
            draft = Draft(own.text, own.quote, [own.passage.docid])
            draft.also_in([p.docid for p in material.passages.values() if own.quote in p.text])
            chosen.append((best, draft))
    # Where few statements are confirmed, as from one reference, the most relevant half is vital.
    confirmed = [draft for candidate, draft in chosen if candidate.origins > 1]
    drafts = [draft for _, draft in chosen]
    for draft in (
        confirmed if len(confirmed) >= len(drafts) / 4 else drafts[: (len(drafts) + 1) // 2]
    ):
        draft.vital = True
    return Drafts(drafts, dropped)


def _distinct(material: Material) -> list[Statement]:
    """Overlapping passages repeat their sentences. Of very many, those nearest the query stay."""
    found = {
        (statement.text.casefold(), origin(passage)): statement
        for passage in reversed(material.passages.values())
        for statement in statements(passage)
    }
    ordered = sorted(found.values(), key=lambda s: (-share_within(material.query, s.text), s.text))
    return ordered[:_MOST_STATEMENTS]


def _candidates(
    found: Sequence[Statement],
    relevance: Sequence[float],
    likeness: Sequence[Sequence[float]],
    query: str,
) -> list[_Candidate]:
    best: dict[str, float] = {}
    for statement, value in zip(found, relevance, strict=True):
        best[statement.passage.docid] = max(value, best.get(statement.passage.docid, 0))
    candidates = []
    for index, own in enumerate(found):
        adds = len(term_set(own.text) - term_set(query))
        if relevance[index] < _ON_TOPIC or best[own.passage.docid] < _ON_TOPIC_PASSAGE or not adds:
            continue
        agreeing = [
            other
            for other, value in zip(found, likeness[index], strict=True)
            if value >= _AGREES and not clash(own.text, other.text)
        ]
        candidate = _Candidate(own, index, 0, agreeing)
        length = 0.02 * max(len(own.text.split()) - 10, 0) + 0.1 * (adds < 3)
        candidate.score = relevance[index] + 0.2 * float(np.log(candidate.origins)) - length
        candidates.append(candidate)
    return candidates


def _say_the_same(new: str, earlier: str, likeness: float, models: Models) -> bool:
    if same_words(new, earlier):
        return True
    if likeness < _AGREES or clash(new, earlier):
        return False
    return _entails(earlier, new, models) or (likeness >= _ALIKE and _entails(new, earlier, models))


def _entails(premise: str, claim: str, models: Models) -> bool:
    return int(models.entailment.logits(premise, claim).argmax()) == 0
