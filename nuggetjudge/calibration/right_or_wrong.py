"""Set answers as one verdict an answer, for studies in which people gave no more than that."""

from collections.abc import Iterable

from nuggetjudge.calibration.sides import Side
from nuggetjudge.judges.base import Case, Rounds
from nuggetjudge.judges.set_answer import FOUND, MISSING
from nuggetjudge.judges.short_answer import string_scores
from nuggetjudge.records.judgment import Judgment


def as_one_verdict(rounds: Rounds, case: Case) -> Rounds:
    """Right means the gold found and nothing extra, as in the measure `accuracy`."""
    judgments = yield from rounds
    verdict = judgments[0]
    if verdict.value and len(judgments) > 1:
        reason = f"it also answers {judgments[-1].claim}"
        verdict = verdict.labelled(MISSING, 0.0, verdict.rater, reason=reason)
    return [verdict.model_copy(update=case.judgment.model_dump(include={"item", "content_hash"}))]


def exact_match(cases: Iterable[Case]) -> Side:
    def verdict(case: Case) -> Judgment:
        value = string_scores(case.text or "", case.gold.parts[0] if case.gold else ())[
            "exact_match"
        ]
        return case.judgment.labelled(FOUND if value else MISSING, value, "exact match")

    return Side("exact match").add(map(verdict, cases))
