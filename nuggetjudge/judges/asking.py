"""The steps that all judges share: cases become tasks, and their outcomes judgments."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

from nuggetjudge.records.inputs import Gold
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Classify, Failure, Item, Outcome

Rounds = Generator[list[Any], list[Outcome], list[Judgment]]
"""Yields a round of tasks, receives their outcomes, may yield again, and returns judgments."""
Batch = tuple[Classify, list[int]]
"""A task, and the indices of its cases."""


@dataclass(frozen=True)
class Case:
    """One claim to be labelled against one text."""

    judgment: Judgment
    """Placed by run, topic and item. Already final if there is nothing to ask."""
    text: str | None = None
    """None if there is nothing to ask."""
    query: str = ""
    context: str = ""
    """What comes just before the claim."""
    given: str | None = None
    """The label that came with the input."""
    gold: Gold | None = None
    asked: str | None = None
    """The claim as the engine gets it, where that differs from the judgment's."""
    known_as: str | None = None
    """The topic's name for fitted engines, where its id is not unique across collections."""
    material: tuple[tuple[str, str], ...] = ()
    """More for an LLM to read, by name."""

    @property
    def topic(self) -> str:
        return self.known_as or self.judgment.topic


def batches(cases: Sequence[Case], rubric: Rubric) -> list[Batch]:
    """One answer's tasks. Cases that share a text share a task."""
    by_text = defaultdict(list)
    for index, case in enumerate(cases):
        if case.text is not None:
            by_text[case.text, case.query, case.topic, case.material].append(index)
    found = []
    for (text, query, topic, material), indices in by_text.items():
        for start in range(0, len(indices), rubric.batch_size):
            batch = indices[start : start + rubric.batch_size]
            items = tuple(_item(cases[index]) for index in batch)
            task = Classify(
                rubric=rubric, text=text, query=query, topic=topic, items=items, material=material
            )
            found.append((task, batch))
    return found


def _item(case: Case) -> Item:
    return Item(text=case.asked or case.judgment.claim or "", context=case.context)


def settled(
    cases: Sequence[Case], asked: Sequence[Batch], outcomes: Sequence[Outcome]
) -> list[Judgment]:
    judgments = [case.judgment for case in cases]
    for (task, batch), outcome in zip(asked, outcomes, strict=True):
        credits = task.rubric.credits
        for index, result in zip(batch, outcome, strict=True):
            fields = {k: v for k, v in vars(result).items() if k not in ("features", "claim")}
            fields["flags"] = (*judgments[index].flags, *result.flags)
            judgments[index] = (
                judgments[index].unjudged("failed", **fields)
                if isinstance(result, Failure)
                else judgments[index].labelled(value=credits[result.label], **fields)
            )
    return judgments


def ask(cases: Sequence[Case], rubric: Rubric) -> Rounds:
    """Label cases in one round."""
    asked = batches(cases, rubric)
    return settled(cases, asked, (yield [task for task, _ in asked]))
