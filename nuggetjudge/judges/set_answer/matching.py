"""The signs that a piece of a response gives a gold part in other words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import fmean

from nuggetjudge.judges.set_answer.commitments import Candidate
from nuggetjudge.judges.set_answer.cues import GENERIC, MODIFIERS
from nuggetjudge.judges.set_answer.key import Key, is_a_namesake
from nuggetjudge.judges.set_answer.tokens import Token, agree, is_rare, tokens
from nuggetjudge.judges.set_answer.weights import Signs
from nuggetjudge.text.quantities import Agreement, check
from nuggetjudge.text.words import stem

_ALIASES, _CHARACTERS = 12, 300


@dataclass(frozen=True, eq=False)
class Pair:
    part: int
    alias: str
    text: str
    candidate: Candidate
    signs: Signs

    @property
    def closeness(self) -> float:
        return (
            self.signs["recall"]
            + self.signs["spelling"]
            + self.signs["letters"]
            + self.candidate.chance / 2
        )

    def can_match(self, key: Key) -> bool:
        """Models take Nigeria for Niger, and 20 g for 20 mg. The rules have decided those."""
        signs = self.signs
        modified = signs["name"] and signs["modifier lacking"] and signs["recall"]
        if signs["other place"] or modified or is_a_namesake(self.text, self.alias):
            return False
        if key.gold.aliased:  # People accept much that a list of aliases lacks.
            return True
        other_name = (signs["other name"] or signs["other rare word"]) and not signs["abbreviates"]
        return not (self.part in key.known or other_name or signs["figure changed"])


def pair(part: int, text: str, candidate: Candidate, key: Key) -> Pair:
    """With the alias that comes closest."""
    aliases, text = key.parts[part].aliases[:_ALIASES], text[:_CHARACTERS]
    forms = dict.fromkeys(aliases if key.gold.aliased else (*aliases, key.parts[part].name))
    pairs = (
        Pair(part, form, text, candidate, _signs(form[:_CHARACTERS], text, key)) for form in forms
    )
    return max(pairs, key=lambda found: found.closeness)


def _signs(alias: str, text: str, key: Key) -> dict[str, float]:
    gold, given = (_content(tokens(side)) for side in (alias, text))
    # Words of the question are no news, in the gold or in the response.
    wanted, new = ([t for t in side if t.key not in key.asked] or side for side in (gold, given))
    have = [any(_alike(word, token) for token in given) for word in wanted]
    foreign = [token for token in new if not any(_alike(word, token) for word in gold)]
    recall, precision = fmean(have or [0]), 1 - len(foreign) / max(len(new), 1)
    figures = check(*([t.quantity for t in side if t.quantity] for side in (wanted, given)))
    agreements = {found.agreement for found in figures}
    name = (
        bool(gold) and all(t.capital or t.quantity for t in gold) and any(t.capital for t in gold)
    )
    named = [token for token in foreign if token.capital and token.start]
    named = named if len(given) > 4 else [token for token in foreign if token.capital]
    ours, theirs = (" ".join(token.key for token in side) for side in (wanted, new))
    shared = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match().size
    places = [
        [m.place for m in key.mentions(side) if m.place and m.text == side.strip(". ")]
        for side in (alias, text)
    ]
    return {
        "bias": 1,
        "strict": not key.gold.aliased,
        "recall": recall,
        "precision": precision,
        "all words": recall == 1,
        "no word": recall == 0,
        "subset": precision == 1 and recall > 0,
        "first word": bool(have and have[0]),
        "last word": bool(have and have[-1]),
        "spelling": fmean([_spelling(word, given) for word in wanted] or [0]),
        "letters": shared / max(len(ours), 4),
        "gold length": math.log1p(len(wanted)),
        "length": math.log1p(len(new)),
        "name": name,
        "name, recall": name * recall,
        "other name": name and recall < 1 and bool(named) and len(given) <= len(named) + len(gold),
        "other rare word": any(is_rare(w) and _spelling(w, given) < 0.75 for w in wanted)
        and any(is_rare(t) and not t.letters for t in foreign),
        "abbreviates": all(
            any(w.key.startswith(t.key) for w in gold) for t in foreign if t.capital or is_rare(t)
        )
        and recall > 0,
        "other place": all(places) and places[0] != places[1],
        "modifier lacking": bool(gold) and gold[0].key in MODIFIERS - {t.key for t in given},
        "figure changed": Agreement.DIFFERENT in agreements,
        "figure lacking": Agreement.UNRELATED in agreements,
        "figure less exact": Agreement.COMPATIBLE in agreements,
        "figure shared": any(found.supported for found in figures),
        "nothing new": not any(token.key not in key.asked for token in given),
    }


def _content(found: Sequence[Token]) -> list[Token]:
    return [t for t in found if not t.plain and t.key not in GENERIC] or [*found]


def _alike(word: Token, token: Token) -> bool:
    return agree(word, token) or (not word.quantity and stem(word.key) == stem(token.key))


def _spelling(word: Token, given: Sequence[Token]) -> float:
    if word.quantity:
        return any(agree(word, token) for token in given)
    near = (token.key for token in given if token.key[:1] == word.key[:1])
    return max((SequenceMatcher(None, word.key, other).ratio() for other in near), default=0)


def signs_of_a_mention(candidate: Candidate, key: Key) -> dict[str, float]:
    """For a part that the rules found, they say how often such a find is right."""
    kind = "short" if key.gold.aliased else "strict"
    signs = {kind: 1.0, f"{kind}.{candidate.mention.how}": 1.0}
    if key.gold.aliased:
        signs["short.asked"] = candidate.mention.words <= key.asked
        signs["short.chance"] = candidate.signs.get("chance", 0)
        signs["short.figure"] = bool(candidate.mention.quantity)
    return signs
