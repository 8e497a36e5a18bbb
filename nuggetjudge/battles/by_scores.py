"""Without an LLM, the answer with the better nugget and support scores wins."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from nuggetjudge.battles.referee import Referee, RubricFiles
from nuggetjudge.engines.base import Engine
from nuggetjudge.judges.base import mean
from nuggetjudge.judges.pairwise import PAIRWISE, Match, outcome
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.tasks import Usage
from nuggetjudge.scoring.ask import ask, estimate
from nuggetjudge.scoring.cautions import warn_of_judgments, warn_of_own_references
from nuggetjudge.scoring.plan import load_judges, plan
from nuggetjudge.scoring.scorer import rounds
from nuggetjudge.scoring.signature import signature

MERIT = {"nuggets": ("nugget_weighted", 2), "support": ("support_recall", 1)}
"""By judge, the measure and its weight in an answer's merit. Set beforehand, and never fitted."""
TIE_WITHIN = 0.01


class ByScores(Referee):
    def __init__(
        self, inputs: Inputs, engine: Engine, rubrics: RubricFiles, warnings: Warnings
    ) -> None:
        super().__init__(inputs, engine, warnings)
        if PAIRWISE in rubrics:
            raise InputError(
                "only an LLM can follow a pairwise rubric", fix="Name one with --model"
            )
        judges = [j for j in load_judges(rubrics, warnings, llm=False) if j.name in MERIT]
        if all(judge.lacks(inputs) for judge in judges):
            raise InputError(
                "without an LLM, battles are decided from nugget and support scores, and there "
                "are neither nuggets nor cited passages",
                fix="Give --nuggets or --passages, or name an LLM with --model",
            )
        warn_of_own_references(inputs, warnings)
        planned = plan(judges, inputs, engine, None, warnings)
        self.topics = tuple(sorted(set.intersection(*({*own.topics} for own in planned))))
        self.assignments = [replace(own, topics=self.topics) for own in planned]
        weights = dict(MERIT[own.judge.name] for own in planned)
        total = sum(weights.values())
        merit = " + ".join(
            f"{w}/{total} {name}" if w < total else name for name, w in weights.items()
        )
        self.decided_by = (
            f"the scores of {engine.name}, since no LLM was named: the higher {merit} wins, "
            f"and within {TIE_WITHIN} is a tie. That is no estimate of what readers prefer"
        )

    def estimate(self, matches: Sequence[Match]) -> Usage:
        return estimate(rounds(self.assignments, self.inputs), self.engine)

    def decide(self, matches: Sequence[Match]) -> list[Judgment]:
        scores: dict[tuple[str | None, str], dict[str, float]] = defaultdict(dict)
        failed = {}
        for assignment in self.assignments:
            judge = assignment.judge
            judgments = ask(rounds([assignment], self.inputs), self.engine)
            warn_of_judgments(judge.name, judgments, self.warnings)
            by_answer = defaultdict(list)
            for judgment in judgments:
                by_answer[judgment.run, judgment.topic].append(judgment)
                if judgment.status == "failed":
                    failed[judgment.run, judgment.topic] = judgment
            for answer, own in by_answer.items():
                if (value := judge.measure(own)[MERIT[judge.name][0]]) is not None:
                    scores[answer][judge.name] = value
        found = []
        for match in matches:
            own_key, other_key = ((a.run, a.topic) for a in (match.own, match.other))
            failure = failed.get(own_key) or failed.get(other_key)
            found += [
                self._compared(blank, scores[own_key], scores[other_key], failure)
                for blank in match.blanks()
            ]
        return found

    def _compared(
        self,
        blank: Judgment,
        own: Mapping[str, float],
        other: Mapping[str, float],
        failure: Judgment | None,
    ) -> Judgment:
        rater = f"{self.engine.name} scores"
        if failure:
            return blank.unjudged("failed", f"{failure.judge}: {failure.reason}", rater=rater)
        shared = [name for name in MERIT if name in own and name in other]
        lead = mean((own[name] - other[name], MERIT[name][1]) for name in shared)
        if lead is None:
            return blank.unjudged("unavailable", "no score is known of both answers", rater=rater)
        reason = "; ".join(f"{MERIT[n][0]} {own[n]:.3f} against {other[n]:.3f}" for n in shared)
        return blank.labelled(*outcome(lead, TIE_WITHIN), rater, reason=reason)

    def fields(self, judgments: Sequence[Judgment]) -> dict[str, str]:
        lines = self.other_signatures()
        return {"model": f"{self.engine.name}-scores", "refs": digest(lines, 8)}

    def other_signatures(self) -> dict[str, str]:
        return {
            own.judge.name: signature(own, self.engine, self.inputs, "exclude", [])
            for own in self.assignments
        }
