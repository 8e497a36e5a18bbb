"""Match what a response commits to with the gold parts, one to one."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from nuggetjudge.judges.set_answer import cues
from nuggetjudge.judges.set_answer.commitments import Candidate, Response
from nuggetjudge.judges.set_answer.groups import Group
from nuggetjudge.judges.set_answer.key import Key
from nuggetjudge.judges.set_answer.matching import Pair, pair, signs_of_a_mention
from nuggetjudge.judges.set_answer.mentions import YES_OR_NO, Mention
from nuggetjudge.judges.set_answer.statements import WITHDRAWN, Statement
from nuggetjudge.judges.set_answer.tokens import keys, stems
from nuggetjudge.judges.set_answer.weights import Weights, chance, logit, weights_for
from nuggetjudge.text.quantities import Agreement, check, quantities

FOUND, MISSING, EXTRA = LABELS = ("found", "missing", "extra")
Question = tuple[str, str]
"""For the local judge: a text, and a claim that it may bear out."""
_UNNAMED, _BY_A_RULE, _SHORT_ANSWER = 0.02, 0.8, 0.98
"""Chances: that a part which is not named is given, that a rule which refuses a part is right,
and that a short answer means the gold that it names."""
_OPEN_PARTS, _OPEN_CANDIDATES = 20, 40


@dataclass(frozen=True)
class Finding:
    """The verdict on one gold part, or one extra."""

    chance: float
    """That the part is found, or that the extra is one."""
    reason: str
    candidate: Candidate | None = None

    @property
    def holds(self) -> bool:
        return self.chance > 0.5


@dataclass(frozen=True)
class Grade:
    parts: list[Finding]
    extras: list[Finding]
    confidence: float
    """In the least sure decision that bears on F1, such as to count something as no extra."""


class Grader:
    """Grades one response, with or without the local judge's answers to `questions`."""

    def __init__(self, text: str, key: Key, weights: Weights | None = None) -> None:
        self.key, self.weights = key, weights or weights_for(key.question)
        self.response = Response(text, key)
        self.candidates = self.response.candidates(self.weights)
        if key.gold.aliased:
            self._read_as_short_answer()
        self.pairs = list(self._open_pairs())

    def _read_as_short_answer(self) -> None:
        """Aliases give one right answer of several, so only plain guessing counts against it."""
        marked = any(c.group.signs.get("marked") and c.chance > 0.5 for c in self.candidates)
        for candidate in self.candidates:
            signs, size = candidate.group.signs, len(candidate.group.names)
            least = 2 if candidate.mention.kinds & self.key.kinds else 3
            bare = candidate.group.bareness
            guessing = (bare > 0.6 and size >= least) or (bare > 0.3 and signs.get("or"))
            if candidate.mention.part is None:
                candidate.signs["guess"] = bool(guessing or YES_OR_NO in candidate.mention.kinds)
            elif not marked:
                candidate.chance = _SHORT_ANSWER

    def _open_pairs(self) -> Iterator[Pair]:
        """For each part that is not named, the commitment that comes closest."""
        key, found = self.key, self.candidates
        named = {
            m.part
            for s in self.response.statements
            for m in s.mentions
            if m.stance & WITHDRAWN or not key.gold.aliased
        }
        named |= {candidate.mention.part for candidate in found}
        wanted = [index for index, first in enumerate(key.first) if first not in named]
        if key.gold.nothing or not wanted:
            return
        texts: dict[str, Candidate] = {}
        for candidate in self._open_candidates()[:_OPEN_CANDIDATES]:
            alone = len(candidate.group.members) == 1 or candidate.group.form == "list"
            text = candidate.statement.text if key.gold.aliased or alone else candidate.mention.text
            texts.setdefault(text, candidate)
            texts |= {} if key.gold.aliased else {candidate.mention.text: candidate}
        for part in wanted[:_OPEN_PARTS] if texts else ():
            pairs = [pair(part, text, candidate, key) for text, candidate in texts.items()]
            pairs = [
                p
                for p in pairs
                if p.can_match(key)
                and (len(key.parts) == 1 or not p.signs["name"] or p.signs["spelling"] > 0.5)
            ]
            if pairs:
                yield max(pairs, key=lambda found: found.closeness)

    def _open_candidates(self) -> list[Candidate]:
        """A statement that gives the answer may name nothing, as in "It faces westward"."""
        free = [c for c in self.candidates if c.mention.part is None]
        committed = [c for c in free if c.chance > 0.5]
        if len(self.key.parts) > 1:
            return committed
        marked = [s for s in self.response.statements if cues.MARKS.search(s.wording)]
        statements = marked or self.response.statements[: None if self.key.gold.aliased else 1]
        plain = [
            Candidate(
                mention, Group({mention: s}, "sentence"), chance=_SHORT_ANSWER - 0.4 * bool(index)
            )
            for index, s in enumerate(statements)
            for mention in [m for m in s.mentions if not m.stance & WITHDRAWN][-1:]
            if not any(c.statement is s for c in committed) or self.key.gold.aliased
        ]
        return plain if self.key.gold.aliased else committed + plain

    def questions(self) -> list[Question]:
        return [(found.text, claim_of(found.alias)) for found in self.pairs]

    def grade(self, answers: Mapping[Question, float] | None = None) -> Grade:
        """`answers` hold the local judge's chance that the text bears out the claim."""
        parts = [Finding(_UNNAMED, "the response does not name it")] * len(self.key.parts)
        others: dict[object, Candidate] = {}
        named = {c.mention.part for c in self.candidates if c.mention.how == "shorter"} - {None}
        words = {key for part in named for key in keys(self.key.parts[part or 0].name)}
        for candidate in self.candidates:
            part, finding = self._placed(candidate, parts)
            if part is not None and finding.chance > parts[part].chance:
                parts[part] = finding
            if (
                part is None or (candidate.chance > 0.5 and not finding.holds)
            ) and self._is_an_answer(candidate.mention, words):
                name = candidate.mention.key
                others[name] = max(others.get(name, candidate), candidate, key=lambda c: c.chance)
        self._match_pairs(answers or {}, parts, others)
        if self.key.gold.nothing:
            parts = [self._nothing(others)]
        found = [finding.candidate for finding in parts if finding.holds and finding.candidate]
        if found and self.key.gold.aliased:
            others = {name: c for name, c in others.items() if c.signs.get("guess")}
        for rival in self.response.crowd(found, self.weights):
            others[rival.mention.key] = max(
                others.get(rival.mention.key, rival), rival, key=lambda c: c.chance
            )
        extras = [
            Finding(c.chance, "it is given as an answer, and is no gold part", c)
            for c in others.values()
        ]
        self._refuse(parts, extras)
        bearing = [*parts, *(extras if any(finding.holds for finding in parts) else ())]
        confidence = min(max(finding.chance, 1 - finding.chance) for finding in bearing)
        return Grade(parts, [extra for extra in extras if extra.holds], confidence)

    def _placed(self, candidate: Candidate, parts: list[Finding]) -> tuple[int | None, Finding]:
        """The part that a candidate names, and the verdict that it gives that part."""
        part = candidate.mention.part
        if part is not None and self.key.labels:
            part = _under_its_label(candidate, part, self.key, parts)
        if part is None:
            return None, Finding(0, "")
        if candidate.chance <= 0.5:
            return part, Finding(candidate.chance, "it is named, but not as the answer", candidate)
        if _has_other_figures(candidate, part, self.key):
            return part, Finding(1 - _BY_A_RULE, "its figures differ", candidate)
        same = chance(self.weights["mention"], signs_of_a_mention(candidate, self.key))
        reason = (
            "the response gives it as its answer" if same > 0.5 else "only a similar name is given"
        )
        return part, Finding(min(candidate.chance, same), reason, candidate)

    def _is_an_answer(self, mention: Mention, found: set[str]) -> bool:
        """A label or detail of the gold is none, nor is the "Ann" of a found "Cole, Ann"."""
        if mention.part is not None or YES_OR_NO in mention.kinds:
            return True
        known = self.key.details if mention.kinds else self.key.details | found
        initials = re.fullmatch(r"(?:[A-Z]\. ?)+[A-Z]", mention.text)
        within = mention.words in self.key.pieces or mention.words <= known | self.key.label_words
        return not (within or initials)

    def _match_pairs(
        self,
        answers: Mapping[Question, float],
        parts: list[Finding],
        others: dict[object, Candidate],
    ) -> None:
        chances = {}
        for found, question in zip(self.pairs, self.questions(), strict=True):
            if (entailed := answers.get(question)) is None:
                chances[found] = chance(self.weights["words"], found.signs)
            else:
                chances[found] = chance(self.weights["meaning"], with_entailment(found, entailed))
        used: set[Candidate] = set()
        for found in sorted(chances, key=chances.__getitem__, reverse=True):
            same, candidate = chances[found], found.candidate
            if candidate not in used and same > parts[found.part].chance:
                reason = (
                    "it is given in other words" if same > 0.5 else "what is given differs from it"
                )
                parts[found.part] = Finding(same, reason, candidate)
                if same > 0.5:
                    used.add(candidate)
                    gold = set(keys(found.alias))
                    for name, other in [*others.items()]:
                        if other is candidate or (
                            other.statement is candidate.statement and other.mention.words & gold
                        ):
                            del others[name]

    def _nothing(self, others: dict[object, Candidate]) -> Finding:
        """Saying that nothing qualifies is an answer. Declining is one to the unanswerable."""
        unanswerable = self.key.gold.answer_type == "Unanswerable"
        statements = self.response.statements
        declines = any(cues.DECLINES.search(s.wording) for s in statements[:1])
        for statement in statements:
            marked = cues.MARKS.search(statement.wording)
            nothing = cues.NOTHING.search(statement.wording) and (marked or not declines)
            nothing = nothing and not cues.ASSUMES.search(statement.wording)
            if nothing or (unanswerable and cues.DECLINES.search(statement.wording)):
                for name in [
                    n for n, c in others.items() if c.statement is statement or not _is_offered(c)
                ]:
                    del others[name]
                if not (unanswerable and any(c.chance > 0.5 for c in others.values())):
                    mention = Mention(statement.text, 0, 0, [])
                    signs = (
                        {"marked": 1.0}
                        if marked
                        else {"opens": 1.0, "opens, first": 1.0, "form.sentence": 1.0}
                    )
                    group = Group({mention: statement}, "sentence", signs)
                    return Finding(0.9, "the response says so", Candidate(mention, group))
        return Finding(0.1, "the response does not say so")

    def _refuse(self, parts: list[Finding], extras: list[Finding]) -> None:
        """What is given, and still is not found."""
        found = {
            n: finding.candidate
            for n, finding in enumerate(parts)
            if finding.holds and finding.candidate
        }
        refused: dict[int, str] = {}
        if self.key.ordered:
            given = sorted(found, key=lambda part: _place(found[part], self.response.statements))
            kept = _longest_in_order(given)
            refused = {
                part: "it is out of the order that is asked for"
                for part in given
                if part not in kept
            }
        if any(
            e.holds and e.candidate and YES_OR_NO in e.candidate.mention.kinds & self.key.kinds
            for e in extras
        ):
            refused = dict.fromkeys(found, "the response answers both yes and no")
        for part, reason in refused.items():
            parts[part] = replace(parts[part], chance=1 - _BY_A_RULE, reason=reason)


