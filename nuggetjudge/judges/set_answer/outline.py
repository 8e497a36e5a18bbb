"""A response as passages: its sentences, lists and tables, each with what introduces it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from textwrap import dedent

from nuggetjudge.data.answers.markdown.inline import Paragraph
from nuggetjudge.data.answers.markdown.lines import Line, lines_of, visible
from nuggetjudge.data.answers.markdown.markers import Sources
from nuggetjudge.data.answers.markdown.source_lists import split_sources
from nuggetjudge.data.answers.markdown.splitting import close_gaps, pieces
from nuggetjudge.judges.set_answer import cues
from nuggetjudge.text.final_answer import marked_answer

_BOLD = re.compile(r"(\*\*|__)(.+?)\1")
_MARKUP = {
    "bold": _BOLD,
    "italic": re.compile(r"(?<!\*)(\*)([^*]+)\*(?!\*)"),
    "struck": re.compile(r"(~~)(.+?)\1"),
    "linked": re.compile(r"(\[)([^\[\]]+)\]\(http"),
}
_NUMBERED = re.compile(r"(?:^|(?<=\s))\(?(\d{1,3})[.)] ")
_VERB = re.compile(r"\b(?:is|are|was|were|ha[sd]|have|I|qualif\w+|meets?|met)\b")
_RUNS_ON = re.compile(r"\bNo\.\0\d|(?:^|\. )[A-Z]\.\0[A-Z]|\b[A-Z]\.\0[A-Z]\.")
_IGNORED = re.compile(r"^ *```\w* *$|^[* ]*Confidence[* ]*:.*$", re.MULTILINE)
_REWRITTEN = {
    re.compile(r"\$?\\[dt]?frac\{(\d+)\}\{(\d+)\}\$?"): r"\1/\2",
    re.compile(r"(?<=[a-z])_(?=[A-Z])"): " / ",
}
_SHORT_LINE, _REACH = 12, 1000


@dataclass(eq=False)
class Entry:
    """A sentence, a list's item or a table's row."""

    text: str
    """Without markup and citations. A row's cells are joined by ` | `."""
    source: str
    """As the response writes it."""
    marked: dict[str, list[str]]
    """The stretches that are `bold`, `italic`, `struck` or `linked`."""
    details: str = ""
    """The lines nested under an item."""

    @classmethod
    def of(cls, text: str, line: str, start: int, end: int) -> "Entry":
        for written, meant in _REWRITTEN.items():
            text = written.sub(meant, text)
        # Markup may open before the sentence does.
        reach = max(start - _REACH, 0), end + _REACH
        marked = {
            name: [
                match[2].replace("*", "")
                for match in markup.finditer(line, *reach)
                if match.start() < end and start < match.end()
            ]
            for name, markup in _MARKUP.items()
        }
        return cls(text, line[start:end], marked)

    def shows(self, text: str, markup: str = "bold") -> bool:
        name = text.partition(" (")[0]
        return any(name in s or text.startswith(s) for s in self.marked[markup])


@dataclass(eq=False)
class Passage:
    entries: list[Entry] = field(default_factory=list)
    listed: bool = False
    lead: str = ""
    """The sentence, label or item that introduces it."""
    heading: str = ""
    columns: list[str] = field(default_factory=list)
    titles: bool = False
    """Its entries are the headings of one level, since each may name an answer."""
    parent: "Passage | None" = None
    """The list that it is nested in."""


def outline(response: str) -> list[Passage]:
    if "\\boxed{" in response or "</answer>" in response:  # These leave no doubt.
        response = marked_answer(response) or response
    text = visible(_IGNORED.sub("", dedent(response)))
    lines = split_sources(lines_of(text))[0] or [Line(0, text.strip(), "text", 0)]
    sources = Sources(text, [], (), ())
    reader = _Reader()
    lines = list(chain.from_iterable(map(_unfolded, lines)))
    for line, following in zip_longest(lines, lines[1:]):
        paragraph = Paragraph(line.text, line.start, sources, [])
        close_gaps(paragraph)
        found = list(_sentences(line, paragraph))
        if plain := " ".join("".join(paragraph.shown).split()):
            reader.add(
                line, Entry.of(plain.strip("|# "), line.text, 0, len(line.text)), found, following
            )
    return [passage for passage in reader.passages if passage.entries]


