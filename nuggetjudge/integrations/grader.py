"""Score samples as a harness hands them over: call after call, from any thread, in silence."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import LifoQueue
from typing import Any

from pydantic import TypeAdapter, ValidationError

from nuggetjudge.data.io.fields import Row
from nuggetjudge.engines import is_llm, make_engine
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.engines.options import EngineOptions, comma_separated
from nuggetjudge.integrations.references import References
from nuggetjudge.integrations.samples import Sample, column_names
from nuggetjudge.judges import JUDGES
from nuggetjudge.judges.base import Measures
from nuggetjudge.judges.short_answer import STRING_MEASURES
from nuggetjudge.records.benchmark import Limits
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.summary import Policy
from nuggetjudge.scoring.ask import drive
from nuggetjudge.scoring.plan import Assignment, load_judges
from nuggetjudge.scoring.signature import signature

NEEDS = {"set_answer": "gold", "nuggets": "nuggets", "criteria": "rubric", "support": "passages"}
"""Each judge's kind of reference. A target stands for the first that the measures need."""
JUDGE_OF = {
    m.name: name
    for name in NEEDS
    for m in JUDGES[name].measures
    if m.aggregate == "mean" and m.name != "copied_share"
}


@dataclass(frozen=True)
class Graded:
    values: Measures
    judgments: list[Judgment]
    signature: dict[str, str]

    @property
    def failure(self) -> str | None:
        failed = (j.reason or "no valid verdict" for j in self.judgments if j.status == "failed")
        return next(failed, None)

    @property
    def details(self) -> dict[str, Any]:
        judgments = [j.model_dump(mode="json", exclude_none=True) for j in self.judgments]
        return {"signature": self.signature, "judgments": judgments}


class Grader:
    """With `limits`, answers are judged as under a benchmark."""

    def __init__(
        self,
        measures: str | Sequence[str],
        *,
        model: str | None = None,
        unjudged: Policy = "exclude",
        columns: Mapping[str, str] | None = None,
        judge_rubric: Mapping[str, Path | str] | None = None,
        limits: Limits | None = None,
        **options: Any,
    ) -> None:
        self.measures = _valid(list[str], comma_separated(measures), "measures")
        known = JUDGE_OF.keys() - (() if limits else ("supported_words",))
        if (unknown := {*self.measures} - known) or not self.measures:
            fix = f"Choose from {some(known, len(known))}"
            raise InputError(f"there is no measure '{some(unknown)}' for one answer", fix=fix)
        wanted = {JUDGE_OF[measure] for measure in self.measures}
        given = {name: options.pop(kind, None) for name, kind in NEEDS.items()}
        if unknown := options.keys() - EngineOptions.__annotations__.keys():
            raise InputError(f"there is no option '{some(unknown)}'")
        self._options: EngineOptions = _valid(
            EngineOptions, {"progress": False, **options}, "options"
        )
        self.policy: Policy = _valid(Policy, unjudged, "unjudged")
        self._model, self._names = model, column_names(columns or {})
        self._budget = Budget(self._options.get("max_cost"))
        llm, warnings = is_llm(model, self._options), Warnings()
        # An engine serves one call at a time, since a fatal error stops all its work.
        self._idle: LifoQueue[Engine | None] = LifoQueue()
        remote = llm and self._options.get("cascade") is None
        for _ in range((self._options.get("concurrency") or 8) if remote else 1):
            self._idle.put(None)
        self._judges = [
            j for j in load_judges(judge_rubric or {}, warnings, llm) if j.name in wanted
        ]
        asked = {JUDGE_OF[measure] for measure in self.measures if measure not in STRING_MEASURES}
        self._asked = [judge for judge in self._judges if judge.name in asked]
        with self._engine() as engine:
            for judge in self._asked:
                engine.check(judge.rubric, warnings)
        sources = {NEEDS[name]: source for name, source in given.items() if name in wanted}
        self._references = References(
            sources, limits, self._judges, cache_root(self._options.get("cache_dir"))
        )

    def sample(self, text: str, cells: Mapping[str, Any], where: str, **more: Any) -> Sample:
        return Sample(text, Row(cells, where), self._names, **more)

    def grade(self, samples: Sequence[Sample]) -> list[Graded]:
        inputs = self._references.inputs(samples)
        with self._engine() as engine:
            work = [judge.judge(own.answers[0], own) for own in inputs for judge in self._asked]
            judged = iter(drive(work, engine))
            return [
                self._graded(own, [j for _ in self._asked for j in next(judged)], engine)
                for own in inputs
            ]

    @contextmanager
    def _engine(self) -> Iterator[Engine]:
        idle, sound = self._idle.get(), None
        try:
            engine = idle or make_engine(self._model, self._options, self._budget)
            yield engine
            sound = engine
        finally:
            self._idle.put(sound)

    def _graded(self, inputs: Inputs, judgments: list[Judgment], engine: Engine) -> Graded:
        answer, values, lines = inputs.answers[0], Measures(), {}
        for judge in self._judges:
            if judge in self._asked:
                values |= judge.answer_scores(
                    answer,
                    inputs,
                    {judge.name: [j for j in judgments if j.judge == judge.name]},
                    self.policy,
                ).values
                own = [judgment for judgment in judgments if judgment.judge == judge.name]
                assignment = Assignment(judge, (answer.topic,))
                lines[judge.name] = signature(assignment, engine, inputs, self.policy, own)
            else:
                values |= judge.measure_answer(answer, inputs, {})
        return Graded({name: values.get(name) for name in self.measures}, judgments, lines)


def _valid(kind: Any, value: object, name: str) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise InputError.from_validation(error, name) from None
