"""Split a reference answer into facts, by rules, so that every engine and run gets the same."""

import re
from collections.abc import Iterable

from nuggetjudge.text.claims import claim_in
from nuggetjudge.text.lists import is_name, masked, split_list

_AUXILIARY = r"(?:is|are|was|were|has|have|had|can|cannot|could|will|would|may|must|should)"
_VERB = re.compile(rf"\b(?:{_AUXILIARY}|[a-z]{{3,}}ed)\b")
_NEW_CLAUSE = re.compile(
    r"; |, (?:and|but|while|whereas|yet|so) |,? (?:and|but) (?=(?:it|they|he|she) )"
)
_NEW_PREDICATE = re.compile(
    rf",? (?:and|but) (?=(?:also )?(?:{_AUXILIARY} |[a-z]{{3,}}ed (?:the|an?|in|on|to|it|\d)))"
)
_SUBORDINATE = re.compile(
    r"\b(?:if|unless|when|that|where|which|who|because|whether|not|either|between|both)\b",
    re.IGNORECASE,
)
_PREPOSITION = re.compile(r"(?:as|to|with|by|for|of|from) ")
_PRONOUN = re.compile(r"(?:it|they|he|she) \w")
_ENUMERATION = re.compile(r"(.+?(?:\b(?:includ(?:es?|ing)|such as|are|were)|:)) (.+, .+)")
_SHORT = 6
"""The most words of an entry in a list, or of an answer that is no sentence."""


def split_facts(sentences: Iterable[str]) -> tuple[str, ...]:
    """Sentences that claim nothing, such as "I don't know", give none."""
    claims = filter(None, map(claim_in, sentences))
    facts = (
        fact.strip(" ,;")
        for claim in claims
        for clause in _clauses(claim)
        for predicate in _predicates(clause)
        for fact in _entries(predicate)
    )
    return tuple(dict.fromkeys(facts))


def is_short_answer(text: str) -> bool:
    """A name, number or "yes", which means something only after its question."""
    found = text.split()
    ends_as_sentence = len(found) > 2 and text.endswith(".") and not is_name(text)
    return len(found) <= _SHORT and len(text) < 60 and not (_VERB.search(text) or ends_as_sentence)


def _outside_brackets(text: str) -> str:
    hidden = re.sub(r'\([^()]*\)|"[^"]*"|“[^”]*”', lambda found: "X" * len(found[0]), text)
    return masked(hidden)


def _clauses(sentence: str) -> list[str]:
    clauses, start, plain = [], 0, _outside_brackets(sentence)
    for found in _NEW_CLAUSE.finditer(plain):
        before, after = plain[start : found.start()], plain[found.end() :]
        verb = _VERB.search(after.partition(",")[0])
        has_subject = _PRONOUN.match(after) or (
            verb and verb.start() > 0 and not _PREPOSITION.match(after)
        )
        conditional = re.match(r"(?i)(if|unless|when)\b", before)
        if found[0] == "; " or (has_subject and len(before.split()) > 2 and not conditional):
            clauses.append(sentence[start : found.start()])
            start = found.end()
    return [*clauses, sentence[start:]]


def _predicates(clause: str) -> list[str]:
    """ "It is tall and was built in 1889" gives two facts, each with the subject."""
    plain = _outside_brackets(clause)
    verb, joint = _VERB.search(plain), _NEW_PREDICATE.search(plain)
    if not (verb and joint and 0 < verb.start() < joint.start()):
        return [clause]
    subject = clause[: verb.start()]
    first = plain[verb.start() : joint.start()]
    if len(subject.split()) > _SHORT or "," in first or _SUBORDINATE.search(subject + first):
        return [clause]
    return [clause[: joint.start()], *_predicates(subject + clause[joint.end() :])]


def _entries(statement: str) -> list[str]:
    """A list gives one fact an entry, each with the words that introduce the list."""
    found = _ENUMERATION.fullmatch(statement)
    opening, listed = (f"{found[1]} ", found[2]) if found else ("", statement)
    entries = [
        entry
        for part in split_list(listed.rstrip("."))
        for entry in (part.split(" and ") if listed.rstrip(".").endswith(part) else [part])
    ]
    is_list = (
        " and " in listed
        and not _SUBORDINATE.search(listed)
        and " or " not in listed
        and len(entries) > 2
    )
    plain = all(
        is_short_answer(entry) and (found or is_name(entry) or len(entry.split()) <= 2)
        for entry in entries
    )
    return [opening + entry for entry in entries] if is_list and plain else [statement]
