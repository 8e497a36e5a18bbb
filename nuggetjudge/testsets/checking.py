"""The checks that ask a model. Each raises `Dropped`, or gives the question back."""

from collections.abc import Sequence

from nuggetjudge.extraction.corpus import Corpus
from nuggetjudge.extraction.replies import around_quote, numbered, verdicts
from nuggetjudge.records.tasks import Classify, Generate, Item, Verdict
from nuggetjudge.records.testset import Question
from nuggetjudge.rubrics import builtin_rubric
from nuggetjudge.scoring.ask import Work
from nuggetjudge.testsets.kinds import RECIPES
from nuggetjudge.testsets.writing import Dropped

_HITS = {"set": 6, "unanswerable": 8}
_USUAL_HITS = 4
_HITS_FOR_MEMBERS = 4
_MOST_ENTRIES = 15
_FORMS = {
    "set": "a list, with one entry for each member",
    "long_form": "an explanation, with one entry for each important fact, up to 12",
}
_USUAL_FORM = "a short answer, in one entry"


def check_quotes(question: Question, corpus: Corpus) -> Work[Question]:
    """The writer reads each part again, with nothing but the words around its quote."""
    facts = (*question.hops, *question.answer)
    if not facts:
        return question
    role = {"set": "One member of the answer: ", "long_form": ""}.get(question.kind, "The answer: ")
    claims = [hop.text for hop in question.hops] + [role + fact.text for fact in question.answer]
    excerpts = [around_quote(fact.quote, corpus[fact.docid]) for fact in facts]
    task = Classify(
        rubric=builtin_rubric("question_quotes"),
        text="\n\n".join(dict.fromkeys(excerpts)),
        query=question.text,
        items=tuple(Item(text=claim) for claim in claims),
    )
    (outcome,) = yield [task]
    labels = dict(zip(facts, verdicts(outcome), strict=True))
    refused = [fact for fact in facts if labels[fact].label != "supported"]
    answer = tuple(fact for fact in question.answer if fact not in refused)
    if refused and (question.kind != "long_form" or len(answer) < RECIPES["long_form"].fewest):
        why = labels[refused[0]].reason or ""
        raise Dropped("its quotes do not support it", f"{refused[0].text}: {why}")
    return question.model_copy(update={"answer": answer})


def answer_from_memory(question: Question) -> Work[list[Verdict]]:
    entries = yield from _answer(question, "question_closed_book", question.text, "")
    if unclear := [entry for entry in entries if entry.label == "unclear"]:
        raise Dropped("it cannot stand alone", unclear[0].claim or "")
    return entries


def answer_from_documents(question: Question, corpus: Corpus) -> Work[list[Verdict]]:
    """The verifier reads the quoted passages mixed with others that a search finds."""
    hits = corpus.search(question.text, _HITS.get(question.kind, _USUAL_HITS))
    if question.kind == "set":  # Missing members tend to stand near known ones.
        members = " ".join(fact.text for fact in question.answer)
        hits += corpus.search(members, _HITS_FOR_MEMBERS)
    docids = sorted({*question.docids, *(hit.docid for hit in hits)})
    text = numbered([corpus[docid] for docid in docids]) or "No passage was found."
    return (yield from _answer(question, "question_open_book", text, question.text))


def _answers(entries: Sequence[Verdict]) -> list[str]:
    return [entry.claim for entry in entries if entry.label == "answer" and entry.claim]


def _answer(question: Question, rubric: str, text: str, query: str) -> Work[list[Verdict]]:
    form = ("form", _FORMS.get(question.kind, _USUAL_FORM))
    task = Generate(
        rubric=builtin_rubric(rubric), text=text, query=query, material=(form,), limit=_MOST_ENTRIES
    )
    (outcome,) = yield [task]
    return verdicts(outcome)


def drop_if_known(question: Question, entries: Sequence[Verdict]) -> Work[Question]:
    """Without documents, a model must miss over half of what is vital."""
    reply = _answers(entries)
    if reply and not question.answer:
        raise Dropped("a model answers it without documents", "; ".join(reply))
    given, _ = yield from _compare(question, reply)
    vital = [found for fact, found in zip(question.answer, given, strict=True) if fact.vital]
    if any(vital) and sum(vital) >= len(vital) / 2:
        raise Dropped("a model answers it without documents", "; ".join(reply))
    return question


def drop_unless_agreed(question: Question, entries: Sequence[Verdict]) -> Work[Question]:
    if unclear := [entry for entry in entries if entry.label == "ambiguous"]:
        raise Dropped("the second model finds it ambiguous", unclear[0].claim or "")
    reply = _answers(entries)
    if not question.answer:
        if reply:
            raise Dropped("the documents answer it", "; ".join(reply))
        return question
    if not reply:
        raise Dropped("the second model finds no answer")
    given, extras = yield from _compare(question, reply)
    if question.kind == "long_form":
        return _weighed(question, given)
    if not all(given):
        raise Dropped("the second model disagrees", "; ".join(reply))
    if extras:
        lacking = question.kind == "set"
        why = "the gold lacks a member" if lacking else "it has more than one answer"
        raise Dropped(why, "; ".join(extras))
    return question


def _weighed(question: Question, given: Sequence[bool]) -> Question:
    """A nugget stays vital only if the second model thought of it too, and most must stay."""
    answer = tuple(
        fact.model_copy(update={"vital": fact.vital and found})
        for fact, found in zip(question.answer, given, strict=True)
    )
    if 2 * sum(fact.vital for fact in answer) <= sum(fact.vital for fact in question.answer):
        raise Dropped("the second model disagrees", "it gives at most half of the vital nuggets")
    return question.model_copy(update={"answer": answer})


def _compare(question: Question, reply: Sequence[str]) -> Work[tuple[list[bool], list[str]]]:
    """Which parts of the gold the reply gives, and what else it offers as an answer."""
    gold = [fact.text for fact in question.answer]
    if not reply or {*map(_normal, reply)} == {*map(_normal, gold)}:
        return [bool(reply)] * len(gold), []
    task = Generate(
        rubric=builtin_rubric("question_agreement"),
        text="\n".join(reply),
        query=question.text,
        items=tuple(Item(text=text) for text in gold),
        further="extra",
        limit=_MOST_ENTRIES,
    )
    (outcome,) = yield [task]
    labelled = verdicts(outcome)
    extras = [entry.claim or "" for entry in labelled[len(gold) :]]
    return [entry.label == "given" for entry in labelled[: len(gold)]], extras


def _normal(text: str) -> str:
    """Signs stay, since "-5", "5%" and "$5" are different answers."""
    return " ".join(text.casefold().rstrip(".").split())
