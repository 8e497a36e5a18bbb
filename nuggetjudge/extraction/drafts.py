"""A nugget while it is being made, and the last steps that every way of making one shares."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nuggetjudge.extraction.sources import Material
from nuggetjudge.records.base import digest
from nuggetjudge.records.extraction import Dropped, TopicNuggets
from nuggetjudge.records.inputs import Nugget
from nuggetjudge.text.words import words


@dataclass
class Draft:
    text: str
    quote: str
    docids: list[str] = field(default_factory=list)
    """The first holds the quote."""
    vital: bool = False

    def also_in(self, docids: Sequence[str]) -> None:
        self.docids = [*dict.fromkeys([*self.docids, *docids])]


def finished(
    material: Material, drafts: Sequence[Draft], dropped: Sequence[Dropped], cap: int
) -> TopicNuggets:
    """The vital ones first, up to the cap. An id depends on the nugget's words alone."""
    ordered = sorted(drafts, key=lambda draft: not draft.vital)
    nuggets = {
        (name := f"n-{digest(words(draft.text), 8)}"): Nugget(
            id=name,
            text=draft.text,
            importance="vital" if draft.vital else "okay",
            docids=tuple(draft.docids),
            quote=draft.quote,
            drawn_from=tuple(draft.docids) if material.pooled else (),
        )
        for draft in ordered[:cap]
    }
    problem = "its passages state nothing that answers the question"
    return TopicNuggets(
        query=material.query,
        nuggets=(*nuggets.values(),),
        passages=len(material.passages),
        dropped=(*dropped, *(Dropped(text=draft.text, why="over_cap") for draft in ordered[cap:])),
        problem=None if nuggets else problem if material.passages else "it has no usable passage",
    )
