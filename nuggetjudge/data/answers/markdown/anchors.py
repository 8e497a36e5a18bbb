"""Put citations that are given as spans of the text on its statements."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from nuggetjudge.data.answers.markdown.inline import Mark
from nuggetjudge.data.answers.markdown.statements import Statement
from nuggetjudge.text.urls import page_of


def place(spans: Iterable[Mark], statements: list[Statement], letters: bytearray) -> None:
    claims = [statement for statement in statements if not statement.heading] or statements
    owned = sorted(
        ((mark, statement) for statement in statements for mark in statement.marks),
        key=lambda pair: pair[0].start,
    )
    for span in spans if claims else ():
        first = bisect_right(owned, span.start, key=lambda pair: pair[0].end)
        last = bisect_left(owned, span.end, key=lambda pair: pair[0].start)
        covered = owned[first:last] if span.start < span.end else []
        if covered and _covers_only(span, covered[0][0], letters):
            mark, owner = covered[0]
            stands_for = mark.link or all(citation.dangling for citation in mark.citations)
            if stands_for and covered[-1][0] is mark:
                mark.citations = []
            targets = [owner]
        else:
            targets = _overlapped(span, statements, letters) or [pair[1] for pair in covered[:1]]
        before = bisect_left(claims, span.start, key=lambda claim: claim.start) - 1
        for target in targets or [claims[max(before, 0)]]:
            target.marks.append(Mark(span.end - 1, span.end, span.citations))
        pages = {page_of(citation.docid) for citation in span.citations}
        for mark, _ in covered:
            if mark.link:
                mark.citations = [c for c in mark.citations if page_of(c.docid) not in pages]


def _covers_only(span: Mark, mark: Mark, letters: bytearray) -> bool:
    return letters.find(1, span.start, mark.start) < 0 and letters.find(1, mark.end, span.end) < 0


def _overlapped(span: Mark, statements: list[Statement], letters: bytearray) -> list[Statement]:
    first = bisect_right(statements, span.start, key=lambda statement: statement.end)
    last = bisect_left(statements, span.end, key=lambda statement: statement.start)
    found = [
        statement
        for statement in statements[first:last]
        if letters.find(1, max(span.start, statement.start), min(span.end, statement.end)) >= 0
    ]
    return [statement for statement in found if not statement.heading] or found
