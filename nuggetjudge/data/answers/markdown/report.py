"""The steps of reading a report, in order."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from nuggetjudge.data.answers.markdown.anchors import place
from nuggetjudge.data.answers.markdown.bare import bare_numbers
from nuggetjudge.data.answers.markdown.inline import Mark
from nuggetjudge.data.answers.markdown.labels import states_fact
from nuggetjudge.data.answers.markdown.lines import Line, lines_of, visible
from nuggetjudge.data.answers.markdown.markers import Sources
from nuggetjudge.data.answers.markdown.prose import has_words
from nuggetjudge.data.answers.markdown.sources import split_sources
from nuggetjudge.data.answers.markdown.statements import Statement, Statements
from nuggetjudge.data.answers.markdown.stops import masked
from nuggetjudge.records.inputs import Citation, Sentence
from nuggetjudge.text.spans import sentences

_MARKUP = re.compile(
    r"[\0\n\r\ufeff\[【［<*_`~\\⁰¹²³⁴-⁹\ue200]|citeturn|://|&#?\w+;|^\W|^\d+[.)]\s"
)
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Report:
    sentences: tuple[Sentence, ...]
    body: str
    """The text as written, without its source lists."""
    titles: dict[str, str] = field(default_factory=dict)
    markers: int = 0
    """Numeric markers, with a range counted by its numbers."""
    unresolved: int = 0
    uncited: tuple[str, ...] = ()
    """Sources that the text lists and no sentence cites."""
    unread_words: int = 0
    """In code blocks, formulas and comments."""
    corrections: tuple[str, ...] = ()


def read_report(
    text: str,
    listed: Sequence[str] = (),
    known_ids: Collection[str] = (),
    anchors: Sequence[tuple[int, int, str]] = (),
    *,
    headings: bool = False,
) -> Report:
    """Markers resolve in the text's own list, then in `listed`, then among `known_ids`.

    `anchors` cite by start, end and source. `headings` keeps those that state a fact.
    """
    text = _SURROGATE.sub("\ufffd", text)
    if not anchors and not listed and not _MARKUP.search(text.rstrip()) and masked(text) == text:
        plain = (" ".join(part.split()) for part in sentences(text) if has_words(part))
        return Report(tuple(Sentence(text=part) for part in plain), text)
    shown = visible(text)
    lines, entries, taken = split_sources(lines_of(shown))
    sources = Sources(shown, entries, listed, known_ids)
    statements = Statements(shown, sources, bare_numbers(lines, entries))
    statements.read(lines)
    listing = bytearray(len(text) + 1)
    for line in taken:
        listing[line.start : line.end] = b"\1" * len(line.text)
    spans = [
        Mark(at := min(max(start, 0), len(text)), max(at, end), [Citation(docid=docid)])
        for start, end, docid in anchors
    ]
    in_prose = [span for span in spans if not listing[span.start]]
    place([*statements.wrapped, *in_prose], statements.found, statements.letters)
    claims = [
        statement
        for statement in statements.found
        if not statement.heading
        or any(mark.citations for mark in statement.marks)
        or (headings and states_fact(statement.text))
    ]
    # An answer that is nothing but a heading still says something.
    found = tuple(map(_sentence, claims or statements.found))
    cited = {citation.docid for sentence in found for citation in sentence.citations}
    named = [*(entry.docid for entry in entries), *(docid for *_, docid in anchors)]
    return Report(
        found,
        _without(text, shown, taken),
        statements.titles | {entry.docid: entry.title for entry in entries if entry.title},
        sources.markers,
        sources.unresolved,
        tuple(docid for docid in dict.fromkeys(named) if docid not in cited),
    )


def _sentence(statement: Statement) -> Sentence:
    marks = sorted(statement.marks, key=lambda mark: mark.start)
    citations = {citation.docid: citation for mark in marks for citation in mark.citations}
    return Sentence(text=statement.text, citations=tuple(citations.values()))


def _without(text: str, shown: str, taken: list[Line]) -> str:
    kept, at = [], 0
    for line in sorted(taken, key=lambda line: line.start):
        between = text[at : shown.rfind("\n", 0, line.start) + 1]
        if not at or has_words(between):
            kept.append(between)
        at = shown.find("\n", line.end) + 1 or len(text)
    return "".join([*kept, text[at:]]).rstrip() if taken else text
