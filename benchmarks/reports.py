"""Reading reports: time against length on real and hostile text, and the markers resolved."""

import json
import time

from benchmarks.common import report
from nuggetjudge.data.answers.markdown import read_report
from nuggetjudge.text.spans import sentences
from tests.helpers import DATA

SOURCES = "\n\n## Sources\n1. [A](https://a.example/)\n"
PIECES = {
    "a report": "## Bees\n\nBees **dance** [1]. They sting ([B](https://b.example/)).\n\n",
    "one paragraph": "Bees dance to show the way [1]. ",
    "unclosed brackets": "[",
    "unclosed links": "[a](",
    "unclosed tags and code": "<cite id=`a *b <!-- $c ",
    "nested quotes and lists": "> - ",
    "huge ranges": "See [1-999999999] ",
    "table rows": "| a [1] | b |\n|---|---|\n",
    "sources": "[1] https://a.example/ - A\n",
}


def seconds(text: str) -> float:
    start = time.process_time()
    read_report(text)
    return time.process_time() - start


def main() -> None:
    read_report(SOURCES)
    for name, piece in PIECES.items():
        small, large = (piece * (size // len(piece)) + SOURCES for size in (100_000, 1_000_000))
        growth = seconds(large) / seconds(small) / 10
        report(f"time a character at 1 MB over that at 100 kB: {name}", growth, "under 2")
    plain = "Bees dance to show the way. The angle gives the direction of the food."
    start = time.process_time()
    for _ in range(5000):
        sentences(plain)
    splitting = time.process_time() - start
    reading = sum(seconds(plain) for _ in range(5000))
    report("a plain answer: reading over splitting alone", reading / splitting, "")
    agents = DATA / "agents"
    for path in sorted([*agents.glob("deep*/reports.*"), *agents.glob("open-deep*/*.jsonl")]):
        read = [read_report(json.loads(row)["article"]) for row in path.read_bytes().splitlines()]
        markers, unresolved = sum(r.markers for r in read), sum(r.unresolved for r in read)
        share = 100 * (1 - unresolved / markers)
        report(f"% of {markers:,} markers resolved: {path.name}", share, "98 or more")


if __name__ == "__main__":
    main()
