"""DeBERTa-v3 with LoRA on its upper layers, written for training on one CPU core.

A batch is its texts end to end, so nothing is spent on padding. The frozen matrices multiply in
int8, forwards and backwards, which is faster than fp32 and is how the judge runs them.
"""

import json
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

RANK, SCALE, FIRST_TRAINED_LAYER = 8, 2.0, 4
_MAX_TOKENS, _OUTLIERS, _RUNTIME = 512, 64, "com.microsoft"


class Int8Product:
    """Multiplies by a fixed matrix of shape (outputs, inputs), in onnxruntime."""

    def __init__(self, matrix: Tensor, outliers: bool = False) -> None:
        inputs, self.exact = matrix.shape[1], None
        if outliers:  # As in the judge's own graph, a few columns stay in fp32.
            spread = (matrix / matrix.std(1, keepdim=True)).pow(4).sum(0)
            self.columns = spread.topk(_OUTLIERS).indices
            self.exact = matrix[:, self.columns].T.contiguous()
            self.others = torch.ones(inputs).index_fill(0, self.columns, 0)
            matrix = matrix * self.others
        values = matrix.contiguous().numpy()
        scale = np.maximum(np.abs(values).max(-1), 1e-12) / np.float32(63)
        stored = np.rint(values / scale[:, None]).T.astype(np.int8)
        graph = helper.make_graph(
            [
                helper.make_node(
                    "DynamicQuantizeMatMul", ["x", "w", "scale"], ["y"], domain=_RUNTIME
                )
            ],
            "product",
            [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["n", inputs])],
            [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
            [numpy_helper.from_array(stored, "w"), numpy_helper.from_array(scale, "scale")],
        )
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.enable_cpu_mem_arena = False
        self.session = onnxruntime.InferenceSession(model.SerializeToString(), options)

    def __call__(self, x: Tensor) -> Tensor:
        if self.exact is not None:
            rest = x * self.others
            peak = rest.amax(-1, keepdim=True).clamp_(min=0.2)
            return self._run(rest.div_(peak)).mul_(peak).addmm_(x[:, self.columns], self.exact)
        peak = torch.maximum(x.amax(-1, keepdim=True), -x.amin(-1, keepdim=True)).clamp_(min=1e-20)
        return self._run(x / peak).mul_(peak)

    def _run(self, x: Tensor) -> Tensor:
        return torch.from_numpy(self.session.run(None, {"x": x.detach().numpy()})[0])


class _Product(torch.autograd.Function):
    """The frozen product and its low-rank update, summed in place."""

    @staticmethod
    def forward(context, x, down, up, layer):
        low = x @ down.T
        context.save_for_backward(x, down, up, low)
        context.layer = layer
        return layer.product(x).add_(layer.bias).addmm_(low, up.T, alpha=SCALE)

    @staticmethod
    def backward(context, gradient):
        x, down, up, low = context.saved_tensors
        to_low = (gradient @ up).mul_(SCALE)
        to_x = None
        if context.needs_input_grad[0]:
            to_x = context.layer.transposed(gradient).addmm_(to_low, down)
        return to_x, to_low.T @ x, (low.T @ gradient).T * SCALE, None


class Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, trained: bool) -> None:
        super().__init__()
        outputs, inputs = weight.shape
        self.product, self.bias, self.trained = Int8Product(weight, inputs > outputs), bias, trained
        if trained:
            self.transposed = Int8Product(weight.T)
            self.down = nn.Parameter(torch.empty(RANK, inputs).uniform_(-1, 1) * inputs**-0.5)
            self.up = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, x: Tensor) -> Tensor:
        if self.trained:
            return _Product.apply(x, self.down, self.up, self)
        return self.product(x).add_(self.bias)


