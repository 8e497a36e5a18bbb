"""Measure each item against its text. A head then turns the measurements into a verdict."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

from nuggetjudge.engines.base import Solver
from nuggetjudge.engines.cache import VerdictCache
from nuggetjudge.engines.fitted import by_label
from nuggetjudge.engines.local import TRAINED, relevance
from nuggetjudge.engines.local.family import load_models
from nuggetjudge.engines.local.features import features
from nuggetjudge.engines.local.models import has_gpu
from nuggetjudge.engines.local.reading import Reading, Source
from nuggetjudge.engines.workers import cores
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.judgment import (
    CONTRADICTED,
    MULTILINGUAL,
    TRAINED_ON,
    UNMEASURED,
    WINDOWED,
)
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Classify, Failure, Item, Outcome, Task, Verdict
from nuggetjudge.rubrics import has_own_wording
from nuggetjudge.text.language import ENGLISH, language, languages
from nuggetjudge.text.spans import windows

VERSION = "2"
MEASURED = frozenset({"en", "de", "es", "fr", "hi", "zh"})
"""The languages in which the judge was compared with people."""
_CLAIM_CHARACTERS = 600
Result = TypeVar("Result", bound=Verdict | Failure)


@cache
def _shipped(name: str) -> Any:
    return json.loads((TRAINED / f"{name}.json").read_bytes())


@cache
def _topics(kind: str) -> frozenset[str]:
    return frozenset(_shipped("topics")[kind])


@cache
def _checksum(*names: str) -> str:
    return hashlib.sha256(b"".join((TRAINED / name).read_bytes() for name in names)).hexdigest()[:8]


class LocalSolver(Solver):
    name = "local"
    tasks = (Classify,)
    relations = ("coverage", "support", "relevance")
    searches = True

    def __init__(
        self,
        weights: Path | str | None = None,
        cache: VerdictCache | None = None,
        progress: bool | None = None,
        cluster: str | None = None,
    ) -> None:
        super().__init__(cache, progress, cluster)
        self._folder = str(Path(weights).expanduser().absolute()) if weights else None
        self.workers = cores()

    def signature(self, rubric: Rubric) -> dict[str, str]:
        if rubric.relation == "relevance":
            trained = {"grades": _checksum("grades.json"), "multilingual": "mMiniLMv2"}
        else:
            weights = _checksum("english.safetensors", "multilingual.safetensors")
            trained = {"weights": weights, "multilingual": "mDeBERTa"}
        precision = "fp32" if has_gpu() else "int8"
        return {
            "model": f"{self.name}-{VERSION}",
            "engine": VERSION,
            "precision": precision,
        } | trained

    def check(self, rubric: Rubric, warnings: Warnings) -> None:
        super().check(rubric, warnings)
        if has_own_wording(rubric):
            warnings.add(
                f"Of the rubric '{rubric.name}' the local judge uses the labels and credits; it "
                "cannot follow the instructions."
            )

    def trained_on(self, rubric: Rubric) -> frozenset[str]:
        return _topics("relevance" if rubric.relation == "relevance" else "claims")

    def answer(self, tasks: Sequence[Task]) -> list[Outcome]:
        """The topic is no part of what is cached, so its flag is added afterwards."""
        return [
            tuple(_flagged(result, {TRAINED_ON: True}) for result in outcome)
            if task.topic in self.trained_on(task.rubric)
            else outcome
            for task, outcome in zip(tasks, super().answer(tasks), strict=True)
        ]

    def recipe(self) -> Callable[[], Solver]:
        return partial(LocalSolver, self._folder)

    def _keys(self, task: Task) -> list[str]:
        """One for each item. Measurements serve every rubric, but a grade is in its labels."""
        assert isinstance(task, Classify)
        scale = task.rubric.credits if task.rubric.relation == "relevance" else None
        shared = digest([self.identity(task.rubric), scale, task.query, task.text], 64)
        return [digest([shared, item.text, item.context], 64) for item in task.items]

    def recall(self, task: Task) -> list[Verdict | None]:
        found = (self.cache.get(key) if self.cache else None for key in self._keys(task))
        return [verdicts[0] if verdicts else None for verdicts in found]

    def store(self, task: Task, verdicts: Sequence[Verdict | None]) -> None:
        for key, verdict in zip(self._keys(task), verdicts, strict=True):
            if self.cache and verdict:
                self.cache.put(key, [verdict])

    def solve(self, task: Classify) -> Outcome:
        in_text = languages(task.text)
        # Where a text mixes languages, every claim is matched as if across them.
        main = min(in_text) if len(in_text) == 1 else ""

        @cache
        def source(multilingual: bool) -> Source:
            return Source(task.text, load_models(multilingual, self._folder), main)

        verdicts = []
        for item in task.items:
            spoken = claim_language(item.text, in_text)
            multilingual = in_text | {spoken} != {ENGLISH}
            if task.rubric.relation == "relevance":
                verdict = self._grade(item.text, task, multilingual)
            else:
                verdict = self._measure(
                    item, spoken, task.query, source(multilingual), multilingual
                )
            measured = {ENGLISH} if task.rubric.relation == "relevance" else MEASURED
            raised = {MULTILINGUAL: multilingual, UNMEASURED: not in_text | {spoken} <= measured}
            verdicts.append(_flagged(verdict, raised))
        return tuple(verdicts)

    def _measure(
        self, item: Item, spoken: str, question: str, source: Source, multilingual: bool
    ) -> Verdict:
        parts = windows(item.text, _CLAIM_CHARACTERS, overlap=0)
        reading = _joined([source.read(p.strip(), spoken, question, item.context) for p in parts])
        raised = {WINDOWED: len(parts) > 1, CONTRADICTED: reading.chances[3] > 0.5}
        return Verdict(
            label="",
            rater=self.name,
            reason=_reason(reading),
            evidence=reading.evidence or None,
            unsupported=reading.unsupported,
            features=features(reading, multilingual),
            flags=tuple(flag for flag in raised if raised[flag]),
        )

    def _grade(self, query: str, task: Classify, multilingual: bool) -> Verdict:
        models = load_models(multilingual, self._folder)
        logit, window = relevance.best_window(models.reranker, query, task.text)
        chances = relevance.grade_chances(logit, _shipped("grades")[models.family.name])
        probabilities = by_label(relevance.GRADES, chances, task.rubric)
        return Verdict(
            label=_median(probabilities, task.rubric),
            rater=self.name,
            reason=f"the reranker's score is {logit:.1f}",
            evidence=window if window and window != task.text.strip() else None,
            probabilities={name: round(chance, 4) for name, chance in probabilities.items()},
        )


def _flagged(result: Result, raised: Mapping[str, bool]) -> Result:
    flags = (*result.flags, *(flag for flag in raised if raised[flag]))
    return cast(Result, result.model_copy(update={"flags": flags}))


def claim_language(claim: str, in_text: set[str]) -> str:
    """A short claim is easily taken for a neighbouring language, so the text's comes first."""
    found = language(claim)
    foreign = in_text - {ENGLISH}
    return (
        min(foreign) if foreign and found not in {ENGLISH, *foreign} and len(claim) < 60 else found
    )


