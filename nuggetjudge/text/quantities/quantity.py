"""One quantity, as a text states it."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

Date = tuple[int | None, int | None, int | None]
"""Year, month and day. A text may leave out the year or the day."""
Qualifier = Literal["", "about", "nearly", "more", "less"]


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    text: str
    """The text from `start` to `end`, with its sign, currency, unit and a word like "about"."""
    value: Fraction = Fraction(0)
    step: Fraction = Fraction(1)
    """The place of the last digit written: 10,000 for "7.31 million". 0 for a fraction."""
    unit: str = ""
    """A currency code, `%`, `clock` for minutes since midnight, or Pint's name for a unit."""
    qualifier: Qualifier = ""
    dates: tuple[Date, ...] = ()
    """A date's readings. 03/04/2019 has two."""
    ends: tuple["Quantity", ...] = ()
    """The two ends of a range."""
    year: bool = False
    """Four digits alone that may be a year, and so are never rounded."""
    in_words: bool = False
    """Written without digits. "One" and "second" often count nothing."""
    ordinal: bool = False
