"""Measure whether a response gives a gold part in other words, where the rules found none."""

from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher

import numpy as np
from scipy.special import softmax

from nuggetjudge.engines.local1.evidence import Alignment, Piece, pieces
from nuggetjudge.engines.local1.models import Entailment
from nuggetjudge.engines.matching.grade import Grade
from nuggetjudge.engines.matching.names import MODIFIERS
from nuggetjudge.engines.matching.tokens import Token, keys, tokens
from nuggetjudge.records.inputs import Gold
from nuggetjudge.text.lists import is_name
from nuggetjudge.text.words import STOP_WORDS

_CANDIDATES, _ALIASES, _OPEN_PARTS = 12, 12, 20
_CHARACTERS = 300


def open_parts(result: Grade, gold: Gold) -> list[int]:
    """Names in a list are left to the rules: to a model, one country is much like another."""
    if not result.unplaced or gold.nothing:
        return []
    missing = [
        p for p in range(len(result.parts)) if p not in result.found and p not in result.set_aside
    ]
    if len(result.parts) > 1:
        missing = [part for part in missing if _is_a_description(result.parts[part][0])]
    return missing[:_OPEN_PARTS]


def _is_a_description(part: str) -> bool:
    return len(part.split()) > 2 and not is_name(part)


def is_another_name(measured: Mapping[str, float], gold: Gold) -> bool:
    """The model takes Nigeria for Niger, and Sudan for South Sudan; the rules decide these."""
    other, nothing_shared = measured["guard.other_name"], measured["words.none"]
    differs = other or nothing_shared or measured["guard.number_lacking"]
    sure = measured["guard.modifier_lacking"] or (other and nothing_shared)
    return bool(measured["words.name"] and (sure or (differs and not gold.aliased)))


def measure(
    aliases: Sequence[str],
    candidates: Sequence[str],
    question: str,
    entailment: Entailment,
    read: Callable[[str], Piece],
) -> tuple[dict[str, float], str]:
    """Features for the head, and the candidate that comes closest."""
    wanted = {key for alias in aliases for key in keys(alias)}
    parts = [piece for candidate in candidates for piece in pieces(candidate)]
    text = [
        read(p)
        for p in sorted(parts, key=lambda p: -len(wanted.intersection(keys(p))))[:_CANDIDATES]
    ]
    asked = set(keys(question))
    alignments = [Alignment(read(alias[:_CHARACTERS]), text) for alias in aliases[:_ALIASES]]
    alignment = max(alignments, key=lambda a: float((a.weights @ a.matched + a.cosines / 2).max()))
    (best,) = alignment.choose(1, 0)
    alias, given, short = alignment.claim.text, text[best].text, question[-_CHARACTERS:]
    forward = entailment.logits(_as_statement(short, given), _as_statement(short, alias))
    backward = entailment.logits(_as_statement(short, alias), _as_statement(short, given))
    own = [t for t in tokens(alias) if t.key not in STOP_WORDS] or tokens(alias)
    theirs = [t for t in tokens(given) if t.key not in STOP_WORDS]
    novel = [token for token in own if token.key not in asked] or own
    new = [token for token in theirs if token.key not in asked]
    have, all_have = {t.key for t in theirs}, {key for piece in text for key in keys(piece.text)}
    recall = _share(novel, have)
    precision = _share(new, {t.key for t in own})
    numbers, their_numbers = ({t.key for t in side if t.numeric} for side in (novel, new))
    name = is_name(alias)
    values = {
        "model.entails": softmax(forward)[0],
        "model.contradicts": softmax(forward)[2],
        "model.over_neutral": forward[0] - forward[1],
        "model.over_contradiction": forward[0] - forward[2],
        "model.entailed": softmax(backward)[0],
        "model.contradicted": softmax(backward)[2],
        "model.back_over_contradiction": backward[0] - backward[2],
        "words.recall": recall,
        "words.recall_anywhere": _share(novel, all_have),
        "words.precision": precision,
        "words.all": recall == 1,
        "words.none": recall == 0,
        "words.subset": precision == 1,
        "words.last": bool(novel) and novel[-1].key in have,
        "words.spelling": np.mean([_spelling(t, theirs) for t in novel] or [0]),
        "words.gold_length": np.log1p(len(novel)),
        "words.length": np.log1p(len(new)),
        "words.name": name,
        "words.name_recall": name * recall,
        "meaning.words": (alignment.weights @ alignment.matched)[best],
        "meaning.sentence": alignment.cosines[best],
        "guard.number_lacking": bool(numbers - have),
        "guard.number_changed": bool(numbers - have and their_numbers - numbers),
        "guard.number_shared": bool(numbers & have),
        "guard.modifier_lacking": own[0].key in MODIFIERS - have if own else False,
        "guard.other_name": name and _other_name(novel, new),
    }
    return {key: round(float(value), 4) for key, value in values.items()}, given


def _as_statement(question: str, answer: str) -> str:
    sentence = answer if len(answer.split()) > 6 else f"The answer is {answer}"
    return f"{question.rstrip('? ')}? {sentence.rstrip('.')}."


def _share(own: Sequence[Token], others: set[str]) -> float:
    return sum(token.key in others for token in own) / max(len(own), 1)


def _spelling(token: Token, others: Sequence[Token]) -> float:
    alike = (
        SequenceMatcher(None, token.key, t.key).ratio()
        for t in others
        if t.key[:1] == token.key[:1]
    )
    return float(token.key in {t.key for t in others}) if token.numeric else max(alike, default=0)


def _other_name(own: Sequence[Token], theirs: Sequence[Token]) -> bool:
    """Each has a word that the other lacks, and the response gives little else."""
    ours, given = {t.key for t in own}, {t.key for t in theirs}
    named = [t for t in theirs if t.capital or t.numeric]
    return (
        bool(ours - given)
        and any(t.key not in ours for t in named)
        and len(theirs) <= len(named) + 2
    )
