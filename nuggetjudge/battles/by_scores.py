"""Without an LLM, the answer that covers more and is better supported wins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nuggetjudge.battles.referee import Referee, RubricFiles
from nuggetjudge.engines.base import Engine
from nuggetjudge.judges.base import Judge, Measures, mean
from nuggetjudge.judges.pairwise import MERIT, PAIRWISE, Match, outcome
from nuggetjudge.judges.registry import load_judges
from nuggetjudge.judges.unjudged import AnswerScores, nothing_judged
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.summary import Policy
from nuggetjudge.records.tasks import Usage
from nuggetjudge.scoring.cautions import Tally, warn_of_own_references
from nuggetjudge.scoring.judging import estimated, judged_answers
from nuggetjudge.scoring.plan import plan, traits_of
from nuggetjudge.scoring.signature import signature_of

TIE_WITHIN = 0.01


@dataclass
class _Merit:
    """What is known of one answer."""

    scores: AnswerScores
    blind: set[str]
    """The measures for which nothing could be judged."""
    failure: Judgment | None = None

    def shown(self, measure: str) -> str:
        low, high = self.scores.lowest[measure], self.scores.highest[measure]
        bounds = "" if low == high else f" (unjudged items leave {low:.3f} to {high:.3f})"
        return f"{self.scores.values[measure]:.3f}{bounds}"


class ByScores(Referee):
    def __init__(
        self,
        inputs: Inputs,
        engine: Engine,
        rubrics: RubricFiles,
        warnings: Warnings,
        policy: Policy | None = None,
    ) -> None:
        super().__init__(inputs, engine, warnings)
        if PAIRWISE in rubrics:
            raise InputError(
                "only an LLM can follow a pairwise rubric", fix="Name one with --model"
            )
        # As in a benchmark, the lowest score counts, so that inventing a citation never pays.
        self.policy: Policy = policy or "zero"
        self._needs_verdicts = policy is None
        self.judges: dict[str, Judge] = {}
        self.weights: dict[str, int] = {}
        able = {
            measure.name: judge
            for judge in load_judges(rubrics, warnings, traits_of(engine))
            if not (judge.lacks(inputs) or judge.on_request_only(inputs))
            for measure in judge.measures
        }
        for weight, measures in MERIT:
            if name := next(filter(able.__contains__, measures), None):
                self.judges[name], self.weights[name] = able[name], weight
        if not self.judges:
            raise InputError(
                "without an LLM, battles are decided from scores, and there are neither nuggets "
                "nor cited passages, reference answers or contexts",
                fix="Give --nuggets or --passages, or name an LLM with --model",
            )
        warn_of_own_references(inputs, warnings)
        planned = plan(list(self.judges.values()), inputs, engine, None, warnings)
        self.topics = tuple(sorted(set.intersection(*({*found.topics} for found in planned))))
        self.assignments = [replace(assignment, topics=self.topics) for assignment in planned]
        total = sum(self.weights.values())
        merit = " + ".join(
            f"{w}/{total} {name}" if w < total else name for name, w in self.weights.items()
        )
        self.decided_by = (
            f"the scores of {engine.name}, since no LLM was named: the higher {merit} wins, "
            f"and within {TIE_WITHIN} is a tie. That is no estimate of what readers prefer"
        )

    def estimate(self, matches: Sequence[Match]) -> Usage:
        return estimated(self.assignments, self.inputs, self.engine)

    def decide(self, matches: Sequence[Match]) -> list[Judgment]:
        merits = self._merits()
        found, unsettled = [], []
        for match in matches:
            first, second = (merits[answer.run, answer.topic] for answer in match.answers)
            found += [self._compared(blank, first, second) for blank in match.blanks()]
            if found[-1].value is not None and self._could_turn(first, second):
                unsettled.append(" and ".join(answer.run for answer in match.answers))
        if unsettled:
            self.warnings.add(
                f"{count(len(unsettled), 'pair')} could go another way if every item were judged "
                f"(--unjudged {self.policy}): {some(unsettled)}."
            )
        return found

    def _merits(self) -> dict[tuple[str, str], _Merit]:
        merits, tallies = {}, {judge.name: Tally() for judge in self.judges.values()}
        for answer, judged in judged_answers(self.assignments, self.inputs, self.engine):
            merit = merits[answer.run, answer.topic] = _Merit(AnswerScores.certain({}), set())
            for measure, judge in self.judges.items():
                merit.scores |= judge.answer_scores(answer, self.inputs, judged, self.policy)
                if self._needs_verdicts and nothing_judged(judged[judge.name]):
                    merit.blind.add(measure)
                for judgment in judged[judge.name]:
                    tallies[judge.name].add(judgment)
                    if judgment.status == "failed":
                        merit.failure = judgment
        for name, tally in tallies.items():
            tally.warn(name, self.warnings)
        return merits

    def _shared(self, first: _Merit, second: _Merit) -> list[str]:
        return [
            name
            for name in self.weights
            if name not in first.blind | second.blind
            and None not in (first.scores.values[name], second.scores.values[name])
        ]

    def _lead(self, first: Measures, second: Measures, shared: Sequence[str]) -> float:
        gaps = (((first[name] or 0) - (second[name] or 0), self.weights[name]) for name in shared)
        return mean(gaps) or 0

    def _could_turn(self, first: _Merit, second: _Merit) -> bool:
        lows = first.scores.lowest, second.scores.lowest
        shared = [name for name in self.weights if all(low[name] is not None for low in lows)]
        worst = self._lead(first.scores.lowest, second.scores.highest, shared)
        best = self._lead(first.scores.highest, second.scores.lowest, shared)
        return outcome(worst, TIE_WITHIN) != outcome(best, TIE_WITHIN)

    def _compared(self, blank: Judgment, first: _Merit, second: _Merit) -> Judgment:
        rater = f"{self.engine.name} scores"
        if failure := first.failure or second.failure:
            return blank.unjudged("failed", f"{failure.judge}: {failure.reason}", rater=rater)
        if not (shared := self._shared(first, second)):
            return blank.unjudged("unavailable", "no score is known of both answers", rater=rater)
        if self.policy == "fail" and any(
            merit.scores.lowest[name] != merit.scores.highest[name]
            for merit in (first, second)
            for name in self.weights
        ):
            reason = "items are unjudged, and --unjudged is fail"
            return blank.unjudged("unavailable", reason, rater=rater)
        lead = self._lead(first.scores.values, second.scores.values, shared)
        reason = "; ".join(f"{n} {first.shown(n)} against {second.shown(n)}" for n in shared)
        return blank.labelled(*outcome(lead, TIE_WITHIN), rater, reason=reason)

    def fields(self, judgments: Sequence[Judgment]) -> dict[str, str]:
        lines = self.other_signatures()
        return {"model": f"{self.engine.name}-scores", "refs": digest(lines, 8)}

    def other_signatures(self) -> dict[str, str]:
        return {
            a.judge.name: str(
                signature_of(a.judge, a.topics, self.engine, self.inputs, self.policy)
            )
            for a in self.assignments
        }
