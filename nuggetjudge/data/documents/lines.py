"""What every format is converted to, and how that is cut into passages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from nuggetjudge.records.base import Record
from nuggetjudge.text.spans import windows

PASSAGE_CHARACTERS = 1500
_SHORTEST_SECTION = 400
_LONGEST_LABEL = 120
CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\ud800-\udfff]")


class Unreadable(Exception):
    """A document gives no text. The message is the cause."""


class Line(NamedTuple):
    """A heading, a paragraph or a table's row."""

    text: str
    level: int = 0
    """A heading's depth from 1, and 0 for anything else."""


class Converted(Record):
    passages: tuple[tuple[str, str], ...]
    """Each as the headings that it stands under, and its text."""
    note: str = ""
    """What part of the document was not read."""


def table_rows(rows: Sequence[Sequence[str]], header_marked: bool) -> list[str]:
    """A line for each row, which repeats the header so that the row makes sense alone.

    Many tables do not mark their header, and many of two columns have none. Their first row is
    therefore kept, and is quoted in a way that stays true if it is no header.
    """
    header, *body = rows
    labels = [cell[:_LONGEST_LABEL] for cell in header]
    if len(header) < 2 or not body or not (header_marked or could_be_header(header)):
        return [_row((), row) for row in rows]
    if len(header) == 2 and not header_marked:
        return [
            _row((), header),
            *(f"{_row((), row)[:-1]} ({_row((), labels)[:-1]})." for row in body),
        ]
    return [_row((), header) if not header_marked else "", *(_row(labels, row) for row in body)]


def could_be_header(cells: Sequence[str]) -> bool:
    """It holds short names or years, and no other number."""
    return not any(
        len(cell) > _LONGEST_LABEL or re.match(r"\W*(?!(?:19|20)\d\d\b)\d", cell) for cell in cells
    )


def _row(labels: Sequence[str], cells: Sequence[str]) -> str:
    pairs = zip_longest(labels, cells, fillvalue="")
    parts = [f"{label.rstrip(':')}: {cell}" if label else cell for label, cell in pairs if cell]
    joint = ": " if len(cells) == 2 and not labels else "; "
    return joint.join(part.rstrip(":") for part in parts).rstrip(".") + "." if parts else ""


def cut(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Group lines into passages, which start at a heading where that leaves none too short."""
    group: list[Line] = []
    size = 0
    for text, level in lines:
        for piece in windows(CONTROL_CHARACTERS.sub("", text), PASSAGE_CHARACTERS, overlap=0):
            if not (piece := piece.strip()):
                continue
            full = size + len(piece) > PASSAGE_CHARACTERS or (level and size >= _SHORTEST_SECTION)
            if full and size:
                yield group
                group, size = [], 0
            group.append(Line(f"{'#' * level} {piece}" if level else piece, level))
            size += 0 if level else len(piece)
    if group:
        yield group


def under_headings(groups: Iterable[list[Line]], title: str = "") -> tuple[tuple[str, str], ...]:
    """Give each passage the headings above it. One that ends a passage moves on to its text."""
    groups = [*groups]
    path = {0: title} if title else {}
    passages = []
    for number, group in enumerate(groups):
        filled = [index for index, line in enumerate(group) if line.text.strip()]
        body = [index for index in filled if not group[index].level]
        if body and number + 1 < len(groups):
            groups[number + 1] = [*group[body[-1] + 1 :], *groups[number + 1]]
            group = group[: body[-1] + 1]
        opening = group[filled[0]].level if filled else 0
        above = [text for level, text in sorted(path.items()) if not opening or level < opening]
        text = "\n".join(line.text for line in group).strip()
        passages.append((" > ".join(dict.fromkeys(above)), text))
        for line in group:
            if line.level:
                path = {level: text for level, text in path.items() if level < line.level}
                path[line.level] = line.text.split("\n")[0].strip("# ")[:_LONGEST_LABEL]
    return tuple(passages)
