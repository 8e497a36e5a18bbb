"""Calls, concurrency and memory of `extract`. The server is a stand-in, not a model."""

import asyncio
import json
import os
import random
import tempfile
from pathlib import Path

import nuggetjudge
from benchmarks.common import peer_environment, report, timed
from tests.extraction.extractor import behave, passages, word
from tests.helpers import COMMAND
from tests.standin import Request, Say, StandIn

TOPICS, PASSAGES, LATENCY = 16, 20, 1.0


def calls(folder: Path) -> None:
    with StandIn(behave, LATENCY) as server:
        given = passages(PASSAGES, [word(number + 900) for number in range(TOPICS)])
        llm = {"model": "openai/standin", "api_base": server.url, "cache_dir": folder}
        nuggetjudge.extract(passages=given, concurrency=32, **llm)
        ours, seconds = len(server.requests) / TOPICS, server.last_reply - server.requests[0].time
    report(f"calls a topic ({ours:g}) / nuggetizer's", ours / peer_calls(), "at most 1")
    report(
        f"{TOPICS} topics: time / one topic's calls in a row", seconds / ours / LATENCY, "near 1"
    )


def peer_calls() -> int:
    def reply(request: Request) -> Say:
        if "okay" in request.body["messages"][-1]["content"]:
            return Say(str(["okay"] * 10))
        return Say(str([f"Fact {word(n)}" for n in range(10 * (request.number + 1))]))

    with StandIn(reply) as server:
        os.environ.update(peer_environment(server.url))
        from nuggetizer.core import types
        from nuggetizer.models.async_nuggetizer import AsyncNuggetizer

        peer = AsyncNuggetizer(model="gpt-4o")
        for llm in (peer.creator_llm, peer.scorer_llm):
            assert str(llm.client.base_url).startswith(server.url)
        documents = [types.Document(p["docid"], p["text"]) for p in passages(PASSAGES)]
        made = asyncio.run(peer.create(types.Request(types.Query("t", "Which?"), documents)))
        assert len(made) == PASSAGES
        return len(server.requests)


def memory(folder: Path) -> None:
    chance, vocabulary = random.Random(0), [word(number) for number in range(200_000)]
    with (folder / "corpus.jsonl").open("w") as file:
        for number in range(100_000):
            text = " ".join(vocabulary[int(200_000 ** chance.random()) - 1] for _ in range(200))
            print(json.dumps({"docid": number, "text": f"{text[:40]}. {text}"}), file=file)
    (folder / "topics.tsv").write_text(f"t\tWhich {word(500)}?\n")
    with StandIn(behave) as server:
        files = {
            "passages": "corpus.jsonl",
            "topics": "topics.tsv",
            "out": "n.jsonl",
            "cache-dir": "",
        }
        options = [f"--{name}={folder / file}" for name, file in files.items()]
        llm = ["--model=openai/standin", f"--api-base={server.url}"]
        timing = timed(*COMMAND, "extract", "--search", *options, *llm)
    report("100,000 passages of 200 words searched: peak MB", timing.megabytes, "under 2,000")


if __name__ == "__main__":
    os.environ["OPENAI_API_KEY"] = "none"
    with tempfile.TemporaryDirectory() as scratch:
        memory(Path(scratch))
        calls(Path(scratch))
