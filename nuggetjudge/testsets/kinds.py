"""The kinds of question: what the writer is told and shown, and what must come back."""

from collections.abc import Mapping
from dataclasses import dataclass

from nuggetjudge.records.testset import Kind


@dataclass(frozen=True)
class Recipe:
    rubric: str
    share: float
    """Of the default mix."""
    related: int
    """How many related passages the writer sees besides the seed."""
    fewest: int
    most: int
    """Parts of the answer."""
    answer_type: str | None
    """In the gold file. A long answer has nuggets instead."""


RECIPES: dict[Kind, Recipe] = {
    "fact": Recipe("question_fact", 0.35, 0, 1, 1, "Single Answer"),
    "multi_hop": Recipe("question_multi_hop", 0.2, 3, 1, 1, "Single Answer"),
    "set": Recipe("question_set", 0.15, 2, 2, 12, "Set Answer"),
    "long_form": Recipe("question_long_form", 0.15, 2, 3, 10, None),
    "unanswerable": Recipe("question_unanswerable", 0.15, 1, 0, 0, "Unanswerable"),
}


def quotas(number: int, mix: Mapping[Kind, float] | None) -> dict[Kind, int]:
    """Share out the number by the largest remainders."""
    weights = mix or {kind: recipe.share for kind, recipe in RECIPES.items()}
    exact = {kind: number * weight / sum(weights.values()) for kind, weight in weights.items()}
    shares = {kind: int(value) for kind, value in exact.items()}
    for kind in sorted(exact, key=lambda k: shares[k] - exact[k])[: number - sum(shares.values())]:
        shares[kind] += 1
    return {kind: shares[kind] for kind in RECIPES if shares.get(kind)}
