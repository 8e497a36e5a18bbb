"""Nuggets while they are being made, and the last step that every way of making them shares."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from nuggetjudge.extraction.sources import Material
from nuggetjudge.records.base import digest
from nuggetjudge.records.extraction import Dropped, Reason, SearchStep, TopicNuggets
from nuggetjudge.records.inputs import Nugget
from nuggetjudge.text.words import words


@dataclass(eq=False)
class Draft:
    text: str
    quote: str
    docids: list[str] = field(default_factory=list)
    """The first holds the quote."""
    vital: bool = False

    def also_in(self, docids: Iterable[str]) -> None:
        self.docids = [*dict.fromkeys([*self.docids, *docids])]


@dataclass
class Drafts:
    kept: list[Draft] = field(default_factory=list)
    """The most important first."""
    dropped: list[Dropped] = field(default_factory=list)
    steps: list[SearchStep] = field(default_factory=list)
    stopped: str | None = None
    """Why the search ended."""
    failure: str | None = None

    def listed(self) -> str:
        return "\n".join(draft.text for draft in self.kept) or "None yet."

    def drop(self, draft: Draft, why: Reason) -> None:
        self.kept = [other for other in self.kept if other is not draft]
        self.dropped.append(Dropped(text=draft.text, why=why))

    def merge(self, draft: Draft, into: Draft) -> None:
        into.also_in(draft.docids)
        if draft.text != into.text:
            self.drop(draft, "merged")

    def finished(self, material: Material, cap: int) -> TopicNuggets:
        """The vital ones first, up to the cap. An id depends on the nugget's words alone."""
        ordered = sorted(self.kept, key=lambda draft: not draft.vital)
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
        over_cap = (Dropped(text=draft.text, why="over_cap") for draft in ordered[cap:])
        problem = "its passages state nothing that answers the question"
        if not material.passages:
            problem = "it has no usable passage"
        return TopicNuggets(
            query=material.query,
            nuggets=(*nuggets.values(),),
            passages=len(material.passages),
            dropped=(*dict.fromkeys([*self.dropped, *over_cap]),),
            steps=tuple(self.steps),
            stopped=self.stopped,
            problem=None if nuggets else problem,
        )
