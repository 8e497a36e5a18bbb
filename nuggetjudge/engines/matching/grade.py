"""Grade one response: each gold part found or missing, and each further answer an extra."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from nuggetjudge.engines.matching.cues import TITLE, only_considers
from nuggetjudge.engines.matching.finder import Finder
from nuggetjudge.engines.matching.offers import Offer, offer
from nuggetjudge.engines.matching.statements import Layout, Statement
from nuggetjudge.engines.matching.tokens import keys, tokens
from nuggetjudge.records.inputs import Gold
from nuggetjudge.text.final_answer import final_answer
from nuggetjudge.text.lists import is_name, split_list
from nuggetjudge.text.words import STOP_WORDS

_REFUSAL = re.compile(
    r"\b(?:(?:can|could)(?:not|n['’]t| not)|unable|not able"
    r"|(?:do|did)(?:n['’]t| not) (?:know|have|find)"
    r"|not (?:sure|enough|available|possible)|insufficient|unknown|unclear|sorry"
    r"|no (?:\w+ )?(?:idea|information|data|access|answer|way|comment|clue|evidence|sources?))\b",
    re.IGNORECASE,
)
_NONE_QUALIFY = re.compile(
    r"\b(?:no|none|nothing|nobody|neither|not one|not a single|zero)\b[^.,]{0,80}?"
    r"\b(?:qualif|meet|met\b|match|satisf|fit|fulfil)"
    r"|\banswers? (?:is|are)\W+(?:none|zero|nothing)\b",
    re.IGNORECASE,
)
_NOTHING = re.compile(
    r"\b(?:none|nobody|no one|neither|empty (?:set|list)|not a single|there (?:is|are|was|were)"
    r"(?: no|n['’]t any| zero| not any))\b|(?:^|[,:] |\b(?:that|found) )(?:no|zero) \w"
    r"|^\W*(?:0|zero|nothing)\W*$|^(?:\]|\{\}|∅)",
    re.IGNORECASE,
)
_DECIDES = re.compile(r"\banswers? (?:is|are)\b|^only .{1,300} (?:qualif|meets?\b|met\b)", re.I)
_MORE = re.compile(r"\b(?:also|other|possib\w+|alternativ\w+|additional\w*|maybe|guess\w*)\b", re.I)
_PLACE_QUESTION = re.compile(
    r"(?:^|[.?] )where\b|\b(?:which|what) (?:\S+ ){0,2}(?:city|town|village)\b", re.IGNORECASE
)
_DETAILS, _SHORT = 3, 6
_LONG_PART, _SHARE_OF_A_LONG_PART = 5, 0.8


@dataclass
class Grade:
    parts: list[tuple[str, ...]]
    """Each by its aliases."""
    found: dict[int, str] = field(default_factory=dict)
    """The statement that gives each part."""
    extras: dict[str, str] = field(default_factory=dict)
    """Each further answer, and the statement that gives it."""
    set_aside: set[int] = field(default_factory=set)
    unplaced: list[Statement] = field(default_factory=list)
    """Statements that stand and name no part, in which a model might still find one."""


def gold_parts(gold: Gold) -> list[tuple[str, ...]]:
    if gold.parts:
        return list(gold.parts)
    texts = [gold.answer] if gold.single else split_list(gold.answer)
    distinct: dict[object, tuple[str, ...]] = {}
    for text in texts:
        distinct.setdefault(keys(text) or text, (text,))
    return list(distinct.values())


def grade(response: str, gold: Gold) -> Grade:
    result = Grade(gold_parts(gold))
    finder = Finder([] if gold.nothing else result.parts)
    read = list(Layout(final_answer(response), gold.question, finder).statements())
    offers = [offer(statement, finder, gold.question) for statement in read]
    result.set_aside = {part for own in offers for part in own.set_aside}
    standing = _standing(list(zip(read, offers, strict=True)), gold.question)
    result.set_aside |= {part for own in offers for part in own.parts}
    answering = {statement.group for statement, own in standing if own.parts}
    seen: set[object] = set()
    for statement, own in standing:
        fresh = [part for part in own.parts if part not in result.found]
        result.found |= dict.fromkeys(fresh, statement.source)
        if not (own.parts or own.set_aside):
            result.unplaced.append(statement)
        if statement.listed:
            # A list without any gold part, beside an answer that has one, is of steps or reasons.
            counts = (
                statement.group in answering or not answering or _MORE.search(statement.heading)
            )
            others = own.others if counts else []
        else:
            others = _others_in_prose(statement, own, bool(fresh), gold, answering, len(read) == 1)
        for other in others:
            if (key := keys(other) or other) not in seen:
                seen.add(key)
                result.extras[other] = statement.source
    _match_long_parts(result)
    _nothing_or_refusal(read, gold, result)
    return result


def _standing(
    read: Sequence[tuple[Statement, Offer]], question: str
) -> list[tuple[Statement, Offer]]:
    """Without what is rejected, and without what a more decided statement overrules."""
    read = [(statement, own) for statement, own in read if not statement.rejected]
    decided = {
        statement
        for statement, own in read
        if not statement.listed and (own.parts or own.others) and _DECIDES.search(statement.text)
    }
    if decided:
        return [
            (statement, own)
            for statement, own in read
            if statement in decided or _MORE.search(f"{statement.heading} {statement.text}")
        ]
    firm = [
        pair for pair in read if not (pair[0].listed and only_considers(pair[0].heading, question))
    ]
    return firm if any(own.parts or own.others for _, own in firm) else read


def _others_in_prose(
    statement: Statement,
    own: Offer,
    fresh: bool,
    gold: Gold,
    answering: set[str | None],
    alone: bool,
) -> list[str]:
    if own.parts and not own.guesses:
        return own.others if fresh and _is_a_list(statement, own.others, gold) else []
    if own.others:
        strict = gold.aliased and len(statement.text.split()) > _SHORT
        return [other for other in own.others if is_name(other) or not strict]
    in_a_list = bool(answering - {None})
    bare = not (in_a_list or own.set_aside) and _is_bare(statement, own.unplaced)
    return own.unplaced if alone or bare else []


def _is_a_list(statement: Statement, others: Sequence[str], gold: Gold) -> bool:
    """Beside a short answer, a name or two more is detail, like the France of "Paris, France"."""
    if gold.aliased:
        return len(others) > _DETAILS and _is_bare(statement, others)
    placed = (
        len(others) == 1 and f", {others[0]}" in statement.text and " and " not in statement.text
    )
    return not (gold.single and placed and _PLACE_QUESTION.search(gold.question))


def _is_bare(statement: Statement, names: Sequence[str]) -> bool:
    """Whether a sentence is little but names."""
    if TITLE.fullmatch(statement.text.strip(".!: ")):
        return False
    return sum(map(len, names)) > 0.6 * len(statement.text) and all(map(is_name, names))


def _match_long_parts(result: Grade) -> None:
    """A description seldom comes back word for word: most of its words and all its numbers do."""
    free = {statement.source: set(keys(statement.text)) for statement in result.unplaced}
    for part, aliases in enumerate(result.parts):
        for alias in aliases if part not in result.found else ():
            own = [token for token in tokens(alias) if token.key not in STOP_WORDS]
            wanted, numbers = {t.key for t in own}, {t.key for t in own if t.numeric}
            if len(wanted) < _LONG_PART or not free or part in result.found:
                continue
            best = max(free, key=lambda source: len(wanted & free[source]))
            share = len(wanted & free[best]) / len(wanted)
            if numbers <= free[best] and share >= _SHARE_OF_A_LONG_PART:
                result.found[part] = best
                del free[best]
                result.extras = {name: at for name, at in result.extras.items() if at != best}
    result.unplaced = [statement for statement in result.unplaced if statement.source in free]


def _nothing_or_refusal(read: Sequence[Statement], gold: Gold, result: Grade) -> None:
    """Neither is an extra. Only the first is right, and only where nothing qualifies."""
    prose = [statement for statement in read if not statement.listed or len(read) == 1]
    refusals = {statement.source for statement in prose if _REFUSAL.search(statement.text)}
    sure = [s.source for s in prose if _NONE_QUALIFY.search(s.text)]
    nothing = [source for source in sure if source not in refusals or _DECIDES.search(source)] or [
        s.source for s in prose if _NOTHING.search(s.text) and not refusals
    ]
    said = {*nothing, *refusals} - set(result.found.values())
    result.extras = {name: at for name, at in result.extras.items() if at not in said}
    result.unplaced = [statement for statement in result.unplaced if statement.source not in said]
    if gold.nothing and nothing:
        result.found[0] = nothing[0]
        result.extras = {
            name: at for name, at in result.extras.items() if len(at.split()) <= _SHORT
        }
    if gold.nothing:
        result.unplaced = []
