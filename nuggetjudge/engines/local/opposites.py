"""Notice a claim that turns a word of its evidence around.

Opposites lie close together for the models, which overlook one in a long sentence.
"""

from collections.abc import Iterable
from functools import cache

from nuggetjudge.text.words import stem

_SCALES = """increase rise rose grow grew raise boost / decrease reduce decline fall fell drop
higher more greater larger / lower less fewer smaller
high large / low small
highest largest most biggest longest / lowest smallest least tiniest shortest
improve enhance strengthen better / worsen weaken impair worse
good best positive / bad worst negative
help promote encourage support / hinder suppress discourage oppose inhibit
cause / prevent
benefit / harm
before earlier early / after later late
first / last
oldest old / youngest newest new young
begin began start / end
win won gain / lose lost loss
buy bought / sell sold
accept approve / reject
allow permit legal / forbid forbidden ban illegal
success succeed / failure fail
safe / dangerous unsafe
strong / weak
easy / hard difficult
common always many / rare rarely few
major important significant / minor trivial negligible
effective / ineffective
popular / unpopular
above / below
north / south
east / west"""


@cache
def _poles() -> list[tuple[frozenset[str], frozenset[str]]]:
    sides = [
        [frozenset(map(stem, side.split())) for side in line.split("/")]
        for line in _SCALES.splitlines()
    ]
    return [pair for one, other in sides for pair in ((one, other), (other, one))]


def is_reversed(claim: Iterable[str], evidence: Iterable[str]) -> bool:
    """The claim has one end of a scale, and the evidence only the other. Both are stems."""
    claimed, found = set(claim), set(evidence)
    return any(
        claimed & one and (found - claimed) & other and not found & one for one, other in _poles()
    )
