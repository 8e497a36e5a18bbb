"""Throughput and start-up of `score`. The server is a stand-in, not a model."""

import re
import sys
import tempfile
from pathlib import Path

from benchmarks.common import ASSIGNMENTS, peer_environment, report, timed
from tests.helpers import COMMAND
from tests.standin import Request, Say, StandIn

LATENCY, CONCURRENCY = 1.0, 32


def span(server: StandIn) -> float:
    return float(server.last_reply - server.requests[0].time)


def throughput(folder: Path) -> None:
    with StandIn(latency=LATENCY) as server:
        options = [
            *("score", ASSIGNMENTS, "--nuggets", ASSIGNMENTS, "--out", folder / "out"),
            *("--model", "openai/standin", "--api-base", server.url),
            *("--concurrency", CONCURRENCY, "--cache-dir", folder / "cache"),
        ]
        timed(*COMMAND, *options, env={"OPENAI_API_KEY": "none"})
        calls, seconds = len(server.requests), span(server)
        ideal = calls * LATENCY / CONCURRENCY
        report(f"927 answers, {calls:,} calls: time / ideal", seconds / ideal, "at most 1.1")
        rerun = timed(sys.executable, "-X", "importtime", *COMMAND[1:], *options)
        report("cached rerun: calls", len(server.requests) - calls, "0")
        report("cached rerun: litellm modules imported", rerun.stderr.count("litellm"), "0")
    peer_calls, peer_seconds = peer()
    report(f"calls / nuggetizer's {peer_calls:,}", calls / peer_calls, "at most 1")
    report("time / nuggetizer's", seconds / peer_seconds, "")


def peer() -> tuple[int, float]:
    def behave(request: Request) -> Say:
        size = re.search(r"each of the (\d+) nuggets", request.body["messages"][-1]["content"])
        return Say(str(["support"] * int(size[1] if size else 10)))

    with StandIn(behave, LATENCY) as server:
        env = peer_environment(server.url)
        timed(sys.executable, "-m", "benchmarks.nuggetizer_peer", CONCURRENCY, env=env)
        return len(server.requests), span(server)


def start_up() -> None:
    offline = {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    ours = min(timed(*COMMAND, "--help").seconds for _ in range(3))
    theirs = min(
        timed(sys.executable, "-c", "import litellm", env=offline).seconds for _ in range(3)
    )
    report("--help / import litellm", ours / theirs, "at most 0.2")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        start_up()
        throughput(Path(scratch))
