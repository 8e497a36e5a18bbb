"""`reflect`: a draft's unsupported claims, each with a query to try next."""

from collections.abc import Sequence

from nuggetjudge.critique.arguments import as_documents
from nuggetjudge.data.answers.markdown import read_report
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.base import Engine
from nuggetjudge.judges.base import Case
from nuggetjudge.judges.registry import load_judges
from nuggetjudge.options.critique import ReflectOptions
from nuggetjudge.options.function import public
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.tasks import Generate, Verdict
from nuggetjudge.records.trajectory import DoubtfulClaim
from nuggetjudge.rubrics import builtin_rubric
from nuggetjudge.scoring.ask import ask
from nuggetjudge.scoring.plan import traits_of
from nuggetjudge.text.excerpts import excerpt
from nuggetjudge.text.words import STOP_WORDS, words

_QUERY_WORDS = 12
_PRONOUNS = frozenset({"he", "she", "it", "they", "his", "her", "its", "their", "this", "these"})


@public(ReflectOptions)
def reflect(options: ReflectOptions) -> list[DoubtfulClaim]:
    """The sentences of a draft that the evidence does not fully support, in their order.

    Each is checked against all the evidence, whatever it cites. One on which the judge fails is
    returned too, with the label None, so that an empty list always means supported.
    """
    draft, evidence, question = options.draft, options.evidence, options.question
    if not isinstance(draft, str):
        raise InputError("expected text", where="draft")
    engine, warnings = make_engine(options.model, options), Warnings()
    judges = load_judges(options.judge_rubric, warnings, traits_of(engine))
    judge = next(judge for judge in judges if judge.reference == "passages")
    engine.check(judge.rubric, warnings)
    documents = as_documents(evidence, "evidence")
    text = "\n\n".join(dict.fromkeys(f"{d.title}\n{d.text}".strip() for d in documents)).strip()
    report = read_report(draft, known_ids={d.id for d in documents}, headings=True)
    claims = [sentence.text for sentence in report.sentences]
    cases = []
    for index, claim in enumerate(claims):
        blank = judge.blank(Answer(run="", topic=""), f"s{index}", claim=claim)
        asked = Case(blank, excerpt(text, claim), context=claims[index - 1] if index else "")
        cases.append(asked if text else judge.fault(blank, "there is no evidence yet"))
    doubted = [judgment for judgment in ask([judge.ask(cases)], engine) if judgment.value != 1]
    return [
        DoubtfulClaim(
            text=found.claim or "", label=found.label, reason=found.reason or "", query=query
        )
        for found, query in zip(doubted, _queries(doubted, question, engine), strict=True)
    ]


def _queries(doubted: Sequence[Judgment], question: str, engine: Engine) -> list[str]:
    claims = [judgment.claim or "" for judgment in doubted]
    queries = [_keywords(claim, question) for claim in claims]
    if engine.llm:
        rubric = builtin_rubric("next_query")
        tasks = [Generate(rubric=rubric, text=claim, query=question, limit=1) for claim in claims]
        for index, (first, *_) in enumerate(engine.answer(tasks)):
            if isinstance(first, Verdict) and first.claim and first.label == "query":
                queries[index] = first.claim
    return queries


def _keywords(claim: str, question: str) -> str:
    """A claim that is short, or leans on a pronoun, takes its subject from the question."""
    said = [(word.strip('.,;:!?()"“”'), words(word)) for word in claim.split()]
    kept = [word for word, parts in said if not STOP_WORDS.issuperset(parts)]
    if len(kept) < 3 or _PRONOUNS.intersection(said[0][1]):
        kept = [word for word in words(question) if word not in STOP_WORDS][:6] + kept
    distinct = {word.casefold(): word for word in kept}
    return " ".join([*distinct.values()][:_QUERY_WORDS]) or claim
