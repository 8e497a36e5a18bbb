"""The spreadsheet that a person fills in."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from nuggetjudge.data.io.tables import TEXT_STAYS_TEXT
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.text.spans import windows

_CELL_CHARACTERS = 16_000  # Half of Excel's limit, which counts some characters twice.
_PLACE = ("run", "topic", "judge", "item", "content_hash")


@dataclass(frozen=True)
class SheetRow:
    judgment: Judgment
    question: str
    text: str


def labelling_sheet(rows: Sequence[SheetRow], rubric: Rubric) -> bytes:
    """The judge's verdict is absent and the run's name hidden, so that neither sways the label."""
    import xlsxwriter

    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, TEXT_STAYS_TEXT)
    wrapped, bold = (
        book.add_format({"text_wrap": True, "valign": "top"}),
        book.add_format({"bold": True}),
    )
    sheet, guide = book.add_worksheet("Labels"), book.add_worksheet("How to label")
    pieces = [windows(row.text, _CELL_CHARACTERS, overlap=0) for row in rows]
    more = [f"continued {number}" for number in range(1, max(map(len, pieces)))]
    sheet.write_row(0, 0, [*_PLACE, "label", "question", "claim", rubric.text_name, *more], bold)
    for number, (row, text) in enumerate(zip(rows, pieces, strict=True), 1):
        place = [getattr(row.judgment, name) for name in _PLACE]
        sheet.write_row(number, 0, [*place, None, row.question, row.judgment.claim, *text], wrapped)
    label = len(_PLACE)
    sheet.set_column(0, label - 1, options={"hidden": True})
    for offset, width in enumerate([10, 28, 40, 110, *[110] * len(more)]):
        sheet.set_column(label + offset, label + offset, width)
    choices = {"validate": "list", "source": [choice.name for choice in rubric.labels]}
    sheet.data_validation(1, label, len(rows), label, choices)
    sheet.freeze_panes(1, 0)
    meanings = [f"{choice.name}: {choice.meaning}" for choice in rubric.labels]
    order = "Work from the top, and skip no row: the order is random, so stopping early is fair."
    guide.set_column(0, 0, 120)
    guide.write_column(0, 0, [rubric.instructions, *meanings, order], wrapped)
    book.close()
    return content.getvalue()
