"""Markdown and plain text.

Stored qrels and nuggets name these passages by number, so the cuts must never move: they depend
on the raw text alone, and headings and tables are attended to afterwards.
"""

import re
from bisect import bisect_right
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

from nuggetjudge.data.documents.lines import (
    PASSAGE_CHARACTERS,
    Converted,
    Line,
    table_rows,
    under_headings,
)
from nuggetjudge.text.spans import windows

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_WITHDRAWN = re.compile(r"(```.*?```|`[^`\n]+`)|<!--.{0,20000}?-->|~~[^~\s][^~\n]*~~ ?", re.DOTALL)
"""Comments and struck text. Code is matched first, so that it stays as it is."""
_BLANK = "\ue000"  # A private-use character, which keeps the place of what is withdrawn.


def read_markdown(text: str) -> Converted:
    text = text.strip()
    ends = [*accumulate(map(len, windows(text, PASSAGE_CHARACTERS, overlap=0)))]
    groups: list[list[Line]] = [[] for _ in ends]
    text = _WITHDRAWN.sub(lambda found: found[1] or re.sub(".", _BLANK, found[0]), text)
    raw_lines = text.split("\n")
    replaced = _headings_and_rows(text, raw_lines)
    start = 0
    for number, raw in enumerate(raw_lines):
        end, place = start + len(raw), min(bisect_right(ends, start), len(ends) - 1)
        if number in replaced:
            groups[place] += filter(None, [replaced[number]])
        else:
            while ends[place] < end:
                groups[place].append(Line(text[start : ends[place]]))
                start, place = ends[place], place + 1
            groups[place].append(Line(text[start:end]))
        start = end + 1
    shown = ([line._replace(text=line.text.replace(_BLANK, "")) for line in g] for g in groups)
    return Converted(passages=under_headings(shown))


def _headings_and_rows(text: str, raw_lines: list[str]) -> dict[int, Line | None]:
    """What stands for each line of a heading or a table, by the line's number."""
    replaced: dict[int, Line | None] = {}
    rows: dict[int, list[str]] = {}
    cells: list[str] = []
    for token in _parser().parse(text):
        first, last = token.map or (0, 0)
        if token.type == "heading_open" and last - first <= 2:
            replaced |= dict.fromkeys(range(first, last))
            replaced[first] = Line("\n".join(raw_lines[first:last]), int(token.tag[1]))
        elif token.type == "table_open":
            replaced |= dict.fromkeys(range(first, last))
        elif token.type == "tr_open":
            cells = rows[first] = []
        elif token.type == "inline" and rows:
            cells.append(token.content.strip("* "))
        elif token.type == "table_close":
            written = table_rows([*rows.values()], header_marked=True)
            replaced |= {at: Line(row) for at, row in zip(rows, written, strict=True) if row}
            rows = {}
    return replaced


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
