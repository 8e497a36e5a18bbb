"""The leaderboard in the terminal."""

from collections.abc import Mapping, Sequence

from nuggetjudge.records.errors import count
from nuggetjudge.records.judgment import Status
from nuggetjudge.records.summary import JudgeSummary, Mean, Standing, Summary
from nuggetjudge.records.tasks import Usage
from nuggetjudge.report.terminal import paragraph, statistic, table, with_interval

_MOST_RUNS_WITH_FINDINGS = 3
_WIDTH = 110


def leaderboard_lines(summary: Summary, verbose: bool = False) -> list[str]:
    """With `verbose` also the signatures, every study of each judge, and every measure."""
    lines = []
    if len(summary.leaderboard) == 1:
        lines += ["", *_single_run(summary)]
    else:
        for names in _sharing_tables(summary):
            lines += ["", *_table(names, summary)]
    lines += _about_judges(summary) if verbose else _about_judges_in_brief(summary)
    if verbose:
        lines += [line for standing in summary.leaderboard for line in _details(standing, summary)]
    lines += _findings(summary, verbose)
    lines += ["", _legend(summary)]
    if summary.usage.calls or summary.usage.cached:
        lines.append(usage_line(summary.usage))
    return lines


def _legend(summary: Summary) -> str:
    sizes = sorted({len(judge.topics) for judge in summary.judges.values()})
    topics = (
        count(sizes[0], "topic") if len(sizes) == 1 else f"{sizes[0]:,} to {sizes[-1]:,} topics"
    )
    legend = f"In brackets: 95% intervals over {topics}."
    if any(map(_has_gaps, summary.judges.values())):
        legend += " Possible: with the unjudged at its worst, and best."
    if summary.provisional:
        return f"Provisional, without ranks: the budget ran out. {legend}"
    return f"Ranked by {summary.ranked_by}. {legend}" if len(summary.leaderboard) > 1 else legend


def _has_gaps(judge: JudgeSummary) -> bool:
    return bool(judge.counts["failed"] or judge.counts["unavailable"])


def _sharing_tables(summary: Summary) -> list[list[str]]:
    """Judges share a table while it fits. One with unjudged items needs columns of its own."""
    tables: list[list[str]] = []
    for name in summary.judges:
        joined = [*tables[-1], name] if tables else []
        complete = not any(_has_gaps(summary.judges[judge]) for judge in joined)
        if joined and complete and max(map(len, _table(joined, summary))) <= _WIDTH:
            tables[-1] = joined
        else:
            tables.append([name])
    return tables


def _table(names: Sequence[str], summary: Summary) -> list[str]:
    measures = [measure for name in names for measure in summary.judges[name].headline]
    gaps = _has_gaps(summary.judges[names[0]])
    rows = [
        [
            str(standing.rank or "-"),
            standing.run,
            *(_shown(standing.measures.get(measure)) for measure in measures),
            *(_gap_cells(standing, names[0], measures[0]) if gaps else ()),
        ]
        for standing in summary.leaderboard
    ]
    more = ["judged", "topics", "possible"] if gaps else []
    return table(["rank", "run", *measures, *more], rows)


def _gap_cells(standing: Standing, judge: str, measure: str) -> list[str]:
    counts, mean = standing.counts[judge], standing.measures.get(measure) or Mean(value=None)
    possible = "-" if mean.lowest is None else f"{mean.lowest:.3f} to {mean.highest:.3f}"
    judged = f"{counts['judged']}/{total}" if (total := sum(counts.values())) else "-"
    return [judged, str(mean.topics), possible]


def _single_run(summary: Summary) -> list[str]:
    """With no runs to set side by side, the measures are the rows."""
    (standing,), judges = summary.leaderboard, summary.judges
    header = ["measure", standing.run, "judged", "topics", "possible"]
    rows = [
        [measure, _shown(standing.measures.get(measure)), *_gap_cells(standing, name, measure)]
        for name, judge in judges.items()
        for measure in judge.headline
    ]
    width = len(header) - (not any(map(_has_gaps, judges.values())))
    return table(header[:width], [row[:width] for row in rows])


def _counts(counts: Mapping[Status, int]) -> str:
    return ", ".join(f"{number:,} {status}" for status, number in counts.items() if number)


def _about_judges(summary: Summary) -> list[str]:
    lines = []
    for name, judge in summary.judges.items():
        facts = filter(None, [count(len(judge.topics), "topic"), _counts(judge.counts)])
        lines += ["", f"{name}: {'; '.join(facts)}", summary.signature[name], *trust_lines(judge)]
    return lines


def _about_judges_in_brief(summary: Summary) -> list[str]:
    """A range of agreement for each judge, and one way to measure those that have none."""
    lines = []
    for name, judge in summary.judges.items():
        kappas = sorted(c.kappa.value for c in judge.calibrations if c.kappa.value is not None)
        if len(kappas) > 1:
            ends = f"{kappas[0]:.2f} to {kappas[-1]:.2f}"
            lines.append(f"{name}: against people on {len(kappas)} studies: kappa {ends}")
        elif judge.calibrations:
            lines += [f"{name}: {line}" for line in trust_lines(judge)]
    lacking = {n: j for n, j in summary.judges.items() if j.calibrate_with and not j.calibrations}
    if lacking:
        lines.append(f"{', '.join(lacking)}: {trust_lines(next(iter(lacking.values())))[0]}")
    return lines


def _findings(summary: Summary, verbose: bool) -> list[str]:
    found = [standing for standing in summary.leaderboard if standing.findings]
    shown = found if verbose else found[:_MOST_RUNS_WITH_FINDINGS]
    several = len(summary.leaderboard) > 1
    texts = (f"{s.run}: " * several + " ".join(s.findings) for s in shown)
    lines = [line for text in texts for line in paragraph(text)]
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


def trust_lines(judge: JudgeSummary) -> list[str]:
    if not judge.calibrations:
        return (
            [f"uncalibrated; to change that: {judge.calibrate_with}"]
            if judge.calibrate_with
            else []
        )
    return [
        f"against people on {found.study} ({found.n:,} labels): "
        f"{'Pearson' if found.pearson else 'kappa'} {statistic(found.pearson or found.kappa)}"
        + (f", tau {statistic(found.tau_run)}" if found.tau_run and found.tau_run.value else "")
        for found in judge.calibrations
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
