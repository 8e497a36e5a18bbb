"""How the report and the labelling page show a judge. The output folder stores it."""

from typing import Literal

from nuggetjudge.records.base import Record

Layout = Literal[
    "list", "sentences", "citations", "sources", "contexts", "steps", "ranking", "none"
]
"""Where the judgments of an answer stand.

- `list`: in a list next to the answer.
- `sentences`: on the answer's sentences. An item is `s<index>`.
- `citations`: on each sentence's citations. An item is `s<index>:<docid>`.
- `sources`: in a list of links. An item is the cited address.
- `contexts`: on the answer's contexts. An item is `c<index>`.
- `steps`: on an agent's timeline. An item is `t<index>:<criterion>`.
- `ranking`: on a ranked list. An item is a document id.
- `none`: the judge gives scores only.
"""


class Faults(Record):
    """A list under Findings, of the items that earned no credit."""

    key: str
    """Its name in the page's address."""
    title: str
    about: str


class Display(Record):
    layout: Layout = "list"
    title: str = ""
    """The heading of its items. By default, the judge's name."""
    item_name: str = "Claim"
    prompt: str = "Which label fits?"
    """What the labelling page asks about each item."""
    hidden_labels: tuple[str, ...] = ()
    """Labels that people cannot choose, since only the judge can find such an item."""
    drawn_from: Literal["nugget", "criterion", "gold", "reference"] | None = None
    """The kind of reference that its items come from, which is the same for every run."""
    explains: str | None = None
    """Another judge with the same items. This one says whether each of them was retrieved."""
    good_from: float = 1
    bad_below: float = 0
    """A credit of 0 is always shown as bad."""
    faults: Faults | None = None
    correctness: tuple[str, ...] = ()
    """Its measures that say whether an answer is right, the most telling first."""
    effort: str | None = None
    """Its measure of how much an agent searched."""
    search_groups: dict[str, tuple[str, ...]] = {}
    """Its measures that describe an agent's search, by heading."""
    search_figures: tuple[str, ...] = ()
    """Its measures to show above a timeline."""
