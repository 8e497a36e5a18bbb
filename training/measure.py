"""Run the trained models on pairs that they were not trained on, for the calibration."""

import argparse
import json
import random
from collections import Counter, defaultdict
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path

from nuggetjudge.engines.local.family import load_models
from nuggetjudge.engines.local.reading import Source
from nuggetjudge.text.structured import as_prose
from training.corpora import Pair, usable
from training.examples import trained_pairs, twisted
from training.twists import Twister

SEED = 2
SAMPLES = {
    "english": {
        "nuggets-2024": 1200,
        "support-2025": 500,
        "support-2024": 300,
        "ragtruth": 500,
        "realsumm": 400,
        "factcheck-gpt": 200,
        "synthetic-cg2c": 100,
        "argkp": 200,
        "begin": 200,
        "summedits": 100,
    },
    "multilingual": {
        "citecheck-zh": 200,
        "ragtruth": 200,
        "support-2025": 100,
        "nuggets-2024": 150,
        "begin": 100,
    },
}
"""ArgKP, BEGIN and SummEdits are kept out of training whole, to choose the design on."""
TWISTS = {"english": 0.3, "multilingual": 0.12}
"""Fresh examples by rule, as a share of those trained on."""
COMPOUNDS = {"english": 240, "multilingual": 90}
TWISTED_CITATIONS = {"english": 60, "multilingual": 15}
"""Of each kind."""


def sample(name: str, size: int, trained: list[Pair]) -> list[Pair]:
    # A trained pair's text is its evidence, so it is known by its claim and a stretch of that.
    seen: dict[str, list[str]] = {}
    for pair in trained:
        seen.setdefault(pair.claim[:25], []).append(pair.text[:40])
    pairs = [
        pair
        for pair in usable(name)
        if len(pair.claim) <= 600
        and not any(start in pair.text for start in seen.get(pair.claim[:25], ()))
    ]
    random.Random(SEED).shuffle(pairs)
    if name == "ragtruth":  # Nine in ten of its sentences are backed.
        backed = [pair for pair in pairs if pair.label == "full"][: size * 3 // 5]
        pairs = backed + [pair for pair in pairs if pair.label != "full"]
    return sorted(pairs[:size], key=lambda pair: pair.text)


def compounds(pairs: list[Pair], size: int) -> list[Pair]:
    """Two short nuggets as one. An answer that has just one of them has a part of it."""
    chance, by_answer = random.Random(SEED), defaultdict(list)
    for pair in pairs:
        if pair.label != "partial" and len(pair.claim.split()) <= 5:
            by_answer[pair.text].append(pair)
    wanted, made = Counter(dict.fromkeys(("none", "partial", "full"), size // 3)), []
    for nuggets in chance.sample([*by_answer.values()], len(by_answer)):
        if len(nuggets) > 1:
            first, second = chance.sample(nuggets, 2)
            label = first.label if first.label == second.label else "partial"
            if wanted[label] > 0:
                wanted[label] -= 1
                claim = f"{first.claim.rstrip('.')} and {second.claim}"
                made.append(replace(first, source="twists", claim=claim, label=label))
    return made


def twisted_citations(pairs: list[Pair], size: int) -> list[Pair]:
    """One wrong word is harder to see in a long sentence against a whole passage."""
    backed = [pair for pair in pairs if pair.label == "full" and pair.source.startswith("support")]
    twister = Twister([], backed, SEED)
    made = []
    for kind in (twister.negation, twister.opposite, twister.number, twister.keywords_as_claim):
        distinct = dict.fromkeys(filter(None, (kind() for _ in range(size * 50))))
        made += [replace(pair, source="twists", group=kind.__name__) for pair in distinct][:size]
    return made


def measure(out: Path) -> None:
    """It goes on from the last line written."""
    family = out.name.partition(".")[0]
    models = load_models(family == "multilingual", None)
    trained = trained_pairs(out.with_name(f"{family}.json"))
    pairs = [pair for name, size in SAMPLES[family].items() for pair in sample(name, size, trained)]
    real = [
        pair for pair in trained_pairs(out.with_name("english.json")) if pair.source != "twists"
    ]
    pairs += twisted(real, SEED, TWISTS[family])
    pairs += compounds(sample("nuggets-2024", 10_000, trained), COMPOUNDS[family])
    cited = [p for name in ("support-2024", "support-2025") for p in sample(name, 10_000, trained)]
    pairs += twisted_citations(cited, TWISTED_CITATIONS[family])
    done = len(out.read_bytes().splitlines()) if out.exists() else 0
    source = lru_cache(maxsize=1)(lambda text, language: Source(text, models, language))
    with out.open("a", buffering=1) as lines:
        for pair in pairs[done:]:
            language = "zh" if pair.source == "citecheck-zh" else "en"
            read = source(as_prose(pair.text), language).read
            reading = read(pair.claim, language, pair.query, pair.context)
            row = {"source": pair.source, "group": pair.group, "label": pair.label}
            print(json.dumps(row | {"claim": pair.claim, "reading": asdict(reading)}), file=lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="FAMILY.readings, beside FAMILY.json")
    measure(parser.parse_args().out)
