"""Tell which language a text is in."""

from functools import cache, lru_cache
from typing import Any

import regex

ENGLISH = "en"
# Rare languages are left out, since a few technical words look like Latin or Aragonese.
_KNOWN = """en de es fr it pt nl sv da no fi pl cs sk hu ro hr tr id vi sw ru uk bg el ar fa he ur
    hi bn ta te th zh ja ko"""
_ENGLISH_WORDS = regex.compile(
    r"\b(?:the|of|and|to|with|that|are|were|from|by|this|its?|has|have|be|not|can|or|they|his)\b",
    regex.IGNORECASE,
)
_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}]")
_LOWER_CASE_WORD = regex.compile(r"\b\p{Ll}{2,}\b")
_NOT_PROSE = regex.compile(r"https?://\S+|[!-~]*[\d_][!-~]*")
_SAMPLE, _ODDS = 1500, 12


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(_KNOWN.split())
    return identifier


@lru_cache(maxsize=1024)
def _identify(sample: str) -> str:
    other_script = len(_OTHER_SCRIPT.findall(sample)) > sum(map(str.isalpha, sample)) / 4
    if not other_script:
        only_names = not _LOWER_CASE_WORD.search(sample)
        if only_names or len(_ENGLISH_WORDS.findall(sample)) > len(sample.split()) / 8:
            return ENGLISH
    chances = dict(_identifier().rank(sample))
    best: str = max(chances, key=chances.__getitem__)
    return best if chances[best] > _ODDS * chances[ENGLISH] else ENGLISH


def language(text: str) -> str:
    """Its ISO 639-1 code. Names, numbers and whatever else is in doubt count as English."""

    return _identify(_NOT_PROSE.sub("", text[:_SAMPLE]))


def languages(text: str) -> set[str]:
    """Those that each make up a tenth or more of the text's paragraphs."""
    shares: dict[str, int] = {}
    for paragraph in text.split("\n\n"):
        found = language(paragraph)
        shares[found] = shares.get(found, 0) + len(paragraph.encode())
    return {code for code, share in shares.items() if share >= sum(shares.values()) / 10}


def seems_english(text: str) -> bool:
    return language(text) == ENGLISH
