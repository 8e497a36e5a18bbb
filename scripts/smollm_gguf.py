"""Download a SmolLM2 model and write it as GGUF: smollm_gguf.py MODEL OUT

llama.cpp's own converter needs torch, which nothing else here does.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  The weights are bfloat16, which numpy lacks.
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file


def write_settings(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    for add, key in (
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ):
        add(config[key])


def write_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    control = {token["content"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    kind = gguf.TokenType
    writer.add_token_types([kind.CONTROL if token in control else kind.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def write_tensors(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    # Rotary embeddings pair row i of a head with row i + head/2; llama.cpp pairs neighbours.
    paired = np.arange(head).reshape(2, -1).T.ravel()
    for name, tensor in load_file(folder / "model.safetensors").items():
        values = tensor.astype(np.float16 if tensor.ndim > 1 else np.float32)
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            values = values[np.arange(len(values)).reshape(-1, head)[:, paired].ravel()]
        writer.add_tensor(names.get_name(name.removesuffix(".weight")) + ".weight", values)


def main(model: str, out: str) -> None:
    wanted = ["config.json", "tokenizer*.json", "model.safetensors"]
    folder = Path(snapshot_download(model, allow_patterns=wanted))
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(out, "llama")
    write_settings(writer, config)
    write_vocabulary(writer, folder)
    write_tensors(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
