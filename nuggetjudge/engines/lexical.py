"""The baseline: the share of an item's stemmed words that occur in the text."""

from collections.abc import Callable

from nuggetjudge.engines.base import Solver
from nuggetjudge.engines.matching.grade import grade
from nuggetjudge.engines.matching.verdicts import verdicts_of
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.rubric import Label, Rubric
from nuggetjudge.records.tasks import Classify, Generate, Outcome, Verdict
from nuggetjudge.rubrics import has_own_wording
from nuggetjudge.text.spans import sentences, windows
from nuggetjudge.text.words import STOP_WORDS, stem, words

_EVIDENCE_CHARACTERS = 400


class LexicalEngine(Solver):
    name = "lexical"
    baseline = True

    def __init__(self, progress: bool | None = None, cluster: str | None = None) -> None:
        super().__init__(None, progress, cluster)  # Counting words is quicker than looking them up.

    def twin(self) -> Callable[[], Solver]:
        return LexicalEngine

    def signature(self, rubric: Rubric) -> dict[str, str]:
        return {"model": self.name, "engine": "1"}

    def check(self, rubric: Rubric, warnings: Warnings) -> None:
        if has_own_wording(rubric):
            warnings.add(
                f"The lexical engine counts words: of the rubric '{rubric.name}' it uses the "
                "labels, credits and overlap thresholds, and cannot follow the instructions."
            )

    def solve(self, task: Classify) -> Outcome:
        if isinstance(task, Generate) and task.gold:
            return tuple(verdicts_of(grade(task.text, task.gold), self.name))
        pieces = [p for s in sentences(task.text) for p in windows(s, _EVIDENCE_CHARACTERS, 0)]
        stems = {piece: set(map(stem, words(piece))) for piece in pieces}
        in_text = set(map(stem, words(task.text)))
        verdicts = []
        for item in task.items:
            every = words(item.text)
            wanted = set(map(stem, [word for word in every if word not in STOP_WORDS] or every))
            found = len(wanted & in_text)
            label = _label(task.rubric, found / max(len(wanted), 1))
            best = max(pieces, key=lambda piece: len(wanted & stems[piece]), default=None)
            verdicts.append(
                Verdict(
                    label=label.name,
                    rater=self.name,
                    reason=f"{found} of its {len(wanted)} words occur in the text",
                    evidence=best if label.credit else None,
                )
            )
        return tuple(verdicts)


def _label(rubric: Rubric, overlap: float) -> Label:
    lowest, *higher = rubric.scale
    for label in reversed(higher):
        if overlap >= (0.3 + 0.4 * label.credit if label.overlap is None else label.overlap):
            return label
    return lowest
