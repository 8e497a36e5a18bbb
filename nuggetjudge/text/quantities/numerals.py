"""Numbers written in words. Their spellings come from Unicode's CLDR."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from unicode_rbnf import FormatPurpose, RbnfEngine

from nuggetjudge.text.quantities.quantity import Quantity

_AND = {"en": "and", "de": "und", "es": "y", "fr": "et", "it": "e", "nl": "en", "pt": "e"}
LANGUAGES = tuple(_AND)
_SCALES = (100, 10**3, 10**6, 10**9, 10**12)
_DECIMALS = re.compile(r" point((?: \w+){1,6})", re.IGNORECASE)


def _squeezed(text: str) -> str:
    return re.sub(r"[\s\xad-]", "", text).lower()


class _Numerals:
    """The words for 0 to 99, the hundreds and the scales, from which all others are composed."""

    def __init__(self, language: str) -> None:
        engine = RbnfEngine.for_language(language)

        def spelt(number: int, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> set[str]:
            texts = engine.format_number(number, purpose).text_by_ruleset.values()
            return {text.replace("\xad", "").lower() for text in texts}

        def without(number: int, count: int) -> set[str]:
            """Of "two million", "million"; of "ciento dos", "ciento"."""
            ends = "|".join(sorted(spelt(count), key=len, reverse=True))
            pattern = f"^(?:{ends}) ?|(?: {_AND[language]})? ?(?:{ends})$"
            return {re.sub(pattern, "", text, count=1) for text in spelt(number)}

        ordinals = {w: n for n in range(1, 100) for w in spelt(n, FormatPurpose.ORDINAL)}
        words = ordinals | {w: n for n in range(100) for w in spelt(n)}
        words |= {w: n for n in range(200, 1000, 100) for w in spelt(n) if " " not in w}
        words |= dict.fromkeys(without(102, 2) - {"one hundred"}, 100)
        words |= {w: n for n in _SCALES for w in without(n, 1)}
        words |= {w: n for n in _SCALES[1:] for w in without(2 * n, 2)}
        words |= {"cents": 100} if language == "fr" else {}
        self.values = {_squeezed(word): value for word, value in words.items()}
        self.ordinals = set(map(_squeezed, ordinals))
        longest_first = sorted(words, key=len, reverse=True)
        word = "|".join(re.sub("[ -]", "[ -]", word) for word in longest_first)
        # German, Dutch and Italian write a number as one word.
        gap = "[ -]?" if language in ("de", "it", "nl") else "[ -]"
        self.word = re.compile(word, re.IGNORECASE)
        self.run = re.compile(
            rf"\b(?:{word})(?:{gap}(?:{_AND[language]}{gap})?(?:{word})){{0,24}}\b", re.IGNORECASE
        )


_numerals = cache(_Numerals)


def numerals(text: str, language: str) -> Iterator[Quantity]:
    if language not in LANGUAGES:
        return
    known = _numerals(language)
    for run in known.run.finditer(text):
        terms: list[int] = []
        start = end = run.start()
        ordinal = False
        for word in known.word.finditer(text, *run.span()):
            if (value := known.values.get(_squeezed(word[0]))) is None:
                continue  # A letter that only the pattern folds, such as the dotless i.
            joined = bool(text[end : word.start()].strip(" -"))
            if terms and (ordinal or not _continues(terms, value, joined)):
                yield _quantity(text, start, end, sum(terms), ordinal, known)
                terms, start = [], word.start()
            if value in _SCALES and terms and terms[-1] < value:
                count = sum(term for term in terms if term < value)
                terms = [term for term in terms if term > value] + [count * value]
            else:
                terms.append(value)
            end, ordinal = word.end(), _squeezed(word[0]) in known.ordinals
        if terms:
            yield _quantity(text, start, end, sum(terms), ordinal, known)


def _continues(terms: list[int], value: int, after_and: bool) -> bool:
    """So does the five of "two hundred and five", and not that of "two and five"."""
    last = terms[-1]
    if value in _SCALES and last < value:
        return not after_and and not any(value <= term < value * 10 for term in terms)
    return last >= 100 and 0 < value < max(s for s in (1, *_SCALES) if last % s == 0)


def _quantity(
    text: str, start: int, end: int, number: int, ordinal: bool, known: _Numerals
) -> Quantity:
    value, step = Fraction(number), Fraction(1)
    while value > 100 and value % (step * 1000) == 0:
        step *= 1000
    decimals = None if ordinal else _DECIMALS.match(text, end)
    for digit in re.finditer(r" (\w+)", decimals[1]) if decimals else ():
        word = digit[1].lower()
        if not decimals or known.values.get(word, 10) > 9 or word in known.ordinals:
            break
        step /= 10
        value, end = value + known.values[word] * step, decimals.start(1) + digit.end()
    return Quantity(start, end, text[start:end], value, step, in_words=True, ordinal=ordinal)
