"""Two dask workers against one, with a slow stand-in for the LLM: python -m benchmarks.cluster"""

import tempfile
import time

from benchmarks.common import report
from nuggetjudge import score
from tests.daskcluster import DaskCluster
from tests.standin import StandIn

ANSWERS, LATENCY, CONCURRENCY = 48, 4.0, 4


def seconds(server: StandIn, address: str | None, count: int = ANSWERS) -> float:
    """The whole call, with an empty cache."""
    answers = [{"run_id": "r", "topic_id": f"t{i}", "answer": f"Text {i}."} for i in range(count)]
    nuggets = {f"t{i}": ["one", "two", "three"] for i in range(count)}
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        result = score(
            answers,
            nuggets=nuggets,
            model="openai/standin",
            api_base=server.url,
            concurrency=CONCURRENCY,
            cluster=address,
            cache_dir=cache,
        )
        elapsed = time.perf_counter() - start
    assert result.summary.usage.calls == count
    return elapsed


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        DaskCluster(folder) as cluster,
        StandIn(latency=LATENCY) as server,
    ):
        # Each process loads litellm once, here all at the same time.
        flags = ("--preload=import litellm, instructor",)
        workers = [cluster.worker(*flags, LITELLM_LOCAL_MODEL_COST_MAP="True") for _ in range(2)]
        seconds(server, None, 1)
        cluster.joined(*workers)
        seconds(server, cluster.address, 2 * CONCURRENCY)
        two = seconds(server, cluster.address)
        workers[1].kill()
        workers[1].wait()
        one = seconds(server, cluster.address)
    report("throughput: two workers / one worker", one / two, "at least 1.8")
    report("time: one worker / ideal", one / (ANSWERS * LATENCY / CONCURRENCY), "")


if __name__ == "__main__":
    main()
