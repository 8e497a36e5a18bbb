"""Score samples as a harness hands them over: call after call, from any thread, in silence."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import LifoQueue
from typing import Any

from pydantic import TypeAdapter, ValidationError

from nuggetjudge.data.criteria import read_criteria
from nuggetjudge.data.fields import Row
from nuggetjudge.data.gold import read_gold
from nuggetjudge.data.nuggets import read_nuggets
from nuggetjudge.data.passages import read_cited_passages
from nuggetjudge.data.prose import citable_ids, with_sentences
from nuggetjudge.data.rows import Source
from nuggetjudge.engines import is_llm, make_engine
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.engines.options import EngineOptions, comma_separated
from nuggetjudge.integrations.samples import Sample, column_names
from nuggetjudge.judges import JUDGES
from nuggetjudge.judges.base import Measures
from nuggetjudge.judges.short_answer import STRING_MEASURES
from nuggetjudge.records.benchmark import Benchmark, Limits
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.summary import Policy
from nuggetjudge.scoring.aggregate import answer_scores
from nuggetjudge.scoring.ask import drive
from nuggetjudge.scoring.fairness import made_fair
from nuggetjudge.scoring.plan import Assignment, load_judges
from nuggetjudge.scoring.signature import signature

NEEDS = {"set_answer": "gold", "nuggets": "nuggets", "criteria": "rubric", "support": "passages"}
"""Each judge's kind of reference. A harness's target is the first kind that the measures need."""
JUDGE_OF = {measure: name for name in NEEDS for measure in JUDGES[name].measures}
JUDGE_OF |= dict.fromkeys(STRING_MEASURES, "set_answer") | {"supported_words": "support"}


class _Unspoken(Warnings):
    """They would repeat at every call."""

    def add(self, message: str) -> None:
        pass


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
        shared = {
            kind: own for kind in NEEDS.values() if (own := options.pop(kind, None)) is not None
        }
        if unknown := options.keys() - EngineOptions.__annotations__.keys():
            raise InputError(f"there is no option '{some(unknown)}'")
        self._options: EngineOptions = _valid(
            EngineOptions, {"progress": False, **options}, "options"
        )
        self.policy: Policy = _valid(Policy, unjudged, "unjudged")
        self._model, self._limits, self._names = model, limits, column_names(columns or {})
        self._budget, self._root = (
            Budget(self._options.get("max_cost")),
            cache_root(options.get("cache_dir")),
        )
        llm, warnings = is_llm(model, self._options), Warnings()
        # An engine serves one call at a time, since a fatal error stops all its work.
        self._idle: LifoQueue[Engine | None] = LifoQueue()
        remote = llm and self._options.get("cascade") is None
        for _ in range((self._options.get("concurrency") or 8) if remote else 1):
            self._idle.put(None)
        wanted = {JUDGE_OF[measure] for measure in self.measures}
        self._kinds = [kind for name, kind in NEEDS.items() if name in wanted]
        self._judges = [
            j for j in load_judges(judge_rubric or {}, warnings, llm) if j.name in wanted
        ]
        asked = {JUDGE_OF[measure] for measure in self.measures if measure not in STRING_MEASURES}
        self._asked = [judge for judge in self._judges if judge.name in asked]
        with self._engine() as engine:
            for judge in self._asked:
                engine.check(judge.rubric, warnings)
        self._shared = {kind for kind in self._kinds if kind in shared}
        self._collection = shared.get("passages") if "passages" in self._kinds else None
        self._read_once = {
            kind: self._read(kind, shared[kind], warnings) for kind in self._shared - {"passages"}
        }

    def sample(self, text: str, cells: Mapping[str, Any], where: str, **more: Any) -> Sample:
        return Sample(text, Row(cells, where), self._names, **more)

    def grade(self, samples: Sequence[Sample]) -> list[Graded]:
        answers = [sample.answer(_Unspoken()) for sample in samples]
        collection = {} if self._collection is None else _cited(self._collection, answers)
        inputs = [self._inputs(*pair, collection) for pair in zip(samples, answers, strict=True)]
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

    def _read(self, kind: str, source: Source, warnings: Warnings) -> dict[str, Any]:
        if kind == "gold":
            return {"gold": read_gold(source, self._root, warnings)}
        if kind == "nuggets":
            return dict(zip(("nuggets", "queries"), read_nuggets(source, warnings), strict=True))
        return dict(zip(("criteria", "queries"), read_criteria(source, warnings), strict=True))

    def _inputs(self, sample: Sample, answer: Answer, collection: Mapping[str, Any]) -> Inputs:
        fields, topic = dict(collection), answer.topic
        for kind in reversed(self._kinds):
            if kind == "passages" and collection:
                continue
            found = self._read_once.get(kind) or self._own(kind, sample, answer)
            queries = fields.get("queries", {})
            if kind != "passages" and topic not in next(iter(found.values())):
                fix = "Give the sample some, or the topic_id under which they stand"
                problem = f"there are none for the topic '{topic}'"
                raise InputError(problem, where=sample.row.where, field=kind, fix=fix)
            fields |= found
            if topic not in found.get("queries", ()):
                fields["queries"] = queries
        passages = fields.get("passages", {}).get(topic, {})
        answer = with_sentences(answer, passages, headings=self._limits is not None)
        inputs = Inputs(answers=(answer,)).model_copy(update=fields)
        if self._limits is None:
            return inputs
        rules = Benchmark(model="", judges=("",), primary="", topics=(topic,), limits=self._limits)
        fair = made_fair(inputs, rules, None, _Unspoken())
        return fair.model_copy(update={"nuggets": inputs.nuggets})

    def _own(self, kind: str, sample: Sample, answer: Answer) -> dict[str, Any]:
        cell, target = sample.cell(kind), sample.target if kind == self._kinds[0] else None
        if target is not None and (cell is None or kind == "gold"):
            cell = target
        if cell is None:
            fix = f"Give each sample this column, or name another with columns={{'{kind}': NAME}}"
            raise sample.row.error(self._names[kind][0], "missing", fix)
        try:
            records = sample.records(kind, cell)
            if kind == "passages":
                return _cited(records, [answer]) if records else {}
            return self._read(kind, records, _Unspoken())
        except InputError as error:
            raise InputError(str(error), where=sample.row.where) from None

    def _graded(self, inputs: Inputs, judgments: list[Judgment], engine: Engine) -> Graded:
        answer, values, lines = inputs.answers[0], Measures(), {}
        for judge in self._judges:
            if judge in self._asked:
                values |= answer_scores(judge, answer, judgments, inputs, self.policy).values
                own = [judgment for judgment in judgments if judgment.judge == judge.name]
                assignment = Assignment(judge, (answer.topic,))
                lines[judge.name] = signature(assignment, engine, inputs, self.policy, own)
            else:
                values |= judge.measures_by_rule(answer, inputs)
        return Graded({name: values.get(name) for name in self.measures}, judgments, lines)


def _cited(passages: Source, answers: Sequence[Answer]) -> dict[str, Any]:
    cited: dict[str, set[str]] = defaultdict(set)
    for answer in answers:
        cited[answer.topic] |= citable_ids(answer)
    found, checksum = read_cited_passages(passages, cited, _Unspoken())
    return {"passages": found, "passages_hash": checksum}


def _valid(kind: Any, value: object, name: str) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise InputError.from_validation(error, name) from None
