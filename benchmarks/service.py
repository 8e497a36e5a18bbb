"""The service against the library call on a full run, and its memory over 1,000 requests.

The lexical engine is the hardest case: the less judging costs, the more the overhead shows.
It reads the server's CPU time and memory from /proc, so it needs Linux.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from statistics import median

import nuggetjudge
from benchmarks.common import ASSIGNMENTS, report
from nuggetjudge.records.errors import log
from tests.benchmark.cheats import HONEST, nist_field
from tests.helpers import DATA, read_jsonl, write_jsonl
from tests.service.serving import Service, until

RAG24 = DATA / "trec-rag-2024"
ROUNDS = 5


def cpu_seconds(service: Service) -> float:
    fields = Path(f"/proc/{service.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(service: Service) -> float:
    pages = int(Path(f"/proc/{service.process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def overhead(
    name: str, service: Service, served: Callable[[int], object], direct: Callable[[], object]
) -> None:
    """Turn by turn, after one round that warms both."""
    cpu, wall = [], []
    for number in range(ROUNDS + 1):
        used, start = cpu_seconds(service), time.perf_counter()
        served(number)
        used, took = cpu_seconds(service) - used, time.perf_counter() - start
        own, start = time.process_time(), time.perf_counter()
        direct()
        cpu.append(used / (time.process_time() - own))
        wall.append(took / (time.perf_counter() - start))
    report(f"{name} / library call, CPU time", median(cpu[1:]), "at most 1.5")
    report(f"{name} / library call, wall time", median(wall[1:]), "at most 1.5")


def post(service: Service, request: object) -> None:
    assert service.ask("/v1/score", request).status == 200
    service.seen.clear()


def submit(service: Service, run: Path, number: int) -> None:
    # A blank line more each time, or it would be known as sent before.
    job = service.ask("/v1/submissions", run.read_bytes() + b"\n" * number).json["id"]
    until(lambda: service.ask(f"/v1/submissions/{job}").json["result"], 600, pause=0.5)


def main(parts: list[str]) -> None:
    answers = read_jsonl(RAG24 / "runs" / f"{HONEST}.jsonl")
    _, texts = nist_field(RAG24)
    by_topic = {row["qid"]: row["nuggets"] for row in read_jsonl(ASSIGNMENTS)}
    nuggets = [{"qid": topic, "nuggets": own} for topic, own in by_topic.items()]
    passages = [
        {"topic_id": topic, "docid": docid, "text": text}
        for topic, own in texts.items()
        for docid, text in own.items()
    ]
    print(f"{len(answers)} answers, {len(passages):,} passages, nuggets for {len(nuggets)} topics")
    given = {"nuggets": nuggets, "passages": passages}
    if "score" in parts:
        body = json.dumps({"answers": answers, **given})
        with Service("--model=lexical") as service:
            call = partial(nuggetjudge.score, answers, **given, model="lexical")
            overhead("/v1/score", service, lambda _: post(service, body), call)
    if "submission" in parts:
        files = {name: write_jsonl(f"{name}.jsonl", rows) for name, rows in given.items()}
        run = write_jsonl("run.jsonl", answers)
        nuggetjudge.score(run, **files, model="lexical", out="first")
        nuggetjudge.pin("first", out="benchmark.toml")
        with Service("--benchmark=benchmark.toml") as service:
            call = partial(nuggetjudge.score, run, benchmark="benchmark.toml")
            overhead("submission", service, partial(submit, service, run), call)
    if "memory" in parts:
        known, sizes = [row for row in answers if row["topic_id"] in by_topic], {}
        with Service("--model=lexical") as service:
            for number in range(1, 1101):
                row = known[number % len(known)]
                topic, new = row["topic_id"], {"text": f"It is number {number}.", "citations": [0]}
                answer = row | {"run_id": f"r{number}", "answer": [new, *row["answer"]]}
                references = {"nuggets": {topic: by_topic[topic]}, "passages": texts[topic]}
                post(service, {"answers": [answer], **references})
                sizes[number] = megabytes(service)
        report("memory after 100 requests, MB", sizes[100], "")
        report("memory after 1,000 more / that", sizes[1100] / sizes[100], "flat")


if __name__ == "__main__":
    log.disabled = True
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main(sys.argv[1:] or ["score", "submission", "memory"])
