"""Put the data, the style and the scripts into one page, a piece at a time."""

import base64
import gzip
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from html import escape
from pathlib import Path
from string import Template

import numpy as np

from nuggetjudge.options.report import DEFAULT_MB
from nuggetjudge.records.calibration import Calibration
from nuggetjudge.report.html.answers import topic_details
from nuggetjudge.report.html.grid import Grid
from nuggetjudge.report.html.overview import AnswerFacts, overview
from nuggetjudge.report.html.static import without_scripts
from nuggetjudge.results.scores import Scores

ASSETS = Path(__file__).with_name("assets")
STYLES = ("base.css", "report.css", "charts.css", "answer.css", "search.css")
SCRIPTS = (
    *("dom", "state", "data", "widgets", "charts", "verdicts"),
    *("leaderboard", "overview", "run", "heatmap", "topic", "slices", "tradeoffs"),
    *("timeline", "search", "agents", "ranking"),
    *("sentences", "sections", "answer", "findings", "calibration", "agreement", "main"),
)
"""Joined in this order into one module. Tabs appear in the order in which they register."""
MOST_STEPS_WITH_RESULTS = 30_000
"""In the whole page. With more, a step keeps only the number of its documents, and the evidence."""
_BLOCK = 250_000
"""Characters of JSON. Small topics are packed together, which makes them smaller and quicker."""


def render(
    scores: Scores | None,
    calibration: Calibration | None,
    notes: Sequence[str] = (),
    answers_mb: float = DEFAULT_MB,
) -> Iterator[str]:
    style, script = _joined(STYLES), _joined(tuple(f"{name}.js" for name in SCRIPTS))
    fields = {
        "title": escape(_title(scores, calibration)),
        "style": style,
        "style_hash": _hash(style),
        "script": script,
        "script_hash": _hash(script),
        "static": without_scripts(scores.summary if scores else None, calibration),
    }
    head, tail = (Template(part) for part in _joined(("page.html",)).split("$data"))
    yield head.substitute(fields).encode(errors="replace").decode()
    index: dict[str, object] = {"notes": notes}
    if scores:
        grid = Grid(scores)
        facts = AnswerFacts.of(scores, grid)
        held: list[list[int]] = []
        brief = facts.steps > MOST_STEPS_WITH_RESULTS
        details = (
            (at, _json({"topic": at, **topic_details(scores, grid.runs, grid.topics[at], brief)}))
            for at in grid.weakest_topics()
        )
        for topics, packed in _fitting(details, int(answers_mb * 1e6)):
            yield _element(f"answers-{len(held)}", packed)
            held.append(topics)
        index["scoring"] = overview(scores, grid, facts) | {"blocks": held}
    if calibration:
        index["calibration"] = calibration.model_dump(mode="json")
    yield _element("index", _packed(_json(index)))
    yield tail.substitute(fields)


def _fitting(details: Iterable[tuple[int, str]], limit: int) -> Iterator[tuple[list[int], str]]:
    """Blocks of topics, packed, while there is room for them."""
    room = limit
    for batch in _batches(details, min(_BLOCK, limit // 10)):
        packed = _packed(f"[{','.join(batch.values())}]")
        if len(packed) <= room:
            room -= len(packed)
            yield list(batch), packed
        elif room < limit / 2:
            return  # It is as good as full, and building the rest would only cost time.


def _batches(details: Iterable[tuple[int, str]], size: int) -> Iterator[dict[int, str]]:
    batch, length = dict[int, str](), 0
    for topic, text in details:
        if batch and length + len(text) > size:
            yield batch
            batch, length = {}, 0
        batch[topic] = text
        length += len(text)
    if batch:
        yield batch


def _title(scores: Scores | None, calibration: Calibration | None) -> str:
    if scores:
        runs = scores.summary.leaderboard
        return f"Scores of {runs[0].run if len(runs) == 1 else f'{len(runs):,} runs'}"
    return f"Calibration of {calibration.rater}" if calibration else ""


def _json(value: object) -> str:
    return json.dumps(
        value, ensure_ascii=False, separators=(",", ":"), allow_nan=False, default=_listed
    )


def _listed(values: np.ndarray) -> object:
    numbers = values.round(6).astype(object)
    numbers[np.isnan(values)] = None
    return numbers.tolist()


def _packed(text: str) -> str:
    """In base 64, so that no text of an input is ever parsed as HTML."""
    return base64.b64encode(gzip.compress(text.encode(errors="replace"), 4, mtime=0)).decode()


def _element(name: str, packed: str) -> str:
    return f'<script type="text/plain" id="{name}">{packed}</script>\n'


@cache
def _joined(names: tuple[str, ...]) -> str:
    return "\n".join((ASSETS / name).read_text(encoding="utf-8") for name in names)


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
