"""The steps of reading a report, in order."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from nuggetjudge.data.answers import corrections
from nuggetjudge.data.answers.markdown.anchors import place
from nuggetjudge.data.answers.markdown.inline import Mark
from nuggetjudge.data.answers.markdown.labels import states_fact
from nuggetjudge.data.answers.markdown.lines import Line, lines_of, unread_words, visible
from nuggetjudge.data.answers.markdown.lost_superscripts import unmarked_numbers
from nuggetjudge.data.answers.markdown.markers import Sources
from nuggetjudge.data.answers.markdown.source_lists import lend_addresses, split_sources
from nuggetjudge.data.answers.markdown.splitting import has_words, joins_anew
from nuggetjudge.data.answers.markdown.statements import Statement, Statements
from nuggetjudge.records.inputs import Citation, Sentence
from nuggetjudge.text.abbreviations import masked
from nuggetjudge.text.spans import sentences

_MARKUP = re.compile(
    r"[\0\n\r\ufeff\[【［<*_`~\\⁰¹²³⁴-⁹\ue200]|citeturn|://|&#?\w+;|^\W|^\d+[.)]\s"
)
_CLOSING_LINES = (
    re.compile(r"(?i)confidence(?: score| level)?: ?[~≈<>]? ?\d{1,3}(?:\.\d+)? ?%?\.?"),
    re.compile(r"(?i)exact answer:.{1,200}"),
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
    every_claim: bool = False,
) -> Report:
    """Markers resolve in the text's own list, then in `listed`, then among `known_ids`.

    `anchors` cite by start, end and source. `headings` keeps those that state a fact. So does
    `every_claim`, in a text that cites nothing, where it also keeps such entries of a source list.
    """
    text = _SURROGATE.sub("\ufffd", text)
    if not anchors and not listed and not _MARKUP.search(text.rstrip()) and masked(text) == text:
        plain = (" ".join(part.split()) for part in sentences(text) if has_words(part))
        return _finished(Report(tuple(Sentence(text=part) for part in plain), text))
    shown = visible(text)
    lines, entries, taken = split_sources(every_line := lines_of(shown))
    mended = [corrections.SOURCE_LISTS] if lend_addresses(entries, lines) else []
    sources = Sources(shown, entries, listed, known_ids)
    statements = Statements(shown, sources, unmarked_numbers(lines, entries))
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
    every_claim &= not any(mark.citations for found in statements.found for mark in found.marks)
    claims = [
        statement
        for statement in statements.found
        if not statement.heading
        or any(mark.citations for mark in statement.marks)
        or ((headings or every_claim) and states_fact(statement.text))
    ]
    # An answer that is nothing but a heading still says something.
    found = tuple(map(_sentence, claims or statements.found))
    if every_claim:
        titles = (entry.title for entry in entries if not entry.url)
        found += tuple(Sentence(text=title) for title in titles if states_fact(title.rstrip(".")))
    cited = {citation.docid for sentence in found for citation in sentence.citations}
    named = [*(entry.docid for entry in entries), *(docid for *_, docid in anchors)]
    if any(joins_anew(sentence.text) for sentence in found):
        mended.append(corrections.ABBREVIATIONS)
    report = Report(
        found,
        _without(text, shown, taken),
        statements.titles | {entry.docid: entry.title for entry in entries if entry.title},
        sources.markers,
        sources.unresolved,
        tuple(docid for docid in dict.fromkeys(named) if docid not in cited),
        unread_words(text, shown, every_line),
        tuple(mended),
    )
    return _finished(report)


def _finished(report: Report) -> Report:
    """BrowseComp's last lines repeat the answer and rate it, and so are no claims to cite."""
    kept = list(report.sentences)
    closing = list(_CLOSING_LINES)
    while len(kept) > 1 and not kept[-1].citations:
        line = next((pattern for pattern in closing if pattern.fullmatch(kept[-1].text)), None)
        if line is None:
            break
        closing.remove(line)
        kept.pop()
    if len(kept) == len(report.sentences):
        return report
    mended = (*report.corrections, corrections.CLOSING_LINES)
    return replace(report, sentences=tuple(kept), corrections=mended)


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
