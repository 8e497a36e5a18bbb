"""Assign NIST's nuggets with the nuggetizer package, against the stand-in at OPENAI_BASE_URL."""

import asyncio
import json
import os
import sys

from nuggetizer.core.types import ScoredNugget
from nuggetizer.models.async_nuggetizer import AsyncNuggetizer

from benchmarks.common import ASSIGNMENTS


async def main() -> None:
    peer = AsyncNuggetizer(model="gpt-4o")
    address = str(peer.assigner_llm.client.base_url)
    assert address.startswith(os.environ["OPENAI_BASE_URL"]), address
    # It has no cap of its own, and requests that queue at the server would time out and repeat.
    slots, send = asyncio.Semaphore(int(sys.argv[1])), peer.assigner_llm.run

    async def capped(*arguments: object, **keywords: object) -> object:
        async with slots:
            return await send(*arguments, **keywords)

    peer.assigner_llm.run = capped
    rows = map(json.loads, ASSIGNMENTS.read_text().splitlines())
    await asyncio.gather(
        *(
            peer.assign(
                row["query"],
                row["answer_text"],
                [ScoredNugget(text=n["text"], importance=n["importance"]) for n in row["nuggets"]],
            )
            for row in rows
        )
    )


if __name__ == "__main__":
    asyncio.run(main())
