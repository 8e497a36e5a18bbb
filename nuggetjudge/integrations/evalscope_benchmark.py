"""Importing this module registers the benchmark `nuggetjudge` with EvalScope."""

from collections.abc import Iterable
from typing import Any

from nuggetjudge.data.io.fields import QUERY, Row
from nuggetjudge.integrations.scorer import Scorer, answer_measures, details
from nuggetjudge.judges.registry import JUDGES
from nuggetjudge.records.errors import InputError, missing_extra
from nuggetjudge.records.measure import Measure

try:
    from evalscope.api.benchmark import BenchmarkMeta, DefaultDataAdapter
    from evalscope.api.dataset import Sample
    from evalscope.api.evaluator import TaskState
    from evalscope.api.metric import Score
    from evalscope.api.registry import register_benchmark
    from evalscope.constants import ScoreStatus
    from evalscope.metrics.semantics.catalog import BENCHMARK_METRIC_OVERRIDES
    from evalscope.metrics.semantics.entry import MetricEntry
except ModuleNotFoundError as error:
    raise missing_extra("evalscope", "the EvalScope benchmark") from error

__all__: list[str] = []

_META = BenchmarkMeta(
    name="nuggetjudge",
    pretty_name="nuggetjudge",
    description="Your own questions, with the answers scored by nuggetjudge.",
    dataset_id="",
    eval_split="test",
    prompt_template="{question}",
    extra_params={
        "measures": {
            "type": "list",
            "description": "The measures. The first is the primary one.",
            "value": ["nugget_vital_strict", "nugget_all"],
        },
        "options": {"type": "dict", "description": "The options of `score`.", "value": {}},
    },
)


def _register(measures: Iterable[Measure]) -> None:
    """EvalScope refuses a primary metric unless its catalogue says which way is better."""
    for measure in measures:
        kind = "error_rate" if measure.better == "lower" else "score"
        BENCHMARK_METRIC_OVERRIDES[_META.name, measure.name] = MetricEntry(
            baseline=f"quality.{kind}.ratio", metric_name=measure.name
        )


_register(m for judge in JUDGES.values() for m in answer_measures(judge()) if m.better)


@register_benchmark(_META)
class Adapter(DefaultDataAdapter):  # type: ignore[misc]
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._scorer = Scorer(self.extra_params["measures"], **self.extra_params["options"])
        measures = list(self._scorer.measures)
        _register(self._scorer.definition(name)[0] for name in measures)
        self._benchmark_meta._update({"metric_list": measures, "primary_metric": measures[0]})

    def load(self) -> Any:
        if not self.dataset_id:
            raise InputError("there are no questions", fix="Name their file as local_path")
        return self.load_from_disk(use_local_loader=True)

    def record_to_sample(self, record: dict[str, Any]) -> Sample:
        row = Row(record, self.dataset_id)
        asked = row.require(("prompt", "input", *QUERY[:3]))
        return Sample(input=row.text((asked,)), metadata=record)

    def match_score(
        self,
        original_prediction: str,
        filtered_prediction: str,
        reference: str,
        task_state: TaskState,
    ) -> Score:
        sample = self._scorer.sample(
            filtered_prediction,
            task_state.metadata,
            f"{self.dataset_id}, sample {task_state.group_id}",
            prompt=task_state.input_text,
        )
        (graded,) = self._scorer.score_samples([sample])
        values = {name: value for name, value in graded.values.items() if value is not None}
        if graded.failure and self._scorer.policy != "zero":
            values = {}
        return Score(
            value=values,
            status=ScoreStatus.SUCCESS if values else ScoreStatus.EXCLUDED,
            main_score_name=self._scorer.measures[0],
            prediction=original_prediction,
            extracted_prediction=filtered_prediction,
            explanation=graded.failure,
            metadata=details(graded),
        )
