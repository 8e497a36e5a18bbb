"""Time by the length of a trajectory, and memory for a whole BrowseComp-Plus run.

python -m benchmarks.trajectories [QUESTIONS]. The default, 830, writes 1.7 GB of temporary files.
"""

import json
import logging
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import nuggetjudge
from benchmarks.common import report, timed
from tests.helpers import COMMAND

RANDOM = random.Random(0)
WORDS = [
    "".join(RANDOM.choices("abcdefghiklmnoprstu", k=RANDOM.randint(3, 9))) for _ in range(30_000)
]
PASSAGES = [" ".join(RANDOM.choices(WORDS, k=290)) for _ in range(5000)]
CORPUS = 100_000


def trajectory(topic: int, searches: int) -> dict[str, object]:
    """Each search has five results of about 2 kB."""
    steps, retrieved = [], set()
    for _ in range(searches):
        docids = RANDOM.sample(range(CORPUS), 5)
        retrieved.update(map(str, docids))
        hits = [{"docid": str(d), "snippet": PASSAGES[d % len(PASSAGES)]} for d in docids]
        asked = json.dumps({"query": " ".join(RANDOM.choices(WORDS, k=7))})
        call = {"type": "tool_call", "tool_name": "search", "arguments": asked}
        steps.append(call | {"output": json.dumps(hits)})
    answer = f"Explanation: {hits[0]['snippet'][:200]} [{docids[0]}].\nExact Answer: it"
    return {
        "query_id": str(topic),
        "query": " ".join(RANDOM.choices(WORDS, k=80)),
        "status": "completed",
        "tool_call_counts": {"search": searches},
        "retrieved_docids": sorted(retrieved),
        "result": [*steps, {"type": "output_text", "output": answer}],
    }


def seconds_a_step(searches: int, folder: Path) -> float:
    run = folder / "steps.jsonl"
    run.write_text(
        "".join(json.dumps(trajectory(t, searches)) + "\n" for t in range(2000 // searches))
    )
    start = time.process_time()
    nuggetjudge.score(run, model="lexical", cache_dir=folder / "cache")
    return (time.process_time() - start) / 2000


def layouts(questions: int, folder: Path) -> Iterator[tuple[str, Path]]:
    files, joined = folder / "run", folder / "run.jsonl"
    files.mkdir()
    for topic in range(questions):
        (files / f"{topic}.json").write_text(json.dumps(trajectory(topic, 200)) + "\n")
    yield "a folder", files
    with joined.open("wb") as out:
        for path in sorted(files.iterdir()):
            with path.open("rb") as file:
                shutil.copyfileobj(file, out)
            path.unlink()
    yield "one file", joined


def main(questions: int) -> None:
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Memory comes first, since a child's peak starts at the size of this process.
        qrels = folder / "qrels.txt"
        pairs = ((t, d) for t in range(questions) for d in RANDOM.sample(range(CORPUS), 6))
        qrels.write_text("".join(f"{topic} 0 {docid} 1\n" for topic, docid in pairs))
        for layout, run in layouts(questions, folder):
            options = ["--qrels", qrels, "--model", "lexical", "--cache-dir", folder / "cache"]
            used = timed(*COMMAND, "score", run, *options, "--out", folder / "out")
            report(
                f"{questions} trajectories of 200 searches, {layout}: MB", used.megabytes, "< 2,000"
            )
            report("  seconds", used.seconds, "")
        seconds_a_step(100, folder)  # Loads the libraries and fills the stemmer's cache.
        base = seconds_a_step(100, folder)
        for searches in (250, 500, 1000):
            ratio = seconds_a_step(searches, folder) / base
            report(f"CPU time a step, {searches:,} steps against 100", ratio, "about 1")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 830)
