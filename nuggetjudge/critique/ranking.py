"""`rank_actions`: the process critic for best-of-N."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import cast

from nuggetjudge.critique.arguments import as_action, as_steps
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.base import Engine
from nuggetjudge.judges import asking
from nuggetjudge.judges.base import Case
from nuggetjudge.judges.critic import CRITERIA, CriticJudge, History
from nuggetjudge.judges.registry import load_judges
from nuggetjudge.options.critique import RankActionsOptions
from nuggetjudge.options.function import public
from nuggetjudge.records.errors import InputError, Warnings, log
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.trajectory import Action, RatedAction
from nuggetjudge.scoring.ask import Work, drive
from nuggetjudge.scoring.plan import traits_of

_NOBODY = Answer(run="", topic="")


@public(RankActionsOptions)
def rank_actions(options: RankActionsOptions) -> list[RatedAction]:
    """Order an agent's possible next actions, best first. Equals keep their order.

    `history` holds `{"query": ..., "results": [...]}` for each search so far. A candidate is a
    query, `{"query": ...}` or `{"answer": ...}`. Without an LLM only redundancy is judged.
    """
    question, history, candidates = options.question, options.history, options.candidates
    if not (isinstance(question, str) and question.strip()):
        raise InputError("expected the question as text", where="question")
    if isinstance(candidates, str | Mapping):
        raise InputError("expected a list", where="candidates")
    engine, known = make_engine(options.model, options), History()
    for step in as_steps(history):
        known.add(step)
    actions = [as_action(entry, f"candidates[{n}]") for n, entry in enumerate(candidates)]
    [ranked] = drive(
        [ranking(critic(options.judge_rubric, engine), question, known, actions)], engine
    )
    if failed := [action for action in ranked if action.score is None and engine.llm]:
        log.warning("The critic failed on %d actions: %s", len(failed), failed[0].reasons)
    return ranked


def critic(rubric_files: Mapping[str, Path | str] | None, engine: Engine) -> CriticJudge:
    judges = load_judges(rubric_files, Warnings(), traits_of(engine))
    return cast(CriticJudge, {judge.name: judge for judge in judges}[CriticJudge.name])


def ranking(
    judge: CriticJudge, question: str, history: History, actions: Sequence[Action]
) -> Work[list[RatedAction]]:
    """The cases are made at once, since the history grows while the work waits."""
    checks = [
        judge.checks(
            _NOBODY,
            "a",
            question,
            history,
            action,
            action.query is not None and bool(history.queries.describe(action.query).repeat),
        )
        for action in actions
    ]
    return _ranked(judge, actions, checks)


def _ranked(
    judge: CriticJudge, actions: Sequence[Action], checks: Sequence[Sequence[Case]]
) -> Work[list[RatedAction]]:
    # Each action has a task of its own, so that its score owes nothing to its rivals or its place.
    batches = [asking.batches(cases, judge.rubric) for cases in checks]
    outcomes = iter((yield [task for asked in batches for task, _ in asked]))
    rated = []
    for index, (action, cases, asked) in enumerate(zip(actions, checks, batches, strict=True)):
        judgments = asking.settled(cases, asked, [next(outcomes) for _ in asked])
        by_name = {judgment.item.partition(":")[2]: judgment for judgment in judgments}
        values = [judgment.value for judgment in judgments if judgment.value is not None]
        rated.append(
            RatedAction(
                **action.model_dump(),
                index=index,
                score=fmean(values) if values and len(values) == len(judgments) else None,
                criteria={n: by_name[n].value if n in by_name else None for n in CRITERIA},
                reasons={name: judgment.reason or "" for name, judgment in by_name.items()},
                rater=judgments[0].rater if judgments else "none",
            )
        )
    # Without an LLM an answer has no score. It goes after new searches and before repeated ones.
    unknown = -1 if judge.llm else 0.5
    return sorted(rated, key=lambda action: -(unknown if action.score is None else action.score))
