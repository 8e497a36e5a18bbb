"""A calibration, and human-corrected scores, in the terminal."""

import textwrap
from collections.abc import Sequence

from nuggetjudge.records.calibration import Calibration, RaterAgreement, Statistic
from nuggetjudge.records.correction import Correction
from nuggetjudge.report.leaderboard import usage_line
from nuggetjudge.report.terminal import paragraph, statistic, table

_LABELS = {
    "agreement": "agreement",
    "kappa": "kappa",
    "kappa_weighted": "kappa, weighted",
    "balanced_accuracy": "balanced accuracy",
    "alpha": "Krippendorff's alpha",
}
_RANKS = {
    "tau_run": "tau over runs",
    "tau_topic": "tau per topic",
    "tau_pooled": "tau pooled",
    "spearman": "Spearman",
    "tau_top": "tau, top-weighted",
    "significance_agreement": "same significance",
    "resolution": "smallest difference",
}
_BIASES = {
    "leniency": "credit above people's",
    "partial_overuse": "share of partial above people's",
    "length": "gain on people for twice the length",
    "self_agreement": "agreement with itself",
}
_Rows = dict[str, list[Statistic | None]]


def calibration_lines(result: Calibration) -> list[str]:
    raters = [result, *result.others]
    # The lexical engine is its own baseline, and need not stand twice.
    columns = raters + [
        b for b in result.baselines.values() if not any(_same(b, r) for r in raters)
    ]
    lines = []
    if result.labels.n:
        labelled = [rater for rater in columns if rater.labels.n]
        rows: _Rows = {
            t: [getattr(r.labels, name) for r in labelled] for name, t in _LABELS.items()
        }
        for name in result.by_judge:
            rows[f"kappa, {name} alone"] = [
                getattr(r.by_judge.get(name), "kappa", None) for r in labelled
            ]
        for name, group in result.by_group.items():
            for key in ("kappa", "balanced_accuracy"):
                rows[f"{_LABELS[key]}, {name} ({group.n:,})"] = [
                    getattr(r.by_group.get(name), key, None) for r in labelled
                ]
        lines += _block(f"{result.labels.n:,} labels", labelled, rows)
    if result.figures:
        shown = [rater for rater in columns if rater.figures]
        rows = {n.replace("_", " "): [r.figures.get(n) for r in shown] for n in result.figures}
        lines += _block(result.study or "", shown, rows)
    if result.headline:
        lines += _rankings(result, columns, result.headline)
    for rater in raters:
        for difference in rater.differences:
            gaps = [
                f"{k} {statistic(s, '+')}"
                for k, s in difference.statistics.items()
                if k in ("kappa", "balanced_accuracy", "tau_run", *result.figures)
            ]
            lines += ["", f"{rater.rater} minus {difference.against}, paired: {', '.join(gaps)}"]
    lines += [line for rater in raters if rater.cascade for line in _cascade(rater)]
    lines += _published(result)
    if result.bias:
        rows = {
            t: [r.bias.get(name) for r in raters]
            for name, t in _BIASES.items()
            if name in result.bias
        }
        lines += _block("bias", raters, rows)
    if result.probes:
        lines += ["", *_probes(raters)]
    if result.labels.n:
        lines += _errors(result)
    for rater in raters:
        lines += ["", f"Reading: {rater.rater}"]
        lines += [line for sentence in rater.reading for line in paragraph(sentence, "- ")]
        lines += [rater.signature] if rater.signature else []
    lines += ["", "In brackets: 95% intervals, resampling topics."]
    return lines + ([usage_line(result.usage)] if result.usage.calls or result.usage.cached else [])


def _same(first: RaterAgreement, second: RaterAgreement) -> bool:
    return all(getattr(first, n) == getattr(second, n) for n in ("labels", "measures", "figures"))


def _block(title: str, raters: Sequence[RaterAgreement], rows: _Rows) -> list[str]:
    cells = [[name, *map(statistic, values)] for name, values in rows.items()]
    reasons: dict[str, list[str]] = {}
    for name, (first, *_) in rows.items():
        if first and first.reason:
            kind = "Undefined" if first.value is None else "No interval"
            reasons.setdefault(f"{kind}, because {first.reason}", []).append(name)
    notes = [
        line for why, names in reasons.items() for line in paragraph(f"{why}: {'; '.join(names)}.")
    ]
    return ["", *table([title, *(rater.rater for rater in raters)], cells), *notes]


