"""The local judge with a cold cache, against its own entailment model used the plain way."""

import json
import random
import tempfile
import time
from pathlib import Path

from benchmarks.common import ASSIGNMENTS, report, timed
from nuggetjudge.engines.local.weights import ENGLISH
from tests.helpers import COMMAND

ANSWERS, PIPELINE_LABELS = 200, 100


def pipeline_rate(rows: list[dict]) -> float:
    """Labels a second for fp32 transformers on whole answers, not counting its start."""
    import torch
    from transformers import pipeline

    classify = pipeline("text-classification", ENGLISH.entailment.repository, dtype=torch.float32)
    pairs = [{"text": r["answer_text"], "text_pair": n["text"]} for r in rows for n in r["nuggets"]]
    classify(pairs[0], truncation=True)
    start = time.perf_counter()
    classify(random.Random(0).sample(pairs, PIPELINE_LABELS), truncation=True)
    return PIPELINE_LABELS / (time.perf_counter() - start)


if __name__ == "__main__":
    every = [json.loads(line) for line in ASSIGNMENTS.read_text().splitlines()]
    rows = random.Random(0).sample([row for row in every if row["answer_text"]], ANSWERS)
    with tempfile.TemporaryDirectory() as scratch:
        sample = Path(scratch, "sample.jsonl")
        sample.write_text("\n".join(map(json.dumps, rows)))
        ours = timed(*COMMAND, "score", sample, "--out", scratch, "--cache-dir", scratch)
    rate = sum(len(row["nuggets"]) for row in rows) / ours.seconds
    theirs = pipeline_rate(rows)
    report(
        f"labels a second: {rate:.1f}, start-up included / {theirs:.2f}",
        rate / theirs,
        "at least 25",
    )
    report("peak memory, MB", ours.megabytes, "under 2,000")
