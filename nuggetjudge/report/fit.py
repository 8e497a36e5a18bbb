"""What `fit` found, in the terminal."""

from collections.abc import Mapping

from nuggetjudge.records.errors import count
from nuggetjudge.records.fit import Fit
from nuggetjudge.report.leaderboard import usage_line
from nuggetjudge.report.terminal import statistic, table


def fit_lines(results: Mapping[str, Fit], out: str) -> list[str]:
    header = ["judge", "labels", "topics", "kappa before", "after", "gain", ""]
    rows = [
        [
            name,
            f"{found.labels:,}",
            str(found.topics),
            statistic(found.before),
            statistic(found.after),
            statistic(found.gain, "+"),
            "worth using" if found.recommended else "no clear gain",
        ]
        for name, found in results.items()
    ]
    lines = [*table(header, rows), "", "All on held-out topics, with 95% intervals."]
    if (usage := next(iter(results.values())).usage).calls:
        lines.append(usage_line(usage))
    flag = f"--head {out}"
    for name, found in results.items():
        if found.thresholds:
            cuts = ", ".join(f"{label} from {cut:.2f}" for label, cut in found.thresholds.items())
            weights = ", ".join(f"{grade} {weight:.2f}" for grade, weight in found.weights.items())
            lines.append(f"{name}: {cuts}" + f"; weights: {weights}" * (len(found.weights) > 1))
        if found.examples:
            lines.append(f"{out} holds {count(found.examples, 'new example')} to read and edit.")
            flag = f"--judge-rubric {name}={out}"
    if any(found.recommended for found in results.values()):
        return [*lines, f"To use it, score with {flag}"]
    return [*lines, f"Not recommended: more labels may show a gain. To try it anyway, give {flag}"]
