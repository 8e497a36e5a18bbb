"""A history in words and tables, for the terminal or as Markdown. The page shares the words."""

import shlex
from collections.abc import Mapping, Sequence
from datetime import UTC

from nuggetjudge.records.errors import count
from nuggetjudge.records.history import ChangePoint, Entry, History, Point, Series
from nuggetjudge.report.comparison import change_table, move_table, narrow, p_value, slice_suffix
from nuggetjudge.report.styles import Markdown, Terminal, shortened
from nuggetjudge.report.terminal import with_interval

METHOD = (
    "Intervals are 95% over topics. A change is tested against how the same topics vary from one "
    "scoring to the next, so it can be real though the intervals overlap. Its p is corrected for "
    "all the scorings, measures, runs and slices shown."
)
_BARS = "▁▂▃▄▅▆▇█"
_DRAWN = 60
_RUNS_IN_FULL = 3
_MEASURES_A_TABLE = 4
_ROWS = 5


def history_lines(result: History, markdown: bool = False) -> list[str]:
    style = Markdown() if markdown else Terminal()
    groups, lines = by_run(result), []
    runs = {series.run: None for series in result.series}
    for title, group in groups.items():
        lines += style.heading(title)
        if len(runs) <= _RUNS_IN_FULL and group[0].slice == result.series[0].slice:
            for start in range(0, len(group), _MEASURES_A_TABLE):
                lines += style.table(*score_table(result, group[start : start + _MEASURES_A_TABLE]))
        lines += style.table(["measure", "over time", "first", "latest"], [*map(_overview, group)])
    for changes in by_scoring(result):
        lines += style.heading(change_title(changes))
        lines += _change_lines(changes, style)
    for folder, differences in signature_breaks(result).items():
        lines += style.text(break_sentence(folder, differences))
    for warning in result.warnings if markdown else ():
        lines += style.text(f"Warning: {warning}")
    if len(runs) > _RUNS_IN_FULL:
        lines += style.text("For every scoring's values, choose runs with --runs.")
    lines += style.text(f"{METHOD} In a line, v and ^ mark changes, and | a new signature.")
    return [*lines, *style.text(conclusion(result))][1:]


def by_run(result: History) -> dict[str, list[Series]]:
    groups: dict[str, list[Series]] = {}
    for series in result.series:
        groups.setdefault(series.run + slice_suffix(series.slice), []).append(series)
    return groups


def by_scoring(result: History) -> list[list[ChangePoint]]:
    """The changes of one run that begin together. Losses, and then the surest, come first."""
    groups: dict[tuple[str, str], list[ChangePoint]] = {}
    for change in result.changes:
        groups.setdefault((change.folder, change.run), []).append(change)
    return [sorted(group, key=lambda c: (c.reading != "worse", c.p)) for group in groups.values()]


def signature_breaks(result: History) -> dict[str, list[str]]:
    """By the first scoring after each, what changed."""
    breaks: dict[str, dict[str, None]] = {entry.folder: {} for entry in result.scorings}
    for point in (point for series in result.series for point in series.points):
        breaks[point.folder] |= dict.fromkeys(point.signature_changes)
    return {folder: [*differences] for folder, differences in breaks.items() if differences}


def break_sentence(folder: str, differences: Sequence[str]) -> str:
    return (
        f"The judging changed at {folder} ({'; '.join(differences)}). Scores on either side are "
        "not compared."
    )


def conclusion(result: History) -> str:
    scorings = count(len(result.scorings), "scoring")
    if len(result.scorings) < 2:
        return "There is only one scoring, so nothing can have changed."
    if not (groups := by_scoring(result)):
        unless = ", among those judged alike" if signature_breaks(result) else ""
        return f"No real change was found in {scorings}{unless}."
    latest = change_title(groups[-1])
    return f"Found {count(len(groups), 'real change')} in {scorings}. The latest: {latest}."


def change_title(changes: Sequence[ChangePoint]) -> str:
    readings = " and ".join(dict.fromkeys(change.reading for change in changes))
    return f"{changes[0].run} got {readings} at {changes[0].folder}"


