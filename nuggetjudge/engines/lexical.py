"""The baseline: the share of an item's stemmed words that occur in the text."""

from collections.abc import Callable
from functools import lru_cache
from itertools import chain

import numpy as np

from nuggetjudge.engines.base import Solver
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.rubric import Label, Rubric
from nuggetjudge.records.tasks import Classify, Outcome, Verdict
from nuggetjudge.rubrics import builtin_path, has_own_wording
from nuggetjudge.text.spans import sentences, windows
from nuggetjudge.text.words import STOP_WORDS, stem, words

_EVIDENCE_CHARACTERS = 400


class LexicalEngine(Solver):
    name = "lexical"
    baseline = True
    tasks = (Classify,)

    def __init__(self, progress: bool | None = None, cluster: str | None = None) -> None:
        super().__init__(None, progress, cluster)  # Counting words is quicker than looking them up.

    def recipe(self) -> Callable[[], Solver]:
        return LexicalEngine

    def signature(self, rubric: Rubric) -> dict[str, str]:
        return {"model": self.name, "engine": "1"}

    def check(self, rubric: Rubric, warnings: Warnings) -> None:
        if not rubric.relation and (rubric.unit or not builtin_path(rubric.name).is_file()):
            raise InputError(
                f"the engine lexical cannot follow the rubric '{rubric.name}': it only counts "
                "words, and the rubric has no `relation` that overlap could stand for",
                fix="An LLM can: name one with --model, such as --model openai/gpt-5.4-mini",
            )
        if has_own_wording(rubric):
            warnings.add(
                f"The lexical engine counts words: of the rubric '{rubric.name}' it uses the "
                "labels, credits and overlap thresholds, and cannot follow the instructions."
            )

    def solve(self, task: Classify) -> Outcome:
        text = _indexed(task.text)
        verdicts = []
        for item in task.items:
            every = words(item.text)
            wanted = set(map(stem, [word for word in every if word not in STOP_WORDS] or every))
            found = len(wanted & text.stems)
            label = _label(task.rubric, found / max(len(wanted), 1))
            verdicts.append(
                Verdict(
                    label=label.name,
                    rater=self.name,
                    reason=f"{found} of its {len(wanted)} words occur in the text",
                    evidence=text.best_piece(wanted) if label.credit else None,
                )
            )
        return tuple(verdicts)


class _Text:
    def __init__(self, text: str) -> None:
        self.stems = set(map(stem, words(text)))
        self._pieces = [p for s in sentences(text) for p in windows(s, _EVIDENCE_CHARACTERS, 0)]
        self._holders: dict[str, list[int]] = {}
        for index, piece in enumerate(self._pieces):
            for found in set(map(stem, words(piece))):
                self._holders.setdefault(found, []).append(index)

    def best_piece(self, wanted: set[str]) -> str | None:
        """The first of those that have the most of these stems."""
        holders = np.fromiter(chain(*(self._holders.get(found, ()) for found in wanted)), int)
        return self._pieces[np.bincount(holders, minlength=1).argmax()] if self._pieces else None


# An answer's batches follow one another, so it is split once for all of them.
_indexed = lru_cache(maxsize=4)(_Text)


def _label(rubric: Rubric, overlap: float) -> Label:
    lowest, *higher = rubric.scale
    for label in reversed(higher):
        if overlap >= (0.3 + 0.4 * label.credit if label.overlap is None else label.overlap):
            return label
    return lowest
