"""A history as one HTML page. It has no script: the charts are SVG, and the links are anchors."""

import base64
import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from urllib.parse import quote, urlencode

from nuggetjudge.data.output import REPORT
from nuggetjudge.records.errors import count
from nuggetjudge.records.history import ChangePoint, History, Series
from nuggetjudge.report.comparison import change_table, move_table
from nuggetjudge.report.html.page import ASSETS
from nuggetjudge.tracking import text
from nuggetjudge.tracking.chart import chart
from nuggetjudge.tracking.markup import Html, tag

_OPEN_RUNS = 3


def history_page(result: History, folder: Path) -> str:
    """`folder` is where the page will lie, so that its links to the reports can be relative."""
    reports = {entry.folder: _report_address(entry.folder, folder) for entry in result.scorings}
    changes = text.by_scoring(result)
    anchors = {(c[0].folder, c[0].run): f"change-{n}" for n, c in enumerate(changes, 1)}
    runs = text.by_run(result)
    body = [
        _summary(result, changes),
        *(
            _run(result, title, group, reports, anchors, place < _OPEN_RUNS)
            for place, (title, group) in enumerate(runs.items())
        ),
        *(_change(group, f"change-{n}", reports) for n, group in enumerate(changes, 1)),
        tag("p", text.METHOD, class_="muted small"),
    ]
    package = files(__package__)
    sheets = (ASSETS / "base.css", package / "page.css")
    style = "\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
    return Template((package / "page.html").read_text(encoding="utf-8")).substitute(
        title=escape(f"History of {count(len(result.scorings), 'scoring')}"),
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        body="\n".join(body),
    )


def _report_address(scoring: str, page_folder: Path) -> str:
    report = Path(scoring, REPORT).resolve()
    try:
        return quote(Path(os.path.relpath(report, page_folder.resolve())).as_posix())
    except ValueError:  # On Windows, another drive.
        return report.as_uri()


def _summary(result: History, changes: Sequence[Sequence[ChangePoint]]) -> Html:
    links = [
        tag("li", tag("a", text.change_title(group), href=f"#change-{number}"))
        for number, group in enumerate(changes, 1)
    ]
    breaks = [text.break_sentence(*found) for found in text.signature_breaks(result).items()]
    return tag(
        "section",
        tag("p", tag("b", text.conclusion(result))),
        tag("ul", *links) if links else "",
        *(tag("p", sentence, class_="notice") for sentence in (*breaks, *result.warnings)),
        class_="card",
        id="summary",
    )


def _run(
    result: History,
    title: str,
    group: Sequence[Series],
    reports: Mapping[str, str],
    anchors: Mapping[tuple[str, str], str],
    is_open: bool,
) -> Html:
    header, rows = text.score_table(result, group)
    linked = [[tag("a", folder, href=reports[folder]), *cells] for folder, *cells in rows]
    figures = (
        tag(
            "figure",
            tag("figcaption", tag("b", series.measure), " latest ", text.cell(series.points[-1])),
            chart(series, result.scorings, reports, anchors),
        )
        for series in group
    )
    return tag(
        "details",
        tag("summary", tag("h2", title)),
        tag("div", *figures, class_="charts"),
        tag("details", tag("summary", "Every scoring"), _table(header, linked)),
        class_="card",
        open="" if is_open or any(series.changes for series in group) else None,
    )


def _change(changes: Sequence[ChangePoint], anchor: str, reports: Mapping[str, str]) -> Html:
    tags = text.tags_sentence(changes[0])
    return tag(
        "section",
        tag("h2", text.change_title(changes)),
        _table(*text.change_rows(changes)),
        tag("p", tags) if tags else "",
        *(
            tag(
                "details",
                tag("summary", f"What moved on {text.measure_title(change)}"),
                *_what_moved(change, reports),
                open="" if change is changes[0] else None,
            )
            for change in changes
        ),
        class_="card",
        id=anchor,
    )


def _what_moved(change: ChangePoint, reports: Mapping[str, str]) -> Iterator[Html]:
    def answer(word: str, folder: str, run: str, topic: str) -> Html:
        view = {"view": "answer", "run": run, "topic": topic, "measure": change.measure}
        return tag("a", word, href=f"{reports[folder]}#{urlencode(view)}")

    header, rows = move_table(change.topics)
    linked = [
        [
            *row,
            answer("before", change.previous, change.runs[0], row[0]),
            answer("after", change.folder, change.runs[1], row[0]),
        ]
        for row in rows
    ]
    yield tag("h3", "Topics, by their means at either level")
    yield _table([*header, "answer", ""], linked)
    if change.items:
        yield tag("h3", f"Their judgments, from {change.previous} to {change.folder}")
        yield _table(*change_table(change.items))
    yield tag("p", "To see all that moved: ", tag("code", text.compare_command(change)))


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Html:
    kinds = ["text" if name in ("question", "what", "tags") else None for name in header]
    body = (
        tag("tr", *(tag("td", c, dir="auto", class_=k) for c, k in zip(row, kinds, strict=True)))
        for row in rows
    )
    head = tag("thead", tag("tr", *(tag("th", name) for name in header)))
    return tag("div", tag("table", head, tag("tbody", *body)), class_="scrolls", tabindex=0)
