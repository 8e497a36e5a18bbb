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
    panels: Sequence[Panel]
    outcomes: Mapping[str, tuple[str, float]]
    """The label and credit that each choice stands for."""

    def choice_for(self, judgment: Judgment) -> str | None:
        names = (name for name, (label, _) in self.outcomes.items() if label == judgment.label)
        return next(names, judgment.label)


@dataclass(frozen=True)
class Deck:
    mode: str
    """The name of the folder that its labels go to."""
    prompt: str
    instructions: str
    choices: Sequence[Choice]
    cards: Sequence[Card]
    correctable: bool = False
    """Its labels can correct the measure that they were drawn for."""


class Session:
    """One rater at one deck. The journal is its only state, so tabs and processes share it."""

    def __init__(self, deck: Deck, folder: Path, rater: str, warnings: Warnings) -> None:
        self.deck, self.rater, self._warnings = deck, rater, warnings
        self.path = journal.journal_path(folder / deck.mode, rater)
        self._numbers = {(c.place.key, c.place.content_hash): n for n, c in enumerate(deck.cards)}
        self._lock = threading.RLock()

    def saved(self) -> list[Judgment]:
        """All raters' labels of this deck's cards."""
        return [labels[-1] for labels in self._histories()]

    def labelled(self) -> dict[int, list[Judgment]]:
        """This rater's labels by card number, with the latest card and label last."""
        return {
            self._numbers[labels[0].key, labels[0].content_hash]: labels
            for labels in self._histories()
            if labels[0].rater == self.rater
        }

    def _histories(self) -> list[list[Judgment]]:
        with self._lock:
            found = journal.read_histories(journal.journals_in(self.path.parent), self._warnings)
        return [one for one in found if (one[0].key, one[0].content_hash) in self._numbers]

    def label(self, number: int, choice: str) -> dict[str, object]:
        """Save a label, and return the next view."""
        card, notice = self.deck.cards[number], ""
        with self._lock:
            if earlier := self.labelled().get(number):
                notice = (
                    f"That item was already labelled “{card.choice_for(earlier[-1])}” in another "
                    f"tab. It is now “{choice}”; Undo restores the earlier label."
                )
            journal.append(self.path, card.place.labelled(*card.outcomes[choice], self.rater))
            return self.view(notice=notice)

    def undo(self, number: int, expected: str | None) -> dict[str, object]:
        """Take a card's label back, unless it is no longer the one that the page knows of."""
        card = self.deck.cards[number]
        with self._lock:
            labels = self.labelled().get(number)
            if not labels or expected not in (None, card.choice_for(labels[-1])):
                return self.view(notice="Nothing was undone: another tab has changed that label.")
            if len(labels) == 1:
                removed = card.place.unjudged("unavailable", "taken back", rater=self.rater)
                journal.append(self.path, removed)
                return self.view(number)
            journal.append(self.path, labels[-2].model_copy(update={"reason": journal.RESTORED}))
            restored = card.choice_for(labels[-2])
            return self.view(notice=f"That item has its earlier label again: “{restored}”.")

    def view(self, number: int | None = None, notice: str = "") -> dict[str, object]:
        """That card, or else the first without a label."""
        deck, done = self.deck, self.labelled()
        if number is None:
            number = next((n for n in range(len(deck.cards)) if n not in done), None)
        shown = last = None
        if number is not None:
            card = deck.cards[number]
            panels = [asdict(panel) for panel in card.panels]
            shown = {"number": number, "question": card.question, "panels": panels}
        if done:
            last = next(reversed(done))
        return {
            "mode": deck.mode,
            "rater": self.rater,
            "prompt": deck.prompt,
            "instructions": deck.instructions,
            "choices": [asdict(choice) for choice in deck.choices],
            "total": len(deck.cards),
            "done": len(done),
            "last": last,
            "last_choice": None if last is None else deck.cards[last].choice_for(done[last][-1]),
            "card": shown,
            "notice": notice,
        }
