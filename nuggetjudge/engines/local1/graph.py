"""Build the ONNX graph of a BERT or DeBERTa-v3 encoder from its published weights, without torch.

The graph takes one unpadded text, so a result cannot depend on its neighbours in a batch.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]
Weights = Callable[[str], Array]
_RUNTIME = "com.microsoft"
_BLOCK = 128


class _Graph:
    def __init__(self, weights: Weights, config: Mapping[str, Any], int8: bool) -> None:
        self.weights = weights
        self.int8 = int8
        self.heads: int = config["num_attention_heads"]
        self.width: int = config["hidden_size"]
        self.epsilon: float = config["layer_norm_eps"]
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Array) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def linear(self, x: str, name: str, factor: float = 1.0) -> str:
        """In int8, one scale for a whole text ruins DeBERTa, whose activations have outliers."""
        matrix = self.weights(f"{name}.weight") * np.float32(factor)
        bias = self.weights(f"{name}.bias") * np.float32(factor)
        if not self.int8:
            return self.op("Add", self.op("MatMul", x, matrix.T), bias)
        if matrix.shape[1] > self.width:  # The wide layer's are worst: a scale for each block.
            whole, scale = _quantised(matrix.reshape(len(matrix), -1, _BLOCK))
            shape = {"N": matrix.shape[0], "K": matrix.shape[1], "block_size": _BLOCK, "bits": 8}
            blocks = (x, (whole + 128).astype(np.uint8), scale, "", "", bias)
            return self.op("MatMulNBits", *blocks, accuracy_level=4, domain=_RUNTIME, **shape)
        whole, scale = _quantised(matrix)
        peak = self.op("ReduceMax", self.op("Abs", x), np.array([-1]))  # A scale for each token.
        zeros = np.zeros(len(matrix), np.int8)  # onnxruntime 1.23 aborts without a zero point.
        inputs = (self.op("Div", x, peak), whole.T.astype(np.int8), scale, zeros)
        product = self.op("DynamicQuantizeMatMul", *inputs, domain=_RUNTIME)
        return self.op("Add", self.op("Mul", product, peak), bias)

    def norm(self, x: str, name: str) -> str:
        gain, bias = self.weights(f"{name}.weight"), self.weights(f"{name}.bias")
        return self.op("LayerNormalization", x, gain, bias, epsilon=self.epsilon)

    def _by_head(self, x: str) -> str:
        shape = np.array([-1, self.heads, self.width // self.heads])
        return self.op("Transpose", self.op("Reshape", x, shape), perm=(1, 0, 2))

    def _against_distances(self, x: str, table: Array, name: str, factor: float, index: str) -> str:
        """DeBERTa also scores each token against its distance to each other one."""
        # In double precision, so that it rounds alike whichever way BLAS splits the sums.
        projected = table.astype(float) @ self.weights(f"{name}.weight").T
        projected += self.weights(f"{name}.bias")
        by_head = (projected * factor).astype(np.float32).reshape(len(table), self.heads, -1)
        in_use = self.op("Slice", by_head.transpose(1, 2, 0), "start", "end", np.array([2]))
        return self.op("GatherElements", self.op("MatMul", x, in_use), index, axis=2)

    def layer(self, x: str, name: str, distances: Array | None, first_only: bool) -> str:
        def asking(tensor: str, axis: int) -> str:
            cut = np.array([0]), np.array([1]), np.array([axis])
            return self.op("Slice", tensor, *cut) if first_only else tensor

        suffix = "" if distances is None else "_proj"
        query, key, value = (
            f"{name}.attention.self.{p}{suffix}" for p in ("query", "key", "value")
        )
        factor = (self.width // self.heads * (1 if distances is None else 3)) ** -0.5
        keys, values = self._by_head(self.linear(x, key)), self._by_head(self.linear(x, value))
        x = asking(x, 0)
        queries = self._by_head(self.linear(x, query, factor))
        scores = self.op("MatMul", queries, self.op("Transpose", keys, perm=(0, 2, 1)))
        if distances is not None:
            there = self._against_distances(queries, distances, key, 1, asking("there", 1))
            back = self._against_distances(keys, distances, query, factor, asking("back", 2))
            back = self.op("Transpose", back, perm=(0, 2, 1))
            scores = self.op("Add", self.op("Add", scores, there), back)
        mixed = self.op("MatMul", self.op("Softmax", scores), values)
        mixed = self.op("Transpose", mixed, perm=(1, 0, 2))
        mixed = self.op("Reshape", mixed, np.array([-1, self.width]))
        x = self.op("Add", self.linear(mixed, f"{name}.attention.output.dense"), x)
        x = self.norm(x, f"{name}.attention.output.LayerNorm")
        wide = self.op("Gelu", self.linear(x, f"{name}.intermediate.dense"), domain=_RUNTIME)
        x = self.op("Add", self.linear(wide, f"{name}.output.dense"), x)
        return self.norm(x, f"{name}.output.LayerNorm")


def _quantised(values: Array) -> tuple[Array, Array]:
    scale = np.maximum(np.abs(values).max(-1), 1e-12) / np.float32(127)
    return np.rint(values / scale[..., None]), scale


def encoder_graph(weights: Weights, config: Mapping[str, Any], int8: bool) -> bytes:
    """From embedded tokens to every token's vector (BERT), or the first one's alone (DeBERTa)."""
    graph = _Graph(weights, config, int8)
    declare = helper.make_tensor_value_info
    inputs = [declare("embedded", TensorProto.FLOAT, ["n", graph.width])]
    distances = None
    if config.get("relative_attention"):
        table = weights("encoder.rel_embeddings.weight")
        deviation = np.sqrt(table.var(1, keepdims=True) + graph.epsilon)
        distances = (table - table.mean(1, keepdims=True)) / deviation
        distances = distances * weights("encoder.LayerNorm.weight") + weights(
            "encoder.LayerNorm.bias"
        )
        inputs += [declare(name, TensorProto.INT64, [1]) for name in ("start", "end")]
        inputs += [
            declare(n, TensorProto.INT32, [graph.heads, "n", "n"]) for n in ("there", "back")
        ]
    x = graph.norm("embedded", "embeddings.LayerNorm")
    depth = config["num_hidden_layers"]
    for index in range(depth):
        first_only = distances is not None and index == depth - 1
        x = graph.layer(x, f"encoder.layer.{index}", distances, first_only)
    outputs = [declare(x, TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=9,
    )
    return bytes(model.SerializeToString())
