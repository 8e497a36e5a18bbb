"""The same headings, paragraphs and tables, for the terminal or as Markdown."""

import re
from collections.abc import Sequence
from html import escape

from nuggetjudge.report.terminal import inert, paragraph, table


class Terminal:
    def heading(self, text: str) -> list[str]:
        return ["", text, "=" * min(len(text), 100)]

    def text(self, text: str) -> list[str]:
        return ["", *paragraph(text)]

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
        return ["", *table(header, rows)]

    def details(self, title: str, lines: list[str]) -> list[str]:
        return ["", f"{title}:", *lines]

    def code(self, line: str) -> list[str]:
        return ["", f"    {inert(line)}"]


class Markdown(Terminal):
    def heading(self, text: str) -> list[str]:
        return ["", f"### {_escaped(text)}"]

    def text(self, text: str) -> list[str]:
        return ["", _escaped(text)]

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
        cells = [[*map(_escaped, row)] for row in (header, *rows)]
        cells.insert(1, ["---"] * len(header))
        return ["", *(f"| {' | '.join(row)} |" for row in cells)]

    def details(self, title: str, lines: list[str]) -> list[str]:
        return ["", f"<details><summary>{escape(inert(title))}</summary>", *lines, "", "</details>"]


def _escaped(text: str) -> str:
    """No markup, link or mention. An underscore inside a word is none."""
    text = re.sub(r"[\\`*|\[\]~$]|(?<!\w)_|_(?![^\W_])", r"\\\g<0>", inert(text))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"(?<=[@#])(?=\w)|(?<=:)(?=//)|(?<=www)(?=\.)", "&#8203;", text)


def shortened(text: str, most: int = 70) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 3]}..."
