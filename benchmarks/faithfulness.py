"""Ten times the contexts must cost at most twelve times the processor time."""

import gzip
import json
import tempfile
import time

from benchmarks.common import report
from nuggetjudge import score
from tests.helpers import DATA

ANSWERS, FEW = 6, 10


def answers(contexts: int) -> list[dict[str, object]]:
    """Real answers, each with its passages and enough of other questions' to make up the number."""
    with gzip.open(DATA / "pairs" / "ragtruth.jsonl.gz") as file:
        rows = [row for row in map(json.loads, file) if row["subset"] == "qa"]
    firsts = list({row["group"]: row for row in rows}.values())
    passages = [passage for row in firsts for passage in row["text"].split("\n\n")]
    found: list[dict[str, object]] = []
    for number, first in enumerate(firsts[:ANSWERS]):
        others = passages[-(number + 1) * contexts - 1 :]
        claims = [row["claim"] for row in rows if row["answer"] == first["answer"]]
        found.append(
            {
                "query": first["query"],
                "answer": " ".join(claims[:4]),
                "reference": " ".join(claims[:2]),
                "contexts": [*first["text"].split("\n\n"), *others][:contexts],
            }
        )
    return found


def seconds(model: str, only: str, contexts: int) -> float:
    rows = answers(contexts)
    with tempfile.TemporaryDirectory() as cache:
        start = time.process_time()
        score(rows, model=model, only=only, cache_dir=cache, progress=False)
        return time.process_time() - start


if __name__ == "__main__":
    for model in ("lexical", "local"):
        seconds(model, "faithfulness", 1)  # Loads the models.
        for only in ("faithfulness", "faithfulness,completeness"):
            few, many = (seconds(model, only, size) for size in (FEW, 10 * FEW))
            report(f"{model}, {only}: 100 contexts against 10", many / few, "at most 12")
