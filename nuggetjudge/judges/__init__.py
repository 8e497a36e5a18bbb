"""Judges turn answers into tasks, and judgments into scores. One a file."""

from nuggetjudge.judges.base import Judge
from nuggetjudge.judges.credibility.judge import CredibilityJudge
from nuggetjudge.judges.criteria import CriteriaJudge
from nuggetjudge.judges.critic import CriticJudge
from nuggetjudge.judges.links import LinkJudge
from nuggetjudge.judges.nuggets import NuggetJudge
from nuggetjudge.judges.process.judge import ProcessJudge
from nuggetjudge.judges.relevance import RelevanceJudge
from nuggetjudge.judges.retrieval import RetrievalJudge
from nuggetjudge.judges.retrieved import RetrievedJudge
from nuggetjudge.judges.set_answer import SetAnswerJudge
from nuggetjudge.judges.support import SupportJudge
from nuggetjudge.records.errors import InputError

JUDGES: dict[str, type[Judge]] = {
    judge.name: judge
    for judge in (
        NuggetJudge,
        CriteriaJudge,
        SetAnswerJudge,
        SupportJudge,
        CredibilityJudge,
        LinkJudge,
        RetrievedJudge,
        CriticJudge,
        ProcessJudge,
        RetrievalJudge,
        RelevanceJudge,
    )
}
"""In order of precedence: the first that runs ranks the leaderboard."""


def judge_named(name: str) -> type[Judge]:
    if name not in JUDGES:
        raise InputError(f"there is no judge '{name}'", fix=f"Choose from {', '.join(JUDGES)}")
    return JUDGES[name]
