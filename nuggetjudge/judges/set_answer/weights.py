"""The fitted weights of the grader's logistic models. `scripts/fit_set_answers.py` writes them."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from nuggetjudge.records.base import digest

Signs = Mapping[str, float]
Weights = Mapping[str, Signs]
"""By model, the weight of each sign."""


@cache
def _shipped() -> tuple[Weights, dict[str, Weights]]:
    stored = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    folds = stored["folds"]
    return stored["all"], {
        name: fold["weights"] for fold in folds for name in fold["held_out"].split()
    }


def question_id(question: str) -> str:
    return digest(" ".join(question.casefold().split()), 8)


def weights_for(question: str) -> Weights:
    """A question that was used in fitting is graded by weights fitted without it."""
    general, by_question = _shipped()
    return by_question.get(question_id(question), general)


def score(weights: Signs, signs: Signs) -> float:
    return sum(weights.get(name, 0) * value for name, value in signs.items())


def chance(weights: Signs, signs: Signs) -> float:
    return (1 + math.tanh(score(weights, signs) / 2)) / 2


def logit(chance: float) -> float:
    """Within about 5 of 0."""
    return math.log((chance + 0.005) / (1.005 - chance))
