"""Write a sentence's quantities another way. It shares no code with the judge that it tests."""

import calendar
import re
from collections.abc import Callable
from decimal import Decimal

_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SMALL = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
_MONTHS = list(calendar.month_name)
_SMALLER_UNITS = {"km": ("m", 1000), "kg": ("g", 1000), "hours": ("minutes", 60)}
_START = r"(?<![\w.,:/\[–-])"
_NUMBER = rf"{_START}(\d+(?:\.\d+)?)"
_DATE = rf"({'|'.join(_MONTHS[1:])}) (\d\d?), (\d{{4}})"

_RULES: dict[str, Callable[[re.Match[str]], str]] = {
    rf"{_NUMBER} ({'|'.join(_SCALES)})\b": lambda m: f"{Decimal(m[1]) * _SCALES[m[2]]:,.0f}",
    rf"{_START}(\d{{1,3}}),000\b(?!,\d)": lambda m: f"{m[1]} thousand",
    rf"{_START}\d{{1,3}}(?:,\d{{3}})+": lambda m: m[0].replace(",", ""),
    rf"{_NUMBER}%": lambda m: f"{m[1]} per cent",
    rf"{_START}([1-9]\d\.[1-46-9])%": lambda m: f"about {round(float(m[1]))}%",
    rf"\$([\d,.]*\d(?: (?:{'|'.join(_SCALES)}))?)\b(?![–-])": lambda m: f"{m[1]} dollars",
    _DATE: lambda m: f"{m[3]}-{_MONTHS.index(m[1]):02}-{int(m[2]):02}",
    rf"\b{_DATE}": lambda m: f"{m[2]} {m[1][:3]} {m[3]}",
    rf"{_NUMBER} ({'|'.join(_SMALLER_UNITS)})\b": lambda m: (
        f"{float(m[1]) * _SMALLER_UNITS[m[2]][1]:,.0f} {_SMALLER_UNITS[m[2]][0]}"
    ),
    rf"(?<= )({'|'.join(_SMALL)})(?= [a-z]+s\b)": lambda m: str(_SMALL.index(m[1]) + 2),
    r"(?<=[a-z] )([2-9]|1[01])(?= [a-z]+s\b)": lambda m: _SMALL[int(m[1]) - 2],
}


def other_notations(sentence: str) -> list[str]:
    """One for each rule that applies. Each is true if the sentence is."""
    reworded = (re.sub(pattern, rule, sentence, count=1) for pattern, rule in _RULES.items())
    return [other for other in reworded if other != sentence]
