"""Memory and time as a scoring grows, and the cost of scoring one answer a call. All lexical."""

import json
import tempfile
import time
from pathlib import Path

from benchmarks.common import ASSIGNMENTS, report, timed
from tests.helpers import COMMAND, read_jsonl

OPTIONS = {"nuggets": ASSIGNMENTS, "model": "lexical"}


def answers(copy: int) -> list[dict[str, str]]:
    """Each copy of NIST's answers differs, or it would be judged only once."""
    return [
        {
            "run_id": f"{row['run_id']}{copy}",
            "qid": row["qid"],
            "answer": f"{row['answer_text']} Copy {copy}.",
        }
        for row in read_jsonl(ASSIGNMENTS)
    ]


def growth(folder: Path) -> None:
    timings, flags = [], [f"--{name}={value}" for name, value in OPTIONS.items()]
    for copies in (2, 20):
        with (runs := folder / "runs.jsonl").open("w") as file:
            for copy in range(copies):
                file.writelines(json.dumps(answer) + "\n" for answer in answers(copy))
        timings.append(timed(*COMMAND, "score", runs, *flags, "--out", folder / "out"))
    small, large = timings
    name = "18,540 answers / 1,854, report included"
    report(f"{name}: processor time", large.processor / small.processor, "at most 11")
    report(f"{name}: peak memory", large.megabytes / small.megabytes, "at most 2")
    report("18,540 answers: peak memory, MB", large.megabytes, "")


def one_a_call() -> None:
    from nuggetjudge import Scorer, score

    score(answers(0)[:21], **OPTIONS)  # So that neither pays for the imports.
    batch, calls, scorer = answers(1), answers(2), Scorer(**OPTIONS)
    start = time.process_time()
    score(batch, **OPTIONS)
    middle = time.process_time()
    for answer in calls:
        scorer(answer)
    ratio = (time.process_time() - middle) / (middle - start)
    report("a call of Scorer / an answer's share of a batch", ratio, "at most 1.5")


if __name__ == "__main__":
    # First, since a child's peak memory is counted from its parent's.
    with tempfile.TemporaryDirectory() as scratch:
        growth(Path(scratch))
    one_a_call()
