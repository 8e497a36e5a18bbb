"""`rank_actions`: the process critic for best-of-N."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, Unpack

from nuggetjudge.critique.given import as_action, as_steps
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.options import EngineOptions
from nuggetjudge.judges import asking
from nuggetjudge.judges.base import Case
from nuggetjudge.judges.critic import CRITERIA, CriticJudge, History
from nuggetjudge.records.errors import InputError, Warnings, log
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.trajectory import Action, RatedAction
from nuggetjudge.scoring.ask import Work, drive
from nuggetjudge.scoring.calling import command
from nuggetjudge.scoring.plan import load_judges

_NOBODY = Answer(run="", topic="")


@command("rank_actions")
def rank_actions(
    question: str,
    history: Iterable[Mapping[str, Any]],
    candidates: Iterable[str | Mapping[str, Any]],
    /,
    *,
    model: str | None = None,
    judge_rubric: Mapping[str, Path | str] | None = None,
    **options: Unpack[EngineOptions],
) -> list[RatedAction]:
    """Order an agent's possible next actions, best first. Equals keep their order.

    `history` holds `{"query": ..., "results": [...]}` for each search so far. A candidate is a
    query, `{"query": ...}` or `{"answer": ...}`. Without an LLM only redundancy is judged.
    """
    if not (isinstance(question, str) and question.strip()):
        raise InputError("expected the question as text", where="question")
    if isinstance(candidates, str | Mapping):
        raise InputError("expected a list", where="candidates")
    engine, known = make_engine(model, options), History()
    for step in as_steps(history):
        known.add(step)
    actions = [as_action(own, f"candidates[{n}]") for n, own in enumerate(candidates)]
    [ranked] = drive([ranking(critic(judge_rubric, engine.llm), question, known, actions)], engine)
    if failed := [own for own in ranked if own.score is None and engine.llm]:
        log.warning("The critic failed on %d actions: %s", len(failed), failed[0].reasons)
    return ranked


def critic(rubric_files: Mapping[str, Path | str] | None, llm: bool) -> CriticJudge:
    judges = load_judges(rubric_files or {}, Warnings(), llm)
    return next(judge for judge in judges if isinstance(judge, CriticJudge))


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
    outcomes = iter((yield [task for own in batches for task, _ in own]))
    rated = []
    for index, (action, cases, own) in enumerate(zip(actions, checks, batches, strict=True)):
        judgments = asking.settled(cases, own, [next(outcomes) for _ in own])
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
    return sorted(rated, key=lambda own: -(unknown if own.score is None else own.score))
