"""Dates, decades and times of day."""

import re
from collections.abc import Iterator
from fractions import Fraction

from nuggetjudge.text.quantities.quantity import Date, Quantity

_NAMES = """january jan januar janvier enero; february feb februar février febrero;
    march mar märz mars marzo; april apr avril abril; may mai mayo; june jun juni juin junio;
    july jul juli juillet julio; august aug août agosto; september sept sep septembre septiembre;
    october oct oktober octobre octubre; november nov novembre noviembre;
    december dec dezember décembre diciembre"""
MONTHS = {name: n for n, names in enumerate(_NAMES.split(";"), 1) for name in names.split()}
_ANY_MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
# In lower case, "may" and "march" are verbs unless a year follows.
_MONTH = rf"\b(?!(?:may|march|mar)\b(?!(?:\ \d\d?\w*)?,?\ \d{{4}}))(?P<month>(?ai:{_ANY_MONTH}))\b"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er)?(?:\ ?[-–]\ ?(?P<last>[0-3]?\d)(?:st|nd|rd|th)?)?"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_FORMS = [
    re.compile(rf"(?<![\dA-Za-z])(?<!\d[.,:/])(?:{form})", re.VERBOSE)
    for form in (
        r"(?P<year>[12]\d{3})(?P<by>[-/.])(?P<month>\d\d?)(?P=by)(?P<day>\d\d?)(?!\d)",
        r"(?P<year>\d{4})\ ?年\ ?(?P<month>\d\d?)\ ?月(?:\ ?(?P<day>\d\d?)\ ?[日号])?",
        rf"(?P<month>\d\d?)(?P<by>[-/.])(?P<day>\d\d?)(?P=by){_YEAR}(?P<either>)",
        r"(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d\d)(?![\d/])(?P<either>)",
        rf"{_DAY}\.?[ -](?:of\ |de\ )?{_MONTH}(?:\.?,?[ -](?:de\ )?{_YEAR}|(?!\ \d))",
        rf"{_MONTH}\.?\ (?:the\ )?{_DAY}\b(?![.,]\d\d?\d?\b|\ ?%)(?:\ ?,?\ ?{_YEAR})?",
        rf"{_MONTH}\.?,?\ (?:of\ |de\ )?{_YEAR}",
        r"(?P<year>[12]\d{3})-(?P<month>0\d)(?<!00\d-0\d)(?![\d-])",  # 2004-05 is a season.
        rf"(?P<month>0\d|1[0-2])/{_YEAR}",
    )
]
_MAY_HOLD_A_DATE = re.compile(rf"\d[-/.年]\d|\d ?年|\b(?ai:{_ANY_MONTH})\b")
_DECADE = re.compile(r"\b([12]\d\d0)['’]?s\b")
_CLOCK = re.compile(
    r"(?<![\w:.])([0-2]?\d)(?:(?:[:.]([0-5]\d))? ?([ap])(?:m\b|\.m\b\.?)"
    r"|:([0-5]\d|0)(?::[0-5]\d)?(?![\d:]|\.\d))",
    re.IGNORECASE,
)


def dates(text: str) -> Iterator[Quantity]:
    """The most exact forms come first. Later ones may overlap them."""
    for form in _FORMS if _MAY_HOLD_A_DATE.search(text) else ():
        for match in form.finditer(text):
            fields = match.groupdict()
            place = (*match.span(), match[0])
            first, last = _readings(fields, fields.get("day")), fields.get("last")
            if first and last and (until := _readings(fields, last)):
                ends = (Quantity(*place, dates=first), Quantity(*place, dates=until))
                yield Quantity(*place, ends=ends)
            elif first:
                yield Quantity(*place, dates=first)
    for match in _DECADE.finditer(text):
        place, decade = (*match.span(), match[0]), int(match[1])
        years = (decade, decade + (9 if decade % 100 or decade == 2000 else 99))
        yield Quantity(*place, ends=tuple(Quantity(*place, Fraction(y), year=True) for y in years))
    for match in _CLOCK.finditer(text):
        hour, minute = int(match[1]), int(match[2] or match[4] or 0)
        if match[3]:
            hour = hour % 12 + 12 * (match[3].lower() == "p")
        yield Quantity(*match.span(), match[0], Fraction(60 * hour + minute), unit="clock")


def _readings(fields: dict[str, str], written_day: str | None) -> tuple[Date, ...]:
    year = int(fields["year"]) if fields["year"] else None
    if year is not None and year < 100:
        year += 1900 if year > 68 else 2000  # As POSIX reads two digits.
    month = MONTHS.get(fields["month"].lower()) or int(fields["month"])
    day = int(written_day) if written_day else None
    orders = [(month, day), (day, month)] if "either" in fields else [(month, day)]
    valid = ((year, m, d) for m, d in orders if m and m <= 12 and (d is None or 1 <= d <= 31))
    return tuple(dict.fromkeys(valid))
