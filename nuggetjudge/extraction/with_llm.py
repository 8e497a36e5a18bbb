"""AutoNuggetizer's procedure: windows of passages, a running list, importance, and a cap."""

from collections import defaultdict
from collections.abc import Sequence

from nuggetjudge.extraction.drafts import Draft, Drafts
from nuggetjudge.extraction.replies import around_quote, numbered, verdicts, without_overlap
from nuggetjudge.extraction.sources import Material
from nuggetjudge.records.extraction import Reason
from nuggetjudge.records.inputs import Passage
from nuggetjudge.records.tasks import Classify, Generate, Item, Verdict
from nuggetjudge.rubrics import builtin_rubric
from nuggetjudge.scoring.ask import Work
from nuggetjudge.text.likeness import same_words, share_within
from nuggetjudge.text.spans import find_quote, sentences, windows

WINDOW = 10
_SHARE_FOR_A_SOURCE = 0.6
_REFUSED: dict[str, Reason] = {"irrelevant": "irrelevant", "unsupported": "unsupported"}


class RunningList:
    def __init__(self, material: Material, cap: int) -> None:
        self.material, self.drafts = material, Drafts()
        self._limit = cap + cap // 2
        self._read: list[Passage] = []
        self._seen: dict[str, set[str]] = defaultdict(set)
        """By document, the sentences that the model has read."""

    def read(self, passages: Sequence[Passage]) -> Work[int]:
        """Update the list, and say how many of its nuggets are new."""
        before = {draft.text for draft in self.drafts.kept}
        trimmed = [without_overlap(p, self._seen[p.docid.partition("#")[0]]) for p in passages]
        trimmed = [passage for passage in trimmed if passage.text]
        self._read = [*passages, *self._read]
        for start in range(0, len(trimmed), WINDOW):
            task = Generate(
                rubric=builtin_rubric("nugget_adding"),
                text=numbered(trimmed[start : start + WINDOW]),
                query=self.material.query,
                material=(
                    ("list_so_far", self.drafts.listed()),
                    ("most_nuggets", str(self._limit)),
                ),
                limit=self._limit,
            )
            (outcome,) = yield [task]
            self._update([entry for entry in verdicts(outcome) if entry.claim])
        return len({draft.text for draft in self.drafts.kept} - before)

    def _update(self, entries: Sequence[Verdict]) -> None:
        for entry in sorted(entries, key=lambda entry: entry.label != "remove"):
            text = " ".join((entry.claim or "").split())
            earlier = next((d for d in self.drafts.kept if same_words(d.text, text)), None)
            if entry.label == "remove":
                if earlier:
                    self.drafts.drop(earlier, "replaced")
                continue
            draft = self._quoted(text, entry.evidence or "") or self._traced(text)
            if earlier:
                self.drafts.merge(draft or Draft(text, ""), earlier)
            elif not draft:
                self.drafts.drop(Draft(text, ""), "unsupported")
            elif len(self.drafts.kept) < 2 * self._limit:  # A model may never remove anything.
                self.drafts.kept.append(draft)
            else:
                self.drafts.drop(draft, "over_cap")

    def _quoted(self, text: str, quote: str) -> Draft | None:
        """A short quote may occur by chance, so the passage with most of the nugget comes first."""
        found = {p.docid: spelt for p in self._read if (spelt := find_quote(quote, p.shown))}
        docids = sorted(found, key=lambda d: -share_within(text, self.material.passages[d].shown))
        return Draft(text, found[docids[0]], docids) if docids else None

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

    def check(self) -> Work[Drafts]:
        """One call both checks and weighs ten nuggets, so the check costs no further call."""
        rubric, drafts = builtin_rubric("nugget_checking"), [*self.drafts.kept]
        tasks = []
        for start in range(0, len(drafts), rubric.batch_size):
            batch = drafts[start : start + rubric.batch_size]
            excerpts = [around_quote(d.quote, self.material.passages[d.docids[0]]) for d in batch]
            shown = (
                e for e in excerpts if not any(e != other and e in other for other in excerpts)
            )
            text = "\n\n".join(dict.fromkeys(shown))
            items = tuple(Item(text=draft.text) for draft in batch)
            tasks.append(Classify(rubric=rubric, text=text, query=self.material.query, items=items))
        labels = [verdict.label for outcome in (yield [*tasks]) for verdict in verdicts(outcome)]
        for draft, label in zip(drafts, labels, strict=True):
            draft.vital = label == "vital"
            if label in _REFUSED:
                self.drafts.drop(draft, _REFUSED[label])
        return self.drafts


def draft_with_llm(material: Material, cap: int) -> Work[Drafts]:
    running = RunningList(material, cap)
    yield from running.read([*material.passages.values()])
    return (yield from running.check())
