"""Put a fitted head on another engine. Heads apply after the cache, so changing one is free."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.matching.verdicts import reconciled
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.head import CREDITS, Head, Heads
from nuggetjudge.records.judgment import HELD_OUT
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Classify, Generate, Outcome, Usage, Verdict


def measurements(verdict: Verdict, rubric: Rubric) -> dict[str, float]:
    """An LLM gives only a label. A step at each credit lets a head move people's thresholds."""
    if verdict.features is not None:
        return verdict.features
    credit = rubric.credits[verdict.label]
    return {f"credit.{step:g}": float(credit >= step) for step in rubric.credits.values() if step}


def fitted_to(engine: Engine, rubric: Rubric) -> dict[str, str]:
    """What must stay the same for a head to hold."""
    fields = engine.signature(rubric)
    # The local reader's measurements ignore the rubric, and barely move with a GPU's precision.
    return fields if fields.pop("precision", None) else fields | {"rubric": rubric.hash}


class Fitted(Engine):
    def __init__(self, inner: Engine, heads: Mapping[str, Heads], path: Path | str | None) -> None:
        self.inner, self.heads, self._path = inner, heads, path
        self.name, self.llm = inner.name, inner.llm

    @property
    def usage(self) -> Usage:
        return self.inner.usage

    @property
    def flags(self) -> list[str]:
        return [*self.inner.flags, *(["--head", str(self._path)] if self._path else [])]

    def signature(self, rubric: Rubric) -> dict[str, str]:
        return self.inner.signature(rubric) | self._head_hash(rubric)

    def identity(self, rubric: Rubric) -> dict[str, str]:
        return self.inner.identity(rubric) | self._head_hash(rubric)

    def _head_hash(self, rubric: Rubric) -> dict[str, str]:
        own = self.heads.get(rubric.name)
        return {"head": digest([head.model_dump() for head in own.heads], 8)} if own else {}

    def knows(self, rubric: Rubric) -> bool:
        return self.inner.knows(rubric)

    def check(self, rubric: Rubric, warnings: Warnings) -> None:
        self.inner.check(rubric, warnings)
        if (own := self.heads.get(rubric.name)) is None:
            warnings.add(
                f"{self._path} has no head for {rubric.name}, so its labels stand as given."
            )
            return
        for name, actual in fitted_to(self.inner, rubric).items():
            if (expected := own.fitted_to.get(name)) != actual:
                raise InputError(
                    f"the head for {rubric.name} was fitted with {name} {expected}, not {actual}",
                    where=str(self._path or ""),
                    fix="Run `nuggetjudge fit` again",
                )

    def estimate(self, tasks: Sequence[Classify]) -> Usage:
        return self.inner.estimate(tasks)

    def answer(self, tasks: Sequence[Classify]) -> list[Outcome]:
        outcomes = []
        for task, outcome in zip(tasks, self.inner.answer(tasks), strict=True):
            if own := self.heads.get(task.rubric.name):
                outcome = _outcome(outcome, own.for_topic(task.topic), task)
            outcomes.append(outcome)
        return outcomes


def _outcome(outcome: Outcome, head: Head, task: Classify) -> Outcome:
    if not isinstance(task, Generate):
        return tuple(
            _decided(r, head, task.rubric) if isinstance(r, Verdict) else r for r in outcome
        )
    before = [result for result in outcome if isinstance(result, Verdict)]
    after = [_decided(own, head, task.rubric) if own.features else own for own in before]
    return tuple(reconciled(before, after)) or outcome


def _decided(verdict: Verdict, head: Head, rubric: Rubric) -> Verdict:
    chances: dict[str, float] = {}
    for credit, chance in zip(
        CREDITS, head.probabilities(measurements(verdict, rubric)), strict=True
    ):
        name = min(rubric.scale, key=lambda label: abs(label.credit - credit)).name
        chances[name] = chances.get(name, 0) + chance
    update = {
        "label": max(chances, key=chances.__getitem__),
        "probabilities": {name: round(chance, 4) for name, chance in chances.items()},
        "features": None,
        "flags": (*verdict.flags, HELD_OUT) if head.held_out else verdict.flags,
    }
    return verdict.model_copy(update=update)
