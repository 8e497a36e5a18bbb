"""The models of one family, each loaded on first need and once a process."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from safetensors.numpy import load_file

from nuggetjudge.engines.local import TRAINED
from nuggetjudge.engines.local.embeddings import Embedder
from nuggetjudge.engines.local.models import Deberta, Reranker, has_gpu, load_reranker
from nuggetjudge.engines.local.weights import ENGLISH, MULTILINGUAL, Family, model_folder

Loaded = TypeVar("Loaded")
_ONE_AT_A_TIME = threading.Lock()


class Models:
    def __init__(self, family: Family, folder: Path | str | None) -> None:
        self.family, self._folder, self._int8 = family, folder, not has_gpu()
        self._loaded: dict[str, Any] = {}

    def _once(self, role: str, load: Callable[[Path], Loaded]) -> Loaded:
        if role not in self._loaded:
            with _ONE_AT_A_TIME:
                if role not in self._loaded:
                    model = getattr(self.family, role)
                    self._loaded[role] = load(model_folder(model, self._folder))
        loaded: Loaded = self._loaded[role]
        return loaded

    @property
    def embedder(self) -> Embedder:
        return self._once("embedder", lambda folder: Embedder(folder, self._int8))

    @property
    def reranker(self) -> Reranker:
        return self._once("reranker", lambda folder: load_reranker(folder, self._int8))

    @property
    def entailment(self) -> Deberta:
        """Its logits are for full, partial, unsupported and contradicted."""

        def load(folder: Path) -> Deberta:
            stored = load_file(TRAINED / f"{self.family.name}.safetensors")
            adapter = {name: values.astype(np.float32) for name, values in stored.items()}
            return Deberta(folder, adapter, self._int8)

        return self._once("entailment", load)


@cache
def load_models(multilingual: bool, folder: Path | str | None) -> Models:
    return Models(MULTILINGUAL if multilingual else ENGLISH, folder)
