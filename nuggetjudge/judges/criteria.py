"""Weighted rubrics, as ResearchRubrics scores them. A negative weight marks a fault."""

import math
from collections.abc import Sequence

from nuggetjudge.judges.base import Case, Judge, Measures, mean, no_answer, strict
from nuggetjudge.records.base import digest
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment, content_hash
from nuggetjudge.text.criteria import stated_fact


class CriteriaJudge(Judge):
    name = "criteria"
    protocol = 1
    measures = (
        "rubric_compliance",
        "rubric_compliance_strict",
        "rubric_failure_rate",
        "rubric_mandatory_failed",
    )
    headline = ("rubric_compliance", "rubric_compliance_strict", "rubric_mandatory_failed")
    lower_is_better = ("rubric_failure_rate", "rubric_mandatory_failed")
    answer_is = "text"
    rubric_without_llm = "nuggets"
    linear = False

    def limits(self, measure: str) -> tuple[float, float]:
        if measure == "rubric_mandatory_failed":
            return 0, math.inf
        return (-math.inf, 1) if measure.startswith("rubric_compliance") else (0, 1)

    def lacks(self, inputs: Inputs) -> str | None:
        return None if inputs.criteria else "there are no criteria; give them with --rubric"

    def topics_with_references(self, inputs: Inputs) -> set[str]:
        return set(inputs.criteria)

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        own = [
            [(c.text, c.weight, c.axis, c.mandatory) for c in inputs.criteria[t]] for t in topics
        ]
        return digest([[inputs.queries.get(topic) for topic in topics], own], 8)

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        cases = []
        for criterion in inputs.criteria.get(answer.topic, ()):
            judgment = self.blank(
                answer,
                criterion.id,
                claim=criterion.text,
                weight=criterion.weight,
                axis=criterion.axis or None,
                mandatory=criterion.mandatory or None,
                content_hash=None if answer.skipped else content_hash(criterion.text, answer.text),
            )
            fact = criterion.text if self.llm else stated_fact(criterion.text, criterion.axis)
            if reason := no_answer(answer):
                cases.append(self.fault(judgment, reason))
            elif fact:
                cases.append(Case(judgment, answer.text, inputs.query(answer), asked=fact))
            else:
                reason = "criteria on style, synthesis or anything but a stated fact need an LLM"
                cases.append(Case(judgment.unjudged("unavailable", reason)))
        return cases

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        """An unjudged merit leaves the formula. An unjudged fault counts as committed."""
        merits = [(j.value, j.weight) for j in judgments if j.weight > 0 and j.value is not None]
        faults = [(1 if j.value is None else j.value, j.weight) for j in judgments if j.weight < 0]
        attainable = sum(j.weight for j in judgments if j.weight > 0)
        scores: Measures = {}
        for name, credit in (("rubric_compliance", float), ("rubric_compliance_strict", strict)):
            earned = mean((credit(value), weight) for value, weight in merits)
            lost = sum(credit(value) * weight for value, weight in faults)
            scores[name] = None if earned is None else earned + lost / attainable
        failed = [
            (j, j.value != (j.weight > 0))
            for j in judgments
            if j.weight < 0 or (j.weight > 0 and j.value is not None)
        ]
        scores["rubric_failure_rate"] = mean((float(fails), 1) for _, fails in failed)
        mandatory = [fails for judgment, fails in failed if judgment.mandatory]
        scores["rubric_mandatory_failed"] = float(sum(mandatory)) if mandatory else None
        return scores
