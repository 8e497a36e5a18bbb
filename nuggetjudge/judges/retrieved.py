"""Were the nuggets in what the agent retrieved? That says whether to mend retriever or writer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from nuggetjudge.judges.base import Case, Display, Judged, Measure, Measures, Rounds, mean, strict
from nuggetjudge.judges.nuggets import NuggetJudge
from nuggetjudge.judges.process.evidence import no_logs
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment, content_hash
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.rubrics import builtin_rubric


class RetrievedJudge(NuggetJudge):
    name = "retrieved"
    measures = (
        Measure(
            "nugget_retrieved", "The share of nuggets that the retrieved text holds.", strict=True
        ),
        Measure(
            "missed_never_retrieved",
            "The share of nuggets missed and never retrieved.",
            better="lower",
            optional=True,
        ),
        Measure(
            "missed_not_used",
            "The share of nuggets retrieved and then missed.",
            better="lower",
            optional=True,
        ),
    )
    headline = ("nugget_retrieved",)
    display = Display(
        title="Nuggets in the retrieved text",
        item_name="Nugget",
        prompt="Does the retrieved text give this nugget?",
        explains="nuggets",
        search_groups={
            "Results": ("nugget_retrieved", "missed_never_retrieved", "missed_not_used")
        },
    )
    labelled = False
    trusts = "run"
    study = None
    itemwise = False

    @cached_property
    def rubric(self) -> Rubric:
        return builtin_rubric(NuggetJudge.name)

    def prepare(self, inputs: Inputs, options: Any, cache: Path, warnings: Warnings) -> Inputs:
        return inputs

    def lacks(self, inputs: Inputs) -> str | None:
        if inputs.limits:
            return "it reads the text in a run's own log, which a benchmark ignores"
        return no_logs(inputs) or super().lacks(inputs)

    def has_labels(self, inputs: Inputs) -> bool:
        return False

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        trajectory, cases = answer.trajectory, []
        for case in super().cases(answer, inputs):
            old = case.judgment
            blank = self.blank(answer, old.item, claim=old.claim, weight=old.weight)
            if answer.skipped:
                cases.append(case)
            elif trajectory is None or not (
                trajectory.readable or any(trajectory.evidence.values())
            ):
                cases.append(Case(blank.unjudged("unavailable", "the log has no retrieved text")))
            elif text := trajectory.evidence.get(old.item):
                hashed = blank.model_copy(
                    update={"content_hash": content_hash(old.claim or "", text)}
                )
                cases.append(replace(case, judgment=hashed, text=text, query=inputs.query(answer)))
            else:
                cases.append(self.fault(blank, "nothing was retrieved"))
        return cases

    def judge(self, answer: Answer, inputs: Inputs) -> Rounds:
        judgments = yield from super().judge(answer, inputs)
        if answer.trajectory is None or answer.trajectory.readable:
            return judgments
        reason = "the log lacks some of the retrieved text, and the rest does not have it"
        return [j if j.value in (1, None) else j.unjudged("unavailable", reason) for j in judgments]

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        judged = (j.value for j in judgments if j.value is not None)
        return {"nugget_retrieved": mean((strict(value), 1) for value in judged)}

    def measure_answer(self, answer: Answer, inputs: Inputs, judged: Judged) -> Measures:
        """Shares of all nuggets, so that with `nugget_all_strict` they add up to 1."""
        if not judged.get("nuggets"):
            return {}
        said = {j.item: j.value for j in judged["nuggets"]}
        fates = [
            "said" if said[j.item] == 1 else "not_used" if j.value == 1 else "never_retrieved"
            for j in judged[self.name]
            if said.get(j.item) is not None and j.value is not None
        ]
        return {
            f"missed_{name}": mean((fate == name, 1) for fate in fates)
            for name in ("never_retrieved", "not_used")
        }
