"""Read a final answer's layout: its sentences, list items, table rows and headings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile

from nuggetjudge.engines.matching.cues import ASIDE, TITLE, only_considers, rejects
from nuggetjudge.engines.matching.finder import Finder
from nuggetjudge.text.final_answer import BULLET
from nuggetjudge.text.lists import is_name
from nuggetjudge.text.spans import sentences

_NO_CELL = re.compile(r"\W*(?:no|false|fails?)\W*", re.IGNORECASE)
_VERDICT_COLUMN = re.compile(r"qualif|meet|match|includ|eligib|satisf|criteria|\?", re.IGNORECASE)
_NOISE = re.compile(
    r"\]\([^()\s]{0,500}\)|\[\^?\d{1,3}(?:[,-] ?\d{1,3}){0,20}\]|【[^】]{0,40}】|https?://\S+"
    r"|[*`\[]|\b_{1,3}|_{1,3}\b"
)
_HEADING = re.compile(r"\s{0,3}(#{1,6}) +(?:\d+[.)] )?(.+)|(\*\*)(?:\d+[.)] )?([^*]+)\*\*:?\s*$")
_LABEL = re.compile(r"\**([A-Za-z][A-Za-z ]{0,24}?) ?#?\d{0,3}\**:\** +(?=\S)")
_NUMBER_IN_LINE = re.compile(r"(?:^|(?<=\s))\(?(\d{1,3})[.)] ")
_SHOUTED = re.compile(
    r"\b(AND|OR|THE|IS|ARE|NOT|ALL|BOTH|THAT|MEETS?|MET|QUALIF\w+|CRITERIA|ANSWERS?)\b"
)


@dataclass(frozen=True)
class Statement:
    text: str
    """Without markup and citations."""
    source: str
    group: str | None = None
    """The list that it is an item of, if any. An item puts forward one thing."""
    heading: str = ""
    rejected: bool = False
    """The heading or the column that it stands under rejects it."""

    @property
    def listed(self) -> bool:
        return self.group is not None


class Layout:
    def __init__(self, answer: str, question: str, finder: Finder) -> None:
        self._question, self._finder = question, finder
        self._lines = [part for line in answer.splitlines() for part in _unfolded(line)]
        labels = (_LABEL.match(_without_bullet(line)) for line in self._lines)
        self._labels = Counter(label[1].casefold() for label in labels if label)
        self._heading, self._lists = "", 0
        self._indent: int | None = None

    def statements(self) -> Iterator[Statement]:
        for is_table, run in groupby(self._lines, _is_row):
            lines = list(run)
            if is_table and (len(lines) > 1 or lines[0].lstrip().startswith("|")):
                yield from self._table(lines)
            else:
                for index in range(len(lines)):
                    yield from self._line(lines, index)

    def _made(self, source: str, group: str | None, text: str = "", no: bool = False) -> Statement:
        text = " ".join(_NOISE.sub("", text or source).split())
        if text.isupper() and len(_SHOUTED.findall(text)) > 1:
            text = _SHOUTED.sub(lambda word: word[0].lower(), text)
        heading = self._heading if group or len(text.split()) < 9 else ""
        refused = rejects(heading, self._question) or bool(group and ASIDE.match(heading))
        return Statement(text, source.strip(), group, heading, no or refused)

    def _start(self, heading: str) -> None:
        self._heading, self._indent = _NOISE.sub("", heading).strip(), None
        self._lists += 1

    def _line(self, lines: Sequence[str], index: int) -> Iterator[Statement]:
        line, depth = lines[index], _depth(lines[index])
        item = _without_bullet(line)
        if self._indent is not None and depth > self._indent + 1:
            return  # Detail under an item.
        if ASIDE.match(item) and _LABEL.match(item):
            return
        label = _LABEL.match(item)
        if label and self._labels[label[1].casefold()] > 1 and not self._finder.mentions(label[0]):
            yield self._made(item[label.end() :], f"label {label[1].casefold()}")
        elif BULLET.match(line):
            self._indent = depth
            if self._is_subheading(item, line, lines[index + 1 : index + 50]):
                self._start(item)
            else:
                yield self._made(item, f"list {self._lists}")
        elif heading := _HEADING.match(line):
            title = heading[2] or heading[4]
            self._start("")
            if not TITLE.fullmatch(title.strip("*: ")) and not rejects(title, self._question):
                named = is_name(title) and not re.search(r",| and ", title)
                yield self._made(title, f"heading {heading[1] or heading[3]}" if named else None)
            self._start(title)
        else:
            yield from self._prose(line, index + 1 < len(lines) or line is not self._lines[-1])

    def _is_subheading(self, item: str, line: str, following: Sequence[str]) -> bool:
        """An item such as "Europe:", under which the answers stand."""
        if not item.rstrip("*_ ").endswith(":") or self._finder.mentions(item):
            return False
        marks = "-*•+".replace(line[0], "") if line[0] in "-*•+" else ""  # Nesting by mark alone.
        under = takewhile(
            lambda other: _depth(other) > _depth(line) or other[0] in marks, following
        )
        starts = (self._finder.mentions(_without_bullet(other))[:1] for other in under)
        return rejects(item, self._question) or any(own and own[0].start < 3 for own in starts)

    def _prose(self, line: str, more_follows: bool) -> Iterator[Statement]:
        own = self._sentences(line)
        introduces = more_follows and line.rstrip("*_ ").endswith(":")
        if introduces or len(own) > 1 or self._indent is not None:
            self._start("")
        for sentence in own[:-1] if introduces and not self._finder.mentions(own[-1]) else own:
            yield self._made(sentence, None)
        if introduces or only_considers(own[-1], self._question):
            self._start(own[-1])

    def _sentences(self, line: str) -> list[str]:
        """The full stop inside a gold part, as in "Dem. Rep.", ends no sentence."""
        if len(split := sentences(line)) < 2:
            return split
        inside = {
            place for own in self._finder.mentions(line) for place in range(own.start, own.end)
        }
        joined, start, end = [], 0, 0
        for sentence in split:
            end = line.index(sentence, end) + len(sentence)
            if end not in inside:
                joined.append(line[start:end].strip())
                start = end
        return joined

    def _table(self, lines: Sequence[str]) -> Iterator[Statement]:
        """The column that names most gold parts holds the answers."""
        header = _cells(lines[0]) if len(lines) > 1 and _is_rule(lines[1]) else []
        rows = [(line, _cells(line)) for line in lines[bool(header) :] if not _is_rule(line)]
        named: Counter[int] = Counter()
        for _, cells in rows:
            named.update(n for n, cell in enumerate(cells) if self._finder.mentions(cell))
        numbered = all(re.fullmatch(r"\d{1,3}\.?", cells[0]) and cells[1:] for _, cells in rows)
        column = named.most_common(1)[0][0] if named else int(numbered)
        for line, cells in rows:
            pairs = zip(header, cells, strict=False)
            no = any(
                _VERDICT_COLUMN.search(name) and _NO_CELL.fullmatch(cell) for name, cell in pairs
            )
            text = " | ".join(cells[column:] or cells)
            yield self._made(line, f"table {self._lists}", text or "|", no)
        self._start("")


def _unfolded(line: str) -> list[str]:
    """A numbered list that is written on one line, as lines. Nothing for a line without words."""
    marks = list(_NUMBER_IN_LINE.finditer(line))
    if len(marks) > 1 and [int(mark[1]) for mark in marks] == list(range(1, len(marks) + 1)):
        cuts = [0, *(mark.start(1) for mark in marks), len(line)]
        pieces = (line[start:end].rstrip("(,; ") for start, end in pairwise(cuts))
        return [piece for piece in pieces if piece.strip()]
    return [line] if line.strip() and not re.fullmatch(r"[\s=_*-]+", line) else []


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _without_bullet(line: str) -> str:
    return line[bullet.end() :] if (bullet := BULLET.match(line)) else line.strip()


def _is_row(line: str) -> bool:
    return "|" in line and not BULLET.match(line)


def _is_rule(line: str) -> bool:
    return not line.strip("|:=- \t")


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split("|")]
