"""Run the entailment and similarity models, one text at a time on one thread each."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors import safe_open
from scipy.special import erf
from tokenizers import Encoding, Tokenizer

from nuggetjudge.engines.local.models import has_gpu
from nuggetjudge.engines.local1.graph import Array, encoder_graph

_MAX_TOKENS = 512
_GPU = "CUDAExecutionProvider"


class _Encoder:
    def __init__(self, folder: Path, prefix: str, int8: bool) -> None:
        self.config = json.loads((folder / "config.json").read_bytes())
        self._path = folder / "model.safetensors"
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(_MAX_TOKENS)  # A last guard: texts come in small pieces.
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in an answer is only text.
        options = onnxruntime.SessionOptions()
        # Cores are filled with whole texts instead, which is faster and the same on any count.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        # Without this, int8 sums overflow on x86 processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        gpu = [(_GPU, {"use_tf32": 0})] if has_gpu() else []
        options.use_deterministic_compute = bool(gpu)
        graph = encoder_graph(lambda name: self.weights(prefix + name), self.config, int8)
        self.session = onnxruntime.InferenceSession(graph, options, [*gpu, "CPUExecutionProvider"])
        self._embeddings = self._stored(f"{prefix}embeddings.word_embeddings.weight")

    def _stored(self, name: str) -> Array:
        with safe_open(self._path, "np") as tensors:
            stored: Array = tensors.get_tensor(name)
        return stored

    def weights(self, name: str) -> Array:
        return self._stored(name).astype(np.float32)

    def embedded(self, encoding: Encoding) -> Array:
        return self._embeddings[encoding.ids].astype(np.float32)


class Entailment(_Encoder):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "deberta.", int8=not has_gpu())
        self._pooler, self._classifier = (
            (self.weights(f"{name}.weight"), self.weights(f"{name}.bias"))
            for name in ("pooler.dense", "classifier")
        )
        self._buckets = _distance_buckets(self.config["position_buckets"])

    def logits(self, premise: str, claim: str) -> Array:
        """For entailment, neutral and contradiction."""
        encoding = self.tokenizer.encode(premise, claim)
        buckets = self._buckets[: len(encoding), : len(encoding)]
        start, end = int(buckets[0, -1]), int(buckets[-1, 0]) + 1
        heads = (self.config["num_attention_heads"], 1, 1)
        inputs = {
            "embedded": self.embedded(encoding),
            "start": np.array([start], np.int64),
            "end": np.array([end], np.int64),
            "there": np.tile(buckets - start, heads),
            "back": np.tile(buckets.T - start, heads),
        }
        first = self.session.run(None, inputs)[0][0]
        # einsum stays on this thread, where a matrix product would wake BLAS's own.
        pooled = np.einsum("ij,j", self._pooler[0], first) + self._pooler[1]
        pooled *= (1 + erf(pooled / 2**0.5)) / 2
        logits: Array = np.einsum("ij,j", self._classifier[0], pooled) + self._classifier[1]
        return logits


def _distance_buckets(count: int) -> Array:
    """Near distances each have a bucket, and far ones share them on a log scale."""
    distance = np.arange(_MAX_TOKENS)[:, None] - np.arange(_MAX_TOKENS)
    near = count // 2
    share = np.log(np.maximum(np.abs(distance), 1) / near) / np.log((_MAX_TOKENS - 1) / near)
    far = np.sign(distance) * (near + np.ceil(share * (near - 1)))
    buckets = np.where(np.abs(distance) <= near, distance, far) + count
    return buckets.clip(0, 2 * count - 1).astype(np.int32)


class Similarity(_Encoder):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "", int8=False)
        self._places = self.weights("embeddings.position_embeddings.weight")
        self._places += self.weights("embeddings.token_type_embeddings.weight")[0]

    def vectors(self, text: str) -> tuple[Array, Encoding]:
        """A vector for each token."""
        encoding = self.tokenizer.encode(text)
        embedded = self.embedded(encoding) + self._places[: len(encoding)]
        return self.session.run(None, {"embedded": embedded})[0], encoding
