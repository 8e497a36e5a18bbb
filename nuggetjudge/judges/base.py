"""What every judge provides, and the steps that judges which label claims have in common."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.inputs import MARKED_UNJUDGED, Answer, Gold, Inputs
from nuggetjudge.records.judgment import DANGLING, INPUT_LABELS, RULE, Judgment
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.summary import Mean
from nuggetjudge.records.tasks import Classify, Failure, Item, Outcome
from nuggetjudge.rubrics import builtin_rubric

Rounds = Generator[list[Classify], list[Outcome], list[Judgment]]
"""Yields a round of tasks, receives their outcomes, may yield again, and returns judgments."""
Measures = dict[str, float | None]


@dataclass(frozen=True)
class Case:
    """One claim to be labelled against one text."""

    judgment: Judgment
    """Placed by run, topic and item. Already final if there is nothing to ask."""
    text: str | None = None
    """None if there is nothing to ask."""
    query: str = ""
    context: str = ""
    given: str | None = None
    """The label that came with the input."""
    gold: Gold | None = None
    asked: str | None = None
    """The claim as the engine gets it, where that differs from the judgment's."""
    known_as: str | None = None
    """A name for fitted heads to know its topic by, where the id is as plain as 14."""

    @property
    def topic(self) -> str:
        return self.known_as or self.judgment.topic


