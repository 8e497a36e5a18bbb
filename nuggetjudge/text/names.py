"""Names in one spelling, whatever their case, accents, initials and abbreviations."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import regex

WORD = regex.compile(
    r"""(?:\p{Lu}\.){2,}(?!\p{Lu}\p{Ll})(?:\p{Lu}\b)? | (?:\p{L}\.)+\p{L}\b\.?
    | [\p{Han}\p{Hiragana}\p{Katakana}]
    | [\p{L}\p{M}]+(?:['’ʻ]\p{L}+)*(?:\+\+?|\#)?(?<![+#](?=\w)) | \d+ | &""",
    regex.VERBOSE,
)
"""A word, a number or dotted initials. Scripts without spaces go by character."""
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "ae", "œ": "oe", "ı": "i", "’": "'", "ʻ": "'"}
)
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{M}+")
_ABBREVIATED = """st:saint mt:mount ft:fort univ:university co:company corp:corporation
    dept:department inc:incorporated ltd:limited jr:junior sr:senior intl:international ave:avenue
    rd:road dr:doctor centre:center theatre:theater bce:bc ce:ad &:and vs:v versus:v"""
_IN_FULL = dict(pair.split(":") for pair in _ABBREVIATED.split())


@lru_cache(maxsize=50_000)
def fold(word: str) -> str:
    """One word without case, accents, full stops or a possessive, and not abbreviated."""
    word = word.casefold().replace(".", "")
    if not word.isascii():
        word = _ACCENTS.sub("", unicodedata.normalize("NFKD", word).translate(_LETTERS))
    word = word.replace("'", "") if len(word) < 4 else word.removesuffix("'s").replace("'", "")
    return _IN_FULL.get(word, word)


def same_name(one: str, other: str) -> bool:
    """Whether both can name one person or thing, as "N.K. Jemisin" and "Nora K. Jemisin" can.

    The last words must be equal. Before them an initial stands for a name, and one side may leave
    out the middle names.
    """
    first, second = _name_words(one), _name_words(other)
    if not first or not second or "".join(first) == "".join(second):
        return bool(first and second)
    short, long = sorted((first, second), key=len)
    if len(short) < 2 or short[-1] != long[-1] or not _can_be(short[0], long[0]):
        return False
    return _is_subsequence(short[1:-1], long[1:-1])


def _name_words(name: str) -> list[str]:
    words: list[str] = []
    for word in WORD.findall(name):
        are_initials = "." in word or (word.isupper() and len(word) < 4 and not name.isupper())
        words += map(fold, word.replace(".", "")) if are_initials else [fold(word)]
    return words[1:] if words[:1] == ["the"] else words


def _can_be(one: str, other: str) -> bool:
    return one == other or (one.isalpha() and (one == other[0] or other == one[0]))


def _is_subsequence(short: Sequence[str], long: Sequence[str]) -> bool:
    remaining = iter(long)
    return all(any(_can_be(word, other) for other in remaining) for word in short)
