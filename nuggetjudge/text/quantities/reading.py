"""Find the quantities in a text."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from nuggetjudge.text.quantities.dates import dates
from nuggetjudge.text.quantities.numerals import LANGUAGES, numerals
from nuggetjudge.text.quantities.quantity import Qualifier, Quantity
from nuggetjudge.text.quantities.units import CURRENCIES, SCALES, UNITS, pattern_of, same_unit

_DECIMAL_COMMA = {*LANGUAGES[1:], "cs", "da", "fi", "no", "pl", "ru", "sv", "tr", "uk"}
_SPACES = re.compile("[\u00a0\u2007\u2009\u202f]")
_PREFIXES = pattern_of(name for name in CURRENCIES.names if not name[-1].islower() or name == "Rs")


def _digits(point: str, group: str) -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<code>(?![1-9]\d{{0,2}}(?:\.\d{{3}})+(?!\.?\d))\d+(?:\.\d+){{2,}}|\d{{31,}})
        | (?:(?P<units>\d{{1,3}})\ )?(?P<above>[1-9]\d?)[/⁄](?P<below>[1-9]\d?\d?)(?![\d/]|\.\d)
        | (?P<units_too>\d{{1,3}})?\ ?(?P<vulgar>[¼-¾⅐-⅞])
        | (?P<whole>[1-9]\d{{0,2}}(?P<by>[{group}.'’ ])\d{{3}}(?:(?P=by)\d{{3}}){{1,8}}(?!\d)
            | [1-9]\d{{0,2}}[{group}'’]\d{{3}}(?!\d) | [1-9]\d?\ 000(?!\d)
            | [1-9]\d?(?:,\d\d){{1,4}},\d{{3}}(?!\d) | \d+ | (?<![\w.)\]])(?=\.\d))
          (?:(?:[{point}]|(?<!,\d)(?<!,\d\d),(?=\d\d?\ ?[%€]))(?P<decimals>\d{{1,30}}))?
          (?:(?:[eE](?=[-+]?\d+\b)|\ ?[×x*]\ ?10(?:\^|\*\*|(?=[⁻⁰¹²³⁴-⁹])))
            (?P<power>[-+−⁻]?[\d⁰¹²³⁴-⁹]{{1,2}})(?!\d))?
          (?P<ordinal>(?i:st|nd|rd|th)\b)?""",
        re.VERBOSE,
    )


