"""Put the data, the style and the scripts into one page."""

import base64
import gzip
import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from pathlib import Path
from string import Template
from typing import NamedTuple

from nuggetjudge.data.output import ScoreRow
from nuggetjudge.records.calibration import Calibration
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.summary import Summary
from nuggetjudge.report.html.answers import topic_details
from nuggetjudge.report.html.overview import overview
from nuggetjudge.report.html.static import without_scripts
from nuggetjudge.report.html.timelines import topic_timelines

ASSETS = Path(__file__).with_name("assets")
STYLES = ("base.css", "report.css", "charts.css", "answer.css", "search.css")
SCRIPTS = (
    *("dom", "state", "data", "widgets", "charts"),
    *("leaderboard", "trust", "run", "heatmap", "topic", "tradeoffs"),
    *("timeline", "search", "agents", "ranking"),
    *("sentences", "sections", "answer", "findings", "calibration", "agreement", "main"),
)
"""Joined in this order into one module. Tabs appear in the order in which they register."""
MAX_DETAIL_BYTES = 20_000_000
"""Of answers, then timelines, in the page. Topics beyond it keep only their scores."""


class Scoring(NamedTuple):
    summary: Summary
    rows: Sequence[ScoreRow]
    judgments: Sequence[Judgment]
    inputs: Inputs


def render(
    scoring: Scoring | None, calibration: Calibration | None, notes: Sequence[str] = ()
) -> bytes:
    index: dict[str, object] = {"notes": notes}
    blocks: list[str] = []
    if scoring:
        index["scoring"] = board = overview(*scoring)
        judged = board["runs"], board["topics"], scoring.judgments, scoring.inputs
        for name, parts in ("topic", topic_details(*judged)), ("steps", topic_timelines(*judged)):
            blocks += _fitting(name, parts, MAX_DETAIL_BYTES - sum(map(len, blocks)))
    if calibration:
        index["calibration"] = calibration.model_dump(mode="json")
    style, script = _joined(STYLES), _joined(tuple(f"{name}.js" for name in SCRIPTS))
    page = Template(_joined(("page.html",))).substitute(
        title=escape(_title(scoring, calibration)),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        static=without_scripts(scoring.summary if scoring else None, calibration),
        data="\n".join([_block("index", index), *blocks]),
    )
    return page.encode(errors="replace")


def _fitting(name: str, parts: Iterable[object], room: int) -> list[str]:
    blocks = []
    for number, part in enumerate(parts):
        block = _block(f"{name}-{number}", part)
        if len(block) <= room:
            blocks.append(block)
            room -= len(block)
        elif room < MAX_DETAIL_BYTES / 2:
            break  # It is as good as full, and building the rest would only cost time.
    return blocks


def _title(scoring: Scoring | None, calibration: Calibration | None) -> str:
    if scoring:
        runs = scoring.summary.leaderboard
        return f"Scores of {runs[0].run if len(runs) == 1 else f'{len(runs):,} runs'}"
    return f"Calibration of {calibration.rater}" if calibration else ""


def _block(name: str, value: object) -> str:
    """Packed and in base 64, so that no text of an input is ever parsed as HTML."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    packed = gzip.compress(text.encode(errors="replace"), compresslevel=4, mtime=0)
    return f'<script type="text/plain" id="{name}">{base64.b64encode(packed).decode()}</script>'


@cache
def _joined(names: tuple[str, ...]) -> str:
    return "\n".join((ASSETS / name).read_text(encoding="utf-8") for name in names)


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