def _sentences(line: Line, paragraph: Paragraph) -> Iterator[Entry]:
    """An initial ends none, and nor does the "No." before a number."""
    spans: list[tuple[int, int, str]] = []
    for start, end, words in pieces(paragraph):
        if spans and _RUNS_ON.search(f"{spans[-1][2][-5:]}\0{words[:3]}"):
            start, _, before = spans.pop()
            words = f"{before} {words}"
        spans.append((start, end, words))
    return (Entry.of(words, line.text, start, end) for start, end, words in spans)


def _unfolded(line: Line) -> Iterator[Line]:
    """A numbered list that is written on one line, as a line for each item."""
    marks = list(_NUMBERED.finditer(line.text))
    first = 2 if line.item == "1" else 1
    if len(marks) < 3 - first or any(int(m[1]) != n for n, m in enumerate(marks, first)):
        yield line
        return
    yield Line(line.start, line.text[: marks[0].start()], "text", line.block, line.item, line.depth)
    for mark, end in zip(marks, [*(m.start() for m in marks[1:]), None], strict=True):
        item = line.text[mark.end() : end].rstrip(",; ")
        yield Line(line.start + mark.end(), item, "text", line.block, mark[1], max(line.depth, 1))


class _Reader:
    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self._lead = self._heading = self._said = ""
        self._bulleted, self._block = False, -1
        self._lists: list[Passage] = []
        """The open lists, from the outermost."""
        self._titles: dict[int, Passage] = {}

    def add(self, line: Line, entry: Entry, sentences: list[Entry], following: Line | None) -> None:
        introduces = entry.text.endswith((":", "："))
        # After a colon a bold line is an answer, unless it heads a list.
        may_head = not self._lead or bool(following and following.item is not None)
        bold_line = bool(_BOLD.fullmatch(line.text)) and may_head and not line.depth
        terse = len(entry.text.split()) <= _SHORT_LINE and not _VERB.search(entry.text)
        # "Answer: Peru" is a sentence, though "Answer" alone is a heading.
        terse = terse and bool(cues.MARKS.fullmatch(entry.text) or not cues.MARKS.match(entry.text))
        if line.kind == "columns":
            self._lists, self._bulleted = [self._open(listed=True)], False
            self._lists[0].columns = re.split(r" ?\| ?", entry.text)
        elif line.item is not None or line.kind == "row":
            self._item(entry, max(line.depth, 1), bulleted=line.kind != "row")
        elif (
            line.kind == "text"
            and line.depth
            and self._in_an_item
            and not (introduces and line.block == self._block)
        ):
            self._lists[-1].entries[-1].details += f"\n{entry.text}"
        elif line.kind == "heading" or (bold_line and terse and entry.text[-1] != "."):
            self._title(entry, line.depth or 7)
        elif terse and len(sentences) == 1 and not introduces and not entry.text.endswith("."):
            self._item(entry, 1, bulleted=False)
        else:
            self._lists = []
            for sentence in sentences:
                self._open().entries.append(sentence)
            self._lead = sentences[-1].text if introduces and sentences else ""
            self._said = sentences[-1].text if sentences else ""
        self._block = line.block

    @property
    def _in_an_item(self) -> bool:
        return bool(self._lists and self._lists[-1].entries)

    def _open(self, listed: bool = False) -> Passage:
        lead = self._lead or self._said * listed
        passage = Passage(listed=listed, lead=lead, heading=self._heading)
        self.passages.append(passage)
        self._lead = self._said = ""
        return passage

    def _item(self, entry: Entry, depth: int, bulleted: bool) -> None:
        if self._lists and bulleted != self._bulleted:
            self._lists = []
        self._bulleted = bulleted
        del self._lists[depth:]
        if len(self._lists) < depth:
            if parent := self._lists[-1] if self._in_an_item else None:
                self._lead = parent.entries[-1].text
            self._lists.append(self._open(listed=True))
            self._lists[-1].parent = parent
        for outer in self._lists[:-1]:
            outer.entries[-1].details += f"\n{entry.text}"
        self._lists[-1].entries.append(entry)

    def _title(self, entry: Entry, level: int) -> None:
        self._titles = {depth: titles for depth, titles in self._titles.items() if depth <= level}
        if level not in self._titles:
            above = self._titles[max(self._titles)].entries[-1].text if self._titles else ""
            self._heading = above
            self._titles[level] = self._open(listed=True)
            self._titles[level].titles = True
        self._titles[level].entries.append(entry)
        self._lists, self._lead, self._said, self._heading = [], "", "", entry.text
