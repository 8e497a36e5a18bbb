"""What the page needs at once: the leaderboard, and every score by run and topic."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from scipy.special import stdtrit

from nuggetjudge.data.output import ScoreRow
from nuggetjudge.judges import JUDGES
from nuggetjudge.records.credibility import CREDIBLE_FROM, LOW_BELOW
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import FLAG_MEANINGS, Judgment
from nuggetjudge.records.summary import Summary
from nuggetjudge.report.html.ties import Grid, told_apart
from nuggetjudge.report.leaderboard import usage_line

# Every pair of runs is tested, so many runs get the test on fewer measures.
_MOST_RUNS_FOR_ALL_MEASURES = 100
_MOST_RUNS_FOR_HEADLINES = 1000
_MOST_DEGREES = 500
"""Of freedom, for the page's own intervals. Beyond it t changes by less than 0.3%."""


def overview(
    summary: Summary, rows: Sequence[ScoreRow], judgments: Sequence[Judgment], inputs: Inputs
) -> dict[str, Any]:
    """Runs and topics are named once, and elsewhere stand as their places in these lists."""
    runs = [standing.run for standing in summary.leaderboard]
    topics = list(dict.fromkeys(t for judge in summary.judges.values() for t in judge.topics))
    run_at, topic_at = ({name: at for at, name in enumerate(own)} for own in (runs, topics))

    def grid() -> Grid:
        return [[None] * len(topics) for _ in runs]

    scores = {name: grid() for judge in summary.judges.values() for name in judge.measures}
    for run, topic, measure, value in rows:
        if measure in scores and run in run_at and topic in topic_at:
            scores[measure][run_at[run]][topic_at[topic]] = round(value, 6)
    words, queries = grid(), dict.fromkeys(topics, "")
    for answer in inputs.answers:
        if answer.run in run_at and answer.topic in topic_at and not answer.skipped:
            words[run_at[answer.run]][topic_at[answer.topic]] = len(answer.prose.split())
            queries[answer.topic] = queries[answer.topic] or answer.query
    unjudged = Counter(
        (j.judge, run_at[j.run], topic_at[j.topic])
        for j in judgments
        if j.value is None and j.run in run_at and j.topic in topic_at
    )
    logged = {answer.run for answer in inputs.answers if answer.trajectory}
    return {
        **_scales(summary),
        "logged": [at for at, run in enumerate(runs) if run in logged],
        "onlyRankings": all(
            answer.ranking is not None or answer.skipped for answer in inputs.answers
        ),
        "studentT": stdtrit(range(1, _MOST_DEGREES + 1), 0.975).round(4).tolist() if logged else [],
        "summary": summary.model_dump(mode="json"),
        "usage": usage_line(summary.usage),
        "runs": runs,
        "topics": topics,
        "queries": [_question(topic, inputs) or queries[topic] for topic in topics],
        "scores": scores,
        "words": words,
        "unjudged": [[*place, number] for place, number in unjudged.items()],
        "apart": _apart(summary, scores),
        "flags": FLAG_MEANINGS,
        "credibleFrom": CREDIBLE_FROM,
        "lowBelow": LOW_BELOW,
    }


def _scales(summary: Summary) -> dict[str, object]:
    """How to read each measure. A limit is None where there is none."""
    limits, lower, absent = {}, [], {}
    for name in (name for name in summary.judges if name in JUDGES):
        judge = JUDGES[name]()
        for measure in summary.judges[name].measures:
            summed = measure.removesuffix("_total")
            limits[measure] = [None if math.isinf(end) else end for end in judge.limits(summed)]
            absent[measure] = judge.why_absent(measure)
            if summed in judge.lower_is_better:
                lower.append(measure)
    return {"limits": limits, "lowerIsBetter": lower, "whyAbsent": absent}


def _question(topic: str, inputs: Inputs) -> str:
    gold = inputs.gold.get(topic)
    return inputs.queries.get(topic) or (gold.question if gold else "")


def _apart(summary: Summary, scores: dict[str, Grid]) -> dict[str, list[str]]:
    board = summary.leaderboard
    if summary.provisional or not 1 < len(board) <= _MOST_RUNS_FOR_HEADLINES:
        return {}
    found = {}
    for judge in summary.judges.values():
        for name in judge.measures if len(board) <= _MOST_RUNS_FOR_ALL_MEASURES else judge.headline:
            means = (None if own.unranked else own.measures.get(name) for own in board)
            # A run that is barred, or whose mean is withheld, takes no part.
            shown: list[list[float | None]] = [
                own if mean and mean.value is not None else [None] * len(own)
                for mean, own in zip(means, scores.get(name, ()), strict=False)
            ]
            if any(value is not None for own in shown for value in own):
                found[name] = told_apart(shown)
    return found
