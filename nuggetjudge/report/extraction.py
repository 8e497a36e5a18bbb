"""An extraction in the terminal."""

from collections import Counter

from nuggetjudge.records.errors import count
from nuggetjudge.records.extraction import Extraction, Reason
from nuggetjudge.report.leaderboard import usage_line

_REASONS: dict[Reason, str] = {
    "unsupported": "that their passage does not support",
    "irrelevant": "that do not help to answer the question",
    "merged": "merged into another",
    "replaced": "that the model replaced",
    "over_cap": "over the cap",
}


def extraction_lines(result: Extraction) -> list[str]:
    done = [topic for topic in result.topics.values() if topic.nuggets]
    nuggets = [nugget for topic in done for nugget in topic.nuggets]
    dropped = Counter(entry.why for topic in result.topics.values() for entry in topic.dropped)
    vital = sum(nugget.importance == "vital" for nugget in nuggets)
    lines = [
        f"{count(len(nuggets), 'nugget')} ({vital:,} vital) "
        f"for {len(done):,} of {count(len(result.topics), 'topic')}, by {result.model}."
    ]
    if counts := [f"{dropped[why]:,} {text}" for why, text in _REASONS.items() if dropped[why]]:
        lines.append(f"Dropped: {', '.join(counts)}.")
    if done:
        lines += [
            "",
            done[0].query,
            *(f"  {n.importance:<6}{n.text}" for n in done[0].nuggets[:5]),
            "",
        ]
    return lines + ([usage_line(result.usage)] if result.usage.tasks else [])
