"""Find the parts of one gold answer in a text, in whatever form it writes them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from nuggetjudge.judges.set_answer import cues
from nuggetjudge.judges.set_answer.gold import gold_parts, name_of, without_brackets
from nuggetjudge.judges.set_answer.mentions import Mention, mentions
from nuggetjudge.judges.set_answer.tokens import (
    Lexicon,
    Token,
    agree,
    directions,
    is_rare,
    keys,
    stems,
    tokens,
)
from nuggetjudge.records.inputs import Gold
from nuggetjudge.text.names import same_name
from nuggetjudge.text.words import stem

_LEAST_WORDS, _SHARE_OF_THE_WORDS = 3, 0.74
"""A part this long is also found where this share of its words stand close together."""
_BODIES = frozenset({"university", "college", "institute"})
_SUFFIX = re.compile(r",? (?:Jr|Sr|III?)\b\.?")


class Key:
    """All that grading needs to know of one gold answer."""

    def __init__(self, gold: Gold, question: str) -> None:
        self.gold, self.question, self.parts = gold, question, gold_parts(gold)
        self.asked, self.asked_stems = set(keys(question)), stems(question)
        self.asks_what_failed = any(cue.search(question) for cue in (cues.REJECTS, cues.DENIES))
        self.common = {t.key for t in tokens(question) if not (t.capital or t.quantity or t.plain)}
        """The question's words that are no names."""
        self.stems, self._directions = stems(" ".join(sorted(self.common))), directions(question)
        wanted = re.split(r"(?i)\b(?:wh(?:ich|at|om?|ere|en)|name|list|identify)\b", question)[1:]
        self.focus = {stem(t.key) for rest in wanted for t in _telling(tokens(rest[:60]))[:2]}
        """The words that say what is asked for, like "boss" in "Who is the boss?"."""
        firsts: dict[tuple[str, ...], int] = {}
        self.first = [firsts.setdefault(keys(p.aliases[0]), n) for n, p in enumerate(self.parts)]
        """For each part, the first one with the same words. They differ in their labels."""
        self._names = {index: _telling(tokens(self.parts[index].name)) for index in firsts.values()}
        self._spread = Counter(k for index in self._names for k in {*keys(self.parts[index].claim)})
        written = [token for part in self.parts for a in part.aliases for token in tokens(a)]
        self.words = {token.key for token in written}
        self.details = self.words - {key for part in self.parts for key in keys(part.name)}
        within = (mentions(part.claim) for part in self.parts)
        self.pieces = {m.words for found in within if len(found) > 1 for m in found}
        """The names within the parts, such as both of "Tom Hale and Ann Cole"."""
        labels = {part.label: stems(part.label) for part in self.parts if part.label}
        self.label_words = {key for label in labels for key in keys(label)}
        shared = set[str]().union(*labels.values()).intersection(*labels.values())
        self.labels = {label: words - shared for label, words in labels.items()}
        """Each label, by the words that tell it from others."""
        self._each_year = not any(token.quantity and token.quantity.ends for token in written)
        self._lexicon = Lexicon(() if gold.nothing else self._forms())
        named = {index: mentions(self.parts[index].name) for index in self._names}
        alone = {index: found[0] for index, found in named.items() if len(found) == 1}
        self.kinds = {kind for mention in alone.values() for kind in mention.kinds}
        self.shapes = {mention.shape for mention in alone.values()}
        self.known = {index for index, mention in alone.items() if mention.place or mention.kinds}
        """The parts, such as countries and numbers, of which the rules know every form."""
        self._unknown = [] if gold.nothing else [i for i in self._names if i not in self.known]
        self.ordered = len(self.parts) > 1 and not self.labels and self._asks_for_order()

    def _forms(self) -> Iterator[tuple[str, int]]:
        shorter: dict[tuple[str, ...], dict[int, str]] = {}
        for index in self._names:
            for alias in self.parts[index].aliases:
                yield alias, index
                for form in _shorter_forms(alias, self.asked, len(self.parts) > 2):
                    shorter.setdefault(keys(form), {})[index] = form
        for forms in shorter.values():
            if len(forms) == 1:  # A short form that two parts share names neither.
                yield from ((form, index) for index, form in forms.items())

    def _asks_for_order(self) -> bool:
        """A gold answer that ignores the alphabet itself cannot hold a response to it."""
        names = [keys(part.name) for part in self.parts]
        in_order = any(by == sorted(by) for by in (names, [name[-1:] for name in names]))
        asks = cues.ASKS_FOR_ORDER.search(self.question)
        return bool(asks) and (in_order or "alphabet" not in self.question.casefold())

    def explains(self, mention: Mention) -> bool:
        """The question or the gold has all its words, so it is no news."""
        known = self.details if mention.place or self.known else self.words
        return bool(mention.words) and not mention.words - self.asked - known - self.label_words

    def is_like(self, mention: Mention) -> bool:
        """It is written as the gold parts are."""
        return mention.part is not None or mention.shape in self.shapes

    def is_opposed_by(self, text: str) -> bool:
        """The question asks for what fell, say, and the text speaks of what rose."""
        said = directions(text)
        return len(self._directions) == len(said) == 1 and self._directions != said

    def mentions(self, text: str) -> list[Mention]:
        found = list(map(self.named, mentions(text, self._lexicon, self._each_year)))
        for index in self._unknown:
            if not any(m.part == index and m.how != "shorter" for m in found):
                found = self._with_scattered(index, text, found)
        return found

    def named(self, mention: Mention) -> Mention:
        """The mention, with the part that it resembles if there is only one."""
        if mention.part is None and not mention.place and not mention.quantity:
            like = [(i, how) for i in self._unknown if (how := self._resembles(mention, i))]
            if len(like) == 1:
                mention.part, mention.how = like[0]
        return mention

    def _resembles(self, mention: Mention, index: int) -> str | None:
        """How a name that is not spelt like the part can still be it."""
        part, name, written = self.parts[index], self._names[index], _telling(mention.tokens)
        if not (name and written) or is_a_namesake(mention.text, part.name):
            return None
        if _initials(part.name) == mention.text or _initials(mention.text) == part.name:
            return "initials"
        if len(written) == len(name) > 1 and all(map(_abbreviates, written, name)):
            return "spelling"
        # The last word of a person's name is not what the question asks for, as "school" is.
        last = name[-1]
        same_end = written[-1].key == last.key and mention.named and last.capital
        surname = same_end and last.key not in self.common and " of " not in part.name
        plain = _SUFFIX.sub("", mention.text[written[0].start - mention.start :])
        if surname and any(same_name(plain, _SUFFIX.sub("", name_of(a))) for a in part.aliases):
            return "initials"
        if len(written) == len(name) and mention.named and all(map(_spelt_alike, name, written)):
            return "spelling"
        shared = [token for token in written if any(agree(word, token) for word in name)]
        news = [t for t in written if t.key not in self.asked or is_rare(t) or t.quantity]
        unique = [t for t in news if self._spread[t.key] == 1 and t.key not in self.common]
        if not unique or any(t not in shared and t.key not in self.common for t in news):
            return None
        lacking = [word for word in name if not any(agree(word, token) for token in shared)]
        if re.search(r"[A-Z]\d|\d[A-Z]\b", mention.text) and len(lacking) > 2:
            return "shorter"  # A product's code.
        if any(t.key in cues.MODIFIERS or (t.quantity and not t.quantity.year) for t in lacking):
            return None
        needed = [t for t in lacking if t.key not in self.common and self._spread[t.key] < 3]
        # Among several parts a rare word tells which is meant, as Sapienza or Anna does.
        rare = len(self.parts) > 1 and any(t.capital and is_rare(t) for t in unique)
        return "shorter" if not needed or rare or (surname and len(name) < 4) else None

    def _with_scattered(self, index: int, text: str, found: list[Mention]) -> list[Mention]:
        """A long part seldom comes back word for word. Most of its words and all figures do."""
        free = [token for m in found if m.part in (None, index) for token in m.tokens]
        aliases = self.parts[index].aliases
        for wanted in (
            _wanted(form) for alias in aliases for form in {alias: 0, name_of(alias): 0}
        ):
            if len(wanted) < _LEAST_WORDS - (", " in aliases[0]) or not (
                hits := _closest(wanted, free)
            ):
                continue
            lacking = [word for word in wanted if word not in hits and word.key not in self.common]
            start, end = min(t.start for t in hits.values()), max(t.end for t in hits.values())
            inside = [m for m in found if m.start < end and start < m.end]
            new = [t for m in inside if m.named for t in m.tokens if t.key not in self.words]
            if (
                len(hits) >= max((len(hits) + len(lacking)) * _SHARE_OF_THE_WORDS, _LEAST_WORDS - 1)
                and any(word.key not in self.common for word in hits)
                and not any(word.quantity or word.key in cues.MODIFIERS for word in lacking)
                and not (lacking and any(t.capital and t.key not in self.asked for t in new))
                and not any(
                    self._spread[w.key] == 1 < len(self._names)
                    and all(self._spread[h.key] > 1 for h in hits)
                    for w in lacking
                )
                and all(m.part in (None, index) for m in inside)
            ):
                mention = Mention.joining(text, inside)
                mention.part, mention.how = index, "scattered"
                return sorted({*found, mention} - {*inside}, key=lambda m: m.start)
        return found


