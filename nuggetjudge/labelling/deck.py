"""What a rater is asked, and how far they are. Only `view` ever reaches the browser."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from nuggetjudge.data import journal
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.judgment import Judgment


@dataclass(frozen=True)
class Choice:
    name: str
    meaning: str


@dataclass(frozen=True)
class Panel:
    title: str
    text: str
    before: str = ""
    """The sentence before, which helps to read this one."""


@dataclass(frozen=True)
class Card:
    place: Judgment
    """Without a label. It names the run, and so stays on the server."""
    question: str
    panels: tuple[Panel, Panel]
    outcomes: Mapping[str, tuple[str, float]]
    """The label and credit that each choice stands for."""


@dataclass(frozen=True)
class Deck:
    mode: str
    """The name of the folder that its labels go to."""
    prompt: str
    instructions: str
    choices: Sequence[Choice]
    cards: Sequence[Card]


class Sitting:
    """One rater at one deck. The journal is its only state, so tabs and processes share it."""

    def __init__(self, deck: Deck, folder: Path, rater: str, warnings: Warnings) -> None:
        self.deck, self.rater, self._warnings = deck, rater, warnings
        self.path = journal.journal_path(folder / deck.mode, rater)
        self._numbers = {(c.place.key, c.place.content_hash): n for n, c in enumerate(deck.cards)}
        self._lock = threading.Lock()

    def saved(self) -> list[Judgment]:
        """All raters' labels of this deck's cards."""
        with self._lock:
            found = journal.read_journals(journal.journals_in(self.path.parent), self._warnings)
        return [j for j in found if (j.key, j.content_hash) in self._numbers]

    def labelled(self) -> list[int]:
        """The numbers of this rater's cards, the latest last."""
        return [self._numbers[j.key, j.content_hash] for j in self.saved() if j.rater == self.rater]

    def save(self, number: int, choice: str | None) -> None:
        """No choice takes the label back."""
        card = self.deck.cards[number]
        judgment = (
            card.place.unjudged("unavailable", "taken back", rater=self.rater)
            if choice is None
            else card.place.labelled(*card.outcomes[choice], self.rater)
        )
        with self._lock:
            journal.append(self.path, judgment)

    def view(self, number: int | None = None) -> dict[str, object]:
        """That card, or else the first without a label."""
        deck, done = self.deck, self.labelled()
        if number is None:
            number = min(set(range(len(deck.cards))) - set(done), default=None)
        shown = None
        if number is not None:
            card = deck.cards[number]
            panels = [asdict(panel) for panel in card.panels]
            shown = {"number": number, "question": card.question, "panels": panels}
        return {
            "mode": deck.mode,
            "rater": self.rater,
            "prompt": deck.prompt,
            "instructions": deck.instructions,
            "choices": [asdict(choice) for choice in deck.choices],
            "total": len(deck.cards),
            "done": len(done),
            "last": done[-1] if done else None,
            "card": shown,
        }
