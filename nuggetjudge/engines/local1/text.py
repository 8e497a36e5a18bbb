"""How local-1 reads text. These are copies, so that no change to `text/` moves its verdicts."""

import unicodedata
from functools import lru_cache

import regex
import sentencex
import Stemmer

_SPLITTER_INPUT = 20_000
# These scripts put no spaces between words, so pairs of characters stand in for words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_WORD = regex.compile(
    rf"(?V1)([{_UNSPACED}]+)|\d+(?:[.,]\d+)*|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+",
)
_THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_LATIN_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+|\p{Cf}")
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
_OTHER_SMALL_WORDS = frozenset(
    regex.findall(
        r"\w+",
        """der die das und ist nicht ein eine mit von den wird sind fur auf zu im
        le la les des est une et du dans que pour sur qui sont par pas
        el los las es del por una con para se y de en il di che della sono
        os da em um uma nao het een van zijn och att som det jest nie sie na dan yang bir ve""",
    )
)
_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}]")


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


def seems_english(text: str) -> bool:
    letters = sum(map(str.isalpha, text))
    if len(_OTHER_SCRIPT.findall(text)) > letters / 4:
        return False
    found = words(text)
    other = sum(word in _OTHER_SMALL_WORDS for word in found)
    english = sum(word in STOP_WORDS and len(word) > 1 for word in found)
    if len(found) >= 8 and not english and not "".join(filter(str.isalpha, text)).isascii():
        return False
    return other < 2 or other <= english or other < len(found) / 8
