"""Gemini's exports lose their superscripts, which leaves citations as bare numbers in the prose."""

import re

from nuggetjudge.data.answers.markdown.lines import Line
from nuggetjudge.data.answers.markdown.source_lists import Entry

# "claim 4." and "claim 4, and", or "claim.4 Next". A real number before a stop is written "4\.".
_BEFORE_STOP = (
    r"(?<=[^\s|\\]) (?P<spaced>[1-9]\d{0,2})(?=[.;:](?:\s|$)|, (?!\d)|[。，；]| *\||\s*$)"
)
_AFTER_STOP = (
    r"(?:(?<=[^\d\s][.,;:!?])|(?<=[。，；”])|(?<=\d{4}\.)|(?<=\.[\"*)]))"
    r"(?P<glued>[1-9]\d{0,2})(?=\s|$|[^\x00-\x7f])"
)
_CANDIDATE = re.compile(f"{_BEFORE_STOP}|{_AFTER_STOP}")
_TAKES_NUMBER = re.compile(
    r"(?:\b(?:of|to|at|by|in|on|from|than|after|before|about|around|over|under|only|just|all|the"
    r"|and|or|is|are|was|were|be|between|approximately|nearly|reach(?:ed|es)|aged?|equals?|scored"
    r"|table|figure|fig|section|chapter|step|phase|stage|type|level|grade|version|page|part|no|vol"
    r"|number|option|strategy|tier|class|day|week|article|rule|top|group|p|pp|v|eq|january|february"
    r"|march|april|may|june|july|august|september|october|november|december)\.?"
    r"|[=<>+×/$€£~–—,:&-]|[为是约第达至到了共有于])$",
    re.IGNORECASE,
)
_NAME = re.compile(r"\b([A-Z][\w-]{0,30}+ \d{1,3})(?= [a-z\d]|\\\.|['’]s|\.\d)")
_BRACKETED = re.compile(r"[\[【]\^?\d{1,3}\\?[\]】,]|\]\(http")
_DATED = re.compile(r"\d{4}\W+\[?https?://")


def unmarked_numbers(lines: list[Line], entries: list[Entry]) -> list[tuple[int, int, str]]:
    """Start, end and number, only for a numbered list of links that nothing else cites."""
    labels = {entry.label for entry in entries if entry.form == "number"}
    if not labels or not any(entry.url for entry in entries):
        return []
    names = {name for line in lines for name in _NAME.findall(line.text)}  # Such as "Rails 7".
    found: dict[str, list[tuple[int, int, str]]] = {"spaced": [], "glued": []}
    for line in lines:
        for match in _CANDIDATE.finditer(line.text) if line.kind in ("text", "row") else ():
            form = match.lastgroup or ""
            before = line.text[max(match.start() - 40, 0) : match.start()]
            word = before.rpartition(" ")[2].lstrip("*(")
            if match[form] not in labels or f"{word} {match[form]}" in names:
                continue
            if form == "spaced":
                unstopped = line.text[match.end() : match.end() + 2].strip() in ("", "|")
                if _TAKES_NUMBER.search(word) or (unstopped and word[:1].isupper()):
                    continue
            elif word.lower() in ("fig.", "no.", "vol.", "p.", "pp.", "v.", "eq."):
                continue
            found[form].append(
                (line.start + match.start(form), line.start + match.end(), match[form])
            )
    # One export has one habit, though it puts a space before a number in mid-sentence.
    numbers = found["spaced"]
    if len(found["glued"]) * 4 >= len(numbers):
        numbers = sorted(numbers + found["glued"])
    others = sum(len(_BRACKETED.findall(line.text)) for line in lines)
    exported = any(_DATED.search(entry.text) for entry in entries)
    return numbers if len(numbers) > others * 4 and (exported or len(numbers) > 1) else []
