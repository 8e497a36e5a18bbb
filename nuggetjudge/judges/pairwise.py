"""Pairwise judging: which of two runs' answers to a topic is better? Each pair has two orders."""

from collections.abc import Generator
from dataclasses import dataclass

from nuggetjudge.judges.base import no_answer
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.judgment import RULE, Judgment, content_hash
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Compare, Failure, Item, Outcome

PAIRWISE = "pairwise"
PROTOCOL = 1
"""Raise it with any change to judging or rating that can change a number."""
RUN_FIRST, OTHER_FIRST = ORDERS = ("run_first", "other_first")
MERIT = ((2, ("nugget_weighted", "completeness")), (1, ("support_recall", "faithfulness")))
"""What decides without an LLM: each weight goes to the first of its measures that can be had.

The weights were set beforehand, and never fitted.
"""
_ITEMS = (Item(text="A against B"),)


def outcome(lead: float, tie_within: float = 0) -> tuple[str, float]:
    """The label and credit of a run that is ahead by `lead`."""
    if abs(lead) <= tie_within + 1e-9:
        return "tie", 0.5
    return ("win", 1.0) if lead > 0 else ("loss", 0.0)


@dataclass(frozen=True)
class Match:
    """Two answers to one topic, in the order of their runs' names."""

    answer: Answer
    other: Answer
    query: str

    @property
    def answers(self) -> tuple[Answer, Answer]:
        return self.answer, self.other

    @property
    def texts(self) -> tuple[str, str]:
        return self.answer.text.strip(), self.other.text.strip()

    def blanks(self) -> list[Judgment]:
        """One for each order."""
        hashed = None if self.forfeited else content_hash(*self.texts)
        return [
            Judgment(
                run=self.answer.run,
                other_run=self.other.run,
                item=self.other.run,
                topic=self.answer.topic,
                judge=PAIRWISE,
                status="unavailable",
                rater="none",
                order=order,
                content_hash=hashed,
            )
            for order in ORDERS
        ]

    @property
    def forfeited(self) -> bool:
        return bool(no_answer(self.answer) or no_answer(self.other))

    def by_rule(self) -> list[Judgment]:
        """No answer loses to any answer, and ties with no answer."""
        faults = {answer.run: no_answer(answer) for answer in self.answers}
        reason = "; ".join(f"{run}: {fault}" for run, fault in faults.items() if fault)
        lead = bool(faults[self.other.run]) - bool(faults[self.answer.run])
        return [blank.labelled(*outcome(lead), RULE, reason=reason) for blank in self.blanks()]

    def tasks(self, rubric: Rubric) -> list[Compare]:
        return [
            Compare(rubric=rubric, texts=texts, query=self.query, items=_ITEMS)
            for texts in (self.texts, self.texts[::-1])
        ]

    def ask(self, rubric: Rubric) -> Generator[list[Compare], list[Outcome], list[Judgment]]:
        outcomes = yield self.tasks(rubric)
        judgments = []
        for blank, (result,), sign in zip(self.blanks(), outcomes, (1, -1), strict=True):
            fields = result.model_dump(include={"rater", "reason", "evidence", "flags"})
            if isinstance(result, Failure):
                judgments.append(blank.unjudged("failed", **fields))
            else:
                lead = sign * (rubric.credits[result.label] - 0.5)
                judgments.append(blank.labelled(*outcome(lead), **fields))
        return judgments


def are_both_orders(first: Judgment, second: Judgment) -> bool:
    return first.rater == second.rater and {first.order, second.order} == {*ORDERS}


def over_both_orders(first: Judgment, second: Judgment) -> Judgment:
    """One verdict for a pair. A single order gives none, as it carries the position bias."""
    if first.value is None or second.value is None:
        return (first if first.value is None else second).model_copy(update={"order": None})
    label, value = outcome(first.value + second.value - 1)
    telling = second if second.label == label != first.label else first
    return telling.labelled(label, value, first.rater, order=None)