key_for = lru_cache(maxsize=1024)(Key)


def is_a_namesake(written: str, name: str) -> bool:
    """Washington State University is not the University of Washington."""
    ours, theirs = ([t for t in tokens(side) if not t.plain] for side in (name, written))
    wanted = {token.key for token in ours}
    if wanted.isdisjoint(_BODIES) or len(theirs) > len(ours) + 2 or len(ours) > 2:
        return False
    shared = [n for n, token in enumerate(theirs) if token.key in wanted]
    return len(shared) == len(ours) and any(
        token.capital and token.key not in wanted for token in theirs[: shared[-1]]
    )


def _telling(found: Iterable[Token]) -> list[Token]:
    return [token for token in found if not token.plain and token.key not in cues.GENERIC]


@lru_cache(maxsize=4096)
def _wanted(form: str) -> list[Token]:
    return list({token.key: token for token in _telling(tokens(form))}.values())


def _closest(wanted: Sequence[Token], found: Sequence[Token]) -> dict[Token, Token]:
    """The most of the wanted words that one short stretch has, each with its token there."""
    by_stem = {stem(word.key): word for word in wanted if not word.quantity}
    figures = [word for word in wanted if word.quantity]
    hits = []
    for at, token in enumerate(found):
        if token.quantity:
            hits += [(at, word, token) for word in figures if agree(word, token)]
        elif word := by_stem.get(stem(token.key)):
            hits.append((at, word, token))
    best: dict[Token, Token] = {}
    for index, (start, _, _) in enumerate(hits[:200]):
        near = [
            hit for hit in hits[index : index + 4 * len(wanted)] if hit[0] - start < 2 * len(wanted)
        ]
        best = max(best, {word: token for _, word, token in reversed(near)}, key=len)
    return best


