"""An extraction in the terminal."""

from collections import Counter

from nuggetjudge.records.errors import count
from nuggetjudge.records.extraction import Extraction
from nuggetjudge.report.leaderboard import usage_line


def extraction_lines(result: Extraction) -> list[str]:
    done = [own for own in result.topics.values() if own.nuggets]
    nuggets = [nugget for own in done for nugget in own.nuggets]
    dropped = Counter(entry.why for own in result.topics.values() for entry in own.dropped)
    vital = sum(nugget.importance == "vital" for nugget in nuggets)
    lines = [
        f"{count(len(nuggets), 'nugget')} ({vital:,} vital) "
        f"for {len(done):,} of {count(len(result.topics), 'topic')}, by {result.model}.",
        f"Dropped: {dropped['unsupported']:,} that their passage does not support, "
        f"{dropped['merged']:,} merged into another, {dropped['over_cap']:,} over the cap.",
    ]
    if done:
        lines += [
            "",
            done[0].query,
            *(f"  {n.importance:<6}{n.text}" for n in done[0].nuggets[:5]),
            "",
        ]
    return lines + ([usage_line(result.usage)] if result.usage.tasks else [])
