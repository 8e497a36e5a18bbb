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
_OUTLIERS = 64
_LEVELS = 63
"""Weights take seven bits, with which sums cannot overflow on processors that lack VNNI."""


class _Graph:
    def __init__(
        self, weights: Weights, adapter: Mapping[str, Array], config: Mapping[str, Any], int8: bool
    ) -> None:
        self.weights, self.adapter = weights, adapter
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

    def _merged(self, name: str) -> Array:
        matrix = self.weights(f"{name}.weight")
        if f"{name}.up" in self.adapter:
            # In double precision, so that it rounds alike whichever way BLAS splits the sums.
            matrix += self.adapter[f"{name}.up"].astype(float) @ self.adapter[f"{name}.down"]
        return matrix

    def linear(self, x: str, name: str, factor: float = 1.0) -> str:
        matrix = self._merged(name) * np.float32(factor)
        added: str | Array = self.weights(f"{name}.bias") * np.float32(factor)
        if not self.int8:
            return self.op("Add", self.op("MatMul", x, matrix.T), added)
        # One scale for a whole text ruins DeBERTa, whose activations have outliers.
        if matrix.shape[1] == self.width:
            peak = self.op("ReduceMax", self.op("Abs", x), np.array([-1]))
        else:  # The wide layer's weights have them too, in a few columns, which stay in fp32.
            spread = np.square(np.square(matrix / matrix.std(1, keepdims=True))).sum(0)
            columns = np.sort(np.argsort(-spread, kind="stable")[:_OUTLIERS])
            added = self.op(
                "Gemm", self.op("Gather", x, columns, axis=1), matrix[:, columns].T, added
            )
            others = np.ones(matrix.shape[1], np.float32)
            others[columns] = 0
            matrix, x = matrix * others, self.op("Mul", x, others)
            least = np.array(0.2, np.float32)  # GELU gives nothing below minus this.
            peak = self.op("Max", self.op("ReduceMax", x, np.array([-1])), least)
        scale = np.maximum(np.abs(matrix).max(-1), 1e-12) / np.float32(_LEVELS)
        rounded = np.rint(matrix / scale[:, None]).T.astype(np.int8)
        inputs = (self.op("Div", x, peak), rounded, scale)
        product = self.op("DynamicQuantizeMatMul", *inputs, domain=_RUNTIME)
        return self.op("Add", self.op("Mul", product, peak), added)

    def norm(self, x: str, name: str) -> str:
        gain, bias = self.weights(f"{name}.weight"), self.weights(f"{name}.bias")
        return self.op("LayerNormalization", x, gain, bias, epsilon=self.epsilon)

    def _by_head(self, x: str) -> str:
        shape = np.array([-1, self.heads, self.width // self.heads])
        return self.op("Transpose", self.op("Reshape", x, shape), perm=(1, 0, 2))

    def _against_distances(self, x: str, table: Array, name: str, factor: float, index: str) -> str:
        """DeBERTa also scores each token against its distance to each other one."""
        # Distances keep the publisher's projections, as they did in training.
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


def encoder_graph(
    weights: Weights, adapter: Mapping[str, Array], config: Mapping[str, Any], int8: bool
) -> bytes:
    """From embedded tokens to every token's vector (BERT), or the first one's alone (DeBERTa)."""
    graph = _Graph(weights, adapter, config, int8)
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
    return _serialised(graph.nodes, inputs, x, graph.constants)


def trial_graph() -> bytes:
    """A matrix product, which needs all that a GPU needs to run the models."""
    inputs = [helper.make_tensor_value_info("x", TensorProto.FLOAT, [2, 2])]
    return _serialised([helper.make_node("MatMul", ["x", "x"], ["y"])], inputs, "y", [])


def _serialised(nodes: list[Any], inputs: list[Any], output: str, constants: list[Any]) -> bytes:
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(nodes, "encoder", inputs, outputs, constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=9,
    )
    return bytes(model.SerializeToString())
