"""What teams see of the scores: rounded means, and ranks that say no more than those."""

from collections.abc import Mapping
from dataclasses import dataclass

from nuggetjudge.benchmark.limits import why_unranked
from nuggetjudge.records.benchmark import Benchmark
from nuggetjudge.records.errors import count
from nuggetjudge.records.measure import Measure
from nuggetjudge.records.summary import Mean
from nuggetjudge.service.messages import Entry, Job, Leaderboard, Outcome, Waiting
from nuggetjudge.service.store import Store, Submission


@dataclass(frozen=True)
class Board:
    benchmark: Benchmark
    store: Store
    decimals: int
    measures: Mapping[str, Measure]

    def job(self, submission: Submission) -> Job:
        return Job(
            id=submission.id,
            team=submission.team,
            run=submission.run,
            submitted=submission.submitted,
            status=submission.status,
            warnings=submission.warnings,
            result=submission.outcome and self._rounded(submission.outcome),
        )

    def _rounded(self, outcome: Outcome) -> Outcome:
        # Rounding twice, so that equal means stay equal whatever error their sums met.
        scores = {
            name: value and round(round(value, 10), self.decimals) + 0.0
            for name, value in outcome.scores.items()
        }
        unranked = outcome.unranked
        if unranked and self._missed_limit(scores) != self._missed_limit(outcome.scores):
            unranked += " before it is rounded"
        return outcome.model_copy(update={"scores": scores, "unranked": unranked})

    def _missed_limit(self, scores: Mapping[str, float | None]) -> str | None:
        means = {name: Mean(value=value) for name, value in scores.items()}
        return why_unranked(means, self.measures.values(), self.benchmark.limits)

    def leaderboard(self) -> Leaderboard:
        closed, submissions = self.store.everything()
        primary = self.benchmark.primary
        sign = self.measures[primary].sign
        done = [(sent, self._rounded(sent.outcome)) for sent in submissions if sent.outcome]
        keys = {
            sent.id: -sign * value
            for sent, outcome in done
            if not outcome.unranked and (value := outcome.scores.get(primary)) is not None
        }
        first_at: dict[float, int] = {}
        for place, key in enumerate(sorted(keys.values()), 1):
            first_at.setdefault(key, place)
        latest = {(sent.team, sent.run): sent.id for sent in submissions}
        reranking = closed and bool(self.benchmark.private_topics)
        waiting = [
            Waiting(
                team=sent.team,
                run=sent.run,
                submitted=sent.submitted,
                waits_for=_waits_for(sent, ahead, reranking),
                latest=latest[sent.team, sent.run] == sent.id,
            )
            for ahead, sent in enumerate(sent for sent in submissions if not sent.outcome)
        ]
        entries = [
            Entry(
                rank=first_at[keys[sent.id]] if sent.id in keys else None,
                team=sent.team,
                run=sent.run,
                submitted=sent.submitted,
                scores=outcome.scores,
                unranked=outcome.unranked,
                latest=latest[sent.team, sent.run] == sent.id,
            )
            for sent, outcome in done
        ]
        return Leaderboard(
            benchmark=self.benchmark.name,
            closed=closed,
            topics="public" if self.benchmark.private_topics and not closed else "all",
            ranked_by=primary,
            decimals=self.decimals,
            pending=len(waiting),
            waiting=waiting,
            signature=done[0][1].signature if done else {},
            # The sort is stable: among equals the earlier submission stands first.
            entries=sorted(entries, key=lambda entry: entry.rank or len(entries) + 1),
        )


def _waits_for(submission: Submission, ahead: int, reranking: bool) -> str:
    """Never the cause of a failure, which may quote a reference."""
    if submission.problem:
        return "another try, since scoring it failed. The organiser can see why"
    if reranking:
        return "its score on all topics, now that the benchmark is closed"
    if ahead and not submission.attempts:
        return f"its turn, after {count(ahead, 'other run')}"
    return "the judge to score it"
