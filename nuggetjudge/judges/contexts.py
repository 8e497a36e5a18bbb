"""The contexts against the reference answer: is the retriever or the generator at fault?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from heapq import nlargest

from nuggetjudge.judges.base import Case, Display, Judged, Measure, Measures, Rounds, mean
from nuggetjudge.judges.completeness import CompletenessJudge, ReferenceJudge, facts_of
from nuggetjudge.judges.faithfulness import NO_CONTEXTS, NOTHING_RETRIEVED, joined, share
from nuggetjudge.judges.grounding import ask_of_long_texts
from nuggetjudge.judges.survey import survey
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment, content_hash
from nuggetjudge.records.summary import Mean
from nuggetjudge.text.likeness import share_within

_CANDIDATES = 2
"""Without an LLM, a context is tried on this many facts: those with most words in it."""
_MAINLY = 1.5
"""One cause is blamed where it loses this many times as much as the other."""


class _ContextJudge(ReferenceJudge):
    part_of = CompletenessJudge.name
    study = None

    def lacks(self, inputs: Inputs) -> str | None:
        contexts = "no answer has contexts; name their column with --columns contexts=NAME"
        return super().lacks(inputs) or (None if survey(inputs).contexts else contexts)

    def without_text(self, blank: Judgment, answer: Answer) -> Case:
        if answer.contexts == ():
            return self.fault(blank, NOTHING_RETRIEVED)
        reason = "the context has no text" if answer.contexts else NO_CONTEXTS
        return Case(blank.unjudged("unavailable", reason))


class ContextRecallJudge(_ContextJudge):
    name = "context_recall"
    measures = (
        Measure(
            "context_recall",
            "The mean credit of the reference's facts, against all contexts.",
            linear=True,
        ),
        Measure(
            "facts_never_retrieved",
            "The share of the reference's facts that are in neither answer nor contexts.",
            better="lower",
            optional=True,
        ),
        Measure(
            "facts_not_used",
            "The share of the reference's facts that are in the contexts, and not in the answer.",
            better="lower",
            optional=True,
        ),
    )
    display = Display(
        title="Facts in the contexts",
        item_name="Fact",
        prompt="Do the contexts give this fact?",
        explains=CompletenessJudge.name,
    )

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        text = joined(answer.contexts or ())
        cases = self.fact_cases(answer, inputs, text)
        if not text:
            cases = [self.without_text(case.judgment, answer) for case in cases]
        return cases or self.without_reference(answer, "n0")

    def ask(self, cases: Sequence[Case]) -> Rounds:
        return ask_of_long_texts(self, cases)

    def measure_answer(self, answer: Answer, inputs: Inputs, judged: Judged) -> Measures:
        """With `completeness`, the two shares add up to 1. A skipped topic blames neither."""
        said = {j.item: j.value for j in judged.get(CompletenessJudge.name, ()) if j.claim}
        credits = [
            (given, j.value)
            for j in judged.get(self.name, ())
            if (given := said.get(j.item)) is not None and j.value is not None
        ]
        return {
            "facts_never_retrieved": mean((1 - max(pair), 1) for pair in credits),
            "facts_not_used": mean((max(found - given, 0), 1) for given, found in credits),
        }

    def findings(self, means: Mapping[str, Mean]) -> list[str]:
        never, unused = share(means, "facts_never_retrieved"), share(means, "facts_not_used")
        if never is None or unused is None:
            return []
        if not never + unused:
            return ["The answers give every fact of their references."]
        blame = "Both the retriever and the generator lose facts"
        if never >= _MAINLY * unused:
            blame = "Most missed facts are the retriever's fault"
        elif unused >= _MAINLY * never:
            blame = "Most missed facts are the generator's fault"
        return [
            f"{blame}: {never:.0%} of the reference's facts were never retrieved, and "
            f"{unused:.0%} were retrieved and not used."
        ]


class ContextPrecisionJudge(_ContextJudge):
    name = "context_precision"
    measures = (
        Measure(
            "context_precision",
            "The mean credit of the contexts, each by the reference's fact that it gives best.",
        ),
    )
    display = Display(layout="contexts", title="Contexts that were of use", item_name="Context")
    labelled = False
    itemwise = False

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        """One a context. Which fact it gives is known only once it is judged."""
        if not facts_of(answer.reference):
            return self.without_reference(answer, "c0")
        cases = []
        for index, context in enumerate(answer.contexts or ()):
            hashed = content_hash(answer.reference, context.shown)
            blank = self.blank(
                answer, f"c{index}", claim=_opening(context.shown), content_hash=hashed
            )
            case = Case(blank, context.shown, inputs.query(answer))
            cases.append(case if context.text else self.without_text(blank, answer))
        return cases or [self.without_text(self.blank(answer, "c0"), answer)]

    def judge(self, answer: Answer, inputs: Inputs) -> Rounds:
        groups = [self._tries(case, answer, inputs) for case in self.cases(answer, inputs)]
        found = iter((yield from ask_of_long_texts(self, [c for group in groups for c in group])))
        return [_best(group, [next(found) for _ in group]) for group in groups]

    def _tries(self, case: Case, answer: Answer, inputs: Inputs) -> list[Case]:
        if (text := case.text) is None:
            return [case]
        tries = [
            replace(fact, judgment=case.judgment, asked=fact.asked or fact.judgment.claim)
            for fact in self.fact_cases(answer, inputs, text)
        ]
        if self.llm:
            return tries
        return nlargest(_CANDIDATES, tries, key=lambda fact: share_within(fact.asked or "", text))


def _opening(text: str) -> str:
    return text if len(text) <= 200 else f"{text[:200].rpartition(' ')[0] or text[:200]}…"


def _best(cases: Sequence[Case], judgments: Sequence[Judgment]) -> Judgment:
    """A failure might have been the best, unless another fact is given in full."""
    case, best = max(
        zip(cases, judgments, strict=True),
        key=lambda pair: (pair[1].value == 1, pair[1].value is None, pair[1].value or 0),
    )
    if case.text is None or best.value is None:
        return best
    reason = "it gives no fact of the reference"
    if best.value:
        reason = f"it gives {'' if best.value == 1 else 'part of '}the fact: {case.asked}"
    return best.model_copy(update={"reason": reason, "unsupported": (), "probabilities": None})
