"""Turn text into the terms that overlap is counted on."""

import string
import unicodedata
from functools import lru_cache

import regex
import Stemmer

# These scripts put no spaces between words, so pairs of characters stand in for words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_WORD = regex.compile(
    rf"(?V1)([{_UNSPACED}]+)|\d+(?:[.,]\d+)*|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+",
)
_THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_LATIN_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+|\p{Cf}")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_LANGUAGES = {
    "LATIN": "english",
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "DEVANAGARI": "hindi",
}
STOP_WORDS = frozenset(
    regex.findall(
        r"\w+",
        """a an the and or but of to in on at by for with from as is are was were be been being am
        it its this that these those there their they them he she his her we our you your i me my
        do does did have has had will would can could may might shall should which who whom whose
        what when where why how than then so such also into about if while s t""",
    )
)


def words(text: str) -> list[str]:
    """Lower-case words and numbers, without accents or thousands separators."""
    if not text.isascii():
        text = _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text)
    found: list[str] = []
    for match in _WORD.finditer(_THOUSANDS.sub("", text.casefold())):
        if run := match[1]:
            found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        else:
            found.append(match[0])
    return found


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    language = _LANGUAGES.get(unicodedata.name(word[0], "").partition(" ")[0])
    # A stemmer must not be shared between threads, and is cheap to make.
    return str(Stemmer.Stemmer(language, 0).stemWord(word)) if language else word


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


def squad_normal_form(text: str) -> str:
    """As exact match is defined in SQuAD and HotpotQA: no case, ASCII punctuation or articles."""
    lower = text.lower().translate(_NO_PUNCTUATION)
    return " ".join(regex.sub(r"\b(a|an|the)\b", " ", lower).split())


def length(text: str) -> int:
    """Words between spaces, as TREC counts them, unless text is joined without spaces."""
    return max(len(text.split()), len(words(text)) * 2 // 3)
