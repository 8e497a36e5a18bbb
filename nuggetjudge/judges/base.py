"""What a judge declares. Every member has a default, so the smallest judge has one method."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

from nuggetjudge.judges import asking
from nuggetjudge.judges.asking import Case, Rounds
from nuggetjudge.judges.unjudged import (
    AnswerScores,
    Judged,
    Measures,
    filled,
    joint_scores,
    under_policy,
)
from nuggetjudge.records.display import Display
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.inputs import MARKED_UNJUDGED, Answer, Inputs
from nuggetjudge.records.judgment import DANGLING, INPUT_LABELS, RULE, Judgment, content_hash
from nuggetjudge.records.measure import Measure
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.summary import Mean, Policy
from nuggetjudge.rubrics import builtin_rubric

__all__ = ["Case", "Display", "Judge", "Judged", "Measure", "Measures", "Rounds", "Traits"]

Score = float | str | tuple[float | str, str] | None
"""A number or one of the rubric's labels, alone or with a reason. None if it cannot be given."""


@dataclass(frozen=True)
class Traits:
    """All that a judge may know of the engine that answers its tasks."""

    name: str = ""
    llm: bool = True
    """It follows a rubric's instructions."""
    baseline: bool = False
    """It only counts words. Of a cascade, this describes the first stage."""
    threshold: float | None = None
    """A cascade sends on what its first stage is less sure of."""
    relations: tuple[str, ...] = ()
    """What it can judge without following instructions."""
    searches: bool = False
    """It searches a long text by itself, so none needs to be excerpted."""


