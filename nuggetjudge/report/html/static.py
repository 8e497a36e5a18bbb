"""The main figures as plain HTML, for mail previews and other readers that run no script."""

from collections.abc import Iterable
from html import escape

from nuggetjudge.records.calibration import Calibration
from nuggetjudge.records.summary import Mean, Standing, Summary
from nuggetjudge.report.leaderboard import trust_lines, usage_line
from nuggetjudge.report.terminal import statistic, with_interval


def without_scripts(summary: Summary | None, calibration: Calibration | None) -> str:
    parts = [*(_scoring(summary) if summary else ()), *(_study(calibration) if calibration else ())]
    return "\n".join([*parts, _tag("p", "The charts and the answers need JavaScript.")])


def _scoring(summary: Summary) -> list[str]:
    measures = [name for judge in summary.judges.values() for name in judge.headline]
    rows = [
        [str(s.rank or "–"), s.run, *(_mean(s.measures.get(m)) for m in measures), _unjudged(s)]
        for s in summary.leaderboard
    ]
    order = f"Ranked by {summary.ranked_by}."
    if summary.provisional:
        order = "Provisional, without ranks: the budget ran out."
    lines = [*summary.warnings, usage_line(summary.usage)]
    for name, judge in summary.judges.items():
        lines += [summary.signature[name], *trust_lines(judge)]
    return [
        *(_tag("p", f"{s.run}: {line}") for s in summary.leaderboard for line in s.findings),
        _tag("h2", "Leaderboard"),
        _tag("p", f"{order} In brackets: 95% intervals over topics."),
        _table(["rank", "run", *measures, "unjudged"], rows),
        *(_tag("p", line) for line in lines),
    ]


def _mean(mean: Mean | None) -> str:
    if mean is None or mean.value is None:
        return "left out"
    return with_interval(mean.value, mean.low, mean.high)


def _unjudged(standing: Standing) -> str:
    total = sum(sum(counts.values()) for counts in standing.counts.values())
    return f"{total - sum(counts['judged'] for counts in standing.counts.values()):,} of {total:,}"


def _study(result: Calibration) -> list[str]:
    parts = [_tag("h2", "Calibration")]
    for rater in (result, *result.others):
        found = {"agreement": rater.labels.agreement, "kappa": rater.labels.kappa}
        found |= {f"tau over runs, {name}": m.tau_run for name, m in rater.measures.items()}
        rows = [
            [n, statistic(s)] for n, s in (found | rater.figures).items() if s.value is not None
        ]
        parts += [_table(["", rater.rater], rows), *(_tag("p", line) for line in rater.reading)]
    return parts + [_tag("p", warning) for warning in result.warnings]


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = "".join(_tag("th", cell) for cell in header)
    body = "\n".join(f"<tr>{''.join(_tag('td', cell) for cell in row)}</tr>" for row in rows)
    return f'<div class="scroll"><table><thead><tr>{head}</tr></thead>{body}</table></div>'
