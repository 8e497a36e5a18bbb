"""Have a question written, and hold it to the rules that need no model."""

import re
from collections.abc import Iterable, Sequence

from nuggetjudge.extraction.replies import numbered, verdicts
from nuggetjudge.records.base import digest
from nuggetjudge.records.inputs import Passage
from nuggetjudge.records.tasks import Generate, Verdict
from nuggetjudge.records.testset import Fact, Question
from nuggetjudge.rubrics import builtin_rubric
from nuggetjudge.scoring.ask import Work
from nuggetjudge.testsets.kinds import RECIPES
from nuggetjudge.testsets.seeds import Seed, document_of
from nuggetjudge.text.likeness import clash, jaccard, share_within, term_set
from nuggetjudge.text.spans import find_quote
from nuggetjudge.text.words import words

_SOURCE = (
    r"(?:document|passage|text|excerpt|article|context|paragraph|section|table|page|snippet)s?"
)
_POINTS_AT_SOURCE = re.compile(
    rf"\b(?:this|these|the (?:above|given|provided|following|first|second)) {_SOURCE}\b"
    rf"|\b(?:in|to|from|on|by|per|does|do) the {_SOURCE}(?: (?:above|provided|given|say|mention"
    r"|state|describe|list)|\s*[,?.]|$)|\b(?:mentioned|described|listed|shown|discussed) "
    r"(?:above|below|here|earlier)\b|\bpassage \[?\d|\[\d\]",
    re.IGNORECASE,
)
_SAME_QUESTION, _SAME_WITH_SAME_ANSWER = 0.8, 0.4
"""Jaccard similarities of two questions' terms."""


class Dropped(Exception):
    """`why` is one of a few fixed phrases, so that the log can count them."""

    def __init__(self, why: str, detail: str = "", question: str = "") -> None:
        super().__init__(why)
        self.why, self.detail, self.question = why, detail, question


def question_id(text: str) -> str:
    return f"q-{digest(words(text), 8)}"


def write(seed: Seed) -> Work[Question]:
    recipe = RECIPES[seed.kind]
    task = Generate(
        rubric=builtin_rubric(recipe.rubric),
        text=numbered(seed.passages),
        material=(("asked_already", "\n".join(seed.earlier)),) if seed.earlier else (),
        limit=recipe.most + 5,
        repeat=seed.turn,
    )
    (outcome,) = yield [task]
    entries = [entry for entry in verdicts(outcome) if entry.claim]
    texts = [_text(entry) for entry in entries if entry.label == "question"]
    if not texts:
        raise Dropped("the writer found no such question in the passages")
    try:
        if len(texts) > 1:
            raise Dropped("the reply is not one question with its answer")
        return _question(seed, texts[0], entries)
    except Dropped as dropped:
        dropped.question = texts[0]
        raise


def _question(seed: Seed, text: str, entries: Sequence[Verdict]) -> Question:
    recipe = RECIPES[seed.kind]
    if match := _POINTS_AT_SOURCE.search(text):
        raise Dropped("it cannot stand alone", match[0])

    def facts(*labels: str) -> tuple[Fact, ...]:
        distinct = {tuple(words(_text(e))): e for e in entries if e.label in labels}
        found = [_fact(entry, text, seed.passages) for entry in distinct.values()]
        if seed.kind == "long_form":  # It can spare a nugget, where a set needs every member.
            return tuple(fact for fact in found if fact.docid and not _names(text, fact.text))
        if unquoted := [fact.text for fact in found if not fact.docid]:
            raise Dropped("a quote is not in the documents", unquoted[0])
        return tuple(found)

    answer, hops = facts("answer", "vital", "okay"), facts("hop")
    if not recipe.fewest <= len(answer) <= recipe.most:
        raise Dropped("the reply is not one question with its answer", f"{len(answer)} parts")
    if leaked := [fact.text for fact in answer if _names(text, fact.text)]:
        raise Dropped("it leaks its answer", leaked[0])
    question = Question(id=question_id(text), kind=seed.kind, text=text, answer=answer, hops=hops)
    if seed.kind == "multi_hop":
        links = [_text(entry) for entry in entries if entry.label == "link"]
        if not links or not hops or len({*map(document_of, question.docids)}) < 2:
            raise Dropped("it does not hop across documents")
        if named := [link for link in links if _names(text, link)]:
            raise Dropped("it names the linking entity", named[0])
    return question


def _text(entry: Verdict) -> str:
    return " ".join((entry.claim or "").split())


def _fact(entry: Verdict, question: str, passages: Iterable[Passage]) -> Fact:
    """Documents of one template share lines, so the passage on the question's subject is first."""
    fact = Fact(text=_text(entry), vital=entry.label != "okay")
    for passage in sorted(
        passages, key=lambda p: -share_within(f"{question} {fact.text}", p.shown)
    ):
        if quote := find_quote(entry.evidence or "", passage.shown):
            return fact.model_copy(update={"quote": quote, "docid": passage.docid})
    return fact


def _names(question: str, phrase: str) -> bool:
    if term_set(phrase):
        return term_set(phrase) <= term_set(question)
    return f" {phrase} " in f" {question.rstrip('?')} "  # As the grade "A", or the band "The Who".


def duplicate_of(question: Question, others: Iterable[Question]) -> Question | None:
    def answer(of: Question) -> frozenset[str]:
        return term_set(" ".join(fact.text for fact in of.answer))

    for other in others:
        likeness = jaccard(question.text, other.text)
        same_answer = bool(question.answer) and answer(question) == answer(other)
        threshold = _SAME_WITH_SAME_ANSWER if same_answer else _SAME_QUESTION
        if likeness >= threshold and (same_answer or not clash(question.text, other.text)):
            return other
    return None
