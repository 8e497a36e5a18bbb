"""Train the LoRA weights for one epoch. It is seeded, and resumes from its last checkpoint."""

import argparse
import json
import random
import time
from pathlib import Path

import torch
from safetensors.torch import save_file

from training.encoder import Encoder

SEED, BATCH, AT_ONCE, RATE, WARM_UP, SAVE_EVERY = 1, 12, 3, 7e-4, 20, 20
OUTPUTS = {
    "full": [0],
    "partial": [1],
    "unsupported": [2],
    "contradicted": [3],
    "none": [2, 3],
    "not_full": [1, 2, 3],
}
"""The outputs that each label allows."""


def loss_of(logits: torch.Tensor, examples: list[dict]) -> torch.Tensor:
    losses = []
    for chances, example in zip(logits.log_softmax(-1), examples, strict=True):
        loss = -chances[OUTPUTS[example["label"]]].logsumexp(0)
        if example["label"] in ("none", "not_full"):
            # Most such claims are merely absent. Without this, the two outputs drift together.
            loss = 0.9 * loss - 0.1 * chances[OUTPUTS[example["label"]][:-1]].logsumexp(0)
        losses.append(loss)
    return torch.stack(losses)


def train(source: Path, out: Path) -> None:
    torch.manual_seed(SEED)
    prepared = json.loads(source.read_bytes())
    examples = prepared["examples"]
    random.Random(SEED).shuffle(examples)
    model = Encoder(Path(prepared["model"]))
    # Each collection's people are strict in their own way. These biases take that up.
    sources = sorted({example["source"] for example in examples})
    strictness = torch.zeros(len(sources), 4, requires_grad=True)
    rates = (RATE, RATE * 20)
    groups = [{"params": model.parameters()}, {"params": [strictness]}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01)
    checkpoint, first = source.with_suffix(".checkpoint"), 0
    if checkpoint.exists():
        state = torch.load(checkpoint)
        model.load_state_dict(state["model"])
        optimiser.load_state_dict(state["optimiser"])
        strictness.data, first = state["strictness"], state["step"]
    steps, losses = len(examples) // BATCH, []
    for step in range(first, steps):
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min((step + 1) / WARM_UP, 1, (steps - step) / (0.7 * steps))
        for start in range(step * BATCH, (step + 1) * BATCH, AT_ONCE):
            part = examples[start : start + AT_ONCE]
            logits = model([example["ids"] for example in part])
            rows = [sources.index(example["source"]) for example in part]
            real = torch.tensor([[example["source"] != "twists"] for example in part])
            loss = loss_of(logits + strictness[rows] * real, part)
            (loss.sum() / BATCH).backward()
            losses += loss.tolist()
            # No example is seen twice, so these predictions are out of sample.
            with source.with_suffix(".predictions").open("a") as log:
                log.writelines(f"{[start + n, *row]}\n" for n, row in enumerate(logits.tolist()))
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == steps:
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
            partial = checkpoint.with_suffix(".partial")
            torch.save(state | {"strictness": strictness.data, "step": step + 1}, partial)
            partial.replace(checkpoint)
            save_file(model.adapter(), partial)
            partial.replace(out)
            minutes, mean = time.process_time() / 60, sum(losses) / len(losses)
            print(f"step {step + 1}/{steps}: loss {mean:.3f}, {minutes:.1f} CPU min", flush=True)
            losses = []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("out", type=Path, help="the .safetensors file to write, beside them")
    arguments = parser.parse_args()
    train(arguments.examples, arguments.out)
