"""What the entailment model reads. Training and judging both come through here."""

import re
from typing import NamedTuple

from nuggetjudge.engines.local.evidence import size

_TERSE_WORDS, _REPLY_WORDS = 10, 5
_QUESTION_CHARACTERS, _CONTEXT_CHARACTERS = 160, 140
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
    """Only a terse claim or reply gets the question. Only a claim that needs it gets context."""
    if question.strip() and (size(claim) <= _TERSE_WORDS or size(evidence) <= _REPLY_WORDS):
        asked = " ".join(question[-_QUESTION_CHARACTERS:].split()).rstrip("?.")
        evidence = f"Q: {asked}? A: {evidence}"
    completes = size(claim) <= _REPLY_WORDS and context.rstrip().endswith((":", "?"))
    if not (_REFERS_BACK.match(claim) or completes or claim.startswith("|")):
        context = ""
    if len(context) > _CONTEXT_CHARACTERS:
        context = context[:_CONTEXT_CHARACTERS].rpartition(" ")[0]
    return Prompt(evidence, claim, " ".join(context.split()))
