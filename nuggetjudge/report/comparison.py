"""A comparison, for the terminal or as Markdown for a pull request."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from nuggetjudge.records.comparison import Change, Comparison, Difference, GateCheck, RunPair
from nuggetjudge.records.errors import count
from nuggetjudge.report.terminal import inert, paragraph, table

_CHANGES_OF_A_KIND = 5
_PAIRS_IN_DETAIL = 3
_DESCRIPTIVE = ("words_from_", "query_", "set_partially_correct", "set_correct_with_extras")
"""Neither end of these measures is the better one."""
_REORDERED = 10
_LEGEND = (
    "In brackets: 95% intervals over topics. p: paired randomisation test, Holm-corrected for {}. "
    "Topics needed: to find a difference of this size four times in five."
)


class _Terminal:
    def heading(self, text: str) -> list[str]:
        return ["", text, "=" * min(len(text), 100)]

    def text(self, text: str) -> list[str]:
        return ["", *paragraph(text)]

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
        return ["", *table(header, rows)]

    def details(self, title: str, lines: list[str]) -> list[str]:
        return ["", f"{title}:", *lines]


class _Markdown(_Terminal):
    def heading(self, text: str) -> list[str]:
        return ["", f"### {_escaped(text)}"]

    def text(self, text: str) -> list[str]:
        return ["", _escaped(text)]

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
        cells = [[*map(_escaped, row)] for row in (header, *rows)]
        cells.insert(1, ["---"] * len(header))
        return ["", *(f"| {' | '.join(row)} |" for row in cells)]

    def details(self, title: str, lines: list[str]) -> list[str]:
        return ["", f"<details><summary>{title}</summary>", *lines, "", "</details>"]


def _escaped(text: str) -> str:
    """No markup, link or mention. An underscore inside a word is none."""
    text = re.sub(r"[\\`*|\[\]~$]|(?<!\w)_|_(?![^\W_])", r"\\\g<0>", inert(text))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"(?<=[@#])(?=\w)|(?<=:)(?=//)|(?<=www)(?=\.)", "&#8203;", text)


def comparison_lines(result: Comparison, markdown: bool = False) -> list[str]:
    style = _Markdown() if markdown else _Terminal()
    lines = []
    for pair in result.pairs:
        lines += style.heading(f"{pair.before} -> {pair.after}")
        header = ["measure", "before", "after", "difference", "p", "win/loss/tie", "topics needed"]
        if pair.differences:
            lines += style.table([*header, "reading"], [*map(_row, pair.differences)])
        if pair.reordered:
            lines += style.text(_overlap(pair))
        if len(result.pairs) <= _PAIRS_IN_DETAIL:
            lines += _details(pair, style)
        for check in pair.gate:
            lines += style.text(_gate(check, result.margin or 0))
    if tests := sum(len(pair.differences) for pair in result.pairs):
        lines += style.text(_LEGEND.format(count(tests, "comparison")))
    if len(result.pairs) > _PAIRS_IN_DETAIL:
        lines += style.text("For the topics and items that moved, choose a pair with --runs.")
    for warning in result.warnings if markdown else ():
        lines += style.text(f"Warning: {warning}")
    if result.margin is not None:
        lines += style.text("The gate passed." if result.passed else "The gate FAILED.")
    return lines[1:]


def _row(own: Difference) -> list[str]:
    spread = "" if own.low is None else f" [{own.low:+.3f}, {own.high:+.3f}]"
    return [
        own.measure,
        f"{own.before:.4f}",
        f"{own.after:.4f}",
        f"{own.difference:+.4f}{spread}",
        "<0.001" if own.p_corrected < 0.001 else f"{own.p_corrected:.3f}",
        f"{own.wins}/{own.losses}/{own.ties}",
        "-" if own.topics_needed is None else f"{own.topics_needed:,}",
        _reading(own),
    ]


def _reading(own: Difference) -> str:
    if own.p_corrected <= 0.05 and own.measure.startswith(_DESCRIPTIVE):
        return "higher" if own.difference > 0 else "lower"
    if own.p_corrected <= 0.05:
        return "better" if (own.difference > 0) != own.lower_is_better else "worse"
    if own.ties == own.topics:
        return "same"
    if min(own.wins, own.losses) >= own.topics / 4:
        return "a seesaw"
    return "too few topics to tell" if own.topics < 6 else "could be chance"


def _details(pair: RunPair, style: _Terminal) -> list[str]:
    lines = []
    if moved := next((own for own in pair.differences if own.rose or own.fell), None):
        rows = [
            [
                m.topic,
                f"{m.before:.3f}",
                f"{m.after:.3f}",
                f"{m.after - m.before:+.3f}",
                _cut(m.query),
            ]
            for m in (*moved.rose, *moved.fell)
        ]
        shown = style.table(["topic", "before", "after", "change", "question"], rows)
        lines += style.details(f"Topics that moved most on {moved.measure}", shown)
    if changed := [own for own in pair.reordered if own.overlap < 1][:_REORDERED]:
        asked = any(own.query for own in changed)
        header = ["topic", "overlap", "entered the top ten", "left it", *["question"] * asked]
        rows = [
            [own.topic, f"{own.overlap:.3f}", _few(own.entered), _few(own.left), _cut(own.query)]
            for own in changed
        ]
        shown = style.table(header, [row[: len(header)] for row in rows])
        lines += style.details("Topics whose results changed most", shown)
    for word, found in (("Gained", pair.gained), ("Lost", pair.lost)):
        if found:
            kinds = Counter(change.kind for change in found)
            rows = [row for kind in kinds for row in _change_rows(kind, found)]
            counted = (
                count(n, kind).replace("criterions", "criteria") for kind, n in kinds.items()
            )
            shown = style.table(["kind", "topic", "before", "after", "what"], rows)
            lines += style.details(f"{word} {', '.join(counted)}", shown)
    return lines


def _overlap(pair: RunPair) -> str:
    mean = fmean(own.overlap for own in pair.reordered)
    changed = sum(bool(own.entered or own.left) for own in pair.reordered)
    return (
        f"The lists' rank-biased overlap is {mean:.3f} on average (1 is the same list). The top "
        f"ten holds other documents for {changed:,} of {count(len(pair.reordered), 'topic')}."
    )


def _few(docids: Sequence[str]) -> str:
    more = f" and {len(docids) - 1} more" if docids[1:] else ""
    return _cut(docids[0]) + more if docids else "-"


def _change_rows(kind: str, found: Sequence[Change]) -> list[list[str]]:
    rows = [[kind, c.topic, c.before, c.after, _cut(c.text)] for c in found if c.kind == kind]
    if (more := len(rows) - _CHANGES_OF_A_KIND) > 0:
        return [*rows[:_CHANGES_OF_A_KIND], ["", "", "", "", f"and {more:,} more, in --json"]]
    return rows


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 70 else f"{text[:67]}..."


def _gate(check: GateCheck, margin: float) -> str:
    meaning = {
        "failed": f"FAILED, {check.reason or f'it is worse by more than the margin of {margin:g}'}",
        "passed": f"passed, it is within the margin of {margin:g}",
        "undecided": f"passed, though a loss of up to {-check.low:.3f} is not ruled out",
    }
    found = f"{check.difference:+.4f} [{check.low:+.3f}, {check.high:+.3f}]"
    return f"Gate on {check.measure}, gain {found}: {meaning[check.outcome]}."
