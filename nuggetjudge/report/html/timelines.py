"""An agent's trajectory, as the page draws it."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import groupby

import regex

from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.trajectory import Step
from nuggetjudge.text.urls import document_key
from nuggetjudge.text.words import STOP_WORDS, stem, words

_DOCUMENTS, _PREVIEW, _TARGET = 20, 300, 500
_PIECES = regex.compile(r"(\d+(?:[.,]\d+)*|[\p{L}\p{M}\p{Cf}]+)")


def cut(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[:size]}…"


def timeline(answer: Answer, inputs: Inputs, brief: bool) -> dict[str, object] | None:
    if not (log := answer.trajectory):
        return None
    grades = inputs.qrels.get(answer.topic, {})
    evidence = {document_key(docid) for docid, grade in grades.items() if grade > 0}
    return {
        "steps": [_step(step, evidence, brief) for step in log.steps],
        "answer": cut(answer.prose, _TARGET),
        "format": log.format,
        "cutOff": log.cut_off,
        "reward": log.reward,
        "evidence": len(evidence),
        "brief": brief,
    }


def _step(step: Step, evidence: set[str], brief: bool) -> dict[str, object]:
    # Of several forms of a word, `origins` names only one.
    origins = {stem(word): origin for word, origin in step.origins.items()}
    documents = step.documents or ()
    hits = [d.id for d in documents if document_key(d.id) in evidence] if evidence else []
    names = [] if brief else [name for d in documents[:_DOCUMENTS] if (name := d.id or d.title)]
    where_present = {
        "tool": step.tool if step.kind == "other" else "",
        "queries": [
            [q.repeat, q.relation, q.shift, *(_traced(q.text, origins) if step.ran else [q.text])]
            for q in step.queries
        ],
        "target": cut(step.target, _TARGET),
        "unrun": not step.ran,
        "seen": "" if brief else cut(step.seen, _PREVIEW),
        "names": names,
        "hits": list(dict.fromkeys(hits)),
    }
    return {
        "kind": step.kind,
        "found": None if step.documents is None else len(documents),
        "novelty": None if step.novelty is None else round(step.novelty, 4),
        **{name: value for name, value in where_present.items() if value},
    }


def _traced(text: str, origins: Mapping[str, str]) -> list[str]:
    """The query as it was written: a piece, its origin, a piece, and so on.

    Stop words and punctuation have the origin "", and a word that was not traced has "unknown".
    """
    pieces: list[str] = []
    for token in filter(None, _PIECES.split(text)):
        for piece, term in _terms_in(token):
            origin = term and origins.get(term, "unknown")
            if pieces and pieces[-1] == origin:
                pieces[-2] += piece
            elif len(pieces) > 2 and pieces[-2] == " " and pieces[-3] == origin:
                pieces[-4:] = f"{pieces[-4]} {piece}", origin
            else:
                pieces += piece, origin
    return pieces


@lru_cache(maxsize=50_000)
def _terms_in(token: str) -> tuple[tuple[str, str], ...]:
    """Its parts with their stems. Without spaces, a character goes by the pair that it begins."""
    found = words(token)
    stems = ["" if word in STOP_WORDS else stem(word) for word in found]
    if len(found) < 2:
        return ((token, "".join(stems)),)
    # Each character is normalised alone, so that a place in `plain` leads back to it.
    forms = ["".join(words(character)) for character in token]
    plain, owners = "".join(forms), [at for at, form in enumerate(forms) for _ in form]
    by_character, start = [""] * len(token), 0
    for word, term in zip(found, stems, strict=True):
        if (at := plain.find(word, start)) >= 0:
            for owner in owners[at : at + len(word)]:
                by_character[owner] = term
            start = at + max(len(word) - 1, 1)
    runs = groupby(zip(token, by_character, strict=True), key=lambda pair: pair[1])
    return tuple(("".join(character for character, _ in same), term) for term, same in runs)
