"""Run the models in onnxruntime, one text at a time on one thread each."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime
from safetensors import safe_open
from scipy.special import erf
from tokenizers import Encoding, Tokenizer

from nuggetjudge.engines.local.graph import Array, encoder_graph, trial_graph

MAX_TOKENS = 512
_GPU, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


def _session(graph: bytes, gpu: bool) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Cores are filled with whole texts instead, which is faster and the same on any count.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.use_deterministic_compute = gpu
    options.log_severity_level = 3
    providers = [(_GPU, {"use_tf32": 0}), _CPU] if gpu else [_CPU]
    return onnxruntime.InferenceSession(graph, options, providers)


@cache
def has_gpu() -> bool:
    """onnxruntime lists CUDA whenever it was built for it, with or without a card or a driver."""
    if _GPU not in onnxruntime.get_available_providers():
        return False
    try:
        session = _session(trial_graph(), gpu=True)
        session.run(None, {"x": np.ones((2, 2), np.float32)})
    except Exception:  # onnxruntime's errors share no base class.
        return False
    return _GPU in session.get_providers()


class _Encoder:
    def __init__(
        self, folder: Path, prefix: str, int8: bool, adapter: Mapping[str, Array] | None = None
    ) -> None:
        self.config = json.loads((folder / "config.json").read_bytes())
        self._path, self._prefix = folder / "model.safetensors", prefix
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)  # A last guard: texts come in small pieces.
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in an answer is only text.
        graph = encoder_graph(lambda n: self.weights(prefix + n), adapter or {}, self.config, int8)
        self.session = _session(graph, gpu=not int8)
        self.embeddings = self._stored(f"{prefix}embeddings.word_embeddings.weight")

    def _stored(self, name: str) -> Array:
        with safe_open(self._path, "np") as tensors:
            stored: Array = tensors.get_tensor(name)
        return stored

    def weights(self, name: str) -> Array:
        return self._stored(name).astype(np.float32)

    def dense(self, name: str) -> tuple[Array, Array]:
        return self.weights(f"{name}.weight"), self.weights(f"{name}.bias")


class Bert(_Encoder):
    """BERT, or XLM-RoBERTa, which differs only in where its positions start."""

    def __init__(self, folder: Path, prefix: str, int8: bool) -> None:
        super().__init__(folder, prefix, int8)
        first = 2 if self.config["model_type"] == "xlm-roberta" else 0
        self._places = self.weights(f"{prefix}embeddings.position_embeddings.weight")[first:]
        self._types = self.weights(f"{prefix}embeddings.token_type_embeddings.weight")

    def vectors(self, encoding: Encoding) -> Array:
        """One for each token."""
        embedded = self.embeddings[encoding.ids] + self._places[: len(encoding)]
        embedded += self._types[np.minimum(encoding.type_ids, len(self._types) - 1)]
        vectors: Array = self.session.run(None, {"embedded": embedded})[0]
        return vectors


def apply(dense: tuple[Array, Array], vector: Array) -> Array:
    # einsum stays on this thread, where a matrix product would wake BLAS's own.
    result: Array = np.einsum("ij,j", dense[0], vector) + dense[1]
    return result


class Deberta(_Encoder):
    """DeBERTa-v3. An adapter's low-rank updates are merged in, and its classifier goes on top."""

    def __init__(self, folder: Path, adapter: Mapping[str, Array], int8: bool) -> None:
        super().__init__(folder, "deberta.", int8, adapter)
        self._pooler = self.dense("pooler.dense")
        self._classifier = (
            (adapter["classifier.weight"], adapter["classifier.bias"])
            if adapter
            else self.dense("classifier")
        )
        self._buckets = _distance_buckets(self.config["position_buckets"])

    def logits(self, premise: str, claim: str) -> Array:
        ids = self.tokenizer.encode(premise, claim).ids
        buckets = self._buckets[: len(ids), : len(ids)]
        start, end = int(buckets[0, -1]), int(buckets[-1, 0]) + 1
        heads = (self.config["num_attention_heads"], 1, 1)
        inputs = {
            "embedded": self.embeddings[ids].astype(np.float32),
            "start": np.array([start], np.int64),
            "end": np.array([end], np.int64),
            "there": np.tile(buckets - start, heads),
            "back": np.tile(buckets.T - start, heads),
        }
        pooled = apply(self._pooler, self.session.run(None, inputs)[0][0])
        return apply(self._classifier, pooled * (1 + erf(pooled / 2**0.5)) / 2)


def _distance_buckets(count: int) -> Array:
    """Near distances each have a bucket, and far ones share them on a log scale."""
    distance = np.arange(MAX_TOKENS)[:, None] - np.arange(MAX_TOKENS)
    near = count // 2
    share = np.log(np.maximum(np.abs(distance), 1) / near) / np.log((MAX_TOKENS - 1) / near)
    far = np.sign(distance) * (near + np.ceil(share * (near - 1)))
    buckets = np.where(np.abs(distance) <= near, distance, far) + count
    return buckets.clip(0, 2 * count - 1).astype(np.int32)


class Reranker(Protocol):
    def logit(self, query: str, text: str) -> float: ...


class _DebertaReranker(Deberta):
    def logit(self, query: str, text: str) -> float:
        return float(self.logits(query, text)[0])


class _RobertaReranker(Bert):
    def __init__(self, folder: Path, int8: bool) -> None:
        super().__init__(folder, "roberta.", int8)
        self._pooler = self.dense("classifier.dense")
        self._classifier = self.dense("classifier.out_proj")

    def logit(self, query: str, text: str) -> float:
        first = self.vectors(self.tokenizer.encode(query, text))[0]
        return float(apply(self._classifier, np.tanh(apply(self._pooler, first)))[0])


def load_reranker(folder: Path, int8: bool) -> Reranker:
    if json.loads((folder / "config.json").read_bytes())["model_type"] == "xlm-roberta":
        return _RobertaReranker(folder, int8)
    return _DebertaReranker(folder, {}, int8)
