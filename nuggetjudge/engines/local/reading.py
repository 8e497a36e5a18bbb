"""Read one claim against one text: the evidence, the model's view of it, and what is missing."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from nuggetjudge.engines.local.evidence import Alignment, Passage, size, without_marker
from nuggetjudge.engines.local.family import Models
from nuggetjudge.engines.local.opposites import is_reversed
from nuggetjudge.engines.local.prompt import as_an_answer, meanings, premise
from nuggetjudge.text.quantities import Agreement, Check, Quantity, check, quantities, restate
from nuggetjudge.text.words import terms, words

_CLAUSE_END = re.compile(
    r"[,;:]\s(?:(?:and|but|while)\s)?|[，；、。]|\s[-–—]\s|[—()]|(?<=[a-z][.!?])\s"
    r"|\s(?:and|but|while|whereas|which|because|although|as well as|und|et|y)\s"
)
_JOINT = re.compile(r"\w (?:and|but|as well as|und|et|y|и|और) \w|[^\W\d][,;] |[，；、]")
_MANY_WORDS = 7
_LACKING = 0.62
"""A clause whose words match less than this is taken to be missing."""


@dataclass(frozen=True)
class Reading:
    chances: tuple[float, ...]
    """The model's, for full, partial, unsupported and contradicted."""
    overlap: dict[str, float]
    words: int
    """The claim's length."""
    compound: bool
    """It joins several things, so a text may have a part of it."""
    evidence: str
    unsupported: tuple[str, ...]
    """The pieces of the claim that are likeliest to be missing, if any is."""


class Source:
    """A text, with all that is worked out once for every claim against it."""

    def __init__(self, text: str, models: Models, language: str) -> None:
        self.text, self.models, self.language = text, models, language
        self.passage = Passage(text, models.embedder)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return quantities(self.text, self.language)

    def align(self, claim: str, language: str) -> Alignment:
        """The models cannot count, so the claim's quantities take the text's notation first."""
        if any(not found.in_words or found.value > 1 for found in quantities(claim, language)):
            claim = restate(claim, self.quantities, language)
        return Alignment(claim, self.passage, translated=language != self.language)

    def read(self, claim: str, language: str, question: str = "", context: str = "") -> Reading:
        claim, readings = without_marker(claim), []
        for meant in meanings(claim, context):
            readings.append(self._read(claim, meant, language, question))
            if readings[-1].chances[0] > 0.5:
                break
        return max(readings, key=lambda reading: reading.chances[0])

    def _read(self, claim: str, meant: str, language: str, question: str) -> Reading:
        alignment = self.align(meant, language)
        evidence = alignment.premise()
        claimed = [q for q in quantities(claim, language) if not q.in_words or q.value > 2]
        checks = check(claimed, quantities(evidence, self.language)) if claimed else []
        if alignment.is_repeated:  # A question adds nothing then, and distracts from a hedge.
            question = ""
        model = self.models.entailment
        chances = softmax(
            model.logits(premise(evidence, alignment.claim, question), alignment.claim)
        )
        if chances[0] <= 0.5 and alignment.is_named:
            stated = softmax(model.logits(*as_an_answer(evidence, alignment.claim, question)))
            chances = max(chances, stated, key=lambda found: found[0])
        return Reading(
            tuple(chances.tolist()),
            _overlap(alignment, checks),
            size(alignment.claim),
            bool(_JOINT.search(claim)),
            self.passage.pieces[alignment.chosen[0]].quote,
            self._lacking(claim, alignment, checks),
        )

    def _lacking(self, claim: str, alignment: Alignment, checks: list[Check]) -> tuple[str, ...]:
        numbers = [found.claimed.text for found in checks if found.agreement < Agreement.COMPATIBLE]
        found = alignment.matched[:, alignment.chosen].max(1)
        matched = dict(zip(alignment.words.stems, found, strict=False))
        shares = {}
        for clause in filter(None, (part.strip(" .") for part in _CLAUSE_END.split(claim))):
            content = self.models.embedder.words(clause)
            if content.stems:
                values = [matched.get(stem, 1) for stem in content.stems]
                shares[clause] = np.average(values, weights=content.rarity)
        clauses = [clause for clause, share in shares.items() if share < _LACKING]
        if len(shares) < 2 or not (clauses or numbers):
            clauses = [] if numbers or not shares else [min(shares, key=shares.__getitem__)]
        apart = [number for number in numbers if not any(number in c for c in clauses)]
        return tuple(sorted({*clauses, *apart}, key=claim.find))


def _is_keywords(alignment: Alignment) -> bool:
    """A sentence of this length would have some of the small words that hold it together."""
    claim, content = alignment.claim, len(alignment.words.stems)
    return claim.isascii() and content >= _MANY_WORDS and content == len(words(claim))


def _overlap(alignment: Alignment, checks: list[Check]) -> dict[str, float]:
    found = alignment.matched.max(1)
    values = {
        "words.anywhere": alignment.weights @ alignment.same.max(1),
        "meaning.worst_word": found.min(),
        "meaning.missing": np.log1p(alignment.rarity @ np.clip((0.75 - found) / 0.4, 0, 1)),
        "claim.length": np.log(len(found)),
        "claim.keywords": _is_keywords(alignment),
        "claim.reversed": is_reversed(alignment.words.stems, terms(alignment.premise())),
        "number.different": any(c.agreement == Agreement.DIFFERENT for c in checks),
        "number.lacking": any(c.agreement == Agreement.UNRELATED for c in checks),
    }
    return {name: float(value) for name, value in values.items()}
