"""Put every run's means side by side, and say what stands behind them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby

from nuggetjudge.benchmark.rules import why_unranked
from nuggetjudge.data.output import ScoreRow
from nuggetjudge.engines.base import Engine
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import INPUT_LABELS, OVER_BUDGET, Judgment, Status
from nuggetjudge.records.summary import JudgeSummary, Mean, Policy, Standing, Summary
from nuggetjudge.records.tasks import Usage
from nuggetjudge.scoring.aggregate import (
    RunScores,
    by_answer,
    count_statuses,
)
from nuggetjudge.scoring.cautions import warn_of_judgments, warn_of_means
from nuggetjudge.scoring.plan import Assignment
from nuggetjudge.scoring.primary import gains_by_silence, owner_of
from nuggetjudge.scoring.signature import signature


def summarise(
    assignments: Sequence[Assignment],
    judgments: Sequence[Judgment],
    inputs: Inputs,
    engine: Engine | None,
    policy: Policy,
    warnings: Warnings,
    primary: str | None = None,
) -> tuple[Summary, list[ScoreRow]]:
    means: dict[str, dict[str, Mean]] = defaultdict(dict)
    counts: dict[str, dict[str, dict[Status, int]]] = defaultdict(dict)
    breakdowns: dict[str, dict[str, dict[str, dict[str, Mean]]]] = defaultdict(dict)
    rows: list[ScoreRow] = []
    judges, signatures = {}, {}
    answers = by_answer(judgments)
    for assignment in assignments:
        judge, topics = assignment.judge, assignment.topics
        own = [judgment for judgment in judgments if judgment.judge == judge.name]
        measures: dict[str, None] = {}
        for run, of_run in groupby(assignment.answers(inputs), key=lambda answer: answer.run):
            scored = RunScores(judge, list(of_run), answers, inputs, policy)
            counts[run][judge.name] = count_statuses(scored.judgments)
            means[run] |= scored.means
            breakdowns[run] |= scored.breakdown()
            rows += scored.rows()
            measures |= dict.fromkeys(scored.means)
        warn_of_judgments(judge.name, own, warnings)
        warn_of_means(assignment, means, inputs, warnings)
        signatures[judge.name] = signature(assignment, engine, inputs, policy, own)
        judges[judge.name] = JudgeSummary(
            rater=judge.decided_by or (engine.name if engine else INPUT_LABELS),
            baseline=bool(engine and engine.baseline and not judge.decided_by),
            topics=topics,
            measures=tuple(measures),
            headline=assignment.headline(inputs),
            counts=count_statuses(own),
        )
    provisional = any(OVER_BUDGET in judgment.flags for judgment in judgments)
    headline = [measure for judge in judges.values() for measure in judge.headline]
    present = [m for m in headline if any(own[m].value is not None for own in means.values())]
    ranked_by = primary or (present or headline)[0]
    ranking = (
        owner_of(ranked_by, assignments, inputs)
        if primary
        else next(a for a in assignments if ranked_by in judges[a.judge.name].headline)
    )
    owner = ranking.judge
    if ranked_by not in (listed := judges[owner.name]).headline:
        shown = {
            "headline": (ranked_by, *listed.headline),
            "measures": tuple(dict.fromkeys([*listed.measures, ranked_by])),
        }
        judges[owner.name] = listed.model_copy(update=shown)
    for own_means in means.values():
        own_means.setdefault(ranked_by, Mean(value=None, reason="the run gives no such measure"))
    barred = {run: why_unranked(own, inputs.limits) for run, own in means.items()}
    for run, of_run in groupby(ranking.answers(inputs) if primary else (), lambda a: a.run):
        values = {r.topic: r.value for r in rows if r.run == run and r.measure == ranked_by}
        if not barred[run] and gains_by_silence(owner, ranked_by, list(of_run), values):
            barred[run] = f"it leaves topics out, and would gain by that on {ranked_by}"
    for run, reason in barred.items():
        if reason:
            warnings.add(f"{run} is not ranked: {reason}.")
    ranks = _ranks(
        {run: None if barred[run] else own[ranked_by].value for run, own in means.items()},
        -1 if ranked_by in owner.lower_is_better else 1,
    )
    leaderboard = tuple(
        Standing(
            run=run,
            rank=None if provisional else rank,
            provisional=provisional,
            unranked=barred[run],
            measures=means[run],
            counts=counts[run],
            breakdown=breakdowns[run],
        )
        for run, rank in ranks.items()
    )
    summary = Summary(
        signature=signatures,
        ranked_by=ranked_by,
        provisional=provisional,
        unjudged=policy,
        leaderboard=leaderboard,
        judges=judges,
        counts=count_statuses(judgments),
        usage=engine.usage if engine else Usage(),
        warnings=tuple(warnings),
    )
    return summary, rows


def summarise_dry_run(
    assignments: Sequence[Assignment],
    inputs: Inputs,
    engine: Engine | None,
    policy: Policy,
    estimate: Usage,
    warnings: Warnings,
) -> Summary:
    return Summary(
        signature={a.judge.name: signature(a, engine, inputs, policy, []) for a in assignments},
        ranked_by=assignments[0].headline(inputs)[0],
        provisional=True,
        unjudged=policy,
        leaderboard=(),
        judges={},
        counts=count_statuses([]),
        usage=estimate,
        warnings=tuple(warnings),
    )


def _ranks(values: Mapping[str, float | None], sign: int) -> dict[str, int | None]:
    """Best first. Equal scores share a rank, whatever rounding their sums met."""
    scored = {run: round(sign * value, 10) for run, value in values.items() if value is not None}
    ranks: dict[str, int | None] = {}
    first_at: dict[float, int] = {}
    for place, run in enumerate(sorted(scored, key=lambda run: (-scored[run], run)), 1):
        ranks[run] = first_at.setdefault(scored[run], place)
    return ranks | {run: None for run in values if run not in scored}
