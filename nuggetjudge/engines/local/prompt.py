"""What the entailment model reads. Training and judging both come through here."""

import re
from typing import NamedTuple

from nuggetjudge.engines.local.evidence import size

_TERSE_WORDS, _QUESTION_CHARACTERS, _CONTEXT_CHARACTERS = 10, 160, 140
_REFERS_BACK = re.compile(
    r"(?:\S+\s+){0,3}?\W*(?:he|she|it|they|his|her|its|their|this|these|er|sie|es|il|elle|ella)\b",
    re.IGNORECASE,
)


class Prompt(NamedTuple):
    premise: str
    claim: str
    context: str
    """It follows the claim, apart from the premise, since it must not count as evidence."""


def prompt(evidence: str, claim: str, question: str = "", context: str = "") -> Prompt:
    """Only a terse claim gets the question, and only one that refers back gets its context."""
    if question.strip() and size(claim) <= _TERSE_WORDS:
        asked = " ".join(question[-_QUESTION_CHARACTERS:].split()).rstrip("?.")
        evidence = f"Q: {asked}? A: {evidence}"
    if not (_REFERS_BACK.match(claim) or size(claim) <= 3 or claim.startswith("|")):
        context = ""
    if len(context) > _CONTEXT_CHARACTERS:
        context = context[:_CONTEXT_CHARACTERS].rpartition(" ")[0]
    return Prompt(evidence, claim, " ".join(context.split()))
