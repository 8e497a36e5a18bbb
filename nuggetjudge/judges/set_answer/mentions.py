"""The names, quantities and other runs of words in a text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from nuggetjudge.judges.set_answer.cues import GENERIC, MODIFIERS
from nuggetjudge.judges.set_answer.tokens import Lexicon, Place, Token, places, tokens
from nuggetjudge.text.quantities import Quantity

YES_OR_NO, LOWER_CASE = "yes or no", "lower case"
_NO_PARTS: Lexicon[int] = Lexicon([])
_IN_A_NAME = re.compile(r"[ -]?|\. ?|['’] | (?:(?:of|de|del|di|da|van|von|la|al|for|the|&) ){1,2}")
_NOT_AN_ANSWER = re.compile(r" (?!(?:yes|no|or|and|it|s?he|they|there|i|we)\b)\w|\. ?\d", re.I)
_YES_OR_NO = ("yes", "no", "true", "false")
_REALM = "(?:Republic|Kingdom|Commonwealth|Emirate|Sultanate|Federation|States?|Province)"
_FURTHER_WORDS = 2


@dataclass(eq=False)
class Mention:
    text: str
    start: int
    end: int
    tokens: list[Token]
    part: int | None = None
    """The gold part that it names."""
    place: Place | None = None
    how: str = "exact"
    """How it was matched to its part."""
    stance: set[str] = field(default_factory=set)
    """How its statement stands to it, such as `rejected`."""

    @classmethod
    def of(cls, text: str, found: Sequence[Token]) -> "Mention":
        start, end, quantity = found[0].start, found[-1].end, found[0].quantity
        one_year = quantity and quantity.year and len(found) == 1  # Perhaps of a range.
        return cls(
            quantity.text if quantity and one_year else text[start:end], start, end, [*found]
        )

    @classmethod
    def joining(cls, text: str, found: Sequence["Mention"]) -> "Mention":
        joined = cls.of(text, [token for mention in found for token in mention.tokens])
        joined.stance = set(found[0].stance)
        return joined

    @property
    def quantity(self) -> Quantity | None:
        return self.tokens[0].quantity if len(self.tokens) == 1 else None

    @property
    def named(self) -> bool:
        return bool(self.place) or any(t.capital and not t.plain for t in self.tokens)

    @property
    def words(self) -> frozenset[str]:
        return frozenset(t.key for t in self.tokens if not t.plain and t.key not in GENERIC)

    @property
    def key(self) -> object:
        """Equal for two mentions of one thing."""
        return self.part if self.part is not None else self.place or self.words or self.text

    @property
    def shape(self) -> str:
        """How it is written. Two people's names are alike in this, and two codes."""
        if self.kinds or not self.named:
            return min(self.kinds, default=LOWER_CASE)
        return (
            "capitals" if self.text.isupper() else "one word" if len(self.tokens) == 1 else "words"
        )

    @property
    def kinds(self) -> frozenset[str]:
        """Such as country or year. Most names have none that is known."""
        if self.place:
            return self.place.kinds
        if found := self.quantity:
            year = found.year or (found.ends and found.ends[0].year)
            return frozenset(["date" if found.dates else "year" if year else f"in {found.unit}"])
        return frozenset([YES_OR_NO] if self.text.casefold() in _YES_OR_NO else [])


def mentions(text: str, parts: Lexicon[int] = _NO_PARTS, each_year: bool = False) -> list[Mention]:
    """In the order of the text. Every word that carries meaning is in one."""
    found, runs = tokens(text, each_year), list[list[Mention]]()
    index = 0
    while index < len(found):
        part, size = parts.at(text, found, index)
        place, length = places().at(text, found, index)
        atom = Mention.of(text, found[index : index + max(size, length, 1)])
        atom.part, atom.place = part if size >= length else None, place if length >= size else None
        index += len(atom.tokens)
        if atom.tokens[0].plain and len(atom.tokens) == 1 and not _can_answer(atom, text):
            continue
        if runs and _continues(runs[-1][-1], atom, text):
            runs[-1].append(atom)
        else:
            runs.append([atom])
    return [mention for run in runs for mention in _as_names(run, text)]


