"""Several engines answer each task, and vote."""

from collections.abc import Sequence
from statistics import fmean

from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.thresholds import grades
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.fit import GRADE
from nuggetjudge.records.judgment import PANEL_SPLIT, Vote
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Failure, Generate, Outcome, Task, Usage, Verdict


class Panel(Engine):
    """The median verdict wins, which is the majority's wherever there is one."""

    def __init__(self, members: Sequence[Engine]) -> None:
        self.members = members
        self.name = "+".join(member.name for member in members)
        self.tasks = {kind for member in members for kind in member.tasks}
        self.llm = any(member.llm for member in members)
        self.searches = any(member.searches for member in members)

    @property
    def usage(self) -> Usage:
        return sum((member.usage for member in self.members), Usage())

    @property
    def flags(self) -> list[str]:
        first, *others = self.members
        llm_flags = next((member.flags[2:] for member in self.members if member.llm), [])
        return ["--model", first.name, "--panel", ",".join(m.name for m in others), *llm_flags]

    def signature(self, rubric: Rubric) -> dict[str, str]:
        voters = self._voters(rubric)
        llm = next((voter.signature(rubric) for voter in voters if voter.llm), {})
        name = "+".join(voter.name for voter in voters)
        return llm | {"model": name, "panel": digest([v.signature(rubric) for v in voters], 8)}

    def identity(self, rubric: Rubric) -> dict[str, str]:
        members = digest([voter.identity(rubric) for voter in self._voters(rubric)])
        return self.signature(rubric) | {"members": members}

    def knows(self, rubric: Rubric) -> bool:
        return bool(self._voters(rubric))

    def check(self, rubric: Rubric, warnings: Warnings) -> None:
        for member in self.members:
            if member.knows(rubric) or not self.knows(rubric):
                member.check(rubric, warnings)
            else:
                warnings.add(f"{member.name} cannot judge {rubric.name}, and has no vote on it.")

    def trained_on(self, rubric: Rubric) -> frozenset[str]:
        return frozenset().union(*(voter.trained_on(rubric) for voter in self._voters(rubric)))

    def load(self) -> None:
        for member in self.members:
            member.load()

    def estimate(self, tasks: Sequence[Task]) -> Usage:
        return sum((m.estimate([*filter(m.can, tasks)]) for m in self.members), Usage())

    def answer(self, tasks: Sequence[Task]) -> list[Outcome]:
        self.require(*{type(task) for task in tasks})
        answers = [iter(member.answer([*filter(member.can, tasks)])) for member in self.members]
        outcomes = []
        for task in tasks:
            given = [next(a) for a, m in zip(answers, self.members, strict=True) if m.can(task)]
            if isinstance(task, Generate):
                outcomes.append(self._median_list(given, task.rubric))
            else:
                outcomes.append(tuple(self._vote(r, task.rubric) for r in zip(*given, strict=True)))
        return outcomes

    def _voters(self, rubric: Rubric) -> list[Engine]:
        return [member for member in self.members if member.knows(rubric)]

    def _vote(self, results: Sequence[Verdict | Failure], rubric: Rubric) -> Verdict | Failure:
        """One member's failure fails the item, or the verdict would depend on who was up."""
        verdicts = [result for result in results if isinstance(result, Verdict)]
        if failure := next((result for result in results if isinstance(result, Failure)), None):
            return self._failed(failure)
        credits = rubric.credits
        labels = sorted((verdict.label for verdict in verdicts), key=credits.__getitem__)
        # Of two in the middle, the member named first decides.
        middle = labels[(len(labels) - 1) // 2], labels[len(labels) // 2]
        winner = next(verdict for verdict in verdicts if verdict.label in middle)
        return self._with_votes(winner, verdicts).model_copy(
            update={
                "probabilities": {name: labels.count(name) / len(labels) for name in credits},
                "features": {
                    verdict.rater + f" {name}" * (name != GRADE): grade
                    for verdict in verdicts
                    for name, grade in grades(verdict, rubric).items()
                },
            }
        )

    def _median_list(self, outcomes: Sequence[Outcome], rubric: Rubric) -> Outcome:
        """Members word their entries differently, so the list with the median credit wins whole."""
        results = [result for outcome in outcomes for result in outcome]
        if failure := next((result for result in results if isinstance(result, Failure)), None):
            return (self._failed(failure),)
        lists = [[r for r in outcome if isinstance(r, Verdict)] for outcome in outcomes]
        ranked = sorted(
            lists, key=lambda found: fmean(rubric.credits.get(v.label, 0) for v in found)
        )
        by_claim = [{(v.claim or "").casefold(): v for v in found} for found in lists]
        return tuple(
            self._with_votes(entry, [found[claim] for found in by_claim if claim in found])
            for entry in ranked[(len(ranked) - 1) // 2]
            for claim in [(entry.claim or "").casefold()]
        )

    def _with_votes(self, winner: Verdict, verdicts: Sequence[Verdict]) -> Verdict:
        flags = [flag for verdict in verdicts for flag in verdict.flags]
        flags += [PANEL_SPLIT] * any(verdict.label != winner.label for verdict in verdicts)
        update = {
            "rater": self.name,
            "votes": tuple(Vote(rater=v.rater, label=v.label, reason=v.reason) for v in verdicts),
            "flags": tuple(dict.fromkeys(flags)),
        }
        return winner.model_copy(update=update)

    def _failed(self, failure: Failure) -> Failure:
        reason = f"{failure.rater}: {failure.reason}"
        return Failure(rater=self.name, reason=reason, flags=failure.flags)
