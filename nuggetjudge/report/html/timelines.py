"""One topic's trajectories. They are packed apart from its answers, since they can be long."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby

import regex

from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.trajectory import Step, Trajectory
from nuggetjudge.report.html.answers import cut
from nuggetjudge.text.urls import document_key
from nuggetjudge.text.words import STOP_WORDS, stem, words

MOST_STEPS_WITH_RESULTS = 30_000
"""In the whole page. With more, a step keeps only the number of its documents, and the evidence."""
_DOCUMENTS, _PREVIEW, _TARGET = 20, 300, 500
_PIECES = regex.compile(r"(\d+(?:[.,]\d+)*|[\p{L}\p{M}\p{Cf}]+)")


def topic_timelines(
    runs: Sequence[str], topics: Sequence[str], judgments: Sequence[Judgment], inputs: Inputs
) -> Iterator[list[dict[str, object] | None]]:
    logs = {(a.run, a.topic): a.trajectory for a in inputs.answers if a.trajectory}
    said = {(a.run, a.topic): a.prose for a in inputs.answers}
    if not logs:
        return
    brief = sum(len(log.steps) for log in logs.values()) > MOST_STEPS_WITH_RESULTS
    criticised = defaultdict(list)
    for judgment in judgments:
        if judgment.judge == "critic":
            criticised[judgment.run, judgment.topic].append(judgment)
    for topic in topics:
        grades = inputs.qrels.get(topic, {})
        evidence = {_page(docid) for docid, grade in grades.items() if grade > 0}
        yield [
            _timeline(log, said[run, topic], criticised[run, topic], evidence, brief)
            if (log := logs.get((run, topic)))
            else None
            for run in runs
        ]


def _timeline(
    log: Trajectory, answer: str, verdicts: Sequence[Judgment], evidence: set[str], brief: bool
) -> dict[str, object]:
    return {
        "steps": [_step(step, evidence, brief) for step in log.steps],
        "answer": cut(answer, _TARGET),
        "critic": [[j.item, j.status, j.label, j.value, j.reason] for j in verdicts],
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
    hits = [d.id for d in documents if _page(d.id) in evidence] if evidence else []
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
    return tuple(("".join(character for character, _ in own), term) for term, own in runs)


def _page(docid: str) -> str:
    return document_key(docid)
