"""A scorer for Inspect, which finds it as `nuggetjudge/answer_scores`."""

import math
from collections.abc import Sequence
from typing import Any

from nuggetjudge.records.errors import missing_extra

try:
    from anyio import to_thread
    from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
    from inspect_ai.solver import TaskState
except ModuleNotFoundError as error:
    raise missing_extra("inspect", "the Inspect scorer") from error

__all__ = ["answer_scores"]


@scorer(metrics={"*": [mean(), stderr()]})  # type: ignore[untyped-decorator]
def answer_scores(
    measures: str | Sequence[str] = ("nugget_vital_strict", "nugget_all"), **options: Any
) -> Scorer:
    """Score each completion against its target and metadata. `options` are those of `score`."""
    # Inspect loads every entry point at each start, so the judges load only here.
    from nuggetjudge.integrations import scorer as ours

    grader = ours.Scorer(measures, **options)

    async def score(state: TaskState, target: Target) -> Score:
        text, given = state.output.completion, list(filter(None, target.target))
        sample = grader.sample(
            text,
            state.metadata,
            f"sample {state.sample_id}",
            prompt=state.input_text,
            target=given[0] if len(given) == 1 else given or None,
            id=str(state.sample_id),
        )
        (graded,) = await to_thread.run_sync(grader.score_samples, [sample])
        about = {"answer": text, "explanation": graded.failure, "metadata": ours.details(graded)}
        if graded.failure and grader.policy != "zero":
            return Score.unscored(reason="grader_failed", **about)
        # NaN is Inspect's own mark for what is unscored, and its metrics skip it.
        values = {name: math.nan if v is None else v for name, v in graded.values.items()}
        return Score(value=values, **about)

    return score
