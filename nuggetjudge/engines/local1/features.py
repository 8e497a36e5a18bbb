"""The signs that a head weighs. None depends on the text's length, topic or collection.

The part of a name before the dot is its group, which fitting keeps or drops whole.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from nuggetjudge.engines.local1.evidence import Alignment, Piece
from nuggetjudge.engines.local1.graph import Array
from nuggetjudge.engines.local1.text import STOP_WORDS, stem, words

_NEGATION = re.compile(
    r"\b(?:not(?! only| just)|no|never|cannot|neither|nor|without|\w+n['’]t)\b([^,.;:]*)", re.I
)
_NUMBER_WORDS = """two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty"""
_NUMBERS = {word: str(value) for value, word in enumerate(_NUMBER_WORDS.split(), 2)}
_MUTUAL = (
    "married",
    "met",
    "borders",
    "equals",
    "near",
    "linked",
    "associated",
    "related",
    "known",
    "called",
)
_SYNONYM = 0.6
_GLUE = STOP_WORDS | {"not", "no", "up", "out", "over", "after", "through", "each", "all", "more"}


def features(
    alignment: Alignment, chosen: Sequence[int], logits: Array, text_words: set[str]
) -> dict[str, float]:
    weights, same, matched = alignment.weights, alignment.same, alignment.matched
    anywhere, found = same.max(1), matched.max(1)
    pairs = set(pairwise(alignment.claim.stems))
    pairs_in_text = {pair for piece in alignment.text for pair in pairwise(piece.stems)}
    entails, _, contradicts = softmax(logits)
    values = {
        "model.entails": entails,
        "model.contradicts": contradicts,
        "model.over_neutral": logits[0] - logits[1],
        "model.over_contradiction": logits[0] - logits[2],
        "words.anywhere": weights @ anywhere,
        "words.unweighted": anywhere.mean(),
        "words.in_best": (weights @ same).max(),
        "words.in_evidence": weights @ same[:, chosen].max(1),
        "words.pairs": len(pairs & pairs_in_text) / max(len(pairs), 1),
        "words.missing": np.log1p(alignment.rarity @ (1 - anywhere)),
        "words.claim_length": np.log(len(weights)),
        "meaning.anywhere": weights @ found,
        "meaning.in_best": (weights @ matched).max(),
        "meaning.in_evidence": weights @ matched[:, chosen].max(1),
        "meaning.worst_word": found.min(),
        "meaning.in_context": weights @ alignment.alike.max(1),
        "meaning.missing": np.log1p(alignment.rarity @ np.clip((0.75 - found) / 0.4, 0, 1)),
        "meaning.sentence": alignment.cosines.max(),
    }
    # These matter most where the words match, which is just where overlap would be fooled.
    overlap = values["meaning.in_evidence"] ** 2
    claim, best = alignment.claim.text, alignment.text[chosen[0]].text
    premise = alignment.premise(chosen)
    lacking = _numbers(words(claim)) - _numbers(text_words)
    rival = _numbers(words(premise)) - _numbers(words(claim))
    unlike = 1 - _phrase_overlap(claim, premise)
    guards = {
        "guard.contradiction": contradicts,
        "guard.not_entailed": 1 - entails,
        "guard.number_lacking": bool(lacking),
        "guard.number_changed": bool(lacking and rival),
        "guard.negation": _negates(claim, premise) or _negates(best, claim),
        "guard.roles_swapped": any(
            _swaps_roles(alignment.claim, alignment.text[i]) for i in chosen
        ),
        "guard.claim_is_list": _listness(claim) * unlike,
        "guard.evidence_is_list": _listness(best) * unlike,
    }
    values |= {name: overlap * value for name, value in guards.items()}
    return {name: round(float(value), 4) for name, value in values.items()}


def _numbers(found: Sequence[str] | set[str]) -> set[str]:
    return {_NUMBERS.get(word, word) for word in found if word[0].isdigit() or word in _NUMBERS}


def _negated(text: str) -> set[str]:
    """The first two words that each negation governs."""
    scopes = ([w for w in words(scope) if w not in STOP_WORDS] for scope in _NEGATION.findall(text))
    return {stem(word) for scope in scopes for word in scope[:2]}


def _negates(first: str, second: str) -> bool:
    """Whether the first negates words that the second states with no negation of them."""
    negated = _negated(first)
    return bool(negated & set(map(stem, words(second)))) and not negated & _negated(second)


def _swaps_roles(claim: Piece, sentence: Piece) -> bool:
    """Whether "A beat B" stands against "B beat A", which the entailment model often accepts."""
    renamed = {}
    if claim.stems and sentence.stems:
        likeness = claim.word_vectors @ sentence.word_vectors.T
        for own, row in zip(claim.stems, likeness, strict=True):
            if own not in sentence.stems and row.max() > _SYNONYM:
                renamed[own] = sentence.stems[row.argmax()]
    theirs = _pivots(sentence.text, {})
    for pivot, (left, right) in _pivots(claim.text, renamed).items():
        other_left, other_right = theirs.get(pivot, (set(), set()))
        kept = left & other_left and right & other_right
        if left & other_right and right & other_left and not kept:
            return True
    return False


def _pivots(text: str, renamed: Mapping[str, str]) -> dict[str, tuple[set[str], set[str]]]:
    """Words that could join two roles, with two content words of the doer and of the other."""
    every = words(re.sub("[,;/]", " and ", text))
    places = [index for index, word in enumerate(every) if word not in STOP_WORDS]
    stems = [renamed.get(stem(every[index]), stem(every[index])) for index in places]
    pivots = {}
    for rank, index in enumerate(places[1:-1], 1):
        after = every[index + 1]
        if after not in ("and", "or", "of") and every[index] not in _MUTUAL:
            sides = set(stems[max(rank - 2, 0) : rank]), set(stems[rank + 1 : rank + 3])
            pivots[stems[rank]] = (sides[1], sides[0]) if after == "by" else sides
    return pivots


def _phrase_overlap(claim: str, premise: str) -> float:
    own, other = (set(pairwise(map(stem, words(text)))) for text in (claim, premise))
    return len(own & other) / max(len(own), 1)


def _listness(text: str) -> float:
    """From 0 to 1: how unlikely a sentence is to have so few of the small words that join it."""
    every = words(text)
    content = sum(word not in _GLUE for word in every)
    commas = max(len(re.findall(r"[,;]\s", text)) - 1, 0)
    bare = 0 if text.rstrip("\"')]”").endswith((".", "!", "?", ":")) else 2
    excess = content + commas + bare - 4 - 6 * (len(every) - content)
    return float(np.clip(excess / 4, 0, 1))
