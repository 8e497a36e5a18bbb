"""An answer against its reference: the facts that it gives, and the claims that are borne out."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from nuggetjudge.data.answers.markdown import read_report
from nuggetjudge.judges.base import (
    Case,
    Display,
    Judge,
    Measure,
    Measures,
    Rounds,
    mean,
    no_answer,
    strict,
)
from nuggetjudge.judges.faithfulness import NO_CLAIMS, share
from nuggetjudge.judges.grounding import GroundingJudge, declines
from nuggetjudge.judges.survey import survey
from nuggetjudge.records.base import digest
from nuggetjudge.records.display import Faults
from nuggetjudge.records.errors import Warnings, some
from nuggetjudge.records.inputs import Answer, Inputs, dialogue
from nuggetjudge.records.judgment import CONTRADICTED, RULE, Judgment, content_hash
from nuggetjudge.records.summary import Mean
from nuggetjudge.text.claims import is_refusal
from nuggetjudge.text.criteria import as_statement
from nuggetjudge.text.facts import is_short_answer, split_facts

NO_REFERENCE = "the row has no reference answer"
_YES_OR_NO = re.compile(r"\W*(yes|no)(?:\W*$|[,.!:;])", re.IGNORECASE)


@lru_cache(maxsize=4096)
def facts_of(reference: str) -> tuple[str, ...]:
    """One that says that the question has no answer has none."""
    facts = split_facts(sentence.text for sentence in read_report(reference).sentences)
    return facts or (() if is_refusal(reference) or not reference else (reference,))


def _facts(answer: Answer, inputs: Inputs) -> Iterator[tuple[str, str, str, str]]:
    """Each fact, the one before it, its question and the reply. Turns may have references."""
    by_turn = [
        (turn.reference, dialogue(answer.turns[:number]), turn.text)
        for number, turn in enumerate(answer.turns, 1)
        if turn.reference
    ]
    for_all = (answer.reference, inputs.query(answer), answer.prose)
    for reference, query, reply in by_turn or [for_all]:
        for before, fact in pairwise(("", *facts_of(reference))):
            yield fact, before, query, reply


class ReferenceJudge(Judge):
    """A judge that needs the row's reference answer."""

    trusts = "run"
    study: str | None = "ragchecker"

    def lacks(self, inputs: Inputs) -> str | None:
        if inputs.limits:
            return "it reads the reference in a run's own file, which a benchmark ignores"
        if survey(inputs).reference:
            return None
        return "no answer has a reference; name its column with --columns reference=NAME"

    def topics_with_references(self, inputs: Inputs) -> set[str]:
        return {answer.topic for answer in inputs.answers if answer.reference}

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        wanted = set(topics)
        given = {(a.topic, digest(a.reference)) for a in inputs.answers if a.reference}
        return digest(sorted(pair for pair in given if pair[0] in wanted), 8)

    def fact_cases(self, answer: Answer, inputs: Inputs, against: str | None = None) -> list[Case]:
        """Each fact of the reference against a text, by default the reply that should give it."""
        cases: list[Case] = []
        for fact, before, query, reply in _facts(answer, inputs):
            text = reply if against is None else against
            hashed = content_hash(fact, text)
            blank = self.blank(answer, f"n{len(cases)}", claim=fact, content_hash=hashed)
            case = Case(blank, text, query, before)
            if not self.llm and is_short_answer(fact) and (wanted := _YES_OR_NO.match(fact)):
                # "Yes" means nothing to an engine that cannot read the question.
                given = _YES_OR_NO.match(text)
                case = replace(case, text=given[1]) if given else case
                case = replace(case, asked=wanted[1] if given else as_statement(query, wanted[1]))
            cases.append(case)
        return cases

    def without_reference(self, answer: Answer, item: str) -> list[Case]:
        """The one case of an answer whose reference is unknown, or else none."""
        if answer.skipped:
            return [self.fault(self.blank(answer, item), no_answer(answer) or "")]
        if answer.reference:
            return []
        return [Case(self.blank(answer, item).unjudged("unavailable", NO_REFERENCE))]


