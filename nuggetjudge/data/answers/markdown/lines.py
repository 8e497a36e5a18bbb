"""The lines that hold prose, with their place in the text. markdown-it finds the blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Kind = Literal["text", "heading", "columns", "row"]

_HIDDEN = re.compile(
    r"<!--(?:(?!<!--).)*?-->"
    r"|<(think|thinking|script|style|pre)>(?:(?!<\1>).)*?</\1>"
    r'|<span style="display: ?none">(?:\[\^?[\d_]+\])*+</span>'  # Perplexity's unused sources.
    r"|^[ \t]*\$\$(?:(?!\$\$|\n\n).)+\$\$[ \t]*$"
    r"|^[ \t]*\\\[(?![\d,\s–-]+\\\])(?:(?!\\[\[\]]|\n\n).)+\\\][ \t]*$"
    r"|\A---[ ]?\n(?:[a-z_]+:[^\n]*\n)+---[ ]?$",
    re.DOTALL | re.MULTILINE,
)
_WRAPPER = re.compile(r"\A\s*(`{3,})(?:markdown|md)[ \t]*\n(.*)\n\1\s*\Z", re.DOTALL)
_PREFIX = re.compile(r"(?:[\s>]|[-*+]\s|\d{1,9}[.)]\s)*+")
_BULLET = re.compile(r"[•◦▪●·‣]\s*|\[[ xX]\]\s+")
_PROSE = re.compile(r"\w+ \w+ \w+.*[.!?](?: ?\[[\d, ]+\])*$|[。！？]| \[\d+\]\.?$")
_CODE = re.compile(r"[={};]|^#|^//")
_SOURCE = re.compile(r"(?:\[\d+\]|\d+\.) .*https?://")
_WORD = re.compile(r"[^\W\d_]{2,}")
_NO_CONTENT = re.compile(
    r"<(think|thinking)>(?:(?!<\1>).)*?</\1>|<span style=[^<>]{0,30}none\">|</span>|^ *`{3,}\w*$",
    re.DOTALL | re.MULTILINE,
)
_STOP = re.compile(r"[.!。！\]]$")


@dataclass(slots=True)
class Line:
    start: int
    """Where its text begins, after any bullet or quote mark."""
    text: str
    kind: Kind
    block: int
    """Shared by the lines of one paragraph."""
    item: str | None = None
    """The number of the list item that it opens, or "" for a bullet."""
    depth: int = 0
    """A heading's level, or how deep in lists it is."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Its inline tokens have no offsets, and it would swallow the definitions of sources.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 24}).enable("table")
    return parser.disable(["inline", "text_join", "reference"])


def unread_words(text: str, shown: str, lines: list[Line]) -> int:
    """How many words are in no line: those of code blocks, formulas and comments."""
    if len(shown.split()) == len(text.split()) and not re.search(
        "```|~~~|^(?:    |\t)", text, re.M
    ):
        return 0
    rest = _NO_CONTENT.sub("", text)
    return max(len(_WORD.findall(rest)) - sum(len(_WORD.findall(line.text)) for line in lines), 0)


def visible(text: str) -> str:
    """The text at the same length, with blanks for comments, formulas and odd line ends."""
    text = text.replace("\r\n", " \n").replace("\r", "\n")
    text = text.replace("\0", " ").replace("\ufeff", " ")
    if wrapped := _WRAPPER.match(text):
        text = ("\n" * wrapped.start(2) + wrapped[2]).ljust(len(text))
    return _HIDDEN.sub(_blank, text)


def _blank(hidden: re.Match[str]) -> str:
    blanks, start = re.sub(r".", " ", hidden[0]), hidden.start()
    # Blanks at the start of a line would make the rest of it indented code.
    opens_line = "\n" in blanks or hidden.string[start - 1 : start] in ("", "\n")
    goes_on = hidden.string[hidden.end() : hidden.end() + 2].strip(" ")[:1] not in ("", "\n")
    return blanks[:-1] + "\n" if opens_line and goes_on else blanks


def lines_of(text: str) -> list[Line]:
    rows = text.split("\n")
    starts = [0, *accumulate(len(row) + 1 for row in rows)]
    lines = []
    for number, content, line in _contents(text, rows):
        content = content.strip()
        if line.kind == "text" and (bullet := _BULLET.match(content)):
            content, line.item = content[bullet.end() :], line.item or ""
        if content:
            line.start, line.text = starts[number] + max(rows[number].rfind(content), 0), content
            lines.append(line)
    return sorted(lines, key=lambda line: line.start)


def _contents(text: str, rows: list[str]) -> Iterator[tuple[int, str, Line]]:
    tokens = _parser().parse(text)
    unread = set(range(len(rows)))
    item, depth = None, 0
    for block, token in enumerate(tokens):
        depth += {"list_item_open": 1, "list_item_close": -1}.get(token.type, 0)
        if token.type == "list_item_open":
            item = token.info
        if not token.map:
            continue
        first, last = token.map
        if token.type == "tr_open":
            kind: Kind = "columns" if tokens[block - 1].type == "thead_open" else "row"
            last += kind == "columns"
            yield first, rows[first].lstrip("> \t"), Line(0, "", kind, block)
        elif token.type in ("paragraph_open", "heading_open"):
            parts = tokens[block + 1].content.split("\n")
            # A rule straight under a paragraph would make all of it a heading.
            underlined = token.markup == "-" and (len(parts) > 1 or _STOP.search(parts[0]))
            heading = token.type == "heading_open" and not underlined
            for number, part in enumerate(parts, first):
                kind, level = ("heading", int(token.tag[1])) if heading else ("text", depth)
                yield number, part, Line(0, "", kind, block, item, level)
                item = None
        elif token.type == "code_block" or (token.type == "fence" and not token.info.strip()):
            fenced = token.type == "fence"
            parts = [part.strip() for part in token.content.split("\n")]
            if not _is_code(parts, fenced):
                unread.difference_update([first, last - 1] if fenced else [])
                continue
        elif token.type not in ("fence", "hr"):
            continue
        unread.difference_update(range(first, last))
    # What is left is indented prose, or nested deeper than the parser goes.
    block = len(tokens)
    for number in sorted(unread):
        prefix = _PREFIX.match(rows[number])
        assert prefix
        mark = prefix[0].strip("> \t")
        content = rows[number][prefix.end() :]
        block += bool(mark) or not content or number - 1 not in unread
        item = mark.strip("-*+.) ") if mark else None
        yield number, content, Line(0, "", "heading" if content[:1] == "#" else "text", block, item)


def _is_code(parts: list[str], fenced: bool) -> bool:
    if fenced:
        return not all(_SOURCE.match(part) for part in parts if part)
    return not any(
        _SOURCE.match(part) or (_PROSE.search(part[-200:]) and not _CODE.search(part))
        for part in parts
    )
