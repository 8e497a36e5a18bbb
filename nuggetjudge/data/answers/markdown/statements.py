"""Turn paragraphs, list items and table rows into statements, and give each marker to one."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from nuggetjudge.data.answers.markdown.inline import Mark, Paragraph
from nuggetjudge.data.answers.markdown.labels import looks_like_label, names_sources
from nuggetjudge.data.answers.markdown.lines import Line
from nuggetjudge.data.answers.markdown.links import LINK
from nuggetjudge.data.answers.markdown.markers import Sources
from nuggetjudge.data.answers.markdown.splitting import close_gaps, has_words, pieces

_PIPE = re.compile(rf"\\.|`[^`]*+`|{LINK}|(?P<pipe>\|)")
_LONGEST_HEAD = 120
_MOST_HEAD_MARKS = 5


@dataclass(slots=True)
class Statement:
    start: int
    end: int
    text: str
    heading: bool = False
    marks: list[Mark] = field(default_factory=list)


class Statements:
    """All offsets are in the whole text."""

    def __init__(self, text: str, sources: Sources, unmarked: list[tuple[int, int, str]]) -> None:
        self._text, self._sources, self._unmarked = text, sources, unmarked
        self._columns: list[tuple[str, list[Mark]]] = []
        self._waiting: list[Mark] = []
        self._last_claim: Statement | None = None
        self.found: list[Statement] = []
        self.wrapped: list[Mark] = []
        self.titles: dict[str, str] = {}
        self.letters = bytearray(len(text))
        """1 for each letter or digit that is part of a statement."""

    def read(self, lines: list[Line]) -> None:
        for group, heading in _paragraphs(lines):
            line = group[0]
            if line.kind == "columns":
                self._columns = list(self._cells(line))
            elif line.kind == "row":
                self._row(line)
            else:
                text = [line.text]
                for before, after in pairwise(group):
                    gap = self._text[before.end : after.start]
                    text += [re.sub(r"[^\n]", " ", gap), after.text]
                self._prose("".join(text), line.start, heading)

    def _paragraph(self, text: str, offset: int) -> Paragraph:
        paragraph = Paragraph(text, offset, self._sources, self._unmarked)
        close_gaps(paragraph)
        for mark in (*paragraph.marks, *paragraph.wrapped):
            mark.start, mark.end = mark.start + offset, mark.end + offset
        self.letters[offset : offset + len(text)] = bytes(map(str.isalnum, paragraph.shown))
        self.wrapped += paragraph.wrapped
        for url, title in paragraph.titles.items():
            self.titles.setdefault(url, title)
        return paragraph

    def _prose(self, text: str, offset: int, heading: bool) -> None:
        paragraph = self._paragraph(text, offset)
        found = [Statement(offset + a, offset + b, words) for a, b, words in pieces(paragraph)]
        if heading and found:
            words = " ".join(statement.text for statement in found).lstrip("# ")
            found = [Statement(found[0].start, found[-1].end, words, heading=True)]
        if not found:
            self._give_back(paragraph.marks)
            return
        for mark in paragraph.marks:
            at = mark.end - 1 if mark.worded else mark.start
            index = bisect_right(found, at, key=lambda statement: statement.start) - 1
            if index + 1 < len(found) and (
                index < 0 or self._leads(mark, found[index], found[index + 1])
            ):
                index += 1
            found[index].marks.append(mark)
        self._add(found)

    def _leads(self, mark: Mark, before: Statement, after: Statement) -> bool:
        """The marker opens the next sentence, as on a new line or in "[1] shows that"."""
        if mark.start < before.end or after.start - before.end > 400:
            return False
        if "\n" in self._text[mark.end : after.start]:
            return False
        gap = self._text[before.end : mark.start]
        return "\n" in gap or (gap[:1] == " " and after.text.split()[0].islower())

    def _cells(self, line: Line) -> Iterator[tuple[str, list[Mark]]]:
        # The parser would cut a link at a pipe in its title, and drop the cells that this adds.
        pipes = [match.start() for match in _PIPE.finditer(line.text) if match["pipe"]]
        edges = [*([] if pipes[:1] == [0] else [-1]), *pipes, len(line.text)]
        for left, right in pairwise(edges):
            cell = self._paragraph(line.text[left + 1 : right], line.start + left + 1)
            yield " ".join("".join(cell.shown).split()), cell.marks

    def _row(self, line: Line) -> None:
        parts: list[str] = []
        marks: list[Mark] = []
        for column, (words, cell_marks) in enumerate(self._cells(line)):
            head, shared = self._columns[column] if column < len(self._columns) else ("", [])
            marks += cell_marks
            if words.strip("-–— "):
                parts.append(f"{head[:_LONGEST_HEAD].rstrip(':：')}: {words}" if head else words)
                marks += shared[:_MOST_HEAD_MARKS]
        if has_words(text := "; ".join(parts)):
            self._add([Statement(line.start, line.end, text, marks=marks)])
        else:
            self._give_back(marks)

    def _give_back(self, marks: list[Mark]) -> None:
        """Citations on a line of their own belong to the claim before them."""
        (self._last_claim.marks if self._last_claim else self._waiting).extend(marks)

    def _add(self, found: list[Statement]) -> None:
        self.found += found
        if not found[0].heading:
            found[0].marks += self._waiting
            self._waiting, self._last_claim = [], found[-1]


def _paragraphs(lines: list[Line]) -> Iterator[tuple[list[Line], bool]]:
    """Lines that are read together, and whether they are a heading."""
    group: list[Line] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if group and (line.block != group[0].block or line.item is not None):
            yield group, False
            group = []
        # A list item in bold is an answer, unless it heads further items.
        heads = following and (
            line.item is None or following.item is None or following.depth > line.depth
        )
        label = looks_like_label(line.text) or (line.item is None and names_sources(line.text))
        if line.kind == "heading" or (not group and heads and label):
            yield [line], True
        else:
            group.append(line)
    if group:
        yield group, False
