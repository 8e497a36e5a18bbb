"""Gather answers' judgments as they come, and put every run's means side by side."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from nuggetjudge.benchmark.limits import gains_by_silence, why_unranked
from nuggetjudge.data.output import ScoreRow
from nuggetjudge.engines.base import Engine
from nuggetjudge.judges.base import Judged
from nuggetjudge.judges.registry import JUDGES
from nuggetjudge.judges.survey import answer_at
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import INPUT_LABELS, OVER_BUDGET, STATUSES, Judgment, Status
from nuggetjudge.records.measure import Measure
from nuggetjudge.records.spool import Chained, Spool
from nuggetjudge.records.summary import JudgeSummary, Mean, Policy, Standing, Summary
from nuggetjudge.records.tasks import Usage
from nuggetjudge.results.scores import JUDGMENTS_IN_MEMORY, ROWS_IN_MEMORY, Scores
from nuggetjudge.scoring.aggregate import Breakdown, RunScores
from nuggetjudge.scoring.cautions import Tally, warn_of_means
from nuggetjudge.scoring.plan import Assignment
from nuggetjudge.scoring.signature import signature_of


class _Column:
    """One judge's part of the leaderboard."""

    def __init__(self, assignment: Assignment) -> None:
        self.judge, self.topics = assignment.judge, assignment.topics
        self.judgments = Spool[Judgment](in_memory=JUDGMENTS_IN_MEMORY)
        self.rows = Spool[ScoreRow](in_memory=ROWS_IN_MEMORY)
        self.tally = Tally()
        self.given: set[str] = set()
        self._shared: dict[tuple[str, str], Judgment] = {}

    def keep(self, judgments: Sequence[Judgment]) -> list[Judgment]:
        """A judgment of no run is kept once, however many runs it counts for."""
        kept = []
        for judgment in judgments:
            key = judgment.topic, judgment.item
            if judgment.run is not None or key not in self._shared:
                self.judgments.append(judgment)
                self.tally.add(judgment)
            kept.append(judgment if judgment.run else self._shared.setdefault(key, judgment))
        return kept