LINEARS = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
}


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], distances: Tensor, config: dict, trained: bool):
        super().__init__()
        self.heads, self.epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self.factor = (3 * config["hidden_size"] // self.heads) ** -0.5
        pairs = {n: (weights[f"{p}.weight"], weights[f"{p}.bias"]) for n, p in LINEARS.items()}
        self.linears = nn.ModuleDict({name: Linear(*pair, trained) for name, pair in pairs.items()})
        self.norms = [
            (weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"])
            for name in ("attention.output", "output")
        ]
        # Distances keep the publisher's projections, so they are computed once.
        self.distance_keys, self.distance_queries = (
            self._by_head(functional.linear(distances, *pairs[name])).mT.contiguous()
            for name in ("key", "query")
        )

    def _by_head(self, x: Tensor) -> Tensor:
        return x.view(len(x), self.heads, -1).transpose(0, 1)

    def _attend(self, query: Tensor, key: Tensor, value: Tensor, buckets: Tensor) -> Tensor:
        buckets = buckets[: len(query), : len(key)]
        start, end = int(buckets[0, -1]), int(buckets[-1, 0]) + 1
        index = (buckets - start).expand(self.heads, -1, -1)
        query, key, value = map(self._by_head, (query, key, value))
        there = (query @ self.distance_keys[:, :, start:end]).gather(2, index)
        back = (key @ self.distance_queries[:, :, start:end]).gather(2, index.mT)
        scores = torch.baddbmm(there + back.mT, query, key.mT, beta=self.factor, alpha=self.factor)
        return (scores.softmax(-1) @ value).transpose(0, 1).flatten(1)

    def forward(self, x: Tensor, lengths: list[int], buckets: Tensor, first_only: bool) -> Tensor:
        linear = self.linears
        keys, values = linear["key"](x).split(lengths), linear["value"](x).split(lengths)
        if first_only:
            x, lengths = x[np.cumsum([0, *lengths[:-1]])], [1] * len(lengths)
        texts = zip(linear["query"](x).split(lengths), keys, values, strict=True)
        mixed = torch.cat([self._attend(*text, buckets) for text in texts])
        x = functional.layer_norm(
            linear["mix"](mixed) + x, x.shape[1:], *self.norms[0], self.epsilon
        )
        wide = functional.gelu(linear["widen"](x))
        return functional.layer_norm(
            linear["narrow"](wide) + x, x.shape[1:], *self.norms[1], self.epsilon
        )


class Encoder(nn.Module):
    """From token ids to logits for full, partial, unsupported and contradicted."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        config = json.loads((folder / "config.json").read_bytes())
        stored = load_file(folder / "model.safetensors")
        weights = {name.removeprefix("deberta."): value.float() for name, value in stored.items()}

        def under(prefix: str) -> dict[str, Tensor]:
            return {n.removeprefix(prefix): w for n, w in weights.items() if n.startswith(prefix)}

        def normed(table: str, norm: str) -> Tensor:
            gain, bias = weights[f"{norm}.weight"], weights[f"{norm}.bias"]
            epsilon = config["layer_norm_eps"]
            return functional.layer_norm(weights[table], gain.shape, gain, bias, epsilon)

        self.embeddings = normed("embeddings.word_embeddings.weight", "embeddings.LayerNorm")
        distances = normed("encoder.rel_embeddings.weight", "encoder.LayerNorm")
        self.layers = nn.ModuleList(
            Layer(under(f"encoder.layer.{n}."), distances, config, n >= FIRST_TRAINED_LAYER)
            for n in range(config["num_hidden_layers"])
        )
        self.buckets = _distance_buckets(config["position_buckets"])
        self.pooler = weights["pooler.dense.weight"], weights["pooler.dense.bias"]
        # From entailment, neutral and contradiction, softened: the publisher's model is too sure.
        start = 0.6 * torch.tensor([[1, 0, 0], [0.4, 0.6, 0], [0, 1, 0], [0, 0, 1]])
        self.weight = nn.Parameter(start @ weights["classifier.weight"])
        self.bias = nn.Parameter(start @ weights["classifier.bias"])

    def forward(self, texts: list[list[int]]) -> Tensor:
        x = self.embeddings[[token for text in texts for token in text]]
        for layer in self.layers:
            x = layer(x, [*map(len, texts)], self.buckets, first_only=layer is self.layers[-1])
        pooled = functional.gelu(functional.linear(x, *self.pooler))
        return functional.linear(pooled, self.weight, self.bias)

    def adapter(self) -> dict[str, Tensor]:
        """What the product ships, under the publisher's names. The update is `up @ down`."""
        tensors = {"classifier.weight": self.weight, "classifier.bias": self.bias}
        for number, layer in enumerate(self.layers):
            for short, linear in layer.linears.items():
                if linear.trained:
                    name = f"encoder.layer.{number}.{LINEARS[short]}"
                    tensors |= {f"{name}.down": linear.down, f"{name}.up": linear.up * SCALE}
        return {name: value.detach().half().contiguous() for name, value in tensors.items()}


def _distance_buckets(count: int) -> Tensor:
    distance = np.arange(_MAX_TOKENS)[:, None] - np.arange(_MAX_TOKENS)
    near = count // 2
    share = np.log(np.maximum(np.abs(distance), 1) / near) / np.log((_MAX_TOKENS - 1) / near)
    far = np.sign(distance) * (near + np.ceil(share * (near - 1)))
    buckets = np.where(np.abs(distance) <= near, distance, far) + count
    return torch.from_numpy(buckets.clip(0, 2 * count - 1).astype(np.int64))
