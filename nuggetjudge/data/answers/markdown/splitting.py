"""Close the gaps that citations leave in a paragraph, and cut it into sentences."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from nuggetjudge.data.answers.markdown.inline import Mark, Paragraph
from nuggetjudge.data.answers.markdown.labels import POINTER
from nuggetjudge.text.abbreviations import masked, masked_by_list
from nuggetjudge.text.spans import sentences

_BETWEEN = re.compile(r"[ \t,;，；、|*]*(?:and |& )?")
_OPENING = re.compile(rf"([(（\[【<])[ *_]*(?:{POINTER}[:：]? *)?$")
_CLOSING = re.compile(r"[ *_]*(?:, (?:pp?\. ?)?[\d–-]+)?[)）\]】>]")
_INTRODUCED = re.compile(rf"(?:^|(?<=[.。!?！？\n]))[ *_]*{POINTER}[*_]*[:：][ *_]*$")
_AFTER_STOP = re.compile(r"[.!?。！？][\"”’)*_]* *$")
_ENDS_THERE = re.compile(r"[.。]? *(?:\n|$)| +[A-Z]")
_WRAPPED = re.compile(r"(?:,|\b(?:the|an?|of|in|and|to|by|for|with|from|that|on|at|as|is|was)) ?$")
_NEXT_SENTENCE = re.compile(r"(?P<stop>\.)?[*_]*(?P<gap> ) *[*_\"“„]*[A-ZÄÖÜ]")
_LEADS_ON = re.compile(r"\b(?:al|e\.g|i\.e|cf|vgl|vs|[Rr]efs?)\. *$")
_REACH = 40


def close_gaps(paragraph: Paragraph) -> None:
    """Hide what only cites, with the brackets, commas and "Source:" that go with it."""
    text = paragraph.text
    for group in _groups(paragraph):
        start, end = group[0].start, group[-1].end
        reach = max(start - _REACH, 0)
        opening, closing = _OPENING.search(text, reach, start), _CLOSING.match(text, end)
        cites = any(mark.citations for mark in group)
        if cites and opening and closing:
            spans = [(opening.start(), closing.end())]
        elif cites and (introduced := _INTRODUCED.search(text, reach, start)):
            spans = [(introduced.start(), end)]
        elif cites and _trails(text, group):
            spans = [(start, end)]
        elif any(mark.worded for mark in group):
            spans = [(mark.start, mark.end) for mark in group if not mark.worded]
        else:
            spans = [(start, end)]
        if spans and spans[0][0] <= start and spans[0][1] >= end:
            for mark in group:
                mark.worded = False
        for span in spans:
            _remove(paragraph, *span)
        if spans and spans[-1][1] >= end:
            _end_sentence(paragraph, *spans[-1])
    _unwrap(paragraph)


def _trails(text: str, group: list[Mark]) -> bool:
    """The links stand after a sentence, and are not a sentence with a stop of its own."""
    start, end = group[0].start, group[-1].end
    words = text[start:end].partition("](")[0]
    is_sentence = len(group) == 1 and group[0].worded and text[end : end + 1] == "."
    after = _AFTER_STOP.search(text, max(start - _REACH, 0), start)
    return bool(after and _ENDS_THERE.match(text, end)) and not (
        is_sentence and words.count(" ") > 2
    )


def _end_sentence(paragraph: Paragraph, start: int, end: int) -> None:
    """A citation next to a full stop shows that "vitamin D." or "the U.S." ends its sentence."""
    if following := _NEXT_SENTENCE.match(paragraph.text, end):
        before = paragraph.text[max(start - 8, 0) : start]
        if following["stop"] or (before.rstrip(" ")[-1:] == "." and not _LEADS_ON.search(before)):
            paragraph.shown[following.start("gap")] = "\n"


def _groups(paragraph: Paragraph) -> Iterator[list[Mark]]:
    group: list[Mark] = []
    for mark in paragraph.marks:
        if group and not _BETWEEN.fullmatch(paragraph.text, group[-1].end, mark.start):
            yield group
            group = []
        group.append(mark)
    if group:
        yield group


def _remove(paragraph: Paragraph, start: int, end: int) -> None:
    text = paragraph.text
    while start and text[start - 1] in " \t\xa0" and paragraph.shown[start - 1]:
        start -= 1
    before, after = text[start - 1 : start], text[end : end + 1]
    if before and before in ".。" and after and after in ".。":
        end += 1
    elif before and before in ":：,，" and after in ".。":
        start -= 1
    paragraph.hide(start, end, " " if after.isalnum() and max(before, after) < "\u2e80" else "")


def _unwrap(paragraph: Paragraph) -> None:
    """A line break ends a sentence, unless the lines were only wrapped to a width."""
    lines = paragraph.text.split("\n")
    at = -1
    for line, following in pairwise(lines):
        at += len(line) + 1
        following = following.lstrip()
        runs_on = following[:1].islower() and not re.match(r"\w[.)] |https?:", following)
        full = 60 <= len(line) <= 100 and line.rstrip()[-1:].isalpha() and following.endswith(".")
        wide = len(line) >= 30 and not line.endswith(("  ", "\\"))
        if _WRAPPED.search(line[-8:]) or (wide and (runs_on or full)):
            paragraph.shown[at] = paragraph.shown[at] and " "


def pieces(paragraph: Paragraph) -> Iterator[tuple[int, int, str]]:
    """Each sentence, after its start and end in the paragraph's text."""
    plain = "".join(paragraph.shown)
    ends = list(accumulate(map(len, paragraph.shown)))
    at = 0
    protected = masked(plain)
    for piece in sentences(protected):
        start = max(protected.find(piece, at), at)
        at = start + len(piece)
        sentence = plain[start:at]
        if has_words(sentence):
            yield (
                bisect_right(ends, start),
                bisect_right(ends, at - 1) + 1,
                " ".join(sentence.split()),
            )


def joins_anew(text: str) -> bool:
    """Whether release 1 ended a sentence at an abbreviation in it."""
    now, before = masked(text), masked_by_list(text)
    return now != before and len(sentences(now)) != len(sentences(before))


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))