@lru_cache(maxsize=4096)
def _initials(name: str) -> str | None:
    letters = "".join(token.key[0] for token in tokens(name) if not token.plain).upper()
    return letters if len(letters) > 2 else None


def _abbreviates(token: Token, word: Token) -> bool:
    """As "Mgmt" does, or a start such as "Dev" that is no word itself."""
    letters = iter(word.key)
    within = token.key[0] == word.key[0] and all(letter in letters for letter in token.key)
    short = 1 < len(token.key) < min(5, len(word.key) - 2) and not word.quantity
    return agree(word, token) or (within and short and is_rare(token))


def _spelt_alike(word: Token, token: Token) -> bool:
    if word.quantity or min(len(word.key), len(token.key)) < 6 or word.key[0] != token.key[0]:
        return agree(word, token)
    return SequenceMatcher(None, word.key, token.key).ratio() >= 0.85


def _shorter_forms(alias: str, asked: set[str], among_several: bool) -> Iterator[str]:
    name = name_of(alias)
    yield from (without_brackets(alias), name)
    if name.casefold() == "none":
        yield from ("nowhere", "nobody", "nothing", "no one")
    words = name.split()
    if len(words) > 3 and (letters := _initials(" ".join(words[:-1]))):
        yield f"{letters} {words[-1]}"  # As in "HGV drivers".
    found = mentions(name)
    if len(found) == 1 and found[0].place:
        yield from found[0].place.names
    located = len(found) > 1 and found[-1].place and not found[0].place
    if located and name[: found[-1].start].endswith(", "):
        yield name[: found[-1].start - 2]  # The Lincoln of "Lincoln, NE".
    elif among_several and len(halves := name.split(", ")) == 2 and not re.search(r"\d", name):
        yield from halves  # Two names of one thing.
    if len(found) == 1 and (span := found[0].quantity) and span.ends and span.ends[0].year:
        *years, last = (token.key for token in tokens(name, each_year=True))
        yield from (", ".join([*years, last]), f"{', '.join(years)} and {last}")
    # A name in brackets is another name for it, as in "ATY (Watertown Regional Airport)".
    for inside in re.findall(r"\(([^(),\d]{2,80})\)", alias):
        is_place = any(m.place and m.text == inside for m in mentions(inside))
        is_name = inside[0].isupper() and (inside.isupper() or name.isupper() or " " in name)
        if is_name and not is_place and not set(keys(inside)) <= asked:
            yield inside
