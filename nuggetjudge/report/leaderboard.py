"""The leaderboard in the terminal."""

from nuggetjudge.judges.retrieval import RetrievalJudge
from nuggetjudge.records.errors import count
from nuggetjudge.records.summary import JudgeSummary, Mean, Standing, Summary
from nuggetjudge.records.tasks import Usage
from nuggetjudge.report.terminal import statistic, table, with_interval


def leaderboard_lines(summary: Summary) -> list[str]:
    lines = []
    for name, judge in summary.judges.items():
        gaps = judge.counts["failed"] or judge.counts["unavailable"]
        labelled = name != RetrievalJudge.name
        header = [
            "rank",
            "run",
            *judge.headline,
            *(["judged"] if labelled else []),
            *(["topics", "possible"] if gaps else []),
        ]
        rows = [_row(standing, name, summary)[: len(header)] for standing in summary.leaderboard]
        counts = ", ".join(f"{number:,} {status}" for status, number in judge.counts.items())
        lines += ["", *table(header, rows)]
        topics = count(len(judge.topics), "topic")
        lines += [f"{topics}; {counts}" if labelled else topics, summary.signature[name]]
        lines += trust_lines(judge)
        if gaps:
            lines.append(f"possible: {judge.headline[0]} with the unjudged at its worst, and best.")
    if len(summary.leaderboard) == 1:
        lines += _details(summary.leaderboard[0], summary)
    order = f"Ranked by {summary.ranked_by}."
    if summary.provisional:
        order = "Provisional, without ranks: the budget ran out."
    lines += ["", f"{order} In brackets: 95% intervals over topics."]
    if summary.usage.calls or summary.usage.cached:
        lines.append(usage_line(summary.usage))
    return lines


def _details(standing: Standing, summary: Summary) -> list[str]:
    """With one run there is room for every measure, and for the breakdown."""

    def shown(mean: Mean) -> str:
        return with_interval(mean.value, mean.low, mean.high)

    rows = [[name, shown(mean), str(mean.topics)] for name, mean in standing.measures.items()]
    lines = ["", *table(["measure", "mean", "topics"], rows)]
    for field, groups in standing.breakdown.items():
        own = next(iter(groups.values()))
        names = [
            name for judge in summary.judges.values() for name in judge.headline if name in own
        ]
        names += ["rubric_failure_rate"] if field == "axis" else []
        rows = [
            [
                value,
                *(shown(means[name]) for name in names),
                str(max(means[name].topics for name in names)),
            ]
            for value, means in groups.items()
        ]
        lines += ["", *table([field, *names, "topics"], rows)]
    return lines


def trust_lines(judge: JudgeSummary) -> list[str]:
    if not judge.calibrations:
        return (
            [f"uncalibrated; to change that: {judge.calibrate_with}"]
            if judge.calibrate_with
            else []
        )
    return [
        f"against people on {found.study} ({found.n:,} labels): kappa {statistic(found.kappa)}"
        + (f", tau {statistic(found.tau_run)}" if found.tau_run and found.tau_run.value else "")
        for found in judge.calibrations
    ]


def _row(standing: Standing, name: str, summary: Summary) -> list[str]:
    means = [standing.measures[measure] for measure in summary.judges[name].headline]
    counts, first = standing.counts[name], means[0]
    return [
        str(standing.rank or "-"),
        standing.run,
        *(with_interval(mean.value, mean.low, mean.high) for mean in means),
        f"{counts['judged']}/{sum(counts.values())}",
        str(first.topics),
        "-" if first.lowest is None else f"{first.lowest:.3f} to {first.highest:.3f}",
    ]


def usage_line(usage: Usage) -> str:
    line = f"{count(usage.tasks, 'task')}, {usage.cached:,} from the cache; "
    line += count(usage.calls, "LLM call")
    if not usage.calls:
        return line + "."
    cost = "unknown (give --price)" if usage.cost is None else f"${usage.cost:.4f}"
    return f"{line}, {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out; cost {cost}."


def dry_run_lines(estimate: Usage) -> list[str]:
    lines = ["", "Dry run: no LLM was asked, and no result written.", usage_line(estimate)]
    if estimate.calls:
        lines.append("Tokens and cost are estimates; retries and a model's reasoning come on top.")
    return lines
