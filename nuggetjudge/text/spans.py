"""Find sentences, windows and quotes. Every piece returned occurs in the text to the letter."""

import re

import sentencex

_SPLITTER_INPUT = 20_000  # Characters at a time, which keeps the splitter's time linear.
_QUOTE_MARKS = "\"'‘’“”"
_ALIKE = {mark: f"[{group}]" for group in (_QUOTE_MARKS, "-‐‑–—") for mark in group}


def sentences(text: str) -> list[str]:
    """Split into sentences. A line break always ends one, as in lists and tables."""
    return [
        sentence.strip()
        for line in text.splitlines()
        for part in windows(line, _SPLITTER_INPUT, overlap=0)
        for sentence in sentencex.segment("en", part)
        if sentence.strip()
    ]


def windows(text: str, size: int, overlap: float = 0.2) -> list[str]:
    """Cover the text with pieces of at most `size` characters, cut at a pause where one is near."""
    pieces: list[str] = []
    start = 0
    while len(text) - start > size:
        end = _last_pause(text, start + size * 3 // 4, start + size)
        pieces.append(text[start:end])
        shared = int(size * overlap)
        start = _last_pause(text, end - shared, end - shared // 2)
    return [*pieces, text[start:]]


def _last_pause(text: str, start: int, end: int) -> int:
    for marks in (("\n", ". ", "? ", "! ", "。"), (" ",)):
        if (found := max(text.rfind(mark, start, end) for mark in marks)) >= 0:
            return found + 1
    return end


def find_quote(quote: str, text: str) -> str | None:
    """The text's own spelling of a quote, allowing for case, spacing and typography."""
    quote = quote.strip()
    if quote in text:
        return quote or None
    core = quote.strip(_QUOTE_MARKS + ".… ")
    pattern = r"\s+".join(
        "".join(_ALIKE.get(character) or re.escape(character) for character in word)
        for word in core.split()
    )
    match = re.search(pattern, text, re.IGNORECASE)
    return match[0] if match and core else None
