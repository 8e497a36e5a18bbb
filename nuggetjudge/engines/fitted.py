"""Put a fitted head on another engine. Heads apply after the cache, so changing one is free."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from nuggetjudge.engines.base import Engine, Wrapper
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.head import CREDITS, Head, Heads
from nuggetjudge.records.judgment import CONTRADICTED, HELD_OUT
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Generate, Outcome, Task, Verdict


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


def by_label(
    credits: Sequence[float], chances: Sequence[float], rubric: Rubric
) -> dict[str, float]:
    """Each chance goes to the label with the nearest credit, or of two to the lower."""
    summed: dict[str, float] = {}
    for credit, chance in zip(credits, chances, strict=True):
        name = min(rubric.scale, key=lambda label: abs(label.credit - credit)).name
        summed[name] = summed.get(name, 0) + chance
    return summed


class Fitted(Wrapper):
    def __init__(
        self,
        inner: Engine,
        heads: Mapping[str, Heads],
        path: Path | str | None,
        shipped_for: Callable[[Rubric], Heads | None] = lambda rubric: None,
    ) -> None:
        """`heads` are the user's, by the rubric's name. They replace those of `shipped_for`."""
        super().__init__(inner)
        self.heads, self._path, self.shipped_for = heads, path, shipped_for

    def heads_for(self, rubric: Rubric) -> Heads | None:
        return self.heads.get(rubric.name) or self.shipped_for(rubric)

    @property
    def flags(self) -> list[str]:
        return [*self.inner.flags, *(["--head", str(self._path)] if self._path else [])]

    def signature(self, rubric: Rubric) -> dict[str, str]:
        found = self.heads_for(rubric)
        hashed = {"head": digest([head.model_dump() for head in found.heads], 8)} if found else {}
        return self.inner.signature(rubric) | hashed

    def check(self, rubric: Rubric, warnings: Warnings) -> None:
        self.inner.check(rubric, warnings)
        if (found := self.heads.get(rubric.name)) is None:
            if self.llm:
                warnings.add(
                    f"{self._path} has no head for {rubric.name}, so its labels stand as given."
                )
            return
        for name, actual in fitted_to(self.inner, rubric).items():
            if (expected := found.fitted_to.get(name)) != actual:
                raise InputError(
                    f"the head for {rubric.name} was fitted with {name} {expected}, not {actual}",
                    where=str(self._path or ""),
                    fix="Run `nuggetjudge fit` again",
                )

    def answer(self, tasks: Sequence[Task]) -> list[Outcome]:
        outcomes = []
        for task, outcome in zip(tasks, self.inner.answer(tasks), strict=True):
            if found := self.heads_for(task.rubric):
                outcome = _outcome(outcome, found.for_topic(task.topic), task)
            outcomes.append(outcome)
        return outcomes


def _outcome(outcome: Outcome, head: Head, task: Task) -> Outcome:
    if isinstance(task, Generate):
        return outcome
    return tuple(
        _decided(result, item.text, head, task.rubric) if isinstance(result, Verdict) else result
        for result, item in zip(outcome, task.items, strict=True)
    )


def _decided(verdict: Verdict, claim: str, head: Head, rubric: Rubric) -> Verdict:
    by_credit = head.probabilities(measurements(verdict, rubric))
    chances = by_label(CREDITS, by_credit, rubric)
    label = max(chances, key=chances.__getitem__)
    flags, unsupported = verdict.flags, verdict.unsupported
    if rubric.credits[label] == 1:
        flags, unsupported = tuple(flag for flag in flags if flag != CONTRADICTED), ()
    elif unsupported and by_credit[0] == max(by_credit) and CONTRADICTED not in flags:
        unsupported = (claim.strip(),)
    update = {
        "label": label,
        "probabilities": {name: round(chance, 4) for name, chance in chances.items()},
        "features": None,
        "unsupported": unsupported,
        "flags": (*flags, HELD_OUT) if head.held_out else flags,
    }
    return verdict.model_copy(update=update)
