"""Relabel an engine's verdicts by thresholds from `fit`. They apply after the cache, for free."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nuggetjudge.engines.base import Engine, Wrapper
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.fit import GRADE, FittedRules, Rule
from nuggetjudge.records.judgment import HELD_OUT
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Failure, Generate, Outcome, Task, Verdict


def grades(verdict: Verdict, rubric: Rubric) -> dict[str, float]:
    """What a rule weighs: a panel's members, an LLM's beliefs, or the verdict's one grade."""
    return verdict.features or {GRADE: verdict.grade(rubric)}


def rules_fitted_to(engine: Engine, rubric: Rubric) -> dict[str, str]:
    return engine.signature(rubric) | {"rubric": rubric.hash}


class Thresholded(Wrapper):
    def __init__(self, inner: Engine, rules: Mapping[str, FittedRules], path: Path | str) -> None:
        super().__init__(inner)
        self._rules, self._path = rules, path

    @property
    def flags(self) -> list[str]:
        return [*self.inner.flags, "--head", str(self._path)]

    def signature(self, rubric: Rubric) -> dict[str, str]:
        fields = self.inner.signature(rubric)
        if fitted := self._rules.get(rubric.name):
            fields["head"] = digest([rule.model_dump() for rule in fitted.rules], 8)
        return fields

    def check(self, rubric: Rubric, warnings: Warnings) -> None:
        self.inner.check(rubric, warnings)
        if (fitted := self._rules.get(rubric.name)) is None:
            warnings.add(f"{self._path} has no head for {rubric.name}, so its labels stand.")
            return
        actual = rules_fitted_to(self.inner, rubric)
        for name in {**actual, **fitted.fitted_to}:
            then, now = (fields.get(name, "unset") for fields in (fitted.fitted_to, actual))
            if then != now:
                raise InputError(
                    f"the head for {rubric.name} was fitted with {name} {then}, not {now}",
                    where=str(self._path),
                    fix="Score with the options that `fit` had, or run it again",
                )

    def answer(self, tasks: Sequence[Task]) -> list[Outcome]:
        outcomes = []
        for task, outcome in zip(tasks, self.inner.answer(tasks), strict=True):
            if (fitted := self._rules.get(task.rubric.name)) and not isinstance(task, Generate):
                rule = fitted.for_topic(task.topic)
                outcome = tuple(_relabelled(result, rule, task.rubric) for result in outcome)
            outcomes.append(outcome)
        return outcomes


def _relabelled(result: Verdict | Failure, rule: Rule, rubric: Rubric) -> Verdict | Failure:
    if isinstance(result, Failure):
        return result
    label = rule.label(grades(result, rubric), result.label, rubric)
    flags = (*result.flags, HELD_OUT) if rule.held_out else result.flags
    return result.model_copy(update={"label": label, "flags": tuple(dict.fromkeys(flags))})
