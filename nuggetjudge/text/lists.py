"""Split a list written as running text, with care for the commas inside names and numbers."""

import re

from nuggetjudge.text.final_answer import BULLET

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
WHOLE = re.compile(
    rf"""\([^()\n]{{0,200}}\) | "[^"\n]{{1,400}}" | “[^”\n]{{1,400}}”
    | \b{MONTH}\.?\ \d{{1,2}}(?:st|nd|rd|th)?,\ ?\d{{4}}\b | \b{MONTH},\ \d{{4}}\b
    | (?<![\d,])\d{{1,3}}(?:,\d{{3}})+(?!\d)
    | ,\ (?:jr|sr|inc|ltd|llc|plc|ii|iii)\b | \bwashington,\ d\.?c\b
    | (?<=university\ of\ california),
    | \b(?:bosnia|trinidad|antigua|newfoundland|kitts|vincent|tom[eé]|turks|wallis|pierre|jammu
        |brighton|tyne|dumfries|argyll|perth|barking|kensington|hammersmith)\ and\ (?:herzegovina
        |tobago|barbuda|labrador|nevis|the\ grenadines|pr[ií]ncipe|caicos|futuna|miquelon|kashmir
        |hove|wear|galloway|bute|kinross|dagenham|chelsea|fulham)\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""Stretches in which a comma or an "and" separates nothing."""


def masked(text: str) -> str:
    """The text at the same length, with what must stay whole made opaque."""
    return WHOLE.sub(lambda match: "X" * len(match[0]), re.sub(r"\s", " ", text))


def split_list(text: str) -> list[str]:
    """By lines, else semicolons, else commas, and then at an "and" that joins the last two."""
    lines = [
        BULLET.sub("", line, count=1) if BULLET.match(line) else line for line in text.splitlines()
    ]
    parts = [line for line in lines if line.strip() and not line.rstrip().endswith(":")] or lines
    if len(parts) == 1:
        separator = "[;；]" if re.search(r"[;；]\s*\S", masked(parts[0])) else "[,，、]"
        parts = _split(parts[0].rstrip(",; "), separator)
        joins = [bool(re.search(r" and ", masked(part.strip()))) for part in parts]
        if joins[-1] and sum(joins) == 1 and not parts[-1].strip().startswith("and "):
            halves = _split(parts[-1], " and ")
            if len(halves) == 2 and all(map(is_name, halves)):
                parts[-1:] = halves
    cleaned = (re.sub(r"^(and|or) |,? (and|or)$", "", part.strip()).strip(" ,;") for part in parts)
    return [part for part in cleaned if any(map(str.isalnum, part))] or [text.strip()]


def _split(text: str, separator: str) -> list[str]:
    cuts = [match.span() for match in re.finditer(separator, masked(text))]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def is_name(text: str) -> bool:
    """Every word but the small ones starts with a capital or a digit."""
    words = text.split()
    return any(not word[0].islower() for word in words) and all(
        not word[0].islower() or len(word) < 4 for word in words
    )
