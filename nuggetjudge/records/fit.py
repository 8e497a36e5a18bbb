"""What `fit` learns for an LLM, a panel or a user's engine, and what it reports."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from nuggetjudge.records.base import Record
from nuggetjudge.records.head import Gain, HeadFile
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Usage

FORMAT_VERSION = 2
"""Version 1 holds heads only."""
GRADE = "grade"


class Rule(Record):
    """A weighted mean of a verdict's grades, and the least mean that earns each label."""

    weights: dict[str, float] = {}
    thresholds: dict[str, float] = {}
    """Without any, the engine's labels stand."""
    held_out: tuple[str, ...] = ()
    """The topics that were kept out of its fitting, and on which it is used."""

    def label(self, grades: Mapping[str, float], label: str, rubric: Rubric) -> str:
        """The new label of a verdict that has `label`."""
        weights = {name: weight for name, weight in self.weights.items() if name in grades}
        if not self.thresholds or not sum(weights.values()):
            return label
        mean = sum(weight * grades[name] for name, weight in weights.items()) / sum(
            weights.values()
        )
        credits = rubric.credits
        earned = [name for name in credits if mean >= self.thresholds.get(name, float("inf"))]
        best = earned[-1] if earned else rubric.scale[0].name
        return label if credits[label] == credits[best] else best


class FittedRules(Record):
    """One rubric's rules. The first saw every topic, and each further one all but a few."""

    fitted_to: dict[str, str]
    rules: Annotated[tuple[Rule, ...], Field(min_length=1)]

    def for_topic(self, topic: str) -> Rule:
        return next((rule for rule in self.rules if topic in rule.held_out), self.rules[0])


class FitFile(HeadFile):
    """The file that `--head` names."""

    thresholds: dict[str, FittedRules] = {}


class Fit(Gain):
    """One judge's result."""

    recommended: bool
    """Whether the gain on held-out topics is clear: its 95% interval lies above 0."""
    weights: dict[str, float] = {}
    thresholds: dict[str, float] = {}
    examples: int = 0
    usage: Usage = Usage()
    """Of the whole fitting, all judges together."""
