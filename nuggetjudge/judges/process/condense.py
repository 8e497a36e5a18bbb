"""Analyse a trajectory while its retrieved text is at hand, so that the text need not be kept."""

from collections.abc import Sequence
from functools import lru_cache

from nuggetjudge.data.answers.prose import citable_ids
from nuggetjudge.records.base import digest
from nuggetjudge.records.inputs import Answer, Nugget, Passage
from nuggetjudge.records.trajectory import Document, Origin, Step, Trajectory
from nuggetjudge.text.excerpts import excerpt
from nuggetjudge.text.queries import QueryHistory
from nuggetjudge.text.urls import document_key
from nuggetjudge.text.words import STOP_WORDS, stem, terms, words

PREVIEW, FOR_THE_CRITIC = 160, 2000
"""Characters kept of what a step brought back."""
_EVIDENCE = 3000


def condensed(answer: Answer, question: str, nuggets: Sequence[Nugget], keep: int) -> Answer:
    if (trajectory := answer.trajectory) is None:
        return answer
    retrieving = [s for s in trajectory.steps if s.ran and s.kind in ("search", "open")]
    # Other tools bring text too, such as a look-up within a page or a further page of results.
    found = list(dict.fromkeys(d for s in trajectory.steps for d in s.retrieved if d.text))
    whole = "\n\n".join(map(_shown, found)) if nuggets else ""
    update = {
        "steps": analysed(trajectory, question, keep),
        "evidence": {
            n.id: excerpt(whole, " ".join([n.text, *n.answers]), _EVIDENCE) for n in nuggets
        },
        "readable": all(map(_readable, retrieving))
        and bool(retrieving or not (trajectory.retrieved or any(trajectory.tool_counts.values()))),
    }
    return answer.model_copy(
        update={
            "trajectory": trajectory.model_copy(update=update),
            "passages": answer.passages | _cited(answer, found),
        }
    )


def analysed(trajectory: Trajectory, question: str, keep: int) -> tuple[Step, ...]:
    history, provenance = QueryHistory(), _Provenance(question)
    met: set[str] = set()
    complete, steps = True, []
    for step in trajectory.steps:
        update: dict[str, object] = {}
        if step.ran and step.kind == "search":
            update["queries"] = tuple(history.add(query.text) for query in step.queries)
            update["origins"], update["traced"] = provenance.trace(step)
            keys = set(map(_key, step.documents or ()))
            complete = complete and step.documents is not None
            update["novelty"] = len(keys - met) / len(keys) if keys and complete else None
            met |= keys
        if step.ran and step.kind != "answer":
            provenance.read(step)
        if step.documents:
            share = max(keep // len(step.documents), PREVIEW)
            update["seen"] = "\n".join(_shown(d)[:share] for d in step.retrieved)[:keep].strip()
            update["summary"] = ""
            update["documents"] = tuple(
                _named(d.id, "" if d.id else d.title) for d in step.documents
            )
        steps.append(step.model_copy(update=update))
    return tuple(steps)


class _Provenance:
    def __init__(self, question: str) -> None:
        self._first: dict[str, Origin] = dict.fromkeys(terms(question), "question")
        self._retrieved: set[str] = set()
        self._tokens: set[str] = set()
        self._has_question = bool(question)
        self._blind = False

    def trace(self, step: Step) -> tuple[dict[str, Origin], bool]:
        """A word goes to the first that has it: question, earlier queries, results, memory."""
        said = (word for query in step.queries for word in words(query.text))
        spelling = {stem(word): word for word in said if word not in STOP_WORDS}
        origins: dict[str, Origin] = {}
        for term, word in spelling.items() if self._has_question else ():
            if term in self._first:
                origins[word] = self._first[term]
            elif term in self._retrieved:
                origins[word] = "results"
            elif not self._blind:
                origins[word] = "memory"
            self._first.setdefault(term, "queries")
        return origins, bool(origins) and not self._blind

    def read(self, step: Step) -> None:
        self._blind = self._blind or (step.kind != "other" and not _readable(step))
        for document in step.retrieved:
            fresh = set(_shown(document).split()) - self._tokens
            self._tokens |= fresh
            self._retrieved.update(*map(_token_terms, fresh))


@lru_cache(maxsize=300_000)
def _token_terms(token: str) -> tuple[str, ...]:
    return tuple(terms(token))


@lru_cache(maxsize=100_000)
def _named(docid: str, title: str) -> Document:
    """Shared, since an agent meets the same documents again and again."""
    return Document(id=docid, title=title[:PREVIEW])


def _readable(step: Step) -> bool:
    return step.documents is not None and (
        not step.documents or any(d.text for d in step.retrieved)
    )


def _shown(document: Document) -> str:
    return f"{document.title}\n{document.text}" if document.title else document.text


def _key(document: Document) -> str:
    return document_key(document.id) or digest(_shown(document))


def _cited(answer: Answer, found: Sequence[Document]) -> dict[str, Passage]:
    """All that was retrieved of each document that the answer may cite."""
    spellings: dict[str, list[str]] = {}
    for docid in citable_ids(answer):
        spellings.setdefault(document_key(docid), []).append(docid)
    pieces: dict[str, list[Document]] = {}
    for document in (document for document in found if document.id):
        for docid in spellings.get(_key(document), ()):
            pieces.setdefault(docid, []).append(document)
    return {
        docid: Passage(
            docid=docid,
            text="\n\n".join(d.text for d in parts),
            title=parts[0].title,
            url=parts[0].url,
        )
        for docid, parts in sorted(pieces.items())
    }