def claim_of(alias: str) -> str:
    return alias


def with_entailment(found: Pair, entailed: float) -> dict[str, float]:
    odds, signs = logit(entailed), found.signs
    return {
        **signs,
        "entailed": odds,
        "entailed name": odds * signs["name"],
        "entailed, no word": odds * signs["no word"],
    }


def _is_offered(candidate: Candidate) -> bool:
    """Next to "none", which leaves the models nothing to choose, only plain answers count."""
    signs = candidate.group.signs
    return bool(
        candidate.group.bareness > 0.5 or any(map(signs.get, ("adds", "marked", "qualifies")))
    )


def _place(candidate: Candidate, statements: list[Statement]) -> tuple[int, int]:
    return statements.index(candidate.statement), candidate.mention.start


def _longest_in_order(given: list[int]) -> list[int]:
    runs: list[list[int]] = [[]]
    for part in given:
        at = bisect_left(runs, part, lo=1, key=lambda run: run[-1])
        runs[at : at + 1] = [[*runs[at - 1], part]]
    return runs[-1]


def _under_its_label(
    candidate: Candidate, first: int, key: Key, parts: list[Finding]
) -> int | None:
    """The nearest words that tell the gold's labels apart say which label is meant."""
    statement, mention = candidate.statement, candidate.mention
    passage, text = statement.passage, statement.text
    column = passage.columns[text.count("|", 0, mention.start) :][:1]
    pieces = statement.pieces(0, len(text))
    at = max((n for n, (start, _) in enumerate(pieces) if start <= mention.start), default=0)
    # Labels follow their names throughout a sentence that starts with a name.
    follow = statement.mentions[0].part is not None
    nearest = [text[start:end] for start, end in (pieces[at:] if follow else pieces[at::-1])[:50]]
    same = [index for index, other in enumerate(key.first) if other == first]
    for near in (*nearest, text, *column, passage.lead, passage.heading):
        words = stems(near) - stems(mention.text)
        shares = {
            label: len(telling & words) / len(telling)
            for label, telling in key.labels.items()
            if telling & words
        }
        meant = [label for label, share in shares.items() if share == max(shares.values())]
        if len(meant) == 1:
            return next((index for index in same if key.parts[index].label == meant[0]), None)
    return next((index for index in same if not parts[index].holds), same[0])


def _has_other_figures(candidate: Candidate, part: int, key: Key) -> bool:
    """As when the gold is "Tom (1938)" and the response says 1947."""
    name, (alias, *_) = key.parts[part].name, key.parts[part].aliases
    statement, mention = candidate.statement, candidate.mention
    if name == alias or key.gold.aliased or mention.how == "scattered":
        return False
    following = (
        m.start
        for m in statement.mentions
        if m.start >= mention.end
        and m.part not in (None, mention.part)
        and "bracketed" not in m.stance
    )
    text = statement.text[
        0 if statement.passage.listed else mention.start : min(following, default=None)
    ]
    checks = check(
        quantities(alias.replace(name, "")), quantities(f"{text} {statement.entry.details}")
    )
    return any(found.agreement == Agreement.DIFFERENT for found in checks)
