"""Find where a text names the gold parts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from nuggetjudge.engines.matching.names import Keys, is_part_of_a_longer_name, spellings
from nuggetjudge.engines.matching.tokens import Token, keys, tokens

_BREAK = re.compile(r"[,;|]")


@dataclass(frozen=True)
class Mention:
    part: int
    start: int
    end: int
    whole: bool = True
    """False inside a longer name, which is then something else."""


@dataclass(frozen=True)
class _Form:
    part: int
    breaks: int
    abbreviation: bool


class Finder:
    def __init__(self, parts: Sequence[Sequence[str]]) -> None:
        """Each part is given by its aliases."""
        self._forms: dict[Keys, _Form] = {}
        for part, aliases in enumerate(parts):
            for alias in aliases:
                self._forms.setdefault(keys(alias), _Form(part, len(_BREAK.findall(alias)), False))
        derived: dict[Keys, dict[int, _Form]] = defaultdict(dict)
        for part, aliases in enumerate(parts):
            for form in (form for alias in aliases for form in spellings(alias)):
                derived[keys(form)][part] = _Form(part, len(_BREAK.findall(form)), form.isupper())
        for spelling, owners in derived.items():
            if len(owners) == 1:  # A short form that two parts share names neither.
                self._forms.setdefault(spelling, *owners.values())
        self._forms.pop((), None)
        capitals = (
            (part, alias) for part, own in enumerate(parts) for alias in own if alias.isupper()
        )
        self._acronyms = {"".join(keys(alias)): part for part, alias in capitals}
        lengths = defaultdict(set)
        for spelling in self._forms:
            lengths[spelling[0]].add(len(spelling))
        self._lengths = {first: sorted(own, reverse=True) for first, own in lengths.items()}

    def mentions(self, text: str) -> list[Mention]:
        """From left to right, the longest first, and no word in two."""
        found, mentions, index = tokens(text), [], 0
        while index < len(found):
            part, size = self._at(text, found, index)
            if part is not None:
                last = index + size - 1
                whole = not is_part_of_a_longer_name(text, found, index, last)
                mentions.append(Mention(part, found[index].start, found[last].end, whole))
            index += size
        return mentions

    def _at(self, text: str, found: Sequence[Token], index: int) -> tuple[int | None, int]:
        for size in self._lengths.get(found[index].key, ()):
            run = found[index : index + size]
            if form := self._forms.get(tuple(token.key for token in run)):
                written = text[run[0].start : run[-1].end]
                gaps = "".join(text[a.end : b.start] for a, b in pairwise(run))
                # A table may set a part's words in separate cells; a list's commas separate parts.
                allowed = form.breaks + gaps.count("|") + (len(run) > 2)
                if len(_BREAK.findall(gaps)) <= allowed and (
                    written.isupper() or not form.abbreviation
                ):
                    return form.part, len(run)
        if length := self._with_middle_name(text, found, index):
            return self._forms[found[index].key, found[index + length - 1].key].part, length
        if (
            len(written := text[found[index].start : found[index].end]) > 1
            and not written.islower()
        ):
            return self._spelt_out(text, found, index)
        return None, 1

    def _with_middle_name(self, text: str, found: Sequence[Token], index: int) -> int | None:
        for size in (3, 4):
            run = found[index : index + size]
            if len(run) == size and (run[0].key, run[-1].key) in self._forms:
                middle = text[run[0].end : run[-1].start]
                if re.fullmatch(r" (?:[A-Z]\.? ?){1,2}(?<= )| [\"“][^\"”]+[\"”] ", middle):
                    return size
        return None

    def _spelt_out(self, text: str, found: Sequence[Token], index: int) -> tuple[int | None, int]:
        """A gold part such as MIT, written in full."""
        initials = ""
        for size, token in enumerate(found[index : index + 8], 1):
            if size > 1 and text[found[index + size - 2].end : token.start] not in (" ", " the "):
                break
            if not token.capital and token.key not in ("of", "and", "for"):
                break
            initials += token.key[0] if token.capital else ""
            if len(initials) > 2 and initials in self._acronyms:
                return self._acronyms[initials], size
        return None, 1