def _rankings(result: Calibration, columns: Sequence[RaterAgreement], measure: str) -> list[str]:
    first = result.measures[measure]
    found = [rater.measures[measure] for rater in columns]
    rows: _Rows = {title: [getattr(one, name) for one in found] for name, title in _RANKS.items()}
    for index, rater in enumerate(columns):
        if rater is result.baselines.get("length"):
            rows[_RANKS["resolution"]][index] = None  # It would be in words.
    for group in first.groups:
        rows[f"tau, {group}"] = [getattr(one.groups.get(group), "tau_run", None) for one in found]
    for other in result.measures.keys() - {measure}:
        rows[f"tau, {other}"] = [rater.measures[other].tau_run for rater in columns]
    rows = dict(sorted(rows.items(), key=lambda row: "" if row[0] in _RANKS.values() else row[0]))
    lines = _block(f"{measure}, {first.runs} runs", columns, rows)
    if first.human_self.value is not None:
        lines.append(
            f"People against themselves on resampled topics: tau {statistic(first.human_self)}"
        )
    return lines


def _cascade(rater: RaterAgreement) -> list[str]:
    kappas = [point.kappa.value or 0 for point in rater.cascade]
    low, span = min(kappas), max(max(kappas) - min(kappas), 0.05)
    rows = [
        [
            f"{p.threshold:g}",
            f"{p.share_sent:.0%}",
            statistic(p.kappa),
            "." * round(30 * (k - low) / span) + "o",
        ]
        for p, k in zip(rater.cascade, kappas, strict=True)
    ]
    header = ["--cascade", f"sent to {rater.rater}", "kappa", f"{low:.2f}{low + span:>27.2f}"]
    return ["", *table(header, rows)]


def _published(result: Calibration) -> list[str]:
    lines = ["", "Published by others"] if result.published else []
    for entry in result.published:
        figures = ", ".join(f"{name} {value:.3f}" for name, value in entry.figures.items())
        differs = f" Data differ: {entry.differs}." if entry.differs else ""
        lines += paragraph(f"{entry.judge}: {figures}. {entry.source}.{differs}", "- ")
    return lines


def _probes(raters: Sequence[RaterAgreement]) -> list[str]:
    header = [
        "probe",
        "n",
        *(f"{r.rater}: {kind} credit" for r in raters for kind in ("full", "any")),
    ]
    rows = [
        [
            kind.replace("_", " "),
            str(probe.n),
            *(
                statistic(s)
                for r in raters
                for s in (r.probes[kind].full_credit, r.probes[kind].any_credit)
            ),
        ]
        for kind, probe in raters[0].probes.items()
    ]
    return table(header, rows)


def _errors(result: Calibration) -> list[str]:
    confusion = result.labels.confusion
    rows = [[label, *(f"{n:,}" for n in counts.values())] for label, counts in confusion.items()]
    lines = ["", *table([f"people \\ {result.rater}", *confusion], rows)]
    if result.disagreements:
        lines += ["", "Worst disagreements (calibration.json has more, with their whole texts)"]
    for found in result.disagreements[:3]:
        place = ", ".join(filter(None, (found.run, found.topic, found.item)))
        lines.append(f"- people {found.human}, judge {found.judged}: {place}")
        for name, text in (("claim", found.claim), ("text", found.evidence or found.text)):
            lines += [f"  {name}: {textwrap.shorten(text, 160)}"] if text else []
    return lines


def correction_lines(result: Correction) -> list[str]:
    header = [
        "run",
        "corrected",
        "labels alone",
        "judge alone",
        "labels",
        f"more for width {result.width:g}",
    ]
    rows = [
        [
            run.run,
            statistic(run.corrected),
            statistic(run.human_only),
            "-" if run.judge is None else f"{run.judge:.3f}",
            f"{run.labels}/{run.items}",
            run.corrected.reason or str(run.more_labels),
        ]
        for run in result.runs
    ]
    closing = f"{result.measure} as people would score it on these topics, with 95% intervals."
    return [*table(header, rows), "", closing]
