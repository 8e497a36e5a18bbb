"""A comparison, for the terminal or as Markdown for a pull request."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from nuggetjudge.records.comparison import Change, Comparison, Difference, GateCheck, Move, RunPair
from nuggetjudge.records.errors import count, some
from nuggetjudge.report.styles import Markdown, Terminal, shortened

_CHANGES_OF_A_KIND = 5
_PAIRS_IN_DETAIL = 3
_CHECKS_IN_DETAIL = 4
_REORDERED = 10
_HEADER = ("measure", "before", "after", "difference", "p", "win/loss/tie", "topics needed")
_LEGEND = (
    "In brackets: 95% intervals over topics. p: paired randomisation test, Holm-corrected for {}. "
    "Topics needed: to find a difference of this size four times in five."
)
_STRICTER_GATE = (
    " The gate has a test of its own, which can fail a large loss on a few topics where p is above "
    ".05."
)


def comparison_lines(result: Comparison, markdown: bool = False) -> list[str]:
    style = Markdown() if markdown else Terminal()
    # Of a pair and its slices, only the first gets the details.
    first = {(pair.before, pair.after): pair for pair in reversed(result.pairs)}
    lines = []
    for pair in result.pairs:
        lines += style.heading(f"{pair.before} -> {pair.after}{slice_suffix(pair.slice)}")
        if pair.differences:
            lines += style.table([*_HEADER, "reading"], [*map(_row, pair.differences)])
        if pair.reordered:
            lines += style.text(_overlap(pair))
        if len(first) <= _PAIRS_IN_DETAIL and pair is first[pair.before, pair.after]:
            lines += _details(pair, style)
        for sentence in _gate_sentences(pair, result.margin or 0):
            lines += style.text(sentence)
    if differences := [found for pair in result.pairs for found in pair.differences]:
        by_gate = any("gate's test" in found.reading for found in differences)
        legend = _LEGEND.format(count(len(differences), "comparison"))
        lines += style.text(legend + _STRICTER_GATE * by_gate)
    if len(first) > _PAIRS_IN_DETAIL:
        lines += style.text("For the topics and items that moved, choose a pair with --runs.")
    for warning in result.warnings if markdown else ():
        lines += style.text(f"Warning: {warning}")
    if result.margin is not None:
        lines += style.text(_verdict(result))
    return lines[1:]


def slice_suffix(values: Mapping[str, str]) -> str:
    return "".join(f", {column}={value}" for column, value in values.items())


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def move_table(moves: Iterable[Move]) -> tuple[list[str], list[list[str]]]:
    rows = [
        [m.topic, f"{m.before:.3f}", f"{m.after:.3f}", f"{m.after - m.before:+.3f}", m.query]
        for m in moves
    ]
    return ["topic", "before", "after", "change", "question"], rows


def change_table(changes: Iterable[Change]) -> tuple[list[str], list[list[str]]]:
    rows = [[c.kind, c.topic, c.before, c.after, c.text] for c in changes]
    return ["kind", "topic", "before", "after", "what"], rows


def narrow(style: Terminal, header: list[str], rows: list[list[str]]) -> list[str]:
    """A table whose last column, a text of any length, is cut."""
    return style.table(header, [[*row[:-1], shortened(row[-1])] for row in rows])


def _row(found: Difference) -> list[str]:
    interval = "" if found.low is None else f" [{found.low:+.3f}, {found.high:+.3f}]"
    return [
        found.measure,
        f"{found.before:.4f}",
        f"{found.after:.4f}",
        f"{found.difference:+.4f}{interval}",
        p_value(found.p_corrected),
        f"{found.wins}/{found.losses}/{found.ties}",
        "-" if found.topics_needed is None else f"{found.topics_needed:,}",
        found.reading,
    ]


def _details(pair: RunPair, style: Terminal) -> list[str]:
    lines = []
    worst_first = sorted(pair.differences, key=lambda found: not found.reading.startswith("worse"))
    if moved := next((found for found in worst_first if found.rose or found.fell), None):
        shown = narrow(style, *move_table([*moved.rose, *moved.fell]))
        lines += style.details(f"Topics that moved most on {moved.measure}", shown)
    if changed := [topic for topic in pair.reordered if topic.overlap < 1][:_REORDERED]:
        asked = any(topic.query for topic in changed)
        header = ["topic", "overlap", "entered the top ten", "left it", *["question"] * asked]
        rows = [
            [t.topic, f"{t.overlap:.3f}", _few(t.entered), _few(t.left), shortened(t.query)]
            for t in changed
        ]
        shown = style.table(header, [row[: len(header)] for row in rows])
        lines += style.details("Topics whose results changed most", shown)
    for word, changes in (("Gained", pair.gained), ("Lost", pair.lost)):
        if kinds := Counter(change.kind for change in changes):
            header, every = change_table(changes)
            rows = [row for kind in kinds for row in _first_rows(kind, every)]
            counted = (count(n, k).replace("criterions", "criteria") for k, n in kinds.items())
            lines += style.details(f"{word} {', '.join(counted)}", narrow(style, header, rows))
    return lines


def _overlap(pair: RunPair) -> str:
    mean = fmean(topic.overlap for topic in pair.reordered)
    changed = sum(bool(topic.entered or topic.left) for topic in pair.reordered)
    return (
        f"The lists' rank-biased overlap is {mean:.3f} on average (1 is the same list). The top "
        f"ten holds other documents for {changed:,} of {count(len(pair.reordered), 'topic')}."
    )


def _few(docids: Sequence[str]) -> str:
    more = f" and {len(docids) - 1} more" if docids[1:] else ""
    return shortened(docids[0]) + more if docids else "-"


def _first_rows(kind: str, every: Sequence[list[str]]) -> list[list[str]]:
    rows = [row for row in every if row[0] == kind]
    if (more := len(rows) - _CHANGES_OF_A_KIND) > 0:
        return [*rows[:_CHANGES_OF_A_KIND], ["", "", "", "", f"and {more:,} more, in --json"]]
    return rows


def _gate_sentences(pair: RunPair, margin: float) -> list[str]:
    brief = len(pair.gate) > _CHECKS_IN_DETAIL
    shown = [check for check in pair.gate if not brief or check.outcome == "failed"]
    sentences = [_gate(check, margin) for check in shown]
    if rest := [check for check in pair.gate if check not in shown]:
        undecided = [check.measure for check in rest if check.outcome == "undecided"]
        doubt = f", though a loss is not ruled out on {some(undecided)}" if undecided else ""
        sentences.append(f"Gate on {count(len(rest), 'other measure' if shown else 'measure')}: ")
        sentences[-1] += f"passed{doubt}."
    return sentences


def _gate(check: GateCheck, margin: float) -> str:
    meaning = {
        "failed": f"FAILED, {check.reason or f'it is worse by more than the margin of {margin:g}'}",
        "passed": f"passed, it is within the margin of {margin:g}",
        "undecided": f"passed, though a loss of up to {-check.low:.3f} is not ruled out",
    }
    found = f"{check.difference:+.4f} [{check.low:+.3f}, {check.high:+.3f}]"
    return f"Gate on {check.measure}, gain {found}: {meaning[check.outcome]}."


def _verdict(result: Comparison) -> str:
    verdict = "The gate passed." if result.passed else "The gate FAILED."
    fallen = [
        f"{check.measure} ({check.difference:+.3f}{_where(pair, result)})"
        for pair in result.pairs
        for check in pair.also_fell
    ]
    if not fallen:
        return verdict
    return (
        f"{verdict} {'But these' if result.passed else 'These also'} clearly fell, and were not "
        f"gated: {', '.join(fallen)}. To gate them, pass --measure all."
    )


def _where(pair: RunPair, result: Comparison) -> str:
    return f" for {pair.after}{slice_suffix(pair.slice)}" if len(result.pairs) > 1 else ""
