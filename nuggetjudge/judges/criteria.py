"""Weighted rubrics, as ResearchRubrics scores them. A negative weight marks a fault."""

from collections.abc import Sequence

from nuggetjudge.judges.base import Case, Display, Judge, Measure, Measures, mean, no_answer, strict
from nuggetjudge.records.base import digest
from nuggetjudge.records.display import Faults
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment, content_hash
from nuggetjudge.text.criteria import stated_fact


class CriteriaJudge(Judge):
    name = "criteria"
    measures = (
        Measure(
            "rubric_compliance",
            "The weight earned, less faults, over the weight attainable.",
            low=None,
        ),
        Measure(
            "rubric_compliance_strict", "The same, with only full credit.", low=None, strict=True
        ),
        Measure("rubric_failure_rate", "The share of criteria that are not met.", better="lower"),
        Measure(
            "rubric_mandatory_failed",
            "The mandatory criteria that are not met.",
            high=None,
            better="lower",
        ),
    )
    headline = ("rubric_compliance", "rubric_compliance_strict", "rubric_mandatory_failed")
    display = Display(
        title="Criteria",
        item_name="Criterion",
        prompt="Does this describe the answer?",
        drawn_from="criterion",
        faults=Faults(
            key="criteria",
            title="Failed criteria",
            about="Criteria that were not met at all, and faults that were committed.",
        ),
    )
    reference = "rubric"
    reads_layout = True
    rubric_without_llm = "nuggets"

    def lacks(self, inputs: Inputs) -> str | None:
        return None if inputs.criteria else "there are no criteria; give them with --rubric"

    def topics_with_references(self, inputs: Inputs) -> set[str]:
        return set(inputs.criteria)

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        listed = [
            [(c.text, c.weight, c.axis, c.mandatory) for c in inputs.criteria[t]] for t in topics
        ]
        return digest([[inputs.queries.get(topic) for topic in topics], listed], 8)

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
