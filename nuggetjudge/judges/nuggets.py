"""Nugget coverage: how much of what matters does an answer say? The AutoNuggetizer scores."""

from collections.abc import Sequence

from nuggetjudge.judges.base import Case, Judge, Measures, mean, no_answer, strict
from nuggetjudge.records.base import digest
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment, content_hash

_WEIGHTS = {"vital": 1.0, "okay": 0.5}


class NuggetJudge(Judge):
    name = "nuggets"
    protocol = 1
    measures = (
        "nugget_vital_strict",
        "nugget_vital",
        "nugget_all_strict",
        "nugget_all",
        "nugget_weighted_strict",
        "nugget_weighted",
    )
    headline = ("nugget_vital_strict", "nugget_all")
    answer_is = "text"
    study = "trec-rag-2024-nuggets"

    def lacks(self, inputs: Inputs) -> str | None:
        return None if inputs.nuggets else "there are no nuggets; give them with --nuggets"

    def has_labels(self, inputs: Inputs) -> bool:
        return any(answer.nugget_labels for answer in inputs.answers)

    def topics_with_references(self, inputs: Inputs) -> set[str]:
        return set(inputs.nuggets)

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        return digest(
            [
                [inputs.queries.get(topic), [(n.text, n.importance) for n in inputs.nuggets[topic]]]
                for topic in topics
            ],
            8,
        )

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        cases = []
        for nugget in inputs.nuggets.get(answer.topic, ()):
            judgment = self.blank(
                answer,
                nugget.id,
                claim=nugget.text,
                weight=_WEIGHTS[nugget.importance],
                content_hash=None if answer.skipped else content_hash(nugget.text, answer.text),
            )
            if reason := no_answer(answer):
                cases.append(self.fault(judgment, reason))
            else:
                given = answer.nugget_labels.get(nugget.text)
                cases.append(Case(judgment, answer.text, inputs.query(answer), given=given))
        return cases

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        weighted = [(j.value, j.weight) for j in judgments if j.value is not None]
        selections = {
            "nugget_vital": [pair for pair in weighted if pair[1] == _WEIGHTS["vital"]],
            "nugget_all": [(value, 1.0) for value, _ in weighted],
            "nugget_weighted": weighted,
        }
        scores: Measures = {}
        for name, pairs in selections.items():
            scores[name] = mean(pairs)
            scores[f"{name}_strict"] = mean((strict(value), weight) for value, weight in pairs)
        return scores
