"""What faithfulness and correctness share: each sentence that claims something meets one text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nuggetjudge.judges.base import Case, Judge, Rounds, no_answer
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import CONTRADICTED, EXCERPTED, WINDOWED, Judgment, content_hash
from nuggetjudge.text.claims import claim_in
from nuggetjudge.text.excerpts import excerpt
from nuggetjudge.text.likeness import clash, share_within, term_set
from nuggetjudge.text.spans import find_quote
from nuggetjudge.text.structured import as_prose
from nuggetjudge.text.words import terms

_SAME_SUBJECT = 0.6


def claims(answer: Answer, inputs: Inputs) -> Iterator[tuple[int, str]]:
    """By the sentence's index, what it claims."""
    for index, sentence in enumerate(answer.sentences or ()):
        claim = (
            None if sentence.repeated else claim_in(sentence.text, inputs.query_at(answer, index))
        )
        if claim:
            yield index, claim


def declines(answer: Answer, inputs: Inputs) -> bool:
    """It has words, and none of them claims anything."""
    worded = any(c.isalnum() for sentence in answer.sentences or () for c in sentence.text)
    return worded and not any(claims(answer, inputs))


def ask_of_long_texts(judge: Judge, cases: Sequence[Case]) -> Rounds:
    """Label claims against texts of any length, in which a claim may rest on parts far apart."""
    if not judge.llm:
        return (yield from _ask_of_prose(judge, cases))
    judgments = yield from Judge.ask(judge, cases)
    again = {
        index: _excerpted(case)
        for index, (case, found) in enumerate(zip(cases, judgments, strict=True))
        if WINDOWED in found.flags and found.value not in (1, None)
    }
    if again:
        second = yield from Judge.ask(judge, [*again.values()])
        for index, found in zip(again, second, strict=True):
            if found.value is None or found.value > (judgments[index].value or 0):
                judgments[index] = found
    return judgments


def _ask_of_prose(judge: Judge, cases: Sequence[Case]) -> Rounds:
    plain = [replace(case, text=case.text and as_prose(case.text)) for case in cases]
    if judge.engine.baseline:  # A long enough text has every word.
        plain = [*map(_excerpted, plain)]
    judgments = yield from Judge.ask(judge, plain)
    for index, (case, found) in enumerate(zip(cases, judgments, strict=True)):
        if found.evidence and found.evidence not in (case.text or ""):  # A field, put in words.
            reason = f"{found.reason}; it read: {found.evidence}"
            judgments[index] = found.model_copy(update={"evidence": None, "reason": reason})
    return judgments


def _excerpted(case: Case) -> Case:
    judgment = case.judgment
    text = case.text and excerpt(case.text, case.asked or judgment.claim or "")
    if text == case.text:
        return case
    return replace(case, text=text, judgment=judgment.model_copy(update={"flags": (EXCERPTED,)}))


class GroundingJudge(Judge):
    answer_is = "claim"
    trusts = "run"

    def against(self, blank: Judgment, index: int, answer: Answer, inputs: Inputs) -> Case:
        """The sentence's case with its text, or settled if there is no text."""
        raise NotImplementedError

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        cases, listed = [], answer.sentences or ()
        for index, claim in claims(answer, inputs):
            blank = self.blank(answer, f"s{index}", claim=listed[index].text)
            case = self.against(blank, index, answer, inputs)
            if case.text is not None:
                hashed = {"content_hash": content_hash(listed[index].text, case.text)}
                judgment = case.judgment.model_copy(update=hashed)
                before = listed[index - 1].text if index else ""
                case = Case(
                    judgment, case.text, inputs.query_at(answer, index), before, asked=claim
                )
            cases.append(case)
        if cases or declines(answer, inputs):
            return cases
        return [
            self.fault(self.blank(answer, "s0"), no_answer(answer) or "the answer has no words")
        ]

    def ask(self, cases: Sequence[Case]) -> Rounds:
        judgments = yield from ask_of_long_texts(self, cases)
        return [
            self._explained(judgment, case)
            if case.text and judgment.value not in (1, None)
            else judgment
            for judgment, case in zip(judgments, cases, strict=True)
        ]

    def _explained(self, judgment: Judgment, case: Case) -> Judgment:
        """Say whether a sentence is contradicted, and which words are at fault, for any engine."""
        claim, evidence = case.asked or judgment.claim or "", judgment.evidence or ""
        contradicted = judgment.label == CONTRADICTED or CONTRADICTED in judgment.flags
        if self.engine.baseline and not judgment.probabilities and not self.llm:
            contradicted = share_within(claim, evidence) >= _SAME_SUBJECT and clash(claim, evidence)
        quoted = (find_quote(q, claim) for q in re.findall(r"«([^«»]+)»", judgment.reason or ""))
        at_fault = (
            judgment.unsupported or (*filter(None, quoted),) or _absent(claim, case.text or "")
        )
        flags = dict.fromkeys([*judgment.flags, *[CONTRADICTED] * contradicted])
        label = self.rubric.scale[0].name if judgment.label == CONTRADICTED else judgment.label
        update = {"label": label, "flags": (*flags,), "unsupported": at_fault or (claim,)}
        return judgment.model_copy(update=update)


def _absent(claim: str, text: str) -> tuple[str, ...]:
    """The stretches of the claim whose words the text lacks, with the small words between them."""
    known, spans, joins = term_set(text), list[list[int]](), False
    for word in re.finditer(r"\w+(?:[.,'’-]\w+)*", claim):
        if not (found := terms(word[0])):
            continue
        lacking = not known.issuperset(found)
        if lacking and joins:
            spans[-1][1] = word.end()
        elif lacking:
            spans.append([*word.span()])
        joins = lacking
    return tuple(claim[start:end] for start, end in spans)
