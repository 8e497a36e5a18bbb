"""When a run gets no rank under a benchmark."""

from collections.abc import Iterable, Mapping

from nuggetjudge.judges.base import no_answer
from nuggetjudge.records.benchmark import Limits
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.measure import Measure
from nuggetjudge.records.summary import Mean


def why_unranked(
    means: Mapping[str, Mean], measures: Iterable[Measure], limits: Limits | None
) -> str | None:
    """A cap is named before a floor, since copying is the graver fault."""
    for measure in sorted((m for m in measures if m.limited_by), key=lambda m: m.sign):
        limit = getattr(limits, measure.limited_by or "", None)
        mean = means.get(measure.name)
        value = round((mean and mean.value) or 0, 10)
        if limit is not None and measure.sign * (value - limit) < 0:
            missed = "below the floor" if measure.sign > 0 else "above the cap"
            return f"its {measure.name} is {missed} of {limit:g}"
    return None


def gains_by_silence(
    measure: Measure, answers: Iterable[Answer], values: Mapping[str, float | None]
) -> bool:
    """Such as on cost or a rate of faults, where a topic left out is not at its worst."""
    lower = measure.better == "lower"
    if measure.from_log:
        if len({value is None for value in values.values()}) > 1:
            return True
        silent = (answer for answer in answers if no_answer(answer) or not answer.trajectory)
    else:
        silent = (answer for answer in answers if lower and no_answer(answer))
    return any(values.get(answer.topic) != measure.limits[lower] for answer in silent)
