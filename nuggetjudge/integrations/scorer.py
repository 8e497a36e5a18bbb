"""`Scorer`: set up once, then score one answer a call, from any thread and without files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nuggetjudge.data.io.fields import Row
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.asynchronous import asynchronous
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.integrations.references import KINDS, References
from nuggetjudge.integrations.samples import Sample, column_names
from nuggetjudge.judges.base import Judge, Judged, Measures
from nuggetjudge.judges.registry import load_judges
from nuggetjudge.options.score import ScoringOptions
from nuggetjudge.options.types import comma_separated
from nuggetjudge.records.benchmark import Limits
from nuggetjudge.records.errors import InputError, Unlogged, Warnings, some
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.measure import Measure
from nuggetjudge.records.summary import Policy
from nuggetjudge.scoring.ask import drive
from nuggetjudge.scoring.pages import with_pages
from nuggetjudge.scoring.plan import check_engine, traits_of
from nuggetjudge.scoring.signature import signature_of

_FOR_WHOLE_RUNS = ("topics", "qrels", "use_labels", "benchmark", "grade_holes", "critic")


@dataclass(frozen=True)
class AnswerResult:
    """One answer's scores, with the verdicts behind them. `result[name]` is one measure."""

    values: Measures
    """By measure. None where nothing that it counts was judged."""
    judgments: list[Judgment]
    signature: dict[str, str]
    """By judge."""
    warnings: tuple[str, ...] = ()
    """What was not read or not at hand. They are returned, and not logged."""

    def __getitem__(self, measure: str) -> float | None:
        return self.values[measure]

    @property
    def failure(self) -> str | None:
        """Why the engine gave no verdict for some item. Scoring again will help."""
        failed = (j.reason or "no valid verdict" for j in self.judgments if j.status == "failed")
        return next(failed, None)


def answer_measures(judge: Judge, limits: Limits | None = None) -> list[Measure]:
    """Those that one answer has by itself."""
    return [
        measure
        for measure in judge.measures
        if judge.reads == "answers" and measure.aggregate == "mean"
        if measure.limited_by != "max_copied" and (limits or not measure.benchmark_only)
    ]


