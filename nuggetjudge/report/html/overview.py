"""What the page needs at once: the leaderboard, and every score by run and topic."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from nuggetjudge.data.answers.ranked import GRADED_DEPTH
from nuggetjudge.judges.base import Judge
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import CONTRADICTED, FLAG_MEANINGS, PANEL_SPLIT
from nuggetjudge.records.measure import Measure
from nuggetjudge.records.summary import JudgeSummary
from nuggetjudge.report.html.answers import question_of
from nuggetjudge.report.html.grid import Grid
from nuggetjudge.report.html.search import search
from nuggetjudge.report.html.slices import Columns, slices
from nuggetjudge.report.html.timelines import cut
from nuggetjudge.report.leaderboard import usage_line
from nuggetjudge.results.scores import Scores
from nuggetjudge.rubrics import builtin_rubric

_QUESTION = 200
"""Characters. The whole question comes with the topic's answers."""
_MOST_DIFFERENCES, _MOST_RUNS_TO_TEST = 3_000_000, 1000
"""Every pair of runs is tested on every topic, so a large scoring is tested on fewer measures."""
_SHOWN_OTHERWISE = (CONTRADICTED, PANEL_SPLIT)
_DECLARATIONS = {"definitions", "display", "rubric"}


@dataclass
class AnswerFacts:
    """All that the overview needs of the answers, which are read once and not kept."""

    words: np.ndarray
    questions: list[str]
    columns: Columns
    logged: set[int] = field(default_factory=set)
    steps: int = 0
    only_rankings: bool = True
    top_results: int = 0
    holes: int = 0

    @classmethod
    def of(cls, scores: Scores, grid: Grid) -> "AnswerFacts":
        inputs, size = scores.inputs, len(grid.topics)
        facts = cls(grid.empty(), [""] * size, Columns(size))
        for answer in inputs.answers:
            if answer.topic in grid.topic_at and not answer.skipped:
                facts._add(answer, grid.run_at[answer.run], grid.topic_at[answer.topic], inputs)
        grouping = [j for j in scores.judges.values() if type(j).groups is not Judge.groups]
        for at, topic in enumerate(grid.topics):
            facts.questions[at] = cut(question_of(topic, inputs) or facts.questions[at], _QUESTION)
            for judge in grouping:
                facts.columns.add(at, judge.groups(inputs, topic))
        return facts

    def _add(self, answer: Answer, run: int, topic: int, inputs: Inputs) -> None:
        self.words[run, topic] = len(answer.prose.split())
        query = answer.turns[0].query if answer.turns else answer.query
        self.questions[topic] = self.questions[topic] or cut(query, _QUESTION)
        self.columns.add(topic, answer.columns)
        self.only_rankings &= answer.ranking is not None
        if answer.trajectory:
            self.logged.add(run)
            self.steps += len(answer.trajectory.steps)
        top, grades = (answer.ranking or ())[:GRADED_DEPTH], inputs.qrels.get(answer.topic, {})
        self.top_results += len(top)
        self.holes += sum(docid not in grades for docid in top)


def overview(scores: Scores, grid: Grid, facts: AnswerFacts) -> dict[str, object]:
    summary, agents = scores.summary, sorted(facts.logged)
    affordable = max(1, _MOST_DIFFERENCES // max(1, grid.pairs * len(grid.topics)))
    tested = grid.by_importance[:affordable] if len(grid.runs) <= _MOST_RUNS_TO_TEST else []
    return {
        "summary": summary.model_dump(mode="json", exclude={"judges": {"__all__": _DECLARATIONS}}),
        "displays": {name: _display(judge) for name, judge in summary.judges.items()},
        "measures": {name: _measure(measure) for name, measure in scores.measures.items()},
        "usage": usage_line(summary.usage),
        "flags": {k: v for k, v in FLAG_MEANINGS.items() if k not in _SHOWN_OTHERWISE},
        "runs": grid.runs,
        "topics": grid.topics,
        "queries": facts.questions,
        "scores": grid.values,
        "words": facts.words,
        "unjudged": _unjudged(scores, grid),
        "apart": grid.apart(tested, np.arange(len(grid.topics))),
        "logged": agents,
        "search": search(grid, agents),
        "onlyRankings": facts.only_rankings,
        "ranked": {"results": facts.top_results, "holes": facts.holes},
        **slices(grid, facts.columns),
    }


def _display(judge: JudgeSummary) -> dict[str, object]:
    """A judge in Python may give any number, and only a credit can be shown as good or bad."""
    first = judge.definitions[0]
    graded = not judge.custom or (first.limits == (0, 1) and first.better == "higher")
    # Without a rubric of its own, its label is only the one nearest to its number.
    numeric = judge.rubric == builtin_rubric("score")
    return judge.display.model_dump(mode="json") | {"graded": graded, "numeric": numeric}


def _measure(measure: Measure) -> dict[str, object]:
    return {
        "meaning": measure.meaning,
        "better": measure.better,
        "byTopic": measure.aggregate == "mean",
        "unbounded": measure.high is None,
        "whyAbsent": measure.absent,
    }


def _unjudged(scores: Scores, grid: Grid) -> list[list[object]]:
    """Rows of judge, run, topic and the number of items without a verdict."""
    if not (scores.summary.counts["failed"] or scores.summary.counts["unavailable"]):
        return []
    numbers = Counter(
        (j.judge, grid.run_at[j.run], grid.topic_at[j.topic])
        for j in scores.judgments
        if j.value is None and j.run in grid.run_at and j.topic in grid.topic_at
    )
    return [[*place, number] for place, number in numbers.items()]