class Judge:
    """Implement `score` to decide in Python, or `cases` to have the engine label claims."""

    name: str = ""
    protocol: int = 1
    """Raise it with any change to the judge that can change a number."""
    corrections: Mapping[int, str] = {}
    """By protocol, what it corrected. A benchmark pinned before still scores, and names this."""
    measures: tuple[Measure, ...] = ()
    """By default one, the mean credit, under the judge's name."""
    headline: tuple[str, ...] = ()
    """The measures for the terminal; by default the first. The first of them ranks the runs."""
    display: Display = Display(item_name="Answer")
    labelled: bool = True
    """A person can label its items by reading them."""
    reads: Literal["answers", "rankings"] = "answers"
    part_of: str | None = None
    """Another judge, whose name in --only also asks for this one where it can run."""
    reference: str | None = None
    """The option that gives what it judges against, such as `nuggets`."""
    ships_references: bool = False
    """Some of its references come with the package, so a benchmark pins their hash."""
    trusts: Literal["log", "run"] | None = None
    """What it takes a run's word for: its log, or texts that a benchmark would ignore."""
    reads_layout: bool = False
    """It reads the answer as written, and not only its sentences."""
    itemwise: bool = True
    """Its items are known before judging, and each is a claim against a text."""
    answer_is: Literal["text", "claim"] = "text"
    """Which part of a case the judged system wrote."""
    if_missing: str = "scoring 0"
    """What becomes of a skipped topic, for the warning."""
    study: str | None = None
    """The calibration study to suggest."""
    rubric_without_llm: str | None = None
    """A built-in rubric that stands in for its own when the engine cannot follow instructions."""
    engine: Traits = Traits()
    origin: str = ""
    """Where a user's judge comes from, for messages."""
    code_hash: str | None = None
    installed: bool = False

    def __init__(self, rubric: Rubric | None = None, engine: Traits | None = None) -> None:
        if rubric:
            self.rubric = rubric
        if engine:
            self.engine = engine

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls) and not cls.measures:
            cls.measures = (mean_credit(cls.name),)

    # What it needs

    @property
    def llm(self) -> bool:
        return self.engine.llm

    @cached_property
    def rubric(self) -> Rubric:
        if self.scores_in_python:
            return builtin_rubric("score")
        return builtin_rubric((not self.llm and self.rubric_without_llm) or self.name)

    @property
    def asked_rubrics(self) -> tuple[Rubric, ...]:
        """Those of its tasks. The engine is asked beforehand whether it can follow them."""
        return () if self.decided_by else (self.rubric,)

    @property
    def scores_in_python(self) -> bool:
        return type(self).score is not Judge.score

    @property
    def decided_by(self) -> str | None:
        """What decides instead of the engine, for a judge that asks it nothing."""
        return "python" if self.scores_in_python else None

    def prepare(self, inputs: Inputs, options: Any, cache: Path, warnings: Warnings) -> Inputs:
        """Add what must be looked up before judging. `options` are those of `score`."""
        return inputs

    def lacks(self, inputs: Inputs) -> str | None:
        """Why this judge cannot run, with the flag that would enable it."""
        return None

    def is_asked_for(self, inputs: Inputs) -> bool:
        """Whether an option asks for it, so that it is an error if it cannot run."""
        return bool(self.origin)

    def on_request_only(self, inputs: Inputs) -> str | None:
        """Why it could run, and does so only if --only names it."""
        return None

    def check(self, inputs: Inputs, topics: Sequence[str], warnings: Warnings) -> None:
        """Warn of what the inputs lack, before anything is spent."""

    def has_labels(self, inputs: Inputs) -> bool:
        return False

    def topics_with_references(self, inputs: Inputs) -> set[str] | None:
        """None if any topic can be judged."""
        return None

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        return "none"

    # What it asks

    def score(self, answer: Answer) -> Score:
        """Score one answer in Python. An empty answer never gets here: it gets the worst value."""
        raise NotImplementedError

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        """The answer's items, each with the text to read it against, or already settled."""
        hashed = None if answer.skipped else content_hash("", answer.text)
        blank = self.blank(answer, "answer", content_hash=hashed)
        if reason := no_answer(answer):
            return [self.fault(blank, reason)]
        return [Case(blank, answer.text, inputs.query(answer))]

    def judge(self, answer: Answer, inputs: Inputs) -> Rounds:
        cases = self.cases(answer, inputs)
        if self.scores_in_python and cases[0].text is not None:
            score = self.score(answer.model_copy(update={"query": cases[0].query}))
            cases = [Case(self._scored(cases[0].judgment, score))]
        return self.ask(cases)

    def ask(self, cases: Sequence[Case]) -> Rounds:
        return asking.ask(cases, self.rubric)

    def from_labels(self, answer: Answer, inputs: Inputs) -> list[Judgment]:
        return [self._as_labelled(case) for case in self.cases(answer, inputs)]

    def blank(self, answer: Answer, item: str, **fields: object) -> Judgment:
        place = {"run": answer.run, "topic": answer.topic, "judge": self.name, "item": item}
        return Judgment.model_validate(place | fields | {"status": "unavailable", "rater": "none"})

    def fault(self, judgment: Judgment, reason: str, *flags: str) -> Case:
        """A fault of the judged system, which gets the worst value without anyone being asked."""
        worst = self.extremes[0]
        if worst is None:
            return Case(judgment.unjudged("unavailable", f"{reason}, and there is no worst value"))
        label = self._label_of(worst)
        return Case(judgment.labelled(label, float(worst), RULE, reason=reason, flags=flags))

    # Its measures

    @property
    def gives_mean(self) -> bool:
        """Its first measure is the mean of its items' values."""
        return type(self).measure is Judge.measure

    @property
    def extremes(self) -> tuple[float | None, float | None]:
        """An item's worst and best value. None where the measure's range is open."""
        if not (self.origin and self.gives_mean):
            return 0, 1
        first = self.measures[0]
        low, high = (first.low, first.high) if self.decided_by else (0, 1)
        return (high, low) if first.better == "lower" else (low, high)

    def measures_for(self, inputs: Inputs) -> tuple[Measure, ...]:
        return tuple(m for m in self.measures if inputs.limits or not m.benchmark_only)

    def headline_for(self, inputs: Inputs) -> tuple[str, ...]:
        return self.headline or (self.measures_for(inputs)[0].name,)

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        """One answer's scores from this judge's judgments, leaving unjudged items out."""
        known = ((j.value, j.weight) for j in judgments if j.value is not None)
        return {self.measures[0].name: mean(known)}

    def measure_answer(self, answer: Answer, inputs: Inputs, judged: Judged) -> Measures:
        """Further scores, which need the answer itself or other judges' judgments."""
        return {}

    def measure_run(self, answers: Sequence[Answer], scores: Sequence[Measures]) -> Measures:
        """The measures whose `aggregate` is `run`."""
        return {}

    def bounds(self, judgments: Sequence[Judgment]) -> tuple[Measures, Measures]:
        """The scores with the unjudged items at their worst, and at their best."""
        worst, best = (self.measure(filled(judgments, value)) for value in self.extremes)
        return worst, best

    def item_scores(self, judgments: Sequence[Judgment], policy: Policy) -> AnswerScores:
        """`measure` under the policy for unjudged items."""
        judged_only = self.measure(judgments)
        if all(judgment.value is not None for judgment in judgments):
            return AnswerScores.certain(judged_only)
        zeroed = self.measure(filled(judgments, self.extremes[0]))
        return under_policy(policy, judged_only, zeroed, *self.bounds(judgments))

    def answer_scores(
        self, answer: Answer, inputs: Inputs, judged: Judged, policy: Policy
    ) -> AnswerScores:
        """All of its scores of an answer under the policy. Every command takes them from here."""
        further = joint_scores(partial(self.measure_answer, answer, inputs), judged, policy)
        return self.item_scores(judged.get(self.name, ()), policy) | further

    # What people are told, and shown

    def groups(self, inputs: Inputs, topic: str) -> dict[str, str]:
        """The fields by which means are broken down, with this topic's values."""
        return {}

    def warn(self, means: Mapping[str, Mapping[str, Mean]], warnings: Warnings) -> None:
        """Say what a reader of these means, by run and measure, must know."""

    def findings(self, means: Mapping[str, Mean]) -> list[str]:
        """What one run's means, of all judges, say in words. The report leads with it."""
        return []

    def shown(self, judgment: Judgment, answer: Answer, inputs: Inputs) -> Case:
        """What a person reads to label an item: `asked`, if any, against `text`."""
        found = (case for case in self.cases(answer, inputs) if case.judgment.item == judgment.item)
        case = next(found, None) or Case(judgment, answer.prose, inputs.query(answer))
        return replace(case, judgment=judgment, asked=judgment.claim)

    def _as_labelled(self, case: Case) -> Judgment:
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

    def _scored(self, blank: Judgment, score: Score) -> Judgment:
        value, reason = score if isinstance(score, tuple) and len(score) == 2 else (score, None)
        reason = None if reason is None else str(reason)
        if value is None:
            return blank.unjudged("unavailable", reason or "the judge gave no score")
        credits, (low, high) = self.rubric.credits, self.measures[0].limits
        number = credits.get(value) if isinstance(value, str) else value
        if isinstance(value, str) and number is not None and high - low < math.inf:
            number = low + number * (high - low)
        if number is None or not hasattr(number, "__float__") or not low <= float(number) <= high:
            raise InputError(
                f"it gave {value!r:.60} for topic {blank.topic} of {blank.run}",
                where=self.origin,
                fix=f"Return a number from {low:g} to {high:g}, one of {', '.join(credits)}, or "
                "None. A Judge's `measures` can declare another range",
            )
        label = value if isinstance(value, str) else self._label_of(float(number))
        return blank.labelled(label, float(number), self.decided_by or "", reason=reason)

    def _label_of(self, value: float) -> str:
        """The label whose credit is nearest to the value's place in its range."""
        low, high = self.measures[0].limits if self.scores_in_python else (0, 1)
        place = (value - low) / (high - low) if 0 < high - low < math.inf else value
        return min(self.rubric.scale, key=lambda label: abs(label.credit - place)).name


def mean_credit(name: str) -> Measure:
    return Measure(name, "The mean credit of its items.", linear=True)


def no_answer(answer: Answer) -> str | None:
    if answer.skipped:
        return "the run skipped this topic"
    return None if answer.prose else "the answer is empty"


def strict(credit: float) -> float:
    return float(credit == 1)


def mean(pairs: Iterable[tuple[float, float]]) -> float | None:
    """The mean of (value, weight) pairs, or None if they weigh nothing."""
    total = weights = 0.0
    for value, weight in pairs:
        total += value * weight
        weights += weight
    return total / weights if weights else None
