"""Measure each item against its text. A head then turns the measurements into a verdict."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from nuggetjudge.engines.base import Solver
from nuggetjudge.engines.cache import VerdictCache
from nuggetjudge.engines.local import weights
from nuggetjudge.engines.local.models import has_gpu
from nuggetjudge.engines.local1 import models
from nuggetjudge.engines.local1.evidence import Alignment, Piece, pieces, read_piece
from nuggetjudge.engines.local1.features import features
from nuggetjudge.engines.local1.text import seems_english, windows, words
from nuggetjudge.engines.workers import cores
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.judgment import NOT_ENGLISH, WINDOWED
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Classify, Outcome, Task, Verdict
from nuggetjudge.rubrics import has_own_wording

VERSION = "1"
_EVIDENCE = {"nuggets": (2, 70), "support": (4, 100)}
"""The most sentences and words that the entailment model reads for one claim."""
_CLAIM_CHARACTERS = 600


def head_name(rubric: Rubric) -> str | None:
    """As released, it knew rubrics by name. Any other is read like the one with its relation."""
    by_relation = {"coverage": "nuggets", "support": "support"}
    return rubric.name if rubric.name in _EVIDENCE else by_relation.get(rubric.relation or "")


class LocalReader(Solver):
    name = "local"
    tasks = (Classify,)
    relations = ("coverage", "support")

    def __init__(
        self,
        weights: Path | str | None = None,
        cache: VerdictCache | None = None,
        progress: bool | None = None,
        cluster: str | None = None,
    ) -> None:
        super().__init__(cache, progress, cluster)
        self._folder = weights
        self.workers = cores()
        self._precision = "fp32" if has_gpu() else "int8"

    def signature(self, rubric: Rubric) -> dict[str, str]:
        return {"model": self.name, "engine": VERSION, "precision": self._precision}

    @property
    def flags(self) -> list[str]:
        return ["--model", f"{self.name}-{VERSION}"]

    def key(self, task: Task) -> str:
        kind = head_name(task.rubric)
        return (
            super().key(task) if kind == task.rubric.name else digest([super().key(task), kind], 64)
        )

    def knows(self, rubric: Rubric) -> bool:
        return head_name(rubric) is not None

    def check(self, rubric: Rubric, warnings: Warnings) -> None:
        super().check(rubric, warnings)
        if has_own_wording(rubric):
            warnings.add(
                f"Of the rubric '{rubric.name}' the local judge uses the labels and credits; it "
                "cannot follow the instructions."
            )

    def prepare(self) -> None:
        self._entailment, self._read = load_models(self._folder)

    def recipe(self) -> Callable[[], Solver]:
        folder = str(Path(self._folder).expanduser().absolute()) if self._folder else None
        return partial(LocalReader, folder)

    def solve(self, task: Classify) -> Outcome:
        text = [self._read(piece) for piece in pieces(task.text)]
        text_words = set(words(task.text))
        english = seems_english(task.text)
        verdicts = []
        for item in task.items:
            parts = windows(item.text, _CLAIM_CHARACTERS, overlap=0)
            readings = [
                self._measure(part.strip(), text, text_words, task.rubric) for part in parts
            ]
            # A claim too long for the model is only as good as its weakest part.
            measured, evidence = min(readings, key=lambda reading: reading[0]["model.over_neutral"])
            flags = {
                NOT_ENGLISH: not (english and seems_english(item.text)),
                WINDOWED: len(parts) > 1,
            }
            verdicts.append(
                Verdict(
                    label="",
                    rater=self.name,
                    reason=_reason(measured),
                    evidence=evidence or None,
                    features=measured,
                    flags=tuple(flag for flag, raised in flags.items() if raised),
                )
            )
        return tuple(verdicts)

    def _measure(
        self, claim: str, text: Sequence[Piece], text_words: set[str], rubric: Rubric
    ) -> tuple[dict[str, float], str]:
        alignment = Alignment(self._read(claim), text)
        chosen = alignment.choose(*_EVIDENCE[head_name(rubric) or ""])
        logits = self._entailment.logits(alignment.premise(chosen), claim)
        return features(alignment, chosen, logits, text_words), text[chosen[0]].text


class Models(NamedTuple):
    entailment: models.Entailment
    read: Callable[[str], Piece]


@lru_cache(maxsize=1)
def load_models(folder: Path | str | None) -> Models:
    """Once a process, so that a caller who scores again and again pays for loading once."""
    entailment = models.Entailment(weights.model_folder(weights.ENGLISH.entailment, folder))
    similarity = models.Similarity(weights.model_folder(weights.ENGLISH.embedder, folder))
    return Models(entailment, lru_cache(maxsize=4096)(partial(read_piece, similarity)))


def _reason(measured: dict[str, float]) -> str:
    signs = {
        "guard.number_lacking": "a number in it is not in the text",
        "guard.negation": "one side negates what the other states",
        "guard.roles_swapped": "who does what to whom seems swapped",
        "guard.claim_is_list": "it reads like a list of words",
        "guard.evidence_is_list": "the evidence reads like a list of words",
    }
    return "; ".join(
        [
            f"entailment {measured['model.entails']:.0%}, "
            f"contradiction {measured['model.contradicts']:.0%}",
            f"{measured['words.unweighted']:.0%} of its words occur",
            *(sign for name, sign in signs.items() if measured[name] > 0.25),
        ]
    )