def measure_title(change: ChangePoint) -> str:
    return change.measure + slice_suffix(change.slice)


def change_rows(changes: Sequence[ChangePoint]) -> tuple[list[str], list[list[str]]]:
    rows = [
        [
            measure_title(c),
            f"{c.before:.4f}",
            f"{c.after:.4f}",
            f"{c.after - c.before:+.4f}",
            p_value(c.p),
            c.reading,
        ]
        for c in changes
    ]
    return ["measure", "before", "after", "change", "p", "reading"], rows


def tags_sentence(change: ChangePoint) -> str:
    tags = (f"{key} {was or 'none'} -> {now or 'none'}" for key, (was, now) in change.tags.items())
    return f"Tags that changed since {change.previous}: {'; '.join(tags)}." if change.tags else ""


def compare_command(change: ChangePoint) -> str:
    runs = f"{change.previous}:{change.runs[0]}", f"{change.folder}:{change.runs[1]}"
    where = [f"--where={column}={value}" for column, value in change.slice.items()]
    return shlex.join(["nuggetjudge", "compare", *runs, f"--measure={change.measure}", *where])


def score_table(result: History, group: Sequence[Series]) -> tuple[list[str], list[list[str]]]:
    points = [{point.folder: point for point in series.points} for series in group]
    readings = [{change.folder: change.reading for change in series.changes} for series in group]
    entries = [e for e in result.scorings if any(e.folder in of_series for of_series in points)]
    tagged = any(entry.tags for entry in entries)
    rows = [
        [
            entry.folder,
            when(entry),
            *(
                cell(of_series.get(entry.folder), changed.get(entry.folder))
                for of_series, changed in zip(points, readings, strict=True)
            ),
            *[shortened(tag_text(entry.tags))] * tagged,
        ]
        for entry in entries
    ]
    return ["scoring", "time (UTC)", *(s.measure for s in group), *["tags"] * tagged], rows


def cell(point: Point | None, reading: str | None = None) -> str:
    if point is None:
        return "-"
    notes = [
        reading,
        point.signature_changes and "new signature",
        point.incomplete and "incomplete",
    ]
    said = ", ".join(note for note in notes if isinstance(note, str))
    return f"{with_interval(point.value, point.low, point.high)} {said}".rstrip()


def when(entry: Entry) -> str:
    return f"{entry.created.astimezone(UTC):%Y-%m-%d %H:%M}" if entry.created else "-"


def tag_text(tags: Mapping[str, str]) -> str:
    return " ".join(f"{key}={value}" for key, value in tags.items())


def extent(points: Sequence[Point]) -> tuple[float, float]:
    """The intervals are within it, so that noise is not drawn as large as a change."""
    values = [value for p in points for value in (p.value, p.low, p.high) if value is not None]
    return min(values), max(values)


def _overview(series: Series) -> list[str]:
    points = series.points[-_DRAWN:]
    least, most = extent(points)
    marks = {
        change.folder: "^" if change.after > change.before else "v" for change in series.changes
    }
    line = "..." * (len(series.points) > _DRAWN)
    for point in points:
        height = (point.value - least) / (most - least) if most > least else 0.5
        line += "|" * bool(point.signature_changes) + marks.get(point.folder, "")
        line += _BARS[round(height * (len(_BARS) - 1))]
    return [series.measure, line, cell(series.points[0]), cell(series.points[-1])]


def _change_lines(changes: Sequence[ChangePoint], style: Terminal) -> list[str]:
    first = changes[0]
    lines = style.table(*change_rows(changes))
    if tags := tags_sentence(first):
        lines += style.text(tags)
    shown = narrow(style, *move_table(first.topics[:_ROWS]))
    lines += style.details(f"Topics that moved most on {measure_title(first)}", shown)
    if first.items:
        shown = narrow(style, *change_table(first.items[:_ROWS]))
        lines += style.details("Judgments that moved with them", shown)
    return [*lines, *style.text("To see all that moved:"), *style.code(compare_command(first))]
