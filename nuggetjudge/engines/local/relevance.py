"""Grade how well a passage answers a query, with a reranker."""

from collections.abc import Mapping
from itertools import pairwise

from scipy.special import expit

from nuggetjudge.engines.local.models import Reranker
from nuggetjudge.text.spans import windows
from nuggetjudge.text.words import terms

_WINDOW_CHARACTERS, _MOST_WINDOWS = 1200, 6
GRADES = (0, 1 / 3, 2 / 3, 1)
"""The credits of TREC's four grades."""


def best_window(reranker: Reranker, query: str, text: str) -> tuple[float, str]:
    """Of a long text, only the windows with most of the query's words are read."""
    parts = windows(text, _WINDOW_CHARACTERS)
    if len(parts) > _MOST_WINDOWS:
        wanted = set(terms(query))
        parts = sorted(parts, key=lambda part: -len(wanted.intersection(terms(part))))
    return max((reranker.logit(query, part), part.strip()) for part in parts[:_MOST_WINDOWS])


def grade_chances(logit: float, scale: Mapping[str, float]) -> list[float]:
    """Ordinal logistic regression: `scale` has a slope, and where each grade from 1 starts."""
    at_least = [expit(scale["slope"] * (logit - scale[grade])) for grade in "123"]
    return [float(more - less) for more, less in pairwise([1, *at_least, 0])]