_DIGITS = {False: _digits(".", ","), True: _digits(".,", ". ")}
_IN_A_CODE = re.compile(r"(?:[A-Za-z_](?<!\bFY)|\b[A-Z]+-)\Z")
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "nine": 9}
_SHARE = re.compile(
    rf"""\b(?<!and\ a\ )(?!(?<=and\ )a\ half)
        (?:(?P<count>{"|".join(_COUNTS)})(?:-|\ (?=\w+s\b|half|quarter|\w+(?:\ of\b|[.,;)]|$)))
        (?P<part>{"|".join(_PARTS)})s? | (?<!first\ )(?<!second\ )half(?!-)|(?P<dozen>a\ dozen))\b
        (?:\ (?:of\ )?an?(?=\ (?:[mb]illion|dozen|hour|mile)))?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_QUALIFIERS: dict[Qualifier, str] = {
    "about": r"about|around|approximately|approx\.?|roughly|circa|ca\.|an estimated|close to|~|≈"
    r"|etwa|rund|ungefähr|environ|aproximadamente|alrededor de|约",
    "nearly": r"nearly|almost|just under|knapp|presque|casi",
    "more": r"(?:no|not) (?:less|fewer) than|more than|greater than|(?:just )?over|above|at least"
    r"|upwards of|in excess of|[>≥]|mehr als|über|plus de|más de|超过",
    "less": r"(?:no|not) more than|less than|fewer than|under|below|at most|up to|[<≤]"
    r"|weniger als|moins de|menos de",
}
_QUALIFIER = "|".join(f"(?P<{name}>(?i:{words}))" for name, words in _QUALIFIERS.items())
_MINUS = r"(?<![\w)%°+-])(?<![\d%]\ )(?:[-−–]|(?i:minus|negative)\ )"
_BEFORE = re.compile(
    rf"(?<![A-Za-z])(?:(?:{_QUALIFIER}) ?)?(?P<minus>{_MINUS})?"
    rf"(?:(?P<currency>{_PREFIXES}) ?(?P<minus_too>[-−])?)?\Z"
)
_AFTER = re.compile(
    rf"(?P<half> and a half)?(?:[ -]?(?P<scale>{SCALES.pattern})|(?P<letter>[kKmMbBT])\b(?![/²³]))?"
    rf"(?P<plus>\+(?! ?\d))?(?:[ -]?(?P<unit>{UNITS.pattern})(?!\d))?"
)
_LETTERS = {"k": 10**3, "m": 10**6, "b": 10**9, "t": 10**12}
_RANGE = re.compile(r" ?[-–—~] ?|/| (?:to|through|until|bis|and) ")


def quantities(text: str, language: str = "en") -> list[Quantity]:
    """In the order of the text, without overlaps.

    The language says how to read number words, and whether 1,250 is more than a thousand.
    """
    plain, taken, found = _SPACES.sub(" ", text), bytearray(len(text)), []

    def claim(quantity: Quantity) -> None:
        if not any(taken[quantity.start : quantity.end]):
            taken[quantity.start : quantity.end] = b"\1" * (quantity.end - quantity.start)
            found.append(quantity)

    for date in dates(plain):
        claim(date)
    for number in (*_in_digits(plain, language), *_in_words(plain, language)):
        free = not any(taken[number.start : number.end])
        if free and (amount := _with_affixes(number, plain, taken)):
            claim(amount)
    joined: list[Quantity] = []
    for quantity in sorted(found, key=lambda quantity: quantity.start):
        if joined and (span := _range(joined[-1], quantity, plain)):
            joined[-1] = span
        else:
            joined.append(quantity)
    return [replace(quantity, text=text[quantity.start : quantity.end]) for quantity in joined]


def _in_digits(text: str, language: str) -> Iterator[Quantity]:
    for match in _DIGITS[language in _DECIMAL_COMMA].finditer(text):
        start, end = match.end() - len(match[0].lstrip()), match.end()
        if match["code"] or start == end:
            continue
        if match["vulgar"] or match["above"]:
            yield from _fraction(match, start)
            continue
        decimals = match["decimals"] or ""
        power = unicodedata.normalize("NFKC", match["power"] or "0").replace("−", "-")
        step = Fraction(10) ** (int(power) - len(decimals))
        value = int(re.sub(r"\D", "", match["whole"] + decimals)) * step
        year = match[0].isdecimal() and len(match[0]) == 4 and 1000 <= value <= 2199
        yield Quantity(start, end, match[0], value, step, year=year, ordinal=bool(match["ordinal"]))


def _fraction(match: re.Match[str], start: int) -> Iterator[Quantity]:
    if match["vulgar"]:
        part = Fraction(unicodedata.numeric(match["vulgar"])).limit_denominator(10)
    elif (part := Fraction(int(match["above"]), int(match["below"]))) >= 1:  # As in 24/7.
        for name in filter(match.group, ("units", "above", "below")):
            yield Quantity(*match.span(name), match[name], Fraction(int(match[name])))
        return
    value = int(match["units"] or match["units_too"] or 0) + part
    yield Quantity(start, match.end(), match[0], value, Fraction(0))


def _in_words(text: str, language: str) -> Iterator[Quantity]:
    for match in _SHARE.finditer(text):
        count, part = (match["count"] or "a").lower(), (match["part"] or "half").lower()
        value = Fraction(12) if match["dozen"] else Fraction(_COUNTS[count], _PARTS[part])
        yield Quantity(*match.span(), match[0], value, Fraction(0), in_words=True)
    yield from numerals(text, language)


def _with_affixes(number: Quantity, text: str, taken: bytearray) -> Quantity | None:
    """Add the sign, currency, scale, unit and qualifier. The 400 of ZX400 is no quantity."""
    reach = max(0, number.start - 28)
    reach = max(reach, taken.rfind(1, reach, number.start) + 1)
    before, after = _BEFORE.search(text, reach, number.start), _AFTER.match(text, number.end)
    assert after
    fields = before.groupdict() if before else {}
    start, end = before.start() if before else number.start, after.end()
    currency = CURRENCIES[fields["currency"]] if fields.get("currency") else ""
    if not currency and _IN_A_CODE.search(text, reach, number.start) and not number.in_words:
        return None
    if number.in_words and not after["unit"] and _in_a_compound(text, number.start, end):
        return None
    if number.ordinal or any(taken[number.end : end]):
        return number
    unit = UNITS[after["unit"]] if after["unit"] else ""
    scale = Fraction(SCALES[after["scale"]]) if after["scale"] else Fraction(1)
    if after["letter"] == "m" and not (currency or unit):
        unit = "meter"
    elif after["letter"]:
        scale = Fraction(_LETTERS[after["letter"].lower()])
    if currency and unit and not same_unit(currency, unit):  # As in "a $5 day pass".
        unit, end = "", end - len(after["unit"]) - (text[after.start("unit") - 1] in " -")
    qualifier = next((name for name in _QUALIFIERS if fields.get(name)), None)
    value = (number.value + Fraction(bool(after["half"]), 2)) * scale
    negative = fields.get("minus") or fields.get("minus_too")
    year = number.year and not (currency or unit or negative or scale != 1)
    return replace(
        number,
        start=number.start if year else start,
        end=end,
        text=text[start:end],
        value=-value if negative else value,
        step=number.step * scale / (10 if after["half"] else 1),
        unit=unit or currency,
        qualifier="" if year else "more" if after["plus"] else qualifier or "",
        year=year,
    )


def _in_a_compound(text: str, start: int, end: int) -> bool:
    """As in "third-party" and "all-in-one"."""
    around = f"{text[max(start - 2, 0) : start]}\0{text[end : end + 2]}"
    return bool(re.search(r"[^\W\d]-\0|\0-[^\W\d]", around))


def _range(low: Quantity, high: Quantity, text: str) -> Quantity | None:
    gap = text[low.end : high.start]
    if low.ends or high.ends or high.qualifier or not _RANGE.fullmatch(gap):
        return None
    between = text.endswith(("between ", "Between "), 0, low.start)
    if (gap == " and " and not between) or bool(low.dates) != bool(high.dates):
        return None
    if low.year and re.fullmatch(r"\d\d", high.text) and not gap.strip().isalpha():  # 2021-23
        year = high.value + low.value - low.value % 100
        high = replace(high, value=year if year > low.value else year + 100, year=True)
        if high.value - low.value > 30:
            return None
    if gap == "/" and not (low.year and high.value == low.value + 1):
        return None
    if not low.dates:
        # "5 to 10 million dollars" names the scale and the unit once.
        scale = SCALES.pattern
        if (named := re.search(scale, high.text)) and not re.search(scale, low.text):
            factor = Fraction(SCALES[named[0]])
            if low.value * factor < high.value:
                low = replace(low, value=low.value * factor, step=low.step * factor)
        apart = gap not in "-–" or high.value > 2 * low.value  # As in "1998 — 46,800".
        if low.value >= high.value or (low.year and not high.year and apart):
            return None
        if low.unit and high.unit and not same_unit(low.unit, high.unit):
            return None
        if unit := low.unit or high.unit:
            low, high = (replace(end, unit=unit, year=False) for end in (low, high))
    in_words = low.in_words and high.in_words
    return Quantity(low.start, high.end, "", unit=low.unit, ends=(low, high), in_words=in_words)