class Scorer:
    """Score answers one at a time. `options` are those of `score`.

    Without `measures`, what each answer comes with decides which judges run. With `limits`,
    answers are cut and cleaned as under a benchmark.

    >>> scorer = Scorer(model="lexical")
    >>> scorer("Tides follow the Moon.", nuggets=["Tides follow the Moon"])["nugget_all"]
    1.0
    """

    def __init__(
        self,
        measures: str | Sequence[str] | None = None,
        *,
        columns: Mapping[str, str] | None = None,
        limits: Limits | None = None,
        **options: Any,
    ) -> None:
        if unfit := [name for name in _FOR_WHOLE_RUNS if options.get(name)]:
            raise InputError(f"there is no option '{unfit[0]}' for one answer", fix="Use `score`")
        self._options = chosen = ScoringOptions.checked({"progress": False, **options})
        self.policy: Policy = chosen.unjudged or "exclude"
        self._names, self._cache = column_names(columns or {}), cache_root(chosen.cache_dir)
        self._engine, warnings = make_engine(chosen.model, chosen), Warnings()
        only = chosen.only or ()
        judges = load_judges(
            chosen.judge_rubric, warnings, traits_of(self._engine), chosen.judge, only
        )
        judges = [j for j in judges if not only or {j.name, j.part_of} & {*only} or j.origin]
        self._judge_of = {m.name: (m, j) for j in judges for m in answer_measures(j, limits)}
        self.measures = () if measures is None else self._named(measures)
        wanted = [self._judge_of[name][1] for name in self.measures or self._judge_of]
        self._judges = [judge for judge in judges if judge in wanted]
        self._demanded = [j for j in self._judges if self.measures or j.name in only or j.origin]
        for judge in filter(self._is_asked, self._demanded):
            check_engine(judge, self._engine, warnings)
        needed = {judge.reference for judge in self._demanded}
        sources = {k: getattr(chosen, k) for k in KINDS if k in needed or not self.measures}
        self._references = References(sources, needed, limits, self._judges, self._cache)

    def __call__(
        self,
        answer: str | Mapping[str, Any] | Sequence[Any],
        /,
        *,
        query: str | None = None,
        topic_id: str | int | None = None,
        contexts: Sequence[Any] | None = None,
        reference: str | None = None,
        nuggets: Sequence[Any] | None = None,
        passages: Sequence[Any] | Mapping[str, Any] | None = None,
        gold: str | Sequence[Any] | None = None,
        answer_type: str | None = None,
        rubric: Sequence[Any] | None = None,
    ) -> AnswerResult:
        """Score a text, chat messages, or a line of a run file: a row, a response or a log."""
        given: dict[str, object] = {"query": query, "topic_id": topic_id, "contexts": contexts}
        given |= {"reference": reference, "nuggets": nuggets, "passages": passages}
        given |= {"gold": gold, "answer_type": answer_type, "rubric": rubric}
        cells = {name: value for name, value in given.items() if value is not None}
        return self.score_samples([Sample.of(answer, cells, "the answer", self._names)])[0]

    score = __call__
    ascore = asynchronous(__call__)

    def score_many(self, answers: Iterable[str | Mapping[str, Any]]) -> list[AnswerResult]:
        """Several at once, which lets the engine work on them side by side."""
        listed = enumerate(answers)
        return self.score_samples([Sample.of(a, {}, f"answer {n}", self._names) for n, a in listed])

    def definition(self, measure: str) -> tuple[Measure, Judge]:
        return self._judge_of[measure]

    def sample(self, text: str, cells: Mapping[str, Any], where: str, **more: Any) -> Sample:
        """For adapters: a completion with the columns of its data set."""
        return Sample(text, Row(cells, where), self._names, **more)

    def score_samples(self, samples: Sequence[Sample]) -> list[AnswerResult]:
        plans = [self._plan(sample) for sample in samples]
        work = [
            judge.judge(inputs.answers[0], inputs)
            for inputs, judges, _ in plans
            for judge in filter(self._is_asked, judges)
        ]
        found = iter(drive(work, self._engine))
        return [
            self._result(inputs, judges, {j.name: next(found) for j in asked}, warnings)
            for inputs, judges, warnings in plans
            for asked in [filter(self._is_asked, judges)]
        ]

    def _named(self, measures: object) -> tuple[str, ...]:
        names = comma_separated(measures)
        if not isinstance(names, list | tuple) or not all(isinstance(n, str) for n in names):
            raise InputError("expected the names of measures", where="measures")
        if (unknown := {*names} - self._judge_of.keys()) or not names:
            fix = f"Choose from {some(self._judge_of, len(self._judge_of))}"
            raise InputError(f"there is no measure '{some(unknown)}' for one answer", fix=fix)
        return tuple(names)

    def _is_asked(self, judge: Judge) -> bool:
        """A judge asks nothing if only measures that need no judgment are wanted of it."""
        wanted = (self._judge_of[name] for name in self.measures)
        return not self.measures or any(j is judge and not m.by_rule for m, j in wanted)

    def _plan(self, sample: Sample) -> tuple[Inputs, list[Judge], Warnings]:
        warnings = Unlogged()
        inputs = self._references.inputs(sample, self._options.search_tools, warnings)
        inputs = with_pages(inputs, self._options, self._cache, warnings, dry_run=False)
        judges, skipped = [], []
        for judge in self._judges:
            prepared = judge.prepare(inputs, self._options, self._cache, Unlogged())
            reason = judge.lacks(prepared)
            if judge in self._demanded:
                if reason and not inputs.limits:
                    warnings.add(f"{judge.name}: {reason}.")
            elif reason := reason or judge.on_request_only(prepared):
                skipped += [f"{judge.name}: {reason}"] * (not judge.part_of)
                continue
            else:
                check_engine(judge, self._engine, warnings)
            inputs = prepared
            judges.append(judge)
        if not judges:
            raise InputError(f"no judge can run ({'; '.join(skipped)})", where=sample.row.where)
        return inputs, judges, warnings

    def _result(
        self, inputs: Inputs, judges: Sequence[Judge], judged: Judged, warnings: Warnings
    ) -> AnswerResult:
        answer, values, signature = inputs.answers[0], Measures(), {}
        for judge in judges:
            if judge.name not in judged:
                values |= judge.measure_answer(answer, inputs, {})
                continue
            values |= judge.answer_scores(answer, inputs, judged, self.policy).values
            flags = {flag for judgment in judged[judge.name] for flag in judgment.flags}
            found = signature_of(judge, (answer.topic,), self._engine, inputs, self.policy, flags)
            signature[judge.name] = str(found)
        names = self.measures or [
            name
            for name, (measure, judge) in self._judge_of.items()
            if judge in judges and (not measure.optional or values.get(name) is not None)
        ]
        judgments = [judgment for listed in judged.values() for judgment in listed]
        return AnswerResult({n: values.get(n) for n in names}, judgments, signature, (*warnings,))


def details(result: AnswerResult) -> dict[str, Any]:
    """As JSON, for a harness's log."""
    judgments = [j.model_dump(mode="json", exclude_none=True) for j in result.judgments]
    return {"signature": result.signature, "judgments": judgments}
