"""Fit where each grade of relevance starts on a reranker's scale, to TREC RAG 2024's qrels."""

import argparse
import json
import random
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from nuggetjudge.engines.local import TRAINED
from nuggetjudge.engines.local.family import load_models
from nuggetjudge.engines.local.relevance import best_window, grade_chances
from training.corpora import data, rows
from training.heads import write_topics

SEED, SAMPLES = 0, {"english": 600, "multilingual": 300}


def graded() -> list[tuple[str, str, str, int]]:
    """Topic, query, passage and grade, in a seeded order."""
    lines = map(str.split, data("trec-rag-2024/2024-retrieval-qrels.txt").read_text().splitlines())
    grades = {(topic, docid): int(grade) for topic, _, docid, grade in lines}
    found = [
        (row["topic"], row["query"], text, grades[row["topic"], docid])
        for row in rows(data("trec-rag-2024/study1_retrieval.jsonl.gz"))
        for docid, text in zip(row["references_ids"], row["references_texts"], strict=True)
        if (row["topic"], docid) in grades
    ]
    random.Random(SEED).shuffle(found)
    return found


def fit(logits: list[float], grades: list[int]) -> dict[str, float]:
    """These passages were all ranked high, so each grade is given the same weight in all."""
    weights = 1 / np.bincount(grades)[grades]

    def scale(values: np.ndarray) -> dict[str, float]:
        starts = values[1] + np.cumsum([0, *np.exp(values[2:])])
        return dict(zip(("slope", "1", "2", "3"), map(float, (values[0], *starts)), strict=True))

    def loss(values: np.ndarray) -> float:
        chances = [grade_chances(x, scale(values))[y] for x, y in zip(logits, grades, strict=True)]
        return -float(weights @ np.log(np.maximum(chances, 1e-9)))

    best = minimize(loss, [0.5, -2, 0.5, 0.5]).x
    return {name: round(value, 3) for name, value in scale(best).items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder in which logits are kept")
    work, every, scales = parser.parse_args().work, graded(), {}
    for family, size in SAMPLES.items():
        kept = work / f"{family}.logits"
        if not kept.exists():
            reranker = load_models(family == "multilingual", None).reranker
            logits = [best_window(reranker, query, text)[0] for _, query, text, _ in every[:size]]
            kept.write_text(json.dumps(logits))
        scales[family] = fit(json.loads(kept.read_bytes()), [row[3] for row in every[:size]])
    (TRAINED / "grades.json").write_text(json.dumps(scales) + "\n")
    write_topics("relevance", {row[0] for row in every[: max(SAMPLES.values())]})
