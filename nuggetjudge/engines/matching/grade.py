"""Grade one response: each gold part found or missing, and each further answer an extra."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from nuggetjudge.engines.matching.finder import Finder
from nuggetjudge.engines.matching.offers import offer
from nuggetjudge.engines.matching.statements import Statement, statements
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
_NOTHING = re.compile(
    r"\b(?:none|nothing|nobody|no one|neither|empty (?:set|list)|not a single"
    r"|there (?:is|are|was|were)"
    r"(?: no|n['’]t any| zero| not any))\b|(?:^|[,:] |\b(?:that|found) )(?:no|zero) \w"
    r"|^\W*(?:0|zero)\W*$|^(?:\[\]|\{\}|∅)",
    re.IGNORECASE,
)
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
    read = list(statements(final_answer(response), gold.question, finder))
    offers = [offer(statement, finder, gold.question) for statement in read]
    # Where a list gives the answer, the prose around it only comments. A list under an answer
    # in prose gives reasons, unless it names a part itself.
    in_list = any(s.listed and o.parts for s, o in zip(read, offers, strict=True))
    in_prose = not in_list and any(own.parts for own in offers)
    seen: set[object] = set()
    for statement, own in zip(read, offers, strict=True):
        result.set_aside.update(own.set_aside)
        fresh = [part for part in own.parts if part not in result.found]
        result.found |= dict.fromkeys(fresh, statement.source)
        others = own.others
        if not statement.listed and own.parts and not own.guesses:
            others = others if fresh and _is_a_list(statement, others, gold) else []
        elif not statement.listed and gold.aliased and len(statement.text.split()) > _SHORT:
            others = [other for other in others if is_name(other)]
        if statement.listed and in_prose and len(statement.text.split()) > _SHORT:
            others = []
        if (
            not own.parts
            and not own.set_aside
            and not statement.rejected
            and (own.others or own.unplaced or not statement.listed)
        ):
            result.unplaced.append(statement)
            if (
                not statement.listed
                and not in_list
                and _stands_alone(statement, own.unplaced, read)
            ):
                others = others or own.unplaced
        elif not own.parts and len(read) == 1:
            others = others or own.unplaced
        for other in others:
            if (key := keys(other) or other) not in seen:
                seen.add(key)
                result.extras[other] = statement.source
    _match_long_parts(result)
    _nothing_or_refusal(read, gold, result)
    return result


def _is_a_list(statement: Statement, others: Sequence[str], gold: Gold) -> bool:
    """Beside a short answer, a name or two more is detail, like the France of "Paris, France"."""
    if gold.aliased:
        return len(others) > _DETAILS and _stands_alone(statement, others, ())
    placed = (
        len(others) == 1 and f", {others[0]}" in statement.text and " and " not in statement.text
    )
    return not (gold.single and placed and _PLACE_QUESTION.search(gold.question))


def _stands_alone(statement: Statement, names: Sequence[str], read: Sequence[Statement]) -> bool:
    """Whether a sentence that names no part gives answers, and is no mere remark."""
    bare = sum(map(len, names)) > 0.6 * len(statement.text) and all(map(is_name, names))
    return bare or len(read) == 1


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
            if numbers <= free[best] and len(wanted & free[best]) >= _SHARE_OF_A_LONG_PART * len(
                wanted
            ):
                result.found[part] = best
                del free[best]
                result.extras = {name: at for name, at in result.extras.items() if at != best}
    result.unplaced = [statement for statement in result.unplaced if statement.source in free]


def _nothing_or_refusal(read: Sequence[Statement], gold: Gold, result: Grade) -> None:
    """Neither is an extra. Only the first is right, and only where nothing qualifies."""
    prose = [statement for statement in read if not statement.listed or len(read) == 1]
    refusals = {statement.source for statement in prose if _REFUSAL.search(statement.text)}
    nothing = [s.source for s in prose if _NOTHING.search(s.text) and s.source not in refusals]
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
