"""Draw nuggets evenly from several runs.

A run always covers the nuggets that came from it. Unless each run gives as many, and as many vital
ones, the scores only count what was drawn.
"""

from collections.abc import Mapping
from dataclasses import replace

from nuggetjudge.extraction.drafts import Drafts
from nuggetjudge.records.base import digest
from nuggetjudge.text.likeness import same_words


def draw_evenly(by_run: Mapping[str, Drafts], query: str, cap: int) -> Drafts:
    """The same number of each run's best nuggets, of which the better half are vital."""
    pool = Drafts(dropped=[entry for drafts in by_run.values() for entry in drafts.dropped])
    # With more runs than places, the runs take turns from topic to topic.
    runs = sorted((run for run in by_run if by_run[run].kept), key=lambda r: digest([query, r]))
    runs = sorted(runs[:cap])
    if not runs:
        return pool
    sizes = sorted(len(by_run[run].kept) for run in runs)
    share = min(cap // len(runs), sizes[(len(sizes) - 1) // 2])
    for place in range(share):
        for run in runs:
            for best in by_run[run].ranked()[place : place + 1]:
                draft = replace(best, vital=place < (share + 1) // 2)
                if twin := next((d for d in pool.kept if same_words(d.text, draft.text)), None):
                    pool.merge(draft, twin)
                else:
                    pool.kept.append(draft)
    return pool
