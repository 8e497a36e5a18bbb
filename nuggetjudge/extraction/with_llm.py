"""AutoNuggetizer's procedure: windows of passages, a running list, importance, and a cap."""

import json
from collections.abc import Sequence
from itertools import islice

from nuggetjudge.extraction.drafts import Draft, finished
from nuggetjudge.extraction.sources import Material
from nuggetjudge.records.extraction import Dropped, TopicNuggets
from nuggetjudge.records.inputs import Passage
from nuggetjudge.records.tasks import Classify, Failure, Generate, Item, Outcome, Verdict
from nuggetjudge.rubrics import builtin_rubric
from nuggetjudge.scoring.ask import Work
from nuggetjudge.text.likeness import same_words, share_within
from nuggetjudge.text.spans import find_quote, sentences, windows

WINDOW = 10
_AROUND_QUOTE = 200
_SHARE_FOR_A_SOURCE = 0.6


class ModelFailed(Exception):
    """A list that lacks a window would pass for a whole one, so the topic is given up."""


def verdicts(outcome: Outcome) -> list[Verdict]:
    for result in outcome:
        if isinstance(result, Failure):
            raise ModelFailed(result.reason)
    return [result for result in outcome if isinstance(result, Verdict)]


class RunningList:
    def __init__(self, material: Material, cap: int) -> None:
        self.material, self.cap = material, cap
        self.drafts: list[Draft] = []
        self._dropped: list[Dropped] = []
        self._read: list[Passage] = []
        self._limit = cap + cap // 2

    def read(self, passages: Sequence[Passage]) -> Work[int]:
        """Update the list, and say how many of its nuggets are new."""
        before = {draft.text for draft in self.drafts}
        for start in range(0, len(passages), WINDOW):
            window = passages[start : start + WINDOW]
            self._read = [*window, *self._read]
            so_far = json.dumps([draft.text for draft in self.drafts], ensure_ascii=False)
            task = Generate(
                rubric=builtin_rubric("nugget_writing"),
                text="\n\n".join(f"[{n}] {passage.shown}" for n, passage in enumerate(window, 1)),
                query=self.material.query,
                material=(("list_so_far", so_far), ("most_nuggets", str(self._limit))),
                limit=self._limit,
            )
            (outcome,) = yield [task]
            # A model that answers "nothing new" with an empty list does not mean to drop all.
            self.drafts = self._updated(verdicts(outcome), window) or self.drafts
        return len({draft.text for draft in self.drafts} - before)

    def _updated(self, entries: Sequence[Verdict], window: Sequence[Passage]) -> list[Draft]:
        drafts: list[Draft] = []
        for entry in entries:
            if not (text := " ".join((entry.claim or "").split())):
                continue
            quotes = {
                p.docid: q for p in window if (q := find_quote(entry.evidence or "", p.shown))
            }
            if twin := next((d for d in drafts if same_words(d.text, text)), None):
                twin.also_in([*quotes])
                if twin.text != text:
                    self._dropped.append(Dropped(text=text, why="merged"))
            elif earlier := next((d for d in self.drafts if same_words(d.text, text)), None):
                earlier.also_in([*quotes])
                drafts += [] if earlier in drafts else [earlier]
            elif quotes:
                drafts.append(Draft(text, next(iter(quotes.values())), [*quotes]))
            elif traced := self._traced(text):
                drafts.append(traced)
            else:
                self._dropped.append(Dropped(text=text, why="unsupported"))
        self._dropped += [Dropped(text=d.text, why="over_cap") for d in drafts[self._limit :]]
        return drafts[: self._limit]

    def _traced(self, text: str) -> Draft | None:
        """Without a true quote, the likeliest sentence stands in. The check is still to come."""
        candidates = (
            Draft(text, piece.strip(), [passage.docid])
            for passage in self._read
            for sentence in sentences(passage.shown)
            for piece in windows(sentence, 600)
        )
        best = max(candidates, key=lambda draft: share_within(text, draft.quote), default=None)
        return best if best and share_within(text, best.quote) >= _SHARE_FOR_A_SOURCE else None

    def finish(self) -> Work[TopicNuggets]:
        """One call both checks and weighs ten nuggets, so the check costs no further call."""
        rubric, waiting = builtin_rubric("nugget_importance"), iter(self.drafts)
        tasks = []
        while batch := list(islice(waiting, rubric.batch_size)):
            items = tuple(Item(text=draft.text) for draft in batch)
            text = "\n\n".join(f'For "{d.text}":\n{self._excerpt(d)}' for d in batch)
            tasks.append(Classify(rubric=rubric, text=text, query=self.material.query, items=items))
        labels = [verdict.label for outcome in (yield tasks) for verdict in verdicts(outcome)]
        kept = []
        for draft, label in zip(self.drafts, labels, strict=True):
            draft.vital = label == "vital"
            if label == "unsupported":
                self._dropped.append(Dropped(text=draft.text, why="unsupported"))
            else:
                kept.append(draft)
        return finished(self.material, kept, [*dict.fromkeys(self._dropped)], self.cap)

    def _excerpt(self, draft: Draft) -> str:
        text = self.material.passages[draft.docids[0]].shown
        start = text.index(draft.quote)
        return text[max(0, start - _AROUND_QUOTE) : start + len(draft.quote) + _AROUND_QUOTE]


def from_passages(material: Material, cap: int) -> Work[TopicNuggets]:
    nuggets = RunningList(material, cap)
    yield from nuggets.read([*material.passages.values()])
    return (yield from nuggets.finish())


def or_failure(steps: Work[TopicNuggets], material: Material) -> Work[TopicNuggets]:
    try:
        return (yield from steps)
    except ModelFailed as failure:
        return TopicNuggets(query=material.query, problem=str(failure), failed=True)
