"""A head: multinomial logistic regression from an engine's measurements to people's labels."""

import math
from collections.abc import Mapping
from typing import Self

from pydantic import model_validator

from nuggetjudge.records.base import Record
from nuggetjudge.records.calibration import Statistic

FORMAT_VERSION = 1
CREDITS = (0.0, 0.5, 1.0)
"""What a head's three outputs stand for."""
Triple = tuple[float, float, float]


class Head(Record):
    bias: Triple
    weights: dict[str, Triple]
    held_out: tuple[str, ...] = ()
    """The topics that were kept out of its fitting, and on which it is used."""

    def probabilities(self, features: Mapping[str, float]) -> list[float]:
        scores = [
            bias + sum(weights[i] * features.get(name, 0) for name, weights in self.weights.items())
            for i, bias in enumerate(self.bias)
        ]
        odds = [math.exp(score - max(scores)) for score in scores]
        return [value / sum(odds) for value in odds]


class Gain(Record):
    """Kappa with people, on topics that the head had not seen."""

    labels: int
    topics: int
    before: Statistic
    after: Statistic
    gain: Statistic


class Heads(Record):
    """One rubric's heads. The first saw every topic, and each further one all but a few."""

    fitted_to: dict[str, str]
    """The signature of the engine whose measurements it weighs."""
    heads: tuple[Head, ...]

    @model_validator(mode="after")
    def _has_a_head(self) -> Self:
        if not self.heads:
            raise ValueError("there is no head")
        return self

    def for_topic(self, topic: str) -> Head:
        return next((head for head in self.heads if topic in head.held_out), self.heads[0])


class HeadFile(Record):
    format_version: int = FORMAT_VERSION
    rubrics: dict[str, Heads]
