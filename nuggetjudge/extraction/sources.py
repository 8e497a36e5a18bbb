"""Gather the texts from which each topic's nuggets are drawn."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from nuggetjudge.data.answers.prose import with_sentences
from nuggetjudge.data.answers.reading import read_answers
from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.references.passages import identified_passages
from nuggetjudge.data.references.qrels import Qrels
from nuggetjudge.records.errors import InputError, Warnings, count, log
from nuggetjudge.records.inputs import Passage


@dataclass
class Material:
    query: str = ""
    passages: dict[str, Passage] = field(default_factory=dict)
    pooled: bool = False
    """Each passage is a run's answer, under the run's name."""


@dataclass(frozen=True)
class Relevance:
    qrels: Qrels
    min_grade: int
    keep_ungraded: bool


def origin(passage: Passage) -> str:
    """Passages of one site or document are not independent of each other."""
    host = urlsplit(passage.url).hostname if passage.url.startswith("http") else None
    return host or passage.docid.partition("#")[0]


def from_passages(
    source: Source,
    queries: Mapping[str, str] | None,
    relevance: Relevance,
    warnings: Warnings,
    cache_root: Path | None = None,
) -> dict[str, Material]:
    found: dict[str, Material] = defaultdict(Material)
    graded_for = defaultdict(list)
    for topic, grades in relevance.qrels.items():
        for docid in grades:
            graded_for[docid].append(topic)
    below = ungraded = 0
    for entry in identified_passages(source, warnings, cache_root):
        docid = entry.passage.docid
        topics = [entry.topic] if entry.topic else graded_for.get(docid, [])
        if not entry.topic and not relevance.qrels:
            if queries is None or len(queries) > 1:
                fix = "Add topic_id, or give --topics with --qrels, or --topics with --search"
                raise InputError("the passage names no topic", where=entry.where, fix=fix)
            topics = list(queries)
        for topic in topics if queries is None else filter(queries.__contains__, topics):
            material = found[topic]
            material.query = material.query or entry.query
            grade = relevance.qrels.get(topic, {}).get(docid, entry.grade)
            unknown = grade is None and (bool(relevance.qrels) or entry.among_graded)
            ungraded += unknown
            if grade is not None and grade < relevance.min_grade:
                below += 1
            elif entry.passage.text and (relevance.keep_ungraded or not unknown):
                material.passages.setdefault(docid, entry.passage)
    if below:
        log.info("Left out %s graded below %d.", count(below, "passage"), relevance.min_grade)
    if ungraded:
        fate = "kept; --ungraded drop leaves them out" if relevance.keep_ungraded else "left out"
        warnings.add(f"{count(ungraded, 'passage')} without a relevance grade: {fate}.")
    return found


def from_answers(source: Source, pooled: bool, warnings: Warnings) -> dict[str, Material]:
    found: dict[str, Material] = defaultdict(lambda: Material(pooled=pooled))
    for answer in map(with_sentences, read_answers(source, warnings)):
        material = found[answer.topic]
        material.query = material.query or answer.query
        if answer.prose:
            material.passages[answer.run] = Passage(docid=answer.run, text=answer.prose)
    return found
