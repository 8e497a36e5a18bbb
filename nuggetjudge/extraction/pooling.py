"""Draw nuggets evenly from several runs.

A run always covers the nuggets that came from it. Unless each run gives as many, and they weigh
the same, the scores only count what was drawn.
"""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean, median_low

from nuggetjudge.extraction.drafts import Draft, Drafts
from nuggetjudge.extraction.sources import Material
from nuggetjudge.records.base import digest
from nuggetjudge.text.likeness import same_words, share_within

_SMALLEST_SHARE = 3
"""Or a run with a single statement would shrink the pool to a tie."""
_NOT_VITAL = 0.1


def draw_evenly(by_run: Mapping[str, Drafts], material: Material, cap: int) -> Drafts:
    """The same number from each run, all vital. `material` holds the runs' answers."""
    pool = Drafts(dropped=[entry for drafts in by_run.values() for entry in drafts.dropped])
    # With more runs than places, the runs take turns from topic to topic.
    runs = sorted((r for r in by_run if by_run[r].kept), key=lambda r: digest([material.query, r]))
    if not (runs := sorted(runs[:cap])):
        return pool
    usual = median_low(len(by_run[run].kept) for run in runs)
    share = min(cap // len(runs), max(usual, _SMALLEST_SHARE))
    for run in runs:
        for draft in sorted(by_run[run].kept, key=lambda d: _bluntness(d, material))[:share]:
            if twin := next((d for d in pool.kept if same_words(d.text, draft.text)), None):
                pool.merge(draft, twin)
            else:
                pool.kept.append(replace(draft, vital=True))
    return pool


def _bluntness(draft: Draft, material: Material) -> float:
    """A nugget tells the runs apart best if half of them state it: of two, only its source."""
    # The cube of the share of its words is a rough chance that an answer states it.
    stated = fmean(share_within(draft.text, p.text) ** 3 for p in material.passages.values())
    return abs(stated - 0.5) + _NOT_VITAL * (not draft.vital)
