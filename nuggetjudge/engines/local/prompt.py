"""What the entailment model reads. Training and judging both come through here."""

import re

from nuggetjudge.engines.local.evidence import size, without_marker
from nuggetjudge.text.words import STOP_WORDS

_TERSE_WORDS, _REPLY_WORDS = 10, 5
_QUESTION_CHARACTERS, _LEAD_IN_CHARACTERS, _NAME_WORDS = 160, 140, 5
_OPENING = re.compile(r"\W*(?:(?:\S+ ){0,3}\S+, )?")
"""Such as "However, " or "In 1990, "."""
_PRONOUN = re.compile(
    r"(?:he|she|it|they|his|her|its|their|this|these|er|sie|elle|ella|ils|elles)\b", re.IGNORECASE
)
_ARTICLES = STOP_WORDS | {"der", "die", "das", "le", "la", "les", "el", "los", "las", "il"}


def premise(evidence: str, claim: str, question: str = "") -> str:
    """Only a terse claim or a terse reply needs the question."""
    if question.strip() and (size(claim) <= _TERSE_WORDS or size(evidence) <= _REPLY_WORDS):
        asked = " ".join(question[-_QUESTION_CHARACTERS:].split()).rstrip("?.")
        return f"Q: {asked}? A: {evidence}"
    return evidence


def as_an_answer(evidence: str, name: str, question: str) -> tuple[str, str]:
    """A premise and a claim for a bare name, which alone states nothing to the model."""
    name = name.rstrip(".")
    if question.strip():
        return premise(evidence, name, question), f"The answer is {name}."
    return f"Answer: {evidence}", f"The answer includes {name}."


def meanings(claim: str, context: str) -> list[str]:
    """What the claim may mean after the sentence before it, the likeliest first.

    A pronoun gets only a name from there. Given the whole sentence, the model judges that instead.
    """
    context = " ".join(without_marker(context).replace("*", "").split())
    if size(claim) <= _REPLY_WORDS and context.endswith((":", "?")):
        return [f"{context} {claim}", claim] if len(context) <= _LEAD_IN_CHARACTERS else [claim]
    if _PRONOUN.match(_after_opening(claim)):
        return [f"{name}: {claim}" for name in _antecedents(context)] or [claim]
    return [claim]


def _after_opening(sentence: str) -> str:
    return sentence if _PRONOUN.match(sentence) else _OPENING.sub("", sentence, count=1)


def _antecedents(sentence: str) -> list[str]:
    """Its subject, taken to be its first noun or name, and then the next name in it."""
    sentence = _after_opening(sentence)
    words = [word.strip('.,;:!?"()') for word in sentence.split()]
    start = next((n for n, word in enumerate(words) if word.lower() not in _ARTICLES), None)
    if start is None or _PRONOUN.match(sentence) or not words[start][:1].isalpha():
        return []
    end = _end_of_name(words, start)
    other = next((n for n in range(end, len(words)) if words[n].istitle()), None)
    later = [] if other is None else [words[other : _end_of_name(words, other)]]
    return [" ".join(name) for name in (words[:end], *later) if size(" ".join(name)) <= _NAME_WORDS]


def _end_of_name(words: list[str], start: int) -> int:
    return next((n for n in range(start + 1, len(words)) if not words[n][:1].isupper()), len(words))
