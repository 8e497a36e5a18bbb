"""One series as SVG. Places across are percentages, so that text keeps its size at any width."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from nuggetjudge.records.history import Entry, Series
from nuggetjudge.report.styles import shortened
from nuggetjudge.tracking import text
from nuggetjudge.tracking.markup import Html, tag

_TOP, _BOTTOM, _HEIGHT = 22, 172, 196
_TICKS = 4
_LABELLED_MARKS = 3


def chart(
    series: Series,
    entries: Sequence[Entry],
    reports: Mapping[str, str],
    anchors: Mapping[tuple[str, str], str],
) -> Html:
    drawing = _Drawing(series, entries)
    label = f"{series.measure} of {series.run} over time"
    parts = [*drawing.axes(), *drawing.line(), *drawing.points(reports), *drawing.marks(anchors)]
    return tag("svg", *parts, width="100%", height=_HEIGHT, role="group", aria_label=label)


class _Drawing:
    def __init__(self, series: Series, entries: Sequence[Entry]) -> None:
        self._series, self._entries = series, entries
        self._places = {entry.folder: place for place, entry in enumerate(entries)}
        self._ticks = _round_ticks(*text.extent(series.points))

    def _x(self, folder: str, shift: float = 0) -> str:
        return f"{100 * (self._places[folder] + 0.5 + shift) / len(self._entries):.3f}%"

    def _y(self, value: float) -> float:
        share = (value - self._ticks[0]) / (self._ticks[-1] - self._ticks[0])
        return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)

    def axes(self) -> Iterator[Html]:
        for tick in self._ticks:
            yield tag("line", x1=0, x2="100%", y1=self._y(tick), y2=self._y(tick), class_="grid")
            yield tag("text", f"{tick:g}", x=-6, y=self._y(tick) + 4, text_anchor="end")
        for entry, x, end in (self._entries[0], 0, "start"), (self._entries[-1], "100%", "end"):
            name = text.when(entry) if entry.created else shortened(entry.folder[-20:])
            yield tag("text", name, x=x, y=_HEIGHT - 4, text_anchor=end)

    def line(self) -> Iterator[Html]:
        for point in self._series.points:
            if point.low is not None and point.high is not None:
                x, low, high = self._x(point.folder), self._y(point.low), self._y(point.high)
                yield tag("line", x1=x, x2=x, y1=low, y2=high, class_="interval")
        for a, b in pairwise(self._series.points):
            if not b.signature_changes:
                x1, x2, y1, y2 = (
                    self._x(a.folder),
                    self._x(b.folder),
                    *map(self._y, (a.value, b.value)),
                )
                yield tag("line", x1=x1, x2=x2, y1=y1, y2=y2, class_="trend")

    def points(self, reports: Mapping[str, str]) -> Iterator[Html]:
        radius = 3.5 if len(self._entries) <= 60 else 2
        for point in self._series.points:
            entry = self._entries[self._places[point.folder]]
            about = [point.folder, text.cell(point), text.when(entry), text.tag_text(entry.tags)]
            kind = "point incomplete" if point.incomplete else "point"
            dot = tag(
                "circle", cx=self._x(point.folder), cy=self._y(point.value), r=radius, class_=kind
            )
            title = tag("title", "\n".join(line for line in about if line not in ("", "-")))
            yield tag("a", title, dot, href=reports[point.folder], tabindex=-1)

    def marks(self, anchors: Mapping[tuple[str, str], str]) -> Iterator[Html]:
        breaks = [point for point in self._series.points if point.signature_changes]
        labelled = len(breaks) + len(self._series.changes) <= _LABELLED_MARKS
        for point in breaks:
            about = text.break_sentence(point.folder, point.signature_changes)
            mark = self._mark(point.folder, "new signature" * labelled, about)
            yield tag("a", *mark, href="#summary", class_="mark break")
        for change in self._series.changes:
            about = f"{text.change_title([change])}: {change.before:.3f} to {change.after:.3f}"
            anchor = anchors[change.folder, change.run]
            mark = self._mark(change.folder, change.reading * labelled, about)
            yield tag("a", *mark, href=f"#{anchor}", class_=f"mark {change.reading}")

    def _mark(self, folder: str, label: str, about: str) -> Iterator[Html]:
        """It stands between a scoring and the one before it."""
        x = self._x(folder, -0.5)
        side = "end" if self._places[folder] > 0.85 * len(self._entries) else "middle"
        yield tag("title", about)
        yield tag("line", x1=x, x2=x, y1=_TOP - 6, y2=_BOTTOM)
        yield tag("text", label or "▾", x=x, y=_TOP - 10, text_anchor=side if label else "middle")


def _round_ticks(least: float, most: float) -> list[float]:
    """Evenly spaced round numbers that span the two."""
    rough = (most - least) / _TICKS if most - least > 1e-9 else 1
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= rough)
    first = math.floor(least / step + 1e-9)
    last = max(math.ceil(most / step - 1e-9), first + 1)
    return [round(step * place, 12) for place in range(first, last + 1)]
