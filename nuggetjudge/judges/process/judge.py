"""The search behind an answer: its effort, repetition, provenance and novelty."""

import math
from collections.abc import Mapping, Sequence
from typing import get_args

from nuggetjudge.judges.base import Case, Judge, Measures, mean, no_logs
from nuggetjudge.judges.process import evidence
from nuggetjudge.records.base import digest
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment, content_hash
from nuggetjudge.records.trajectory import Origin, Relation, Step, Trajectory
from nuggetjudge.text.likeness import term_set
from nuggetjudge.text.queries import QueryHistory

_RULES = "rules on words"
_EFFORT = ("searches", "queries", "pages_opened", "tokens")
_REPEATS = ("exact_repeats", "reworded_repeats")
_WRITTEN = ("searches_written", "exact_repeats_written")
_RELATIONS = tuple(f"query_{name}" for name in get_args(Relation))
_ORIGINS = tuple(f"words_from_{name}" for name in get_args(Origin))
_SUMMED = ("searches", "queries", "pages_opened", "exact_repeats", *_WRITTEN)
TOTALS = tuple(f"{name}_total" for name in _SUMMED)
_COUNTS = (*_EFFORT, *_REPEATS, *_WRITTEN, *TOTALS, "topic_shifts", "evidence_first_step")
_ABSENT = {
    "tokens": "the logs hold no token counts",
    "pages_opened": "the logs only count searches",
    "novelty": "the logs do not say which documents each search found",
    **dict.fromkeys(("queries", "repeat_rate", *_REPEATS), "the logs hold no queries"),
    **dict.fromkeys(_RELATIONS, "no trajectory has two queries"),
    **dict.fromkeys(_ORIGINS, "the logs lack the question (give --topics) or the retrieved text"),
    **evidence.ABSENT,
}


class ProcessJudge(Judge):
    name = "process"
    protocol = 1
    measures = (
        *_EFFORT,
        "repeat_rate",
        *_REPEATS,
        *_WRITTEN,
        *_RELATIONS,
        "topic_shifts",
        *_ORIGINS,
        "novelty",
    )
    headline = ("repeat_rate", "searches", "novelty")
    lower_is_better = (*_COUNTS, "repeat_rate", "query_repetition", "correct_without_evidence")
    if_missing = "left out of effort and repetition"
    answer_is = "claim"
    itemwise = linear = False

    @property
    def decided_by(self) -> str:
        return _RULES

    def limits(self, measure: str) -> tuple[float, float]:
        return 0, math.inf if measure in _COUNTS else 1

    def why_absent(self, measure: str) -> str | None:
        return _ABSENT.get(measure)

    def expected(self, inputs: Inputs) -> tuple[str, ...]:
        with_gold = ("correct_without_evidence",) if inputs.gold else ()
        return (*self.measures, *((*evidence.MEASURES, *with_gold) if inputs.qrels else ()))

    def lacks(self, inputs: Inputs) -> str | None:
        return no_logs(inputs)

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        return digest([inputs.qrels.get(topic) for topic in topics], 8) if inputs.qrels else "none"

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        cases = []
        for index, step in enumerate(answer.trajectory.steps if answer.trajectory else ()):
            for place, query in enumerate(step.queries if step.ran else ()):
                item, label = f"t{index}q{place}", query.repeat or "new"
                hashed = content_hash(query.text, "")
                blank = self.blank(answer, item, claim=query.text, content_hash=hashed)
                value = self.rubric.credits.get(label, 0)
                cases.append(Case(blank.labelled(label, value, _RULES, reason=query.relation)))
        return cases

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        return {"repeat_rate": mean((j.label != "new", 1) for j in judgments)}

    def measures_by_rule(self, answer: Answer, inputs: Inputs) -> Measures:
        found = evidence.measures(answer, inputs)
        if (trajectory := answer.trajectory) is None:
            return found
        searches = trajectory.searches
        novelty = mean((step.novelty, 1) for step in searches if step.novelty is not None)
        return (
            found
            | _effort(trajectory)
            | _queries(trajectory)
            | _origins(searches)
            | {"novelty": novelty}
        )

    def measures_with(
        self, answer: Answer, inputs: Inputs, judged: Mapping[str, Sequence[Judgment]]
    ) -> Measures:
        return evidence.correct_without(answer, inputs, judged.get("set_answer", ()))

    def run_measures(self, answers: Sequence[Answer], scores: Sequence[Measures]) -> Measures:
        totals: Measures = {}
        for name in _SUMMED:
            if known := [value for own in scores if (value := own.get(name)) is not None]:
                totals[f"{name}_total"] = sum(known)
        return totals


def _effort(trajectory: Trajectory) -> Measures:
    tokens = (trajectory.input_tokens, trajectory.output_tokens)
    opened = sum(step.kind == "open" and step.ran for step in trajectory.steps)
    # A provider that only counts its searches does not say what it opened.
    only_counted = [*trajectory.tool_counts] == ["web_search"] and not any(
        step.queries for step in trajectory.steps
    )
    return {
        "searches": float(len(trajectory.searches)),
        "searches_written": float(sum(step.kind == "search" for step in trajectory.steps)),
        "pages_opened": None if only_counted and not opened else float(opened),
        "tokens": None if None in tokens else float(sum(filter(None, tokens))),
    }


def _queries(trajectory: Trajectory) -> Measures:
    if not all(step.queries for step in trajectory.searches):
        return {}
    queries = [query for step in trajectory.searches for query in step.queries]
    written = queries
    if not all(step.ran for step in trajectory.steps):
        history = QueryHistory()
        written = [history.add(query.text) for step in trajectory.steps for query in step.queries]
    counts = {
        "queries": len(queries),
        "exact_repeats": sum(query.repeat == "exact" for query in queries),
        "reworded_repeats": sum(query.repeat == "reworded" for query in queries),
        "exact_repeats_written": sum(query.repeat == "exact" for query in written),
        "topic_shifts": sum(query.shift for query in queries),
    }
    return {name: float(number) for name, number in counts.items()} | {
        f"query_{name}": mean((query.relation == name, 1) for query in queries[1:])
        for name in get_args(Relation)
    }


def _origins(searches: Sequence[Step]) -> Measures:
    """Only of a whole trajectory: its first search alone would overstate the question's share."""
    worded = [step for step in searches if any(term_set(query.text) for query in step.queries)]
    if not all(step.traced for step in worded) or not all(step.queries for step in searches):
        return {}
    return {
        f"words_from_{name}": mean(
            ([*step.origins.values()].count(name) / len(step.origins), 1) for step in worded
        )
        for name in get_args(Origin)
    }