def _can_answer(atom: Mention, text: str) -> bool:
    """The "no" of "no idea" cannot, and the "It" of a book's title can."""
    if YES_OR_NO in atom.kinds:
        follows = text[atom.end : atom.end + 8]
        return atom.text.casefold() == "yes" or not _NOT_AN_ANSWER.match(follows)
    return atom.part is not None or bool(atom.place)


def _continues(last: Mention, atom: Mention, text: str) -> bool:
    gap = text[last.end : atom.start]
    if atom.start < last.end:  # The years of one range.
        return False
    if gap == ", " and last.named and re.fullmatch("Inc|Ltd|LLC|Jr|Sr", atom.text):
        return True
    if gap == "/" and (last.text + atom.text).isdigit() and len(atom.text) > len(last.text) > 3:
        return True  # A file number.
    known = [m.part is not None or bool(m.kinds) for m in (last, atom)]
    if last.text.endswith(("'s", "’s")) and known[1]:
        return False
    if all(known) and gap and (gap != "-" or not last.named):
        return not last.kinds and gap == " " and _is_model_number(atom, text)
    if atom.quantity and last.named and gap:
        return gap in " -" and _is_model_number(atom, text)
    if last.named and (atom.named or not gap):
        return bool(_IN_A_NAME.fullmatch(gap)) and (gap[:1] != "." or len(last.text) < 4)
    if last.text[-1].isdigit() and not last.quantity:
        return not gap or (gap == " " and atom.named)
    lower = not (last.named or atom.named or last.quantity or atom.quantity)
    return gap in ("", "-") or (gap == " " and lower)


def _is_model_number(atom: Mention, text: str) -> bool:
    """As in Apollo 11, and not in Peru 4.5 or Oslo 1952."""
    counts = re.match(" [a-z]", text[atom.end : atom.end + 2])
    return bool(re.fullmatch(r"\d{1,3}", atom.text)) and not counts


def _as_names(run: list[Mention], text: str) -> Iterator[Mention]:
    """One name, unless it is a row of names with nothing between them."""
    joined = Mention.joining(text, run)
    known = [atom for atom in run if atom.part is not None or atom.place]
    if len(run) == 1 or not known:
        yield run[0] if len(run) == 1 else joined
        return
    core = next((atom for atom in known if atom.part is not None), known[0])
    others = [atom for atom in run if atom is not core and atom.tokens[0].key not in GENERIC]
    modified = core is not run[0] and run[run.index(core) - 1].tokens[0].key in MODIFIERS
    footnote = len(core.text) > 4 and [(a.start, a.text.isdigit()) for a in others] == [
        (core.end, True)
    ]
    is_row = len(others) > _FURTHER_WORDS + (not core.named) or len(known) > 1
    if not joined.text.isascii() and " " not in joined.text and not joined.named:
        yield core  # A script without spaces.
    elif is_row and not (modified and len(run) < 5):
        yield from run
    elif modified or (_is_another_name(core, others, joined) and not footnote):
        yield joined
    else:
        yield replace(joined, part=core.part, place=core.place, how="longer" if others else "exact")


def _is_another_name(core: Mention, others: list[Mention], joined: Mention) -> bool:
    """Mexico City is not Mexico, nor Model 3 Pro the Model 3. Karl Brenn can be Karl."""
    if core.place and re.search(rf"{_REALM} of (?:[Tt]he )?{re.escape(core.text)}$", joined.text):
        return False
    if core.place and joined.named and core.text[0].isupper():
        return bool(others or re.search(r"City$|University|College|Airport|River", joined.text))
    attached = any(core.end == atom.start or atom.end == core.start for atom in others)
    hyphened = f"{core.text}-" in joined.text or f"-{core.text}" in joined.text
    numbered = core.text[-1].isdigit() or any(atom.quantity for atom in others)
    return bool(others and (attached or core.quantity or (core.named and (hyphened or numbered))))


def covered(text: str, spans: Sequence[tuple[int, int]], cover: str) -> str:
    """The text at the same length, with `cover` over the spans."""
    letters = list(text)
    for start, end in spans:
        letters[start:end] = cover * len(letters[start:end])
    return "".join(letters)


def between(separator: re.Pattern[str], text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The stretches that the separator leaves."""
    cuts = [match.span() for match in separator.finditer(text, start, end)]
    starts, ends = [start, *(right for _, right in cuts)], [*(left for left, _ in cuts), end]
    return [(left, right) for left, right in zip(starts, ends, strict=True) if left < right]
