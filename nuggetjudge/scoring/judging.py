"""Judge the answers a batch at a time, so that memory does not grow with their number."""

from collections.abc import Iterator, Sequence
from itertools import islice

from nuggetjudge.engines.base import Engine
from nuggetjudge.judges.base import Judge, Judged, Rounds
from nuggetjudge.judges.survey import answer_at, survey
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.tasks import Usage
from nuggetjudge.scoring.ask import drive, estimate
from nuggetjudge.scoring.plan import Assignment

_BATCH = 1000
"""Answers. Their tasks make one round, which keeps every worker busy."""
_Batch = list[tuple[Answer, list[Judge]]]


def judged_answers(
    assignments: Sequence[Assignment], inputs: Inputs, engine: Engine | None
) -> Iterator[tuple[Answer, Judged]]:
    """By run and topic. Without an engine, the judgments are the labels in the input."""
    for batch in _batches(assignments, inputs):
        if engine:
            found = iter(drive(_rounds(batch, inputs), engine))
        else:
            found = (judge.from_labels(a, inputs) for a, judges in batch for judge in judges)
        for answer, judges in batch:
            yield answer, {judge.name: next(found) for judge in judges}
        del found


def estimated(assignments: Sequence[Assignment], inputs: Inputs, engine: Engine) -> Usage:
    batches = _batches(assignments, inputs)
    return sum((estimate(_rounds(batch, inputs), engine) for batch in batches), Usage())


def _batches(assignments: Sequence[Assignment], inputs: Inputs) -> Iterator[_Batch]:
    judges: dict[str, list[Judge]] = {}
    for assignment in assignments:
        for topic in assignment.topics:
            judges.setdefault(topic, []).append(assignment.judge)
    topics = sorted(judges)
    work = ((answer_at(inputs, run, t), judges[t]) for run in survey(inputs).runs for t in topics)
    while batch := list(islice(work, _BATCH)):
        yield batch


def _rounds(batch: _Batch, inputs: Inputs) -> list[Rounds]:
    return [judge.judge(answer, inputs) for answer, judges in batch for judge in judges]
