"""Put every run's means side by side, and say what stands behind them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from nuggetjudge.data.output import ScoreRow
from nuggetjudge.engines.base import Engine
from nuggetjudge.records.errors import Warnings, count, some
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import FLAG_MEANINGS, INPUT_LABELS, OVER_BUDGET, Judgment, Status
from nuggetjudge.records.summary import JudgeSummary, Mean, Policy, Standing, Summary
from nuggetjudge.records.tasks import Usage
from nuggetjudge.scoring.aggregate import (
    by_answer,
    count_statuses,
    nothing_judged,
    run_mean,
    score_answer,
)
from nuggetjudge.scoring.plan import Assignment
from nuggetjudge.scoring.signature import signature


def summarise(
    assignments: Sequence[Assignment],
    judgments: Sequence[Judgment],
    inputs: Inputs,
    engine: Engine | None,
    policy: Policy,
    warnings: Warnings,
) -> tuple[Summary, list[ScoreRow]]:
    means: dict[str, dict[str, Mean]] = defaultdict(dict)
    counts: dict[str, dict[str, dict[Status, int]]] = defaultdict(dict)
    rows: list[ScoreRow] = []
    judges, signatures = {}, {}
    for assignment in assignments:
        judge, topics = assignment.judge, assignment.topics
        own = [judgment for judgment in judgments if judgment.judge == judge.name]
        answers = by_answer(own)
        for run in inputs.runs:
            of_run = [judgment for topic in topics for judgment in answers[run, topic]]
            scores = [score_answer(judge, answers[run, topic], policy) for topic in topics]
            counts[run][judge.name] = count_statuses(of_run)
            blind = nothing_judged(of_run)
            for measure in judge.measures:
                mean = means[run][measure] = run_mean(scores, measure, policy, blind)
                values = [*(score.values[measure] for score in scores), mean.value]
                rows += [
                    ScoreRow(run, topic, measure, value)
                    for topic, value in zip([*topics, "all"], values, strict=True)
                    if value is not None
                ]
        _warn_of_judgments(judge.name, own, warnings)
        _warn_of_means(assignment, means, warnings)
        signatures[judge.name] = signature(assignment, engine, inputs, policy, own)
        judges[judge.name] = JudgeSummary(
            rater=engine.name if engine else INPUT_LABELS,
            baseline=bool(engine and engine.baseline),
            topics=topics,
            measures=judge.measures,
            headline=judge.headline,
            counts=count_statuses(own),
        )
    provisional = any(OVER_BUDGET in judgment.flags for judgment in judgments)
    headline = [measure for assignment in assignments for measure in assignment.judge.headline]
    scored = [m for m in headline if any(own[m].value is not None for own in means.values())]
    ranked_by = (scored or headline)[0]
    ranks = _ranks({run: own[ranked_by].value for run, own in means.items()})
    leaderboard = tuple(
        Standing(
            run=run,
            rank=None if provisional else rank,
            provisional=provisional,
            measures=means[run],
            counts=counts[run],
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
        ranked_by=assignments[0].judge.headline[0],
        provisional=True,
        unjudged=policy,
        leaderboard=(),
        judges={},
        counts=count_statuses([]),
        usage=estimate,
        warnings=tuple(warnings),
    )


def _ranks(values: Mapping[str, float | None]) -> dict[str, int | None]:
    """Best first. Equal scores share a rank, whatever rounding their sums met."""
    scored = {run: round(value, 10) for run, value in values.items() if value is not None}
    ranks: dict[str, int | None] = {}
    first_at: dict[float, int] = {}
    for place, run in enumerate(sorted(scored, key=lambda run: (-scored[run], run)), 1):
        ranks[run] = first_at.setdefault(scored[run], place)
    return ranks | {run: None for run in values if run not in scored}


def warn_of_flags(name: str, judgments: Sequence[Judgment], warnings: Warnings) -> None:
    for flag, number in Counter(flag for j in judgments for flag in j.flags).items():
        warnings.add(f"{name}: {number:,} of the judgments {FLAG_MEANINGS.get(flag, flag)}.")


def _warn_of_judgments(name: str, judgments: Sequence[Judgment], warnings: Warnings) -> None:
    warn_of_flags(name, judgments, warnings)
    unavailable = defaultdict(list)
    for judgment in judgments:
        if judgment.status == "unavailable":
            unavailable[judgment.reason].append(judgment)
    for reason, found in unavailable.items():
        example = f"{found[0].run}, {found[0].topic}, {found[0].item}"
        warnings.add(
            f"{name}: {len(found):,} of {count(len(judgments), 'judgment')} unavailable, because "
            f"{reason} (first: {example})."
        )
    if failed := [j for j in judgments if j.status == "failed" and OVER_BUDGET not in j.flags]:
        warnings.add(
            f"{name}: {count(len(failed), 'judgment')} failed; running again asks only for these. "
            f"The first: {failed[0].reason}"
        )
    if own := sum(judgment.source == "run" for judgment in judgments):
        warnings.add(
            f"{name}: the run itself gave the text for {count(own, 'citation')}, and a run can "
            "write its own evidence; --passages overrides it."
        )


def _warn_of_means(
    assignment: Assignment, means: Mapping[str, Mapping[str, Mean]], warnings: Warnings
) -> None:
    name, total = assignment.judge.name, len(assignment.topics)
    left_out, short = defaultdict(list), []
    for run, own in means.items():
        for measure in assignment.judge.measures:
            if reason := own[measure].reason:
                left_out[reason].append((run, measure))
            elif own[measure].topics < total:
                short.append((run, measure))
    for reason, pairs in left_out.items():
        runs, measures = zip(*pairs, strict=True)
        warnings.add(f"{name}: {some(measures, 2)} left out for {some(runs)}: {reason}.")
    if short:
        runs, measures = zip(*short, strict=True)
        warnings.add(
            f"{name}: for {some(runs)}, the means of {some(measures, 2)} are over fewer than "
            f"{total} topics; the other topics have no judged item that the measure counts."
        )
