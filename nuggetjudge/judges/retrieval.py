"""Ranked lists against people's grades, as trec_eval scores them."""

from collections.abc import Mapping, Sequence

from nuggetjudge.judges.base import Case, Display, Judge, Judged, Measure, Measures
from nuggetjudge.judges.ranking_measures import DEFAULT, JUDGED, canonical, evaluate
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.summary import Mean

_WITHOUT_QRELS = ("NumRet",)
_HIGHEST_GRADE = 1000
_MOSTLY_JUDGED = 0.8


def ranking_measure(name: str, suffix: str = "") -> Measure:
    counts = name.startswith("Num")
    return Measure(
        name + suffix,
        f"{name} of ir_measures" + (", with the model's grades added." if suffix else "."),
        high=None if counts else 1,
        better=None if counts or name.startswith("Judged") else "higher",
        by_rule=not suffix,
    )


class RankingJudge(Judge):
    """It reads ranked lists, and --measures says what it gives."""

    reads = "rankings"
    reference = "qrels"
    itemwise = False
    suffix = ""

    def names(self, inputs: Inputs) -> tuple[str, ...]:
        """As ir_measures spells them."""
        names = canonical(inputs.retrieval_measures)
        has_share = any(name.startswith("Judged") for name in names)
        return names if has_share or not inputs.qrels else (*names, JUDGED)

    def measures_for(self, inputs: Inputs) -> tuple[Measure, ...]:
        return tuple(ranking_measure(name, self.suffix) for name in self.names(inputs))

    def headline_for(self, inputs: Inputs) -> tuple[str, ...]:
        names = [name + self.suffix for name in self.names(inputs)]
        shares = [name for name in names if name.startswith("Judged")]
        return tuple(dict.fromkeys([*names[:3], *shares[:1]]))

    def topics_with_references(self, inputs: Inputs) -> set[str] | None:
        return set(inputs.qrels) or None

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        return digest([inputs.qrels[topic] for topic in topics], 8) if inputs.qrels else "none"

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        return {}


class RetrievalJudge(RankingJudge):
    name = "retrieval"
    measures = tuple(map(ranking_measure, DEFAULT))
    display = Display(layout="none")
    labelled = False

    @property
    def decided_by(self) -> str:
        return "ir_measures"

    def lacks(self, inputs: Inputs) -> str | None:
        names = self.names(inputs)
        if any(abs(g) > _HIGHEST_GRADE for topic in inputs.qrels.values() for g in topic.values()):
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

    def measure_answer(self, answer: Answer, inputs: Inputs, judged: Judged) -> Measures:
        grades = inputs.qrels.get(answer.topic, {})
        return dict(evaluate(self.names(inputs), answer.ranking or (), grades))

    def warn(self, means: Mapping[str, Mapping[str, Mean]], warnings: Warnings) -> None:
        shares = {run: found[JUDGED].value or 0 for run, found in means.items() if JUDGED in found}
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