def _median(probabilities: dict[str, float], rubric: Rubric) -> str:
    """Grades are in order, and the likeliest would seldom be a middle one."""
    total = 0.0
    for label in rubric.scale:
        if (total := total + probabilities.get(label.name, 0)) >= 0.5:
            break
    return label.name


def _joined(readings: Sequence[Reading]) -> Reading:
    """A claim too long for the model is full if all its parts are, and partial if any is."""
    weakest = min(readings, key=lambda reading: reading.chances[0])
    if len(readings) == 1:
        return weakest
    contradicted = min(max(reading.chances[3] for reading in readings), 1 - weakest.chances[0])
    none = max(min(sum(reading.chances[2:]) for reading in readings), contradicted)
    full = weakest.chances[0]
    lacking = [r.unsupported for r in readings if r is weakest or r.chances[0] < 0.5]
    chances = full, max(1 - full - none, 0), none - contradicted, contradicted
    return replace(weakest, chances=chances, unsupported=sum(lacking, ()))


def _reason(reading: Reading) -> str:
    full, partial, _, contradicted = reading.chances
    signs = {
        "number.different": "the evidence gives another number",
        "number.lacking": "a number in it is not in the evidence",
        "claim.reversed": "the evidence has the opposite of one of its words",
    }
    return "; ".join(
        [
            f"entailment {full:.0%}, in part {partial:.0%}, contradiction {contradicted:.0%}",
            f"{reading.overlap['words.anywhere']:.0%} of its words occur",
            *(sign for name, sign in signs.items() if reading.overlap[name]),
        ]
    )
