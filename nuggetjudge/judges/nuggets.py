"""Nugget coverage: how much of what matters does an answer say? The AutoNuggetizer scores."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nuggetjudge.judges.base import (
    Case,
    Display,
    Judge,
    Measure,
    Measures,
    Rounds,
    mean,
    no_answer,
    strict,
)
from nuggetjudge.judges.survey import survey
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Answer, Inputs, Nugget
from nuggetjudge.records.judgment import Judgment, content_hash
from nuggetjudge.text.criteria import as_statement

_WEIGHTS = {"vital": 1.0, "okay": 0.5}
_MEANINGS = {
    "nugget_vital": "The mean credit of the vital nuggets.",
    "nugget_all": "The mean credit of all nuggets.",
    "nugget_weighted": "The mean credit of the nuggets, the okay ones at half weight.",
}


class NuggetJudge(Judge):
    name = "nuggets"
    measures = tuple(
        Measure(name + suffix, meaning + note, linear=True, strict=bool(suffix))
        for name, meaning in _MEANINGS.items()
        for suffix, note in (("_strict", " Only full credit counts."), ("", ""))
    )
    headline: tuple[str, ...] = ("nugget_vital_strict", "nugget_all")
    display = Display(
        title="Nuggets",
        item_name="Nugget",
        prompt="Does the answer give this nugget?",
        drawn_from="nugget",
    )
    reference = "nuggets"
    study: str | None = "trec-rag-2024-nuggets"

    def lacks(self, inputs: Inputs) -> str | None:
        return None if inputs.nuggets else "there are no nuggets; give them with --nuggets"

    def prepare(self, inputs: Inputs, options: Any, cache: Path, warnings: Warnings) -> Inputs:
        if inputs.nuggets and options.nuggets is None and not options.use_labels:
            warnings.add("The nuggets come from the run's own file; --nuggets overrides them.")
        return inputs

    def has_labels(self, inputs: Inputs) -> bool:
        return survey(inputs).nugget_labels

    def topics_with_references(self, inputs: Inputs) -> set[str]:
        return set(inputs.nuggets)

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        return digest(
            [
                [inputs.queries.get(topic), [n.substance for n in inputs.nuggets[topic]]]
                for topic in topics
            ],
            8,
        )

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        cases = []
        for nugget in inputs.nuggets.get(answer.topic, ()):
            joint = " AND " if nugget.needs_all else " OR "
            claim = f"{nugget.text} {joint.join(nugget.answers)}".strip()
            judgment = self.blank(
                answer,
                nugget.id,
                claim=claim,
                weight=_WEIGHTS[nugget.importance],
                content_hash=None if answer.skipped else content_hash(claim, answer.prose),
            )
            if reason := no_answer(answer):
                cases.append(self.fault(judgment, reason))
            else:
                given = answer.nugget_labels.get(nugget.text)
                cases.append(Case(judgment, answer.prose, inputs.query(answer), given=given))
        return cases

    def judge(self, answer: Answer, inputs: Inputs) -> Rounds:
        nuggets = inputs.nuggets.get(answer.topic, ())
        groups = [*map(self._parts, nuggets, self.cases(answer, inputs))]
        judged = iter(
            (yield from self.ask([c for parts in groups for part in parts for c in part]))
        )
        return [
            _joined(
                [_joined([next(judged) for _ in part], True) for part in parts],
                nugget.needs_all,
                partly=True,
            )
            for nugget, parts in zip(nuggets, groups, strict=True)
        ]

    def _parts(self, nugget: Nugget, case: Case) -> list[list[Case]]:
        """For each answer of a question nugget, the claims that must all hold."""
        if not nugget.answers or case.text is None:
            return [[case]]
        parts = []
        for answer in nugget.answers:
            is_yes_or_no = answer.casefold().rstrip(".") in ("yes", "no")
            if self.engine.searches and not (self.llm or is_yes_or_no):
                parts.append([replace(case, asked=answer, query=nugget.text)])
                continue
            parts.append(
                [
                    replace(
                        case,
                        asked=f"{nugget.text} {answer}"
                        if self.llm
                        else as_statement(nugget.text, answer),
                    )
                ]
            )
            # Without an LLM, the question's words alone would earn credit for a wrong answer.
            if not (self.llm or is_yes_or_no):
                parts[-1].append(replace(case, asked=answer))
        return parts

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


def _joined(parts: Sequence[Judgment], needs_all: bool, partly: bool = False) -> Judgment:
    """The weakest or the best. With `partly`, some of what is all needed is partial credit."""
    judged = sorted((j for j in parts if j.value is not None), key=lambda j: j.value or 0)
    if judged and not needs_all and judged[-1].value == 1:
        return judged[-1]
    if len(judged) < len(parts):
        return next(judgment for judgment in parts if judgment.value is None)
    if needs_all and partly and judged[0].value == 0 and judged[-1].value:
        return judged[-1].labelled(
            "partial",
            0.5,
            judged[-1].rater,
            probabilities=None,
            reason="only some of the answers that it needs are given",
        )
    return judged[0] if needs_all else judged[-1]
