"""What a response commits to: its answer, apart from its working, its sources and its remarks.

A first model picks the group that is the answer, or none. A second gives each thing that the
response names the chance that it is committed to. Neither is told which names are right.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from scipy.special import softmax

from nuggetjudge.judges.set_answer.groups import Group, read
from nuggetjudge.judges.set_answer.key import Key
from nuggetjudge.judges.set_answer.mentions import Mention
from nuggetjudge.judges.set_answer.signs import (
    KIND,
    add_signs,
    of_the_golds_kind,
    signs_of_no_answer,
)
from nuggetjudge.judges.set_answer.statements import WITHDRAWN, Statement
from nuggetjudge.judges.set_answer.weights import Weights, chance, logit, score

_OF_ITS_GROUP = (
    "marked",
    "concludes",
    "qualifies",
    "presented",
    "adds",
    "bare",
    "bold",
    "opens",
    "echoes",
    "aside",
    "hedges",
    "trails",
    "denies",
    "superlative",
    "considers",
    "rejects",
    "working",
    "form.list",
    "form.detail",
    "nested",
    "subject",
    "or",
    "kind.narrowed",
    "figures",
)


@dataclass(eq=False)
class Candidate:
    """One thing that a response names, at the place where it is likeliest to be an answer."""

    mention: Mention
    group: Group
    signs: dict[str, float] = field(default_factory=dict)
    chance: float = 0

    @property
    def statement(self) -> Statement:
        return self.group.members[self.mention]


class Response:
    def __init__(self, text: str, key: Key) -> None:
        self.key = key
        self.statements, self.groups = read(text, key)
        self.alike = of_the_golds_kind(self.groups, key) | _options(key)
        add_signs(self.statements, self.groups, self.alike, key)
        self.no_answer = signs_of_no_answer(self.statements, key)
        self.choices = [
            g
            for g in self.groups
            if g.has_things and not all(m.stance & WITHDRAWN for m in g.members)
        ]

    def candidates(self, weights: Weights) -> list[Candidate]:
        """Those that are not withdrawn wherever they stand, in the order of the text."""
        scores = [score(weights["group"], group.signs) for group in self.choices]
        *chances, none = softmax([*scores, score(weights["group"], self.no_answer)]).tolist()
        found: dict[object, Candidate] = {}
        mass: dict[object, float] = {}
        ranking = np.argsort(-np.array(scores), kind="stable").tolist()
        for index in ranking:
            group, best = self.choices[index], self.choices[ranking[0]]
            for name, mention in {self._name(m): m for m in reversed(group.members)}.items():
                if mention.stance & WITHDRAWN:
                    continue
                mass[name] = mass.get(name, 0) + chances[index]
                if name not in found:
                    signs = self._signs(mention, group, best)
                    signs["behind"] = min(scores[ranking[0]] - scores[index], 8) / 4
                    found[name] = Candidate(mention, group, signs)
        rejected = {m.key for s in self.statements for m in s.mentions if "rejected" in m.stance}
        for name, candidate in found.items():
            candidate.signs |= {"chance": mass[name], "odds": logit(mass[name]), "none": none}
            candidate.signs["rejected elsewhere"] = candidate.mention.key in rejected
            candidate.chance = chance(weights["candidate"], candidate.signs)
        order = {statement: index for index, statement in enumerate(self.statements)}
        return sorted(found.values(), key=lambda c: (order[c.statement], c.mention.start))

    def _name(self, mention: Mention) -> object:
        """Under labels, one name may be several answers."""
        return mention if self.key.labels and mention.key in self.alike else mention.key

    def _signs(self, mention: Mention, group: Group, best: Group) -> dict[str, float]:
        alike, chosen = mention.key in self.alike, mention.key in best.names
        signs: dict[str, float] = {"bias": 1, "alike": alike, "chosen": chosen}
        signs |= dict.fromkeys(mention.stance, 1)
        signs["asked"] = not alike and self.key.explains(mention)
        if chosen:
            return signs | {"chosen alike": alike}
        like = alike or (group.signs.get(f"{KIND}shape") and not signs["asked"])
        said = group.signs.get("adds") or (
            group.signs.get("qualifies") and best.signs.get("qualifies")
        )
        signs["further guess"] = bool(like and said and group.names.isdisjoint(best.names))
        signs["rival"] = len(self.key.parts) == 1 and not (alike or signs["further guess"])
        # An answer that is announced and later replaced was given all the same.
        opening = all(
            map(group.signs.get, (f"{KIND}first", "form.sentence", "superlative", "bold"))
        )
        tentative = any(map(group.signs.get, ("considers", "hedges", "size", "denies", "trails")))
        signs["announced"] = opening and not tentative and group.signs.get("echoes", 0) > 0.3
        # Another group can go on with the answer, or be a second answer.
        other = {name: group.signs.get(name, 0) for name in _OF_ITS_GROUP} | {
            "same statement": group.statement is best.statement,
            "same form": group.form == best.form,
            "same sort": bool(group.signs.get("bare", 0) > 0.5)
            == bool(best.signs.get("bare", 0) > 0.5)
            and group.form == best.form,
            "disjoint": group.names.isdisjoint(best.names),
            "holds the best": group.names > best.names,
            "best is marked": best.signs.get("marked", 0),
            "best is alike": best.signs.get(f"{KIND}alike", 0),
            "best is short": min(best.signs.get(f"{KIND}too few", 0), 2),
            "labelled": bool(self.key.labels),
            "one part": len(self.key.parts) == 1,
        }
        return signs | {f"alike.{name}": value for name, value in other.items() if value and like}

    def crowd(self, found: Sequence[Candidate], weights: Weights) -> list[Candidate]:
        """What is put forward as firmly as a found part, if that is more than a few details.

        The models favour things of the gold's kind. Without this, a response could guess many
        kinds of thing at once, and pay only for one kind.
        """

        def firmness(group: Group) -> float:
            blind = {
                name: value for name, value in group.signs.items() if not name.startswith(KIND)
            }
            return score(weights["group"], blind)

        floor = min((firmness(candidate.group) for candidate in found), default=np.inf) - _MARGIN
        counted = self.alike | {candidate.mention.key for candidate in found}
        rivals = {
            mention.key: Candidate(mention, group, chance=_CROWDED)
            for group in self.groups
            if _could_be_guesses(group) and firmness(group) >= floor
            for mention in group.members
            if mention.key not in counted
            and not mention.stance & WITHDRAWN
            and not self.key.explains(mention)
        }
        allowed = _DETAILS_OF_A_SHORT_ANSWER if self.key.gold.aliased else _DETAILS
        return (
            list(rivals.values())
            if sum(_size(c.mention) for c in rivals.values()) > allowed
            else []
        )


_MARGIN, _CROWDED, _DETAILS, _DETAILS_OF_A_SHORT_ANSWER = 0.5, 0.7, 5, 30


def _could_be_guesses(group: Group) -> bool:
    """It is little more than names, or names things that many questions ask for."""
    common = (
        any(m.kinds & {"country", "state", "year"} for m in group.members)
        and len(group.members) > 1
    )
    return group.has_things and (common or group.bareness > 0.5 or group.form == "sentences")


def _size(mention: Mention) -> float:
    """As a number of names."""
    if mention.quantity:
        return 0.5
    return max(len(mention.tokens) / 3, 1) if mention.named else max(len(mention.tokens) - 1, 1) / 3


@lru_cache(maxsize=1024)
def _options(key: Key) -> frozenset[object]:
    """What the question lists together with a gold part, as in "Which of A, B and C...?"."""
    if not any(mention.part is not None for mention in key.mentions(key.question)):
        return frozenset()
    groups = read(key.question, key)[1]
    return frozenset(
        name for g in groups if any(m.part is not None for m in g.members) for name in g.names
    )
