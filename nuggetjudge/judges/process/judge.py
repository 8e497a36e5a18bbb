"""The search behind an answer: its effort, repetition, provenance and novelty."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

from nuggetjudge.judges.base import Case, Display, Judge, Judged, Measure, Measures, mean
from nuggetjudge.judges.process import evidence
from nuggetjudge.records.base import digest
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment, content_hash
from nuggetjudge.records.trajectory import Origin, Relation, Step, Trajectory
from nuggetjudge.text.likeness import term_set
from nuggetjudge.text.queries import QueryHistory

_RULES = "rules on words"
_NO_QUERIES = "the logs hold no queries"


def _share(name: str, meaning: str, absent: str | None = None, **facts: Any) -> Measure:
    return Measure(name, meaning, absent=absent, from_log=True, **{"by_rule": True, **facts})


def _count(name: str, meaning: str, absent: str | None = None) -> Measure:
    return _share(name, meaning, absent, high=None, better="lower")


_MEASURES = (
    _count("searches", "The searches that ran."),
    _count("queries", "The queries in them.", _NO_QUERIES),
    _count("pages_opened", "The pages that were opened.", "the logs only count searches"),
    _count("tokens", "The agent's tokens, in and out.", "the logs hold no token counts"),
    _share(
        "repeat_rate",
        "The share of queries that repeat an earlier one.",
        _NO_QUERIES,
        better="lower",
        by_rule=False,
    ),
    _count("exact_repeats", "The queries that repeat one exactly.", _NO_QUERIES),
    _count("reworded_repeats", "The queries that repeat one in other words.", _NO_QUERIES),
    _count("searches_written", "The searches, with those that never ran."),
    _count("exact_repeats_written", "The exact repeats, with those that never ran."),
    *(
        _share(
            f"query_{name}",
            f"The share of later queries that are a {name}.".replace("a ex", "an ex"),
            "no trajectory has two queries",
            better="lower" if name == "repetition" else None,
        )
        for name in get_args(Relation)
    ),
    _count("topic_shifts", "The queries that turn to another subject."),
    *(
        _share(
            f"words_from_{name}",
            f"The share of the queries' words that come from: {name}.",
            "the logs lack the question (give --topics) or the retrieved text",
            better=None,
        )
        for name in get_args(Origin)
    ),
    _share(
        "novelty",
        "The share of a search's documents that are new.",
        "the logs do not say which documents each search found",
    ),
)
_SUMMED = (
    "searches",
    "queries",
    "pages_opened",
    "exact_repeats",
    "searches_written",
    "exact_repeats_written",
)
_TOTALS = tuple(
    replace(_count(f"{name}_total", f"The sum of {name}."), aggregate="run", optional=True)
    for name in _SUMMED
)


class ProcessJudge(Judge):
    name = "process"
    measures = (*_MEASURES, *evidence.MEASURES, evidence.CORRECT_WITHOUT, *_TOTALS)
    headline = ("repeat_rate", "searches", "novelty")
    display = Display(
        layout="none",
        effort="searches",
        search_groups={
            "Effort": ("searches", "queries", "pages_opened", "tokens"),
            "Repeats": ("repeat_rate", "exact_repeats", "reworded_repeats", "topic_shifts"),
            "Provenance of query words": (
                "words_from_question",
                "words_from_queries",
                "words_from_results",
                "words_from_memory",
            ),
            "Results": ("novelty", "evidence_recall", "evidence_first_step"),
        },
        search_figures=(
            "searches",
            "pages_opened",
            "tokens",
            "exact_repeats",
            "reworded_repeats",
            "novelty",
            "evidence_recall",
        ),
    )
    labelled = False
    trusts = "log"
    if_missing = "left out of effort and repetition"
    answer_is = "claim"
    itemwise = False

    @property
    def decided_by(self) -> str:
        return _RULES

    def measures_for(self, inputs: Inputs) -> tuple[Measure, ...]:
        with_gold = (evidence.CORRECT_WITHOUT,) if inputs.gold else ()
        return (*_MEASURES, *((*evidence.MEASURES, *with_gold) if inputs.qrels else ()), *_TOTALS)

    def lacks(self, inputs: Inputs) -> str | None:
        return evidence.no_logs(inputs)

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

    def measure_answer(self, answer: Answer, inputs: Inputs, judged: Judged) -> Measures:
        found = evidence.measures(answer, inputs)
        found |= evidence.correct_without(answer, inputs, judged.get("set_answer", ()))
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

    def measure_run(self, answers: Sequence[Answer], scores: Sequence[Measures]) -> Measures:
        totals: Measures = {}
        for name in _SUMMED:
            if known := [value for topic in scores if (value := topic.get(name)) is not None]:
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
