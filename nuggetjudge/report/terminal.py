"""Plain output in which text from an input can never act as markup or a control code."""

import sys
import textwrap
import unicodedata
from collections.abc import Sequence

from rich.cells import cell_len

from nuggetjudge.records.calibration import Statistic


def inert(text: str) -> str:
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp") else c
        for c in text
    )


def show(*lines: str, error: bool = False) -> None:
    stream = sys.stderr if error else sys.stdout
    encoding = stream.encoding or "utf-8"
    for line in lines:
        print(inert(line).encode(encoding, "backslashreplace").decode(encoding), file=stream)
    stream.flush()


def paragraph(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        100,
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_long_words=False,
        break_on_hyphens=False,
    )


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Columns at their full width: a number is never cut or wrapped to fit a terminal."""
    cells = [[inert(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return [
        "  ".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)).rstrip()
        for row in cells
    ]


def with_interval(value: float | None, low: float | None, high: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.4f}" if low is None or high is None else f"{value:.4f} [{low:.2f}, {high:.2f}]"


def statistic(found: Statistic | None, sign: str = "") -> str:
    if found is None or found.value is None:
        return "-"
    interval = "" if found.low is None else f" [{found.low:{sign}.2f}, {found.high:{sign}.2f}]"
    return f"{found.value:{sign}.3f}{interval}"