class Judge(ABC):
    name: ClassVar[str]
    protocol: ClassVar[int]
    """Raise it with any change to the judge that can change a number."""
    measures: ClassVar[tuple[str, ...]]
    headline: ClassVar[tuple[str, ...]]
    """The measures for the terminal. The first one ranks the runs."""
    answer_is: ClassVar[Literal["text", "claim"]]
    """Which side of a case the judged system wrote."""
    lower_is_better: ClassVar[tuple[str, ...]] = ()
    study: ClassVar[str | None] = None
    """The calibration study to suggest."""
    itemwise: ClassVar[bool] = True
    """Its items are known before judging, and each is a claim against a text."""
    linear: ClassVar[bool] = True
    """Its measures are sums of its items' credits, so that a sample of items can correct them."""
    if_missing: ClassVar[str] = "scoring 0"
    """What becomes of a skipped topic, for the warning."""
    rubric_without_llm: ClassVar[str | None] = None
    """Another judge's rubric, in whose terms it puts what the built-in engines can do for it."""

    def __init__(self, rubric: Rubric | None = None, llm: bool = True) -> None:
        self.llm = llm
        self.rubric = rubric or builtin_rubric((not llm and self.rubric_without_llm) or self.name)

    @property
    def decided_by(self) -> str | None:
        """What decides instead of the engine, for a judge that asks it nothing."""
        return None

    def limits(self, measure: str) -> tuple[float, float]:
        return 0, 1

    def expected(self, inputs: Inputs) -> tuple[str, ...]:
        """The measures that are reported even when they are left out."""
        return self.measures

    def why_absent(self, measure: str) -> str | None:
        """Why no topic has this measure, where the judge knows."""
        return None

    @abstractmethod
    def lacks(self, inputs: Inputs) -> str | None:
        """Why this judge cannot run, with the flag that would enable it."""

    def has_labels(self, inputs: Inputs) -> bool:
        return False

    def topics_with_references(self, inputs: Inputs) -> set[str] | None:
        """None if any topic can be judged."""
        return None

    @abstractmethod
    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str: ...

    @abstractmethod
    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]: ...

    @abstractmethod
    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        """One answer's scores from its judgments, leaving unjudged items out."""

    def bounds(self, judgments: Sequence[Judgment]) -> tuple[Measures, Measures]:
        """The lowest and highest scores that the unjudged items leave possible."""
        return self.measure(filled(judgments, 0)), self.measure(filled(judgments, 1))

    def measures_by_rule(self, answer: Answer, inputs: Inputs) -> Measures:
        """Further scores of an answer, which need no judgment."""
        return {}

    def measures_with(
        self, answer: Answer, inputs: Inputs, judged: Mapping[str, Sequence[Judgment]]
    ) -> Measures:
        """Further scores from all judges' judgments of the answer, leaving unjudged items out."""
        return {}

    def run_measures(self, answers: Sequence[Answer], scores: Sequence[Measures]) -> Measures:
        """Further scores of a whole run, which are no mean over topics."""
        return {}

    def groups(self, inputs: Inputs, topic: str) -> dict[str, str]:
        """The fields by which means are broken down, with this topic's values."""
        return {}

    def warn(self, means: Mapping[str, Mapping[str, Mean]], warnings: Warnings) -> None:  # noqa: B027
        """Say what a reader of these means, by run and measure, must know."""

    def judge(self, answer: Answer, inputs: Inputs) -> Rounds:
        return self.ask(self.cases(answer, inputs))

    def batches(self, cases: Sequence[Case]) -> list[tuple[Classify, list[int]]]:
        """One answer's tasks, each with the indices of its cases. Those that share a text join."""
        by_text: dict[tuple[str, str, str], list[int]] = defaultdict(list)
        for index, case in enumerate(cases):
            if case.text is not None:
                by_text[case.text, case.query, case.topic].append(index)
        batches = []
        for (text, query, topic), indices in by_text.items():
            for start in range(0, len(indices), self.rubric.batch_size):
                batch = indices[start : start + self.rubric.batch_size]
                items = tuple(
                    Item(
                        text=cases[i].asked or cases[i].judgment.claim or "",
                        context=cases[i].context,
                    )
                    for i in batch
                )
                task = Classify(
                    rubric=self.rubric, text=text, query=query, topic=topic, items=items
                )
                batches.append((task, batch))
        return batches

    def ask(self, cases: Sequence[Case]) -> Rounds:
        """Label cases in one round."""
        batches = self.batches(cases)
        return self.settled(cases, batches, (yield [task for task, _ in batches]))

    def settled(
        self,
        cases: Sequence[Case],
        batches: Sequence[tuple[Classify, list[int]]],
        outcomes: Sequence[Outcome],
    ) -> list[Judgment]:
        judgments = [case.judgment for case in cases]
        credits = self.rubric.credits
        for (_, batch), outcome in zip(batches, outcomes, strict=True):
            for index, result in zip(batch, outcome, strict=True):
                fields = {k: v for k, v in result if k not in ("features", "claim")}
                fields["flags"] = (*judgments[index].flags, *result.flags)
                judgments[index] = (
                    judgments[index].unjudged("failed", **fields)
                    if isinstance(result, Failure)
                    else judgments[index].labelled(value=credits[result.label], **fields)
                )
        return judgments

    def from_labels(self, answer: Answer, inputs: Inputs) -> list[Judgment]:
        return [self._given(case) for case in self.cases(answer, inputs)]

    def _given(self, case: Case) -> Judgment:
        judgment = case.judgment
        if judgment.rater == RULE and (case.given is None or DANGLING in judgment.flags):
            return judgment
        if case.given in (None, MARKED_UNJUDGED):
            reason = "the input marks it as unjudged" if case.given else "the input has no label"
            return judgment.unjudged("unavailable", reason, rater=INPUT_LABELS)
        if case.given not in self.rubric.credits:
            problem = f"the input has the label '{case.given}', and the rubric does not"
            raise InputError(problem, fix="Keep the labels' names in a rubric for --use-labels")
        value = self.rubric.credits[case.given]
        return judgment.labelled(case.given, value, INPUT_LABELS, reason=None)

    def blank(self, answer: Answer, item: str, **fields: object) -> Judgment:
        place = {"run": answer.run, "topic": answer.topic, "judge": self.name, "item": item}
        return Judgment.model_validate(place | fields | {"status": "unavailable", "rater": "none"})

    def fault(self, judgment: Judgment, reason: str, *flags: str) -> Case:
        """A fault of the judged system, which scores 0 without anyone being asked."""
        lowest = self.rubric.scale[0].name
        return Case(judgment.labelled(lowest, 0.0, RULE, reason=reason, flags=flags))


def filled(judgments: Sequence[Judgment], credit: float) -> list[Judgment]:
    """The unjudged at their worst (0) or best (1). For a fault, the worst is that it is there."""
    return [
        j if j.value is not None else j.labelled("", 1 - credit if j.weight < 0 else credit, "")
        for j in judgments
    ]


def no_answer(answer: Answer) -> str | None:
    if answer.skipped:
        return "the run skipped this topic"
    return None if answer.prose else "the answer is empty"


def no_logs(inputs: Inputs) -> str | None:
    """A benchmark's judges run whatever a submission holds."""
    logged = inputs.limits or any(answer.trajectory for answer in inputs.answers)
    return None if logged else "no run is an agent's log"


def strict(credit: float) -> float:
    return float(credit == 1)


def mean(pairs: Iterable[tuple[float, float]]) -> float | None:
    """The mean of (value, weight) pairs, or None if they weigh nothing."""
    total = weights = 0.0
    for value, weight in pairs:
        total += value * weight
        weights += weight
    return total / weights if weights else None
