"""Fit the heads, which turn a reading into probabilities, and list the topics that were seen."""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nuggetjudge.calibration.regression import Example, cross_fit
from nuggetjudge.engines.local import TRAINED
from nuggetjudge.engines.local.features import features
from nuggetjudge.engines.local.reading import Reading
from nuggetjudge.records.head import Head, HeadFile, Heads, Triple
from training.corpora import usable

NUGGETS = ("nuggets-2024", "realsumm", "argkp")
_LONG_WORDS = 12


def belongs(row: dict, relation: str) -> bool:
    """No collection has long nuggets, so cited sentences stand in for them."""
    if row["source"] == "twists":
        return True
    if relation == "support":
        return row["source"] not in NUGGETS
    return row["source"] in NUGGETS or row["reading"].words >= _LONG_WORDS


def target(row: dict) -> Triple:
    """Where people only said "not full", the model's own view divides that."""
    if row["label"] == "not_full":
        full, partial, *_ = row["reading"].chances
        share = min(partial / max(1 - full, 1e-6), 1)
        return 1 - share, share, 0
    return {"full": (0, 0, 1), "partial": (0, 1, 0)}.get(row["label"], (1, 0, 0))


def example(row: dict) -> Example:
    # The collection serves as the topic, so that choices are made on collections held out whole.
    measured = features(row["reading"], row["family"] == "multilingual")
    if row["relation"] == "support":  # Too few cited sentences are terse to learn from.
        measured = {name: v for name, v in measured.items() if not name.startswith("terse.")}
    else:  # A nugget may well be a row of keywords.
        measured.pop("claim.keywords", None)
    return Example(row["source"], measured, target(row), generated=row["source"] == "twists")


def kappa(rows: Sequence[dict], head: Head) -> float:
    binary = any(row["label"] == "not_full" for row in rows)
    confusion = np.zeros((3, 3))
    for made in map(example, rows):
        labels = np.argmax(made.target), np.argmax(head.probabilities(made.features))
        confusion[tuple(label // 2 if binary else label for label in labels)] += 1 / len(rows)
    chance = confusion.sum(0) @ confusion.sum(1)
    return float((confusion.trace() - chance) / (1 - chance))


def fit(rows: Sequence[dict], relation: str) -> Heads:
    rows = [row | {"relation": relation} for row in rows if belongs(row, relation)]
    heads = Heads(fitted_to={}, heads=cross_fit([*map(example, rows)]))
    collections = defaultdict(list)
    for row in rows:
        collections[row["family"], row["source"]].append(row)
    for (family, source), found in collections.items():
        fitted, held_out = (kappa(found, h) for h in (heads.heads[0], heads.for_topic(source)))
        print(f"{relation}, {family}, {source}: kappa {fitted:.3f}, held out {held_out:.3f}")
    return Heads(fitted_to={}, heads=heads.heads[:1])


def readings(work: Path) -> list[dict]:
    return [
        row | {"family": path.stem, "reading": Reading(**row["reading"])}
        for path in sorted(work.glob("*.readings"))
        for row in map(json.loads, path.read_bytes().splitlines())
    ]


def write_topics(kind: str, topics: set[str]) -> None:
    path = TRAINED / "topics.json"
    known = json.loads(path.read_bytes()) if path.exists() else {}
    path.write_text(json.dumps(known | {kind: sorted(topics)}) + "\n")


def seen_topics() -> set[str]:
    """Of the collections that a study reads."""
    studied = ("nuggets-2024", "support-2024", "support-2025", "realsumm", "wice", "ragtruth")
    return {pair.group for name in studied for pair in usable(name)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder with the readings")
    found = readings(parser.parse_args().work)
    rubrics = {relation: fit(found, relation) for relation in ("coverage", "support")}
    (TRAINED / "heads.json").write_text(HeadFile(rubrics=rubrics).model_dump_json() + "\n")
    write_topics("claims", seen_topics())
