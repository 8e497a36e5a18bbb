"""The local models for other uses than judging. `weights` is the folder of `--weights`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nuggetjudge.engines.local.family import load_models
from nuggetjudge.engines.local.graph import Array
from nuggetjudge.engines.local.relevance import best_window
from nuggetjudge.text.language import ENGLISH, languages


def rerank(query: str, texts: Sequence[str], weights: Path | str | None = None) -> list[float]:
    """How well each text answers the query. Only the order means anything."""
    multilingual = languages("\n\n".join([query, *texts])) != {ENGLISH}
    reranker = load_models(multilingual, weights).reranker
    return [best_window(reranker, query, text)[0] for text in texts]


def embed(texts: Sequence[str], weights: Path | str | None = None) -> Array:
    """A unit vector for each text. Those of one call come from one model, and can be compared."""
    embedder = load_models(languages("\n\n".join(texts)) != {ENGLISH}, weights).embedder
    return np.array([embedder.read(text).vector for text in texts])