class CompletenessJudge(ReferenceJudge):
    name = "completeness"
    measures = (
        Measure("completeness", "The mean credit of the reference's facts.", linear=True),
        Measure(
            "completeness_strict",
            "The share of the reference's facts that the answer gives in full.",
            linear=True,
            strict=True,
        ),
    )
    display = Display(
        title="Facts of the reference",
        item_name="Fact",
        prompt="Does the answer give this fact?",
        drawn_from="reference",
    )

    def check(self, inputs: Inputs, topics: Sequence[str], warnings: Warnings) -> None:
        given = {(a.topic, hash(a.reference)) for a in inputs.answers if a.reference}
        versions = Counter(topic for topic, _ in given)
        if differing := [topic for topic in topics if versions[topic] > 1]:
            warnings.add(
                f"{self.name}: the runs have different references for {some(differing)}, and each "
                "is judged by its own, so their scores there do not compare."
            )

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        cases = self.fact_cases(answer, inputs)
        refuses = is_refusal(answer.prose) and declines(answer, inputs)
        if answer.reference and not cases:
            blank = self.blank(answer, "n0", claim=answer.reference)
            if refuses:
                return [Case(blank.labelled("full", 1.0, RULE, reason="it declines, as it should"))]
            return [self.fault(blank, "the reference declines, and the answer does not")]
        reason = no_answer(answer) or ("the answer declines" if refuses else None)
        if reason:
            cases = [self.fault(case.judgment, reason) for case in cases]
        return cases or self.without_reference(answer, "n0")

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        credits = [judgment.value for judgment in judgments if judgment.value is not None]
        return {
            "completeness": mean((credit, 1) for credit in credits),
            "completeness_strict": mean((strict(credit), 1) for credit in credits),
        }


class CorrectnessJudge(ReferenceJudge, GroundingJudge):
    name = "correctness"
    part_of = CompletenessJudge.name
    measures = (
        Measure(
            "correctness",
            "The mean credit of the sentences that claim something, against the reference.",
            linear=True,
            absent=NO_CLAIMS,
        ),
    )
    display = Display(
        layout="sentences",
        title="Sentences against the reference",
        item_name="Sentence",
        prompt="Does the reference bear out this sentence?",
        hidden_labels=(CONTRADICTED,),
        faults=Faults(
            key="incorrect",
            title="Claims that the reference does not bear out",
            about="The reference contradicts them, or is silent on them.",
        ),
    )

    def against(self, blank: Judgment, index: int, answer: Answer, inputs: Inputs) -> Case:
        if reference := answer.reference_at(index):
            return Case(blank, reference)
        return Case(blank.unjudged("unavailable", NO_REFERENCE))

    def warn(self, means: Mapping[str, Mapping[str, Mean]], warnings: Warnings) -> None:
        if any(share(found, "decline_rate") for found in means.values()):
            warnings.add(f"{self.name}: answers that decline are left out of its mean.", minor=True)

    def ask(self, cases: Sequence[Case]) -> Rounds:
        """Without an LLM, a reference such as "Paris" is read after its question.

        The question's words alone would then earn a wrong answer credit, so the sentence must
        also give the reference.
        """
        terse = [
            index
            for index, case in enumerate(cases)
            if not self.llm and case.text and case.query and is_short_answer(case.text)
        ]
        forward = list(cases)
        for index in terse:
            forward[index] = replace(cases[index], text=_stated(cases[index]))
        judgments = yield from super().ask(forward)
        if terse:
            given = yield from Judge.ask(self, [_reversed(cases[index]) for index in terse])
            for index, found in zip(terse, given, strict=True):
                if found.value is None:
                    judgments[index] = found
                elif not found.value and judgments[index].value:
                    reason = "it does not give the reference answer"
                    judgments[index] = self.fault(
                        cases[index].judgment, reason
                    ).judgment.model_copy(
                        update={"rater": found.rater, "unsupported": (found.claim,)}
                    )
        return judgments


def _stated(case: Case) -> str:
    reference = case.text or ""
    return f"{reference.rstrip('.')}. {as_statement(case.query, reference)}"


def _reversed(case: Case) -> Case:
    """The reference as the claim, and the sentence as the text."""
    sentence, reference = case.asked or "", case.text or ""
    if (wanted := _YES_OR_NO.match(reference)) and not _YES_OR_NO.match(sentence):
        reference = as_statement(case.query, wanted[1])
    return replace(case, text=sentence, asked=reference, context="")
