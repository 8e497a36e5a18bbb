"""The process critic: is each step a good one, given only the history up to it?"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from nuggetjudge.judges.base import Case, Display, Judge, Measure, Measures, mean
from nuggetjudge.judges.process.evidence import has_log, no_logs
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment, content_hash
from nuggetjudge.records.trajectory import Action, Step
from nuggetjudge.text.queries import QueryHistory

CRITERIA = ("sufficiency", "utility", "redundancy")
_CHECKS = {
    "sufficiency": "Sufficiency: is this action well timed?",
    "utility": "Utility: is this action useful?",
    "redundancy": "Redundancy: is this action free of it?",
}
_RESULTS, _STEPS, _ACTION = 8000, 50, 1500
"""The most characters of results, steps, and characters of an action that the critic sees."""


class History:
    """What an agent knows before a step. The latest results get the room that there is."""

    def __init__(self) -> None:
        self.queries = QueryHistory()
        self._steps: deque[Step] = deque(maxlen=_STEPS)
        self._count = 0

    def add(self, step: Step) -> None:
        if step.ran and step.kind != "answer":
            self._steps.append(step)
            self._count += 1
            for query in step.queries:
                self.queries.add(query.text)

    def text(self) -> str:
        lines, room = [], _RESULTS
        for step in reversed(self._steps):
            seen = step.seen[:room]
            room -= len(seen)
            found = "nothing" if step.documents == () else seen or "(not shown)"
            asked = "; ".join(query.text for query in step.queries) or step.target
            lines.append(f"{step.kind.capitalize()}: {asked[:200]}\nFound: {found}")
        if earlier := self._count - len(self._steps):
            lines.append(f"({earlier} earlier steps are not shown.)")
        return "\n\n".join(reversed(lines)) or "No search yet."


def spelt(action: Action) -> str:
    return f"Answer: {action.answer}" if action.query is None else f"Search: {action.query}"


class CriticJudge(Judge):
    name = "critic"
    measures = (
        Measure("critic", "The mean credit of all checks of the steps.", from_log=True),
        Measure(
            "critic_sufficiency",
            "Whether it searched or answered at the right time.",
            from_log=True,
        ),
        Measure("critic_utility", "Whether its actions were of use.", from_log=True),
        Measure("critic_nonredundancy", "Whether its searches asked something new.", from_log=True),
    )
    headline = ("critic", "critic_nonredundancy")
    display = Display(layout="steps", title="Critic")
    labelled = False
    trusts = "log"
    answer_is = "claim"
    itemwise = False

    @property
    def decided_by(self) -> str | None:
        return None if self.llm else "rules on words"

    def lacks(self, inputs: Inputs) -> str | None:
        if reason := no_logs(inputs):
            return reason
        return None if inputs.critique else "it judges every step, and so only with --critic"

    def measures_for(self, inputs: Inputs) -> tuple[Measure, ...]:
        absent = None if self.llm else "without an LLM, only redundancy can be judged"
        return tuple(replace(measure, absent=absent) for measure in self.measures)

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        if answer.skipped and (inputs.limits or has_log(answer.run, inputs)):
            blanks = (self.blank(answer, f"t0:{name}") for name in self._criteria(Action(query="")))
            return [self.fault(blank, "the run skipped this topic") for blank in blanks]
        if answer.trajectory is None:
            return []
        history, cases, steps = History(), [], answer.trajectory.steps
        for index, step in enumerate(steps):
            if step.kind == "search" and step.ran and step.queries:
                asked = [query.text for query in step.queries]
                repeated = all(history.queries.describe(query).repeat for query in asked)
                action = Action(query="; ".join(asked))
                cases += self.checks(
                    answer, f"t{index}", inputs.query(answer), history, action, repeated
                )
            history.add(step)
        if answer.prose:
            action = Action(answer=answer.prose)
            cases += self.checks(
                answer, f"t{len(steps)}", inputs.query(answer), history, action, False
            )
        return cases

    def _criteria(self, action: Action) -> tuple[str, ...]:
        return CRITERIA[0 if self.llm else 2 : 2 if action.query is None else 3]

    def checks(
        self,
        answer: Answer,
        item: str,
        question: str,
        history: History,
        action: Action,
        repeated: bool,
    ) -> list[Case]:
        """One action's cases. `repeated` is what decides its redundancy without an LLM."""
        cases, proposed = [], spelt(action)[:_ACTION]
        known = history.text() if self.llm else ""
        for name in self._criteria(action):
            asked = f"{_CHECKS[name]}\n{proposed}"
            hashed = content_hash(asked, known)
            blank = self.blank(answer, f"{item}:{name}", claim=proposed, content_hash=hashed)
            if not self.llm:
                label = self.rubric.scale[0 if repeated else -1]
                reason = f"{'an' if repeated else 'no'} earlier query has the same words"
                cases.append(
                    Case(
                        blank.labelled(
                            label.name, label.credit, self.decided_by or "", reason=reason
                        )
                    )
                )
            elif question:
                cases.append(Case(blank, known, question, asked=asked))
            else:
                cases.append(
                    Case(blank.unjudged("unavailable", "the question is unknown; give --topics"))
                )
        return cases

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        judged = [(j.item.partition(":")[2], j.value) for j in judgments if j.value is not None]
        scores: Measures = {
            measure.name: mean((value, 1) for criterion, value in judged if criterion == name)
            for measure, name in zip(self.measures[1:], CRITERIA, strict=True)
        }
        beyond_words = any(criterion != "redundancy" for criterion, _ in judged)
        return scores | {
            "critic": mean((value, 1) for _, value in judged) if beyond_words else None
        }
