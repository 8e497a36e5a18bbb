"""Whether two short statements say the same, by their words alone."""

import re
from functools import lru_cache

from nuggetjudge.text.words import terms

_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without|\w+n['’]t)\b|[不没未无非]", re.IGNORECASE)


@lru_cache(maxsize=20_000)
def term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def share_within(claim: str, text: str) -> float:
    """The share of the claim's terms that the text has."""
    wanted = term_set(claim)
    return len(wanted & term_set(text)) / len(wanted) if wanted else 0.0


def jaccard(first: str, second: str) -> float:
    union = term_set(first) | term_set(second)
    return len(term_set(first) & term_set(second)) / len(union) if union else float(first == second)


def clash(first: str, second: str) -> bool:
    """However alike, statements differ if one is negated or they give different numbers."""
    numbers = [{term for term in term_set(text) if term[0].isdigit()} for text in (first, second)]
    negated = {bool(_NEGATION.search(text)) for text in (first, second)}
    return len(negated) > 1 or bool(numbers[0] - numbers[1] and numbers[1] - numbers[0])


def same_words(first: str, second: str) -> bool:
    """One has all the other's terms and few more. One word for another may be another fact."""
    contained = max(share_within(first, second), share_within(second, first)) == 1
    return first == second or (
        contained and jaccard(first, second) >= 0.75 and not clash(first, second)
    )
