"""The judges of a stored scoring. No Python is ever loaded from a folder."""

from collections.abc import Iterable, Sequence

from nuggetjudge.judges.base import Case, Judge, Measures, Traits
from nuggetjudge.judges.custom import rubric_judge
from nuggetjudge.judges.registry import JUDGES, installed_judge
from nuggetjudge.judges.retrieval import ranking_measure
from nuggetjudge.records import plugins
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import RULE, Judgment
from nuggetjudge.records.measure import Measure
from nuggetjudge.records.summary import JudgeSummary, Summary

_WITHOUT_LLM = ("local", "lexical", "ratings and rules", "rules on words")


class StoredJudge(Judge):
    """Stands in for a user's Python judge, from its declarations and its judgments."""

    def __init__(self, name: str, summary: JudgeSummary, judgments: Iterable[Judgment]) -> None:
        super().__init__(summary.rubric)
        self.name, self.display, self.headline = name, summary.display, summary.headline
        self.measures, self._summary = summary.definitions, summary
        self.origin = f"the stored judge {name}"
        self._judgments: dict[tuple[str | None, str], list[Judgment]] = {}
        for judgment in (judgment for judgment in judgments if judgment.judge == name):
            self._judgments.setdefault((judgment.run, judgment.topic), []).append(judgment)

    @property
    def decided_by(self) -> str:
        return self._summary.rater

    @property
    def gives_mean(self) -> bool:
        return self._summary.mean_credit

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        return [
            Case(judgment, None if judgment.rater == RULE else answer.text, inputs.query(answer))
            for judgment in self._judgments.get((answer.run, answer.topic), ())
        ]

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        """A formula of the judge's own is not stored, and so gives no score here."""
        if self.gives_mean:
            return dict.fromkeys(m.name for m in self.measures) | super().measure(judgments)
        return dict.fromkeys(measure.name for measure in self.measures)


def stored_judge(name: str, summary: JudgeSummary, judgments: Iterable[Judgment]) -> Judge:
    engine, rubric = Traits(summary.rater, summary.llm, summary.baseline), summary.rubric
    if name in JUDGES and not summary.custom:
        return JUDGES[name](rubric, engine)
    if rubric and rubric.unit:
        return rubric_judge(rubric, f"the stored rubric {name}", engine)
    if summary.custom == "plug-in" and name in plugins.installed("judges"):
        judge = installed_judge(name, engine)
        judge.rubric = rubric or judge.rubric
        return judge
    return StoredJudge(name, summary, judgments)


def with_declarations(summary: Summary, inputs: Inputs | None) -> Summary:
    """Release 1 stored neither measures nor displays, and had only built-in judges."""
    judges = dict(summary.judges)
    for name, stored in summary.judges.items():
        if not stored.definitions and name in JUDGES:
            llm = stored.rater not in _WITHOUT_LLM
            judge = JUDGES[name](None, Traits(stored.rater, llm))
            known = {m.name: m for m in (judge.measures_for(inputs) if inputs else judge.measures)}
            unknown = ranking_measure if judge.reads == "rankings" else Measure
            definitions = tuple(known.get(m) or unknown(m) for m in stored.measures)
            update = {"definitions": definitions, "display": judge.display, "llm": llm}
            judges[name] = stored.model_copy(update=update)
    return summary.model_copy(update={"judges": judges})
