"""Words in one spelling, whatever their accents, articles, and number or date forms."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

import regex

from nuggetjudge.text.lists import MONTH

_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b"
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_NUMBER_WORDS = (
    {word: value for value, word in enumerate(_SMALL)}
    | {word: 10 * value for value, word in enumerate(_TENS, 2)}
    | {f"{word}th": value for value, word in enumerate(_SMALL) if value > 12}
    | {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
    | {"twentieth": 20, "twice": 2}
)
_SCALES = {
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_SHORT = """st:saint mt:mount ft:fort univ:university co:company corp:corporation dept:department
    inc:incorporated ltd:limited jr:junior sr:senior intl:international ave:avenue rd:road
    km:kilometer kilometre:kilometer metre:meter kg:kilogram lb:pound centre:center theatre:theater
    ii:2 iii:3 iv:4 vi:6 vii:7 viii:8 bce:bc ce:ad"""
_SPELLINGS = dict(pair.split(":") for pair in _SHORT.split())
_ARTICLES = ("the", "a", "an")
_TOKEN = regex.compile(
    rf"""(?P<year>\d{{4}})-(?P<month>\d\d)-(?P<day>\d\d)\b
    | (?P<one>\d{{1,2}})[/.](?P<other>\d{{1,2}})[/.](?P<year>\d{{4}})\b
    | \b(?P<month>{MONTH})\.?\ (?:the\ )?(?P<day>{_DAY})(?![.,]\d)(?:,?\ ?(?P<year>\d{{4}}))?
    | (?P<day>{_DAY})\ (?:of\ )?(?P<month>{MONTH})\b\.?(?:,?\ (?P<year>\d{{4}}))?
    | \b(?P<month>{MONTH})\.?,?\ (?:of\ )?(?P<year>\d{{4}})
    | (?P<number>(?:(?<![\w)%])[-−](?=\d)(?<!\d\ .))?
        (?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d{{1,30}})(?:\.\d{{1,30}})?)(?:(?:st|nd|rd|th)\b)?
    | (?:\p{{L}}\.){{2,}}(?:\p{{L}}\b)? | \p{{L}}\.\p{{L}}\b
    | [\p{{Han}}\p{{Hiragana}}\p{{Katakana}}]
    | [\p{{L}}\p{{M}}]+(?:['’]\p{{L}}+)?(?:\+\+?|\#(?!\w))? | &""",
    regex.IGNORECASE | regex.VERBOSE,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "’": "'"})


@dataclass(frozen=True)
class Token:
    key: str
    start: int
    end: int
    capital: bool = False
    date: bool = False

    @property
    def numeric(self) -> bool:
        return self.date or self.key.lstrip("-")[:1].isdigit()


def tokens(text: str) -> list[Token]:
    found: list[Token] = []
    for match in _TOKEN.finditer(regex.sub(r"\p{Zs}", " ", text)):
        start, end = match.span()
        if match["year"] or match["month"]:
            found += [Token(key, start, end, date=True) for key in _date(match)]
        elif number := match["number"]:
            found.append(
                Token(_number(Decimal(number.replace(",", "").replace("−", "-"))), start, end)
            )
        elif (word := _word(match[0])) not in _ARTICLES or _is_letter(match, found):
            token = Token(str(_NUMBER_WORDS.get(word, word)), start, end, match[0][0].isupper())
            if found and (joined := _one_number(found[-1], word, token, text)):
                found[-1] = joined
            else:
                found.append(token)
    return found


def keys(text: str) -> tuple[str, ...]:
    return tuple(token.key for token in tokens(text))


def _is_letter(match: regex.Match[str], before: list[Token]) -> bool:
    """The A of "Vitamin A" is no article, and neither is one that no word follows."""
    if match[0].casefold() != "a":
        return False
    inside = bool(before) and match.string[before[-1].end : match.start()] in ("", " ", "-")
    last = not re.match(r" \W?\w", match.string[match.end() : match.end() + 3])
    return last or (inside and match[0] == "A")


def _word(spelling: str) -> str:
    word = spelling.casefold().replace(".", "")
    if not word.isascii():
        letters = unicodedata.normalize("NFKD", word.translate(_LETTERS))
        word = "".join(letter for letter in letters if not unicodedata.combining(letter))
    word = word.removesuffix("'s").replace("'", "").replace("&", "and")
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-3] + "y" if word.endswith("ies") else word[:-1]
    return _MONTH_NAMES.get(word) or _SPELLINGS.get(word, word)


_MONTH_NAMES = {
    name: name[:3]
    for name in re.findall(
        r"\w+", "january february march april june july august september october november december"
    )
}


def _number(value: Decimal) -> str:
    return f"{value.normalize():f}" if value != int(value) else str(int(value))


def _one_number(last: Token, word: str, token: Token, text: str) -> Token | None:
    """Join "twenty-one" and "3 million"."""
    if last.date or not last.numeric or text[last.end : token.start] not in (" ", "-"):
        return None
    if word in _SCALES and len(last.key) < 20:
        return Token(_number(Decimal(last.key) * _SCALES[word]), last.start, token.end)
    if 0 < _NUMBER_WORDS.get(word, 0) < 10 and text[last.start : last.end].casefold() in _TENS:
        return Token(str(int(last.key) + _NUMBER_WORDS[word]), last.start, token.end)
    return None


def _date(match: regex.Match[str]) -> list[str]:
    """Year, month and day in that order, so that a less exact date is a run of its words."""
    month, day = match["month"], match["day"]
    if match["one"]:  # The month is first, as in America, unless it cannot be.
        month, day = match["one"], match["other"]
        month, day = (day, month) if int(month) > 12 else (month, day)
    if month.isdecimal() and 1 <= int(month) <= 12:
        month = _MONTHS[int(month) - 1]
    day = day and str(int(re.sub(r"\D", "", day)))
    return [part for part in (match["year"], month[:3].casefold(), day) if part]
