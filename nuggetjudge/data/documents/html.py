"""HTML, for documents on disk and for fetched pages."""

import re
from contextlib import suppress
from typing import TypeAlias

import webencodings
from lxml import etree, html

from nuggetjudge.data.documents.lines import (
    CONTROL_CHARACTERS,
    Converted,
    Line,
    cut,
    table_rows,
    under_headings,
)

Element: TypeAlias = html.HtmlElement
_UNSEEN = ("head", "script", "style", "noscript", "template", "svg", "select")
_BLOCKS = ("br", "article", "section", "header", "aside", "main", "summary", "figcaption", "button")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_STRUCK = ("del", "s", "strike")
_BREAK = "\u2029"
_HEADING_MARK = "\ue000"  # A private-use character, which carries a level through flattening.
_WIDEST_SPAN = 50
_HEADER_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)")
_DECLARED_CHARSET = re.compile(
    rb"<(?:meta|\?xml)[^>]{0,200}?(?:charset|encoding)\s*=\s*[\"']?([\w.:-]+)", re.I
)


def read_html(markup: str) -> Converted:
    """All visible text but navigation. A document has no clutter for an extractor to remove."""
    if (tree := parse_html(markup.replace(_HEADING_MARK, ""))) is None:
        return Converted(passages=())
    title = " ".join((tree.findtext("head/title") or "").split())[:200]
    etree.strip_elements(tree, *_UNSEEN, "nav", *_STRUCK, with_tail=False)
    etree.strip_tags(tree, "ins")
    _mark_superscripts(tree)
    for table in reversed([*tree.iter("table")]):  # Inner tables first.
        _flatten_table(table)
    for heading in [*tree.iter(*_HEADINGS)]:
        _replace(heading, [f"{_HEADING_MARK}{heading.tag[1]}{_text_of(heading)}"])
    lines = (
        Line(text[2:], int(text[1])) if text[0] == _HEADING_MARK else Line(text)
        for text in _lines(tree)
    )
    return Converted(passages=under_headings(cut(lines), title))


def decode(body: bytes, content_type: str = "") -> str:
    # Text that is valid UTF-8 beyond ASCII is hardly ever anything else, whatever it is called.
    if not body.isascii():
        with suppress(UnicodeDecodeError):
            return body.decode("utf-8-sig")
    header, declared = _HEADER_CHARSET.search(content_type), _DECLARED_CHARSET.search(body[:4096])
    labels = [header[1] if header else "", declared[1].decode() if declared else ""]
    if encoding := next(filter(None, map(webencodings.lookup, labels)), None):
        return str(webencodings.decode(body, encoding, errors="replace")[0])
    from charset_normalizer import from_bytes

    guesses = from_bytes(body)
    # Western text fits many code pages equally well, and is nearly always in this one.
    best = guesses.best()
    if best is None or any(
        "cp1252" in guess.could_be_from_charset and guess.chaos <= best.chaos for guess in guesses
    ):
        return body.decode("cp1252", errors="replace")
    return str(best)


def parse_html(markup: str) -> Element | None:
    if not markup.strip():
        return None
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    return etree.fromstring(CONTROL_CHARACTERS.sub("", markup).encode(), parser)


def visible_text(tree: Element) -> str:
    """A line for each block, without navigation and footer. It changes the tree."""
    etree.strip_elements(tree, *_UNSEEN, "nav", "footer", with_tail=False)
    return "\n".join(_lines(tree))


def _mark_superscripts(tree: Element) -> None:
    """Or €250 with footnote 2 would read as €2502, and a million as 106."""
    for raised in tree.iter("sup"):
        before = raised.xpath("string(preceding::text()[1])")
        if before[-1:].isdigit() and re.match(r"[-−]?\d", raised.text_content()):
            raised.text = f"^{raised.text or ''}"


def _lines(element: Element) -> list[str]:
    for block in element.iter(*html.defs.block_tags, *_BLOCKS):
        gap = " " if block.tag in ("td", "th") else _BREAK
        block.text, block.tail = gap + (block.text or ""), gap + (block.tail or "")
    lines = (" ".join(line.split()) for line in element.text_content().split(_BREAK))
    return [*filter(None, lines)]


def _text_of(element: Element) -> str:
    return " ".join(_lines(element))


def _replace(element: Element, lines: list[str]) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = "div", _BREAK.join(lines)


def _flatten_table(table: Element) -> None:
    rows = [row.xpath("td|th") for row in table.xpath("tr|*/tr")]
    rows = [cells for cells in rows if any(cell.text_content().strip() for cell in cells)]
    marked = next((n for n, cells in enumerate(rows) if not _is_header(cells)), min(len(rows), 1))
    # A table with headings in its cells lays out the page.
    if len(rows) < 2 or (not marked and table.xpath(".//h1|.//h2|.//h3")):
        return
    captions = [_text_of(caption) for caption in table.xpath("caption")]
    grid = _grid(rows)
    if marked > 1:
        width = max(map(len, grid[:marked]))
        columns = ([row[n] for row in grid[:marked] if n < len(row)] for n in range(width))
        grid[:marked] = [[" ".join(dict.fromkeys(column)).strip() for column in columns]]
    _replace(table, [*captions, *table_rows(grid, header_marked=marked > 0)])


def _is_header(cells: list[Element]) -> bool:
    """Its cells are marked as headers, or set in bold."""
    return all(
        cell.tag == "th"
        or cell.getparent().getparent().tag == "thead"
        or not "".join(cell.xpath(".//text()[not(ancestor::b or ancestor::strong)]")).strip()
        for cell in cells
    )


def _grid(rows: list[list[Element]]) -> list[list[str]]:
    """The cells by column. One that spans rows or columns stands in each."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while column in grid[number]:
                column += 1
            down, across = (_span(cell, name) for name in ("rowspan", "colspan"))
            spanned = dict.fromkeys(range(column, column + across), _text_of(cell))
            for row in grid[number : number + down]:
                row |= spanned
    return [[row.get(column, "") for column in range(max(row) + 1)] for row in grid]


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()[:4]
    return min(max(int(value), 1), _WIDEST_SPAN) if value.isdecimal() else 1
