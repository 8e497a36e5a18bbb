"""A text as words and quantities, each in one spelling, and phrases to look up among them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache
from importlib.resources import files
from typing import Generic, TypeVar

from nuggetjudge.judges.set_answer.cues import FALLS, OPENERS, RISES
from nuggetjudge.text.abbreviations import is_english
from nuggetjudge.text.names import WORD, fold
from nuggetjudge.text.quantities import Agreement, Quantity, compare, quantities
from nuggetjudge.text.words import STOP_WORDS, stem

Value = TypeVar("Value")
_ROMAN = {"ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8"}
_CONTRACTION = re.compile(r"['’](?:d|m|ll|ve|re)$")
_YES_NO = ("Yes", "No")
_MOST_YEARS = 60


@dataclass(frozen=True, slots=True)
class Token:
    key: str
    start: int
    end: int
    capital: bool = False
    quantity: Quantity | None = None
    letters: bool = False
    """It is an initial or an acronym, such as WHO."""

    @property
    def plain(self) -> bool:
        """A word that names nothing, even with a capital."""
        return not self.letters and (self.key in STOP_WORDS or self.key in OPENERS)


@lru_cache(maxsize=4096)
def tokens(text: str, each_year: bool = False) -> list[Token]:
    """Without articles. With `each_year`, 2021-2023 is three years."""
    found: list[Token] = []
    at = 0
    for quantity in [*quantities(text), None]:
        for word in WORD.finditer(text, at, quantity.start if quantity else len(text)):
            key = fold(_CONTRACTION.sub("", word[0]))
            before_a_word = re.match(r" [a-z\d]", text[word.end() : word.end() + 2])
            initial = len(key) == 1 and text.startswith(".", word.end())
            letters = word[0].isupper() and (initial or 1 < len(key) < 5) and not text.isupper()
            if (word[0] == "A" and (found or not before_a_word)) or text.strip(". ") == "a":
                found.append(Token("A", *word.span(), capital=True))  # As in vitamin A.
            elif key not in ("the", "a", "an"):
                letters = letters and key not in ("not", "and", "only", "yes", "no", "all")
                found.append(
                    Token(_singular(key), *word.span(), word[0][0].isupper(), None, letters)
                )
        if quantity:
            at, capital = quantity.end, quantity.text[0].isupper() and quantity.in_words
            if each_year and _is_a_change(quantity, text):
                last = quantity.ends[1]
                found.append(Token(_key(last), last.start, at, capital, last))
                continue
            for one in _years(quantity) if each_year else [quantity]:
                found.append(Token(_key(one), quantity.start, at, capital, one))
    return found


def keys(text: str) -> tuple[str, ...]:
    return tuple(token.key for token in tokens(text))


def stems(text: str) -> set[str]:
    """Of the words that carry meaning, with one for all words of each direction."""
    found = {token.key for token in tokens(text) if not token.plain} - RISES - FALLS
    return set(map(stem, found)) | directions(text)


def directions(text: str) -> set[str]:
    said = set(re.findall("[a-z]+", text.lower()))
    return {sign for sign, words in (("+", RISES), ("-", FALLS)) if said & words}


def is_rare(token: Token) -> bool:
    """It is a word, and no common English one."""
    return not token.quantity and not is_english(token.key) and token.key.isascii()


def _singular(key: str) -> str:
    if (
        len(key) > 3
        and key not in STOP_WORDS
        and key not in OPENERS
        and re.search(r"[^sui]s$", key)
    ):
        return key[:-3] + "y" if key.endswith("ies") else key[:-1]
    return _ROMAN.get(key, key)


def _key(quantity: Quantity) -> str:
    if quantity.ends:
        return "-".join(map(_key, quantity.ends))
    return str(quantity.dates[0] if quantity.dates else quantity.value)


def _is_a_change(quantity: Quantity, text: str) -> bool:
    """What "rose from 10 to 12" is now 12."""
    before = text[max(quantity.start - 20, 0) : quantity.start]
    is_range = bool(quantity.ends) and not quantity.ends[0].year and not quantity.ends[0].dates
    return is_range and before.endswith("from ") and bool(directions(before))


def _years(quantity: Quantity) -> list[Quantity]:
    if quantity.ends and all(end.year for end in quantity.ends) and quantity.text[-1] != "s":
        first, last = quantity.ends
        if 0 < last.value - first.value < _MOST_YEARS:
            years = range(int(first.value), int(last.value) + 1)
            return [replace(first, value=Fraction(year), text=str(year)) for year in years]
    return [quantity]


def agree(gold: Token, token: Token) -> bool:
    """A response may be more exact than the gold, and may round it if it says so."""
    if not (gold.quantity and token.quantity):
        return gold.key == token.key
    agreement = compare(gold.quantity, token.quantity)
    if agreement >= Agreement.ROUNDED or (
        agreement == Agreement.COMPATIBLE and gold.key == token.key
    ):
        return True
    rounds = token.quantity.qualifier == "about"
    return rounds and compare(token.quantity, gold.quantity) >= Agreement.ROUNDED


class Lexicon(Generic[Value]):
    """Finds the longest of many phrases at a place in a text."""

    def __init__(self, phrases: Iterable[tuple[str, Value]]) -> None:
        self._by_start: dict[str, list[tuple[list[Token], str, Value]]] = defaultdict(list)
        for phrase, value in phrases:
            if words := tokens(phrase):
                start = "" if words[0].quantity else words[0].key
                self._by_start[start].append((words, phrase, value))
        for entries in self._by_start.values():
            entries.sort(key=lambda entry: -len(entry[0]))

    def at(self, text: str, found: Sequence[Token], index: int) -> tuple[Value | None, int]:
        """The value of the phrase that starts at this token, and its number of tokens."""
        first = found[index]
        entries = self._by_start.get("" if first.quantity else first.key, [])
        if first.quantity:  # The equal figure goes before one that it merely rounds to.
            entries = sorted(entries, key=lambda e: (-len(e[0]), e[0][0].key != first.key))
        for words, phrase, value in entries:
            run = found[index : index + len(words)]
            if len(run) < len(words) or not all(map(agree, words, run)):
                continue
            written = text[first.start : run[-1].end]
            # "West, Virginia" is two names, and "us" is no country.
            allowed = (
                phrase.count(",") + phrase.count(";") + (len(words) > 2 or "D" in written[-4:])
            )
            divided = len(re.findall(r"[,;](?!\d| ?\d{4})", written)) > allowed
            abbreviation = phrase.isupper() and len(phrase) < 4 and phrase.isalpha()
            ordinary = phrase.istitle() and all(word.plain for word in words) and not first.capital
            cased = (written.isupper() or not abbreviation) and (not ordinary or phrase in _YES_NO)
            if not divided and (cased or written == text.strip(". ")):
                return value, len(words)
        return None, 0


@dataclass(frozen=True)
class Place:
    names: tuple[str, ...]
    kinds: frozenset[str]


@cache
def places() -> Lexicon[Place]:
    """Countries, states and a few other names that have several forms, or an "and" inside."""
    kinds: dict[str, set[str]] = defaultdict(set)
    names: dict[str, dict[str, None]] = defaultdict(dict)
    text = files(__package__).joinpath("places.txt").read_text("utf-8")
    for kind, section in re.findall(r"\[(\w+)\]\n([^\[]+)", text):
        for entry in re.split(r"; |\n", section.strip()):
            forms = entry.split(" = ")
            kinds[forms[0]].add(kind)
            names[forms[0]] |= dict.fromkeys(forms)
    known = (Place(tuple(names[name]), frozenset(kinds[name] - {"other"})) for name in names)
    return Lexicon((form, place) for place in known for form in place.names)