class Leaderboard:
    def __init__(
        self,
        assignments: Sequence[Assignment],
        inputs: Inputs,
        policy: Policy,
        primary: str | None = None,
    ) -> None:
        self._inputs, self._policy, self._primary = inputs, policy, primary
        self._columns = {a.judge.name: _Column(a) for a in assignments}
        self._measures = {m.name: m for a in assignments for m in a.judge.measures_for(inputs)}
        self._run, self._open = "", dict[str, RunScores]()
        self._means: dict[str, dict[str, Mean]] = defaultdict(dict)
        self._counts: dict[str, dict[str, dict[Status, int]]] = defaultdict(dict)
        self._breakdowns: dict[str, Breakdown] = defaultdict(dict)
        self._barred: dict[str, str | None] = {}

    def add(self, answer: Answer, judged: Judged) -> None:
        """A run's answers must come one after another."""
        if answer.run != self._run or not self._open:
            self._close_run()
            self._run = answer.run
            self._open = {
                name: RunScores(column.judge, answer.run, self._inputs, self._policy)
                for name, column in self._columns.items()
            }
        kept = {name: self._columns[name].keep(listed) for name, listed in judged.items()}
        for name in kept:
            self._open[name].add(answer, kept)

    def scores(self, engine: Engine | None, warnings: Warnings) -> Scores:
        self._close_run()
        columns, inputs = self._columns.values(), self._inputs
        for column in columns:
            column.tally.warn(column.judge.name, warnings)
            warn_of_means(column.judge, len(column.topics), self._means, inputs, warnings)
        headline = [name for column in columns for name in column.judge.headline_for(inputs)]
        present = [
            m for m in headline if any(self._value(run, m) is not None for run in self._means)
        ]
        ranked_by = self._primary or (present or headline)[0]
        provisional = any(OVER_BUDGET in column.tally.flags for column in columns)
        standings = self._standings(self._measures[ranked_by], provisional, warnings)
        summary = Summary(
            signature={
                c.judge.name: str(
                    signature_of(c.judge, c.topics, engine, inputs, self._policy, c.tally.flags)
                )
                for c in columns
            },
            ranked_by=ranked_by,
            provisional=provisional,
            unjudged=self._policy,
            leaderboard=standings,
            judges={c.judge.name: self._described(c, engine, ranked_by) for c in columns},
            counts={s: sum(column.tally.counts[s] for column in columns) for s in STATUSES},
            usage=engine.usage if engine else Usage(),
            warnings=tuple(warnings),
        )
        judgments = Chained.of([column.judgments for column in columns])
        rows = Chained.of([column.rows for column in columns])
        judges = {name: column.judge for name, column in self._columns.items()}
        return Scores(summary, judgments, rows, inputs, loaded_judges=judges)

    def _close_run(self) -> None:
        run, silent = self._run, False
        for name, scored in self._open.items():
            column, means = self._columns[name], scored.means()
            self._means[run] |= means
            self._counts[run][name] = scored.counts
            self._breakdowns[run] |= scored.breakdown()
            column.given.update(means)
            column.rows.extend(scored.rows(means))
            declared = (measure.name for measure in column.judge.measures_for(self._inputs))
            if self._primary and self._primary in declared:
                answers = (answer_at(self._inputs, run, topic) for topic in column.topics)
                values = {t: s.values.get(self._primary) for t, s in scored.by_topic.items()}
                silent = gains_by_silence(self._measures[self._primary], answers, values)
        if self._open:
            missed = why_unranked(self._means[run], self._measures.values(), self._inputs.limits)
            gains = f"it leaves topics out, and would gain by that on {self._primary}"
            self._barred[run] = missed or (gains if silent else None)
        self._open = {}

    def _value(self, run: str, measure: str) -> float | None:
        mean = self._means[run].get(measure)
        return mean.value if mean else None

    def _standings(
        self, ranked_by: Measure, provisional: bool, warnings: Warnings
    ) -> tuple[Standing, ...]:
        for run, reason in self._barred.items():
            missing = Mean(value=None, reason="the run gives no such measure")
            self._means[run].setdefault(ranked_by.name, missing)
            if reason:
                warnings.add(f"{run} is not ranked: {reason}.")
        values = {
            r: None if no else self._value(r, ranked_by.name) for r, no in self._barred.items()
        }
        judges = [column.judge for column in self._columns.values()]
        return tuple(
            Standing(
                run=run,
                rank=None if provisional else rank,
                provisional=provisional,
                unranked=self._barred[run],
                measures=self._means[run],
                counts=self._counts[run],
                breakdown=self._breakdowns[run],
                findings=tuple(chain(*(judge.findings(self._means[run]) for judge in judges))),
            )
            for run, rank in _ranks(values, ranked_by.sign).items()
        )

    def _described(self, column: _Column, engine: Engine | None, ranked_by: str) -> JudgeSummary:
        judge, declared = column.judge, column.judge.measures_for(self._inputs)
        measures = tuple(m for m in declared if m.name in column.given or m.name == ranked_by)
        headline = judge.headline_for(self._inputs)
        if ranked_by not in headline and any(m.name == ranked_by for m in measures):
            headline = (ranked_by, *headline)
        return JudgeSummary(
            rater=judge.decided_by or (engine.name if engine else INPUT_LABELS),
            baseline=bool(engine and engine.baseline and not judge.decided_by),
            topics=column.topics,
            measures=tuple(measure.name for measure in measures),
            headline=headline,
            counts=column.tally.counts,
            definitions=measures,
            display=judge.display,
            rubric=judge.rubric,
            llm=judge.llm,
            custom=None if judge.name in JUDGES else "plug-in" if judge.installed else "file",
            mean_credit=judge.gives_mean,
        )


def _ranks(values: Mapping[str, float | None], sign: int) -> dict[str, int | None]:
    """Best first. Equal scores share a rank, whatever rounding their sums met."""
    scored = {run: round(sign * value, 10) for run, value in values.items() if value is not None}
    ranks: dict[str, int | None] = {}
    first_at: dict[float, int] = {}
    for place, run in enumerate(sorted(scored, key=lambda run: (-scored[run], run)), 1):
        ranks[run] = first_at.setdefault(scored[run], place)
    return ranks | {run: None for run in values if run not in scored}
