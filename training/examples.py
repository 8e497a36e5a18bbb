"""Draw the training examples, choose their evidence as the judge does, and write their tokens."""

import argparse
import json
import random
import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from tokenizers import Tokenizer

from nuggetjudge.engines.local import weights
from nuggetjudge.engines.local.embeddings import Embedder
from nuggetjudge.engines.local.evidence import Alignment, Passage
from nuggetjudge.engines.local.family import load_models
from nuggetjudge.engines.local.prompt import meanings, premise
from training.corpora import Pair, usable
from training.twists import Twister

SEED = 1
MIX = {
    "nuggets-2024": {"full": 1400, "partial": 170, "none": 1700},
    "support-2025": {"full": 560, "partial": 560, "none": 520},
    "support-2024": {"full": 150, "partial": 130, "none": 130},
    "ragtruth": {"full": 380, "partial": 170, "none": 200},
    "wice": {"full": 110, "partial": 150, "none": 40},
    "realsumm": {"full": 380, "not_full": 420},
    "factcheck-gpt": {"full": 110, "partial": 50, "unsupported": 100, "contradicted": 50},
    "synthetic-cg2c": {"full": 80, "not_full": 80},
}
"""How many pairs of each label. Rare labels are drawn more often than they occur."""
MULTILINGUAL_MIX = {
    "ragtruth": 400,
    "support-2025": 300,
    "nuggets-2024": 450,
    "factcheck-gpt": 120,
    "realsumm": 150,
    "wice": 80,
    "twists": 800,
}
_MOST_TOKENS = 230


def draw(name: str, counts: dict[str, int], chance: random.Random) -> list[Pair]:
    pairs, wanted = usable(name), Counter(counts)
    drawn = []
    for pair in chance.sample(pairs, len(pairs)):
        if wanted[pair.label] > 0 and len(pair.claim) < 450:
            wanted[pair.label] -= 1
            drawn.append(pair)
    return drawn


def with_evidence(pairs: list[Pair], embedder: Embedder) -> list[Pair]:
    read = lru_cache(maxsize=1)(lambda text: Passage(text, embedder))
    aligned = (
        (pair, Alignment(pair.claim, read(pair.text)))
        for pair in sorted(pairs, key=lambda pair: pair.text)
    )
    return [replace(pair, claim=found.claim, text=found.premise()) for pair, found in aligned]


def twisted(real: list[Pair], seed: int = SEED, share: float = 1) -> list[Pair]:
    statements = {p.claim: p for name in ("factcheck-gpt", "realsumm") for p in usable(name)}
    facts = [
        replace(pair, claim=re.sub(r"\s*\.?\s*$", ".", claim, count=1), context="")
        for claim, pair in statements.items()
        if 4 <= len(claim.split()) <= 16 and claim[0].isupper()
    ]
    backed = [p for p in real if p.label == "full" and len(f"{p.text} {p.claim}".split()) < 100]
    return list(Twister(facts, backed, seed).pairs(share))


def write(pairs: list[Pair], model: weights.Model, path: Path) -> None:
    folder = weights.model_folder(model, None)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    examples = []
    for pair in pairs:
        claim = meanings(pair.claim, pair.context)[0]
        ids = tokenizer.encode(premise(pair.text, claim, pair.query), claim).ids
        if len(ids) <= _MOST_TOKENS:
            examples.append(vars(pair) | {"ids": ids})
    path.write_text(json.dumps({"model": str(folder), "examples": examples}))
    print(f"{path}: {len(examples):,} examples, {sum(len(e['ids']) for e in examples):,} tokens")


def english() -> list[Pair]:
    chance = random.Random(SEED)
    drawn = [pair for name in MIX for pair in draw(name, MIX[name], chance)]
    real = with_evidence(drawn, load_models(False, None).embedder)
    return real + twisted(real)


def multilingual(folder: Path) -> list[Pair]:
    """Mostly English too: what the model learns there carries over to its other languages."""
    chance, known = random.Random(SEED), trained_pairs(folder / "english.json")
    chinese = draw("citecheck-zh", {"full": 110, "not_full": 110}, chance)
    pairs = with_evidence(chinese, load_models(True, None).embedder)
    for name, count in MULTILINGUAL_MIX.items():
        pairs += chance.sample([pair for pair in known if pair.source == name], count)
    return pairs


def trained_pairs(path: Path) -> list[Pair]:
    rows = json.loads(path.read_bytes())["examples"]
    return [Pair(**{name: row[name] for name in row if name != "ids"}) for row in rows]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="english.json, or multilingual.json beside it")
    out = parser.parse_args().out
    out.parent.mkdir(parents=True, exist_ok=True)
    if out.stem == weights.ENGLISH.name:
        write(english(), weights.ENGLISH.entailment, out)
    else:
        write(multilingual(out.parent), weights.MULTILINGUAL.entailment, out)
