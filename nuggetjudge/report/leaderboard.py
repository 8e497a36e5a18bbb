"""The leaderboard in the terminal."""

from nuggetjudge.records.errors import count
from nuggetjudge.records.summary import JudgeSummary, Mean, Standing, Summary
from nuggetjudge.records.tasks import Usage
from nuggetjudge.report.terminal import paragraph, statistic, table, with_interval

_MOST_RUNS_WITH_FINDINGS = 3


def leaderboard_lines(summary: Summary, verbose: bool = False) -> list[str]:
    """With `verbose` also the signatures, every study of each judge, and every measure."""
    lines = []
    for name, judge in summary.judges.items():
        lines += ["", *_judge_table(name, summary)]
        if verbose:
            lines += [summary.signature[name], *trust_lines(judge)]
        else:
            lines += _trust_in_brief(judge)
    if verbose:
        lines += [line for standing in summary.leaderboard for line in _details(standing, summary)]
    lines += _findings(summary, verbose)
    order = f"Ranked by {summary.ranked_by}."
    if summary.provisional:
        order = "Provisional, without ranks: the budget ran out."
    lines += ["", f"{order} In brackets: 95% intervals over topics."]
    if summary.usage.calls or summary.usage.cached:
        lines.append(usage_line(summary.usage))
    return lines


def _judge_table(name: str, summary: Summary) -> list[str]:
    judge = summary.judges[name]
    gaps = judge.counts["failed"] or judge.counts["unavailable"]
    header = ["rank", "run", *judge.headline, *(["judged", "topics", "possible"] if gaps else [])]
    rows = [_row(standing, name, summary)[: len(header)] for standing in summary.leaderboard]
    counts = ", ".join(f"{number:,} {status}" for status, number in judge.counts.items() if number)
    topics = count(len(judge.topics), "topic")
    lines = [*table(header, rows), f"{topics}; {counts}" if counts else topics]
    if gaps:
        lines.append(f"possible: {judge.headline[0]} with the unjudged at its worst, and best.")
    return lines


def _findings(summary: Summary, verbose: bool) -> list[str]:
    found = [standing for standing in summary.leaderboard if standing.findings]
    shown = found if verbose else found[:_MOST_RUNS_WITH_FINDINGS]
    lines = [line for s in shown for line in paragraph(f"{s.run}: {' '.join(s.findings)}")]
    if len(shown) < len(found):
        lines.append(f"The report has the same for {count(len(found) - len(shown), 'more run')}.")
    return ["", *lines] if lines else []


def _shown(mean: Mean | None) -> str:
    return with_interval(mean.value, mean.low, mean.high) if mean else "-"


def _details(standing: Standing, summary: Summary) -> list[str]:
    """Every measure of a run, and its breakdowns."""
    rows = [[name, _shown(mean), str(mean.topics)] for name, mean in standing.measures.items()]
    lines = ["", *table(["measure", standing.run, "topics"], rows)]
    for field, groups in standing.breakdown.items():
        # A rate of faults says most about where a run is weak.
        names = [
            measure.name
            for judge in summary.judges.values()
            for measure in judge.definitions
            if measure.name in judge.headline or measure.better == "lower"
            if any(measure.name in means for means in groups.values())
        ]
        rows = [
            [
                value,
                *(_shown(means.get(name)) for name in names),
                str(max(mean.topics for mean in means.values())),
            ]
            for value, means in groups.items()
        ]
        lines += ["", *table([field, *names, "topics"], rows)]
    return lines


def _trust_in_brief(judge: JudgeSummary) -> list[str]:
    kappas = sorted(c.kappa.value for c in judge.calibrations if c.kappa.value is not None)
    if len(kappas) < 2:
        return trust_lines(judge)
    return [f"against people on {len(kappas)} studies: kappa {kappas[0]:.2f} to {kappas[-1]:.2f}"]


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
    means = [standing.measures.get(measure) for measure in summary.judges[name].headline]
    counts, first = standing.counts[name], means[0] or Mean(value=None)
    return [
        str(standing.rank or "-"),
        standing.run,
        *map(_shown, means),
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
