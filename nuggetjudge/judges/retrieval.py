"""Ranked lists against people's grades, as trec_eval scores them."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar

from nuggetjudge.judges.base import Case, Judge, Measures
from nuggetjudge.judges.ranking_measures import DEFAULT, JUDGED, canonical, evaluate
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.summary import Mean

_WITHOUT_QRELS = ("NumRet",)
_HIGHEST_GRADE = 1000
_MOSTLY_JUDGED = 0.8


class RankingJudge(Judge):
    """It reads ranked lists, where all other judges read answers, and --measures has a say."""

    answer_is = "text"
    itemwise = linear = False

    def expected(self, inputs: Inputs) -> tuple[str, ...]:
        names = canonical(inputs.retrieval_measures)
        has_share = any(name.startswith("Judged") for name in names)
        return names if has_share or not inputs.qrels else (*names, JUDGED)

    def headline_for(self, inputs: Inputs) -> tuple[str, ...]:
        names = self.expected(inputs)
        shares = [name for name in names if name.startswith("Judged")]
        return tuple(dict.fromkeys([*names[:3], *shares[:1]]))

    def limits(self, measure: str) -> tuple[float, float]:
        return 0, math.inf if measure.startswith("Num") else 1

    def topics_with_references(self, inputs: Inputs) -> set[str] | None:
        return set(inputs.qrels) or None

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        return digest([inputs.qrels[topic] for topic in topics], 8) if inputs.qrels else "none"

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        return {}


class RetrievalJudge(RankingJudge):
    name = "retrieval"
    protocol = 1
    measures = DEFAULT
    headline: ClassVar[tuple[str, ...]] = (*DEFAULT[:3], JUDGED)

    @property
    def decided_by(self) -> str:
        return "ir_measures"

    def lacks(self, inputs: Inputs) -> str | None:
        names = self.expected(inputs)
        if any(abs(g) > _HIGHEST_GRADE for own in inputs.qrels.values() for g in own.values()):
            problem = f"a grade is beyond {_HIGHEST_GRADE:,}"
            raise InputError(problem, where="option --qrels", fix="Write 0, 1, 2, ...")
        if inputs.qrels or names == _WITHOUT_QRELS:
            return None
        return (
            "there are no grades; give them with --qrels. Without any, `compare` takes two run "
            "files, and --measures NumRet makes a folder for `label --pairs`"
        )

    def has_labels(self, inputs: Inputs) -> bool:
        return bool(inputs.qrels) and self.lacks(inputs) is None

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        if not answer.skipped:
            return []
        return [self.fault(self.blank(answer, "results"), "the run skipped this topic")]

    def measures_by_rule(self, answer: Answer, inputs: Inputs) -> Measures:
        grades = inputs.qrels.get(answer.topic, {})
        return dict(evaluate(self.expected(inputs), answer.ranking or (), grades))

    def warn(self, means: Mapping[str, Mapping[str, Mean]], warnings: Warnings) -> None:
        shares = {run: own[JUDGED].value or 0 for run, own in means.items() if JUDGED in own}
        if unknown := [run for run, share in shares.items() if not share]:
            warnings.add(
                f"retrieval: the qrels grade none of the top ten results of {some(unknown)}. Do "
                "both use the same document ids?"
            )
        if holed := [run for run, share in shares.items() if 0 < share < _MOSTLY_JUDGED]:
            warnings.add(
                f"retrieval: {JUDGED} is below {_MOSTLY_JUDGED} for {some(holed)}: topics are "
                "skipped, or results are unjudged and count as not relevant. --grade-holes has a "
                "model grade those."
            )
