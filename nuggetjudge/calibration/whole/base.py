"""What every study of a whole procedure is given, and provides."""

import random
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, TypeVar

from nuggetjudge.calibration.agreement import Resampler
from nuggetjudge.calibration.resampling import Replicates, ratio
from nuggetjudge.data.datasets.sets import obtain
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.options import EngineOptions
from nuggetjudge.records.calibration import Published, RaterAgreement
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.tasks import Usage

T = TypeVar("T")


@dataclass(frozen=True)
class Setting:
    engines: Sequence[Engine]
    options: EngineOptions
    sample: int | None
    resamples: int
    seed: int
    warnings: Warnings

    @property
    def root(self) -> Path:
        return cache_root(self.options.get("cache_dir"))

    def data(self, name: str) -> Path:
        return obtain(name, self.root, self.warnings)

    def sampled(self, units: Sequence[T]) -> list[T]:
        if not self.sample or self.sample >= len(units):
            return list(units)
        self.warnings.add(f"This is a sample of {self.sample:,} out of {len(units):,}.")
        return random.Random(self.seed).sample(list(units), self.sample)


class WholeStudy(ABC):
    headline: ClassVar[str | None] = None
    published: ClassVar[tuple[Published, ...]] = ()

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        topics = sorted(set(self.load()))
        self.resampler = Resampler({"all": topics}, setting.resamples, setting.seed)

    @abstractmethod
    def load(self) -> Iterable[str]:
        """Read the data, and name its topics."""

    @abstractmethod
    def estimate(self, engine: Engine) -> Usage: ...

    @abstractmethod
    def evaluate(self, engine: Engine) -> RaterAgreement: ...

    @abstractmethod
    def baselines(self) -> dict[str, RaterAgreement]: ...

    def rater(self, name: str, **found: object) -> RaterAgreement:
        nothing = {"labels": self.resampler.labels([])[0], "measures": {}}
        return RaterAgreement.model_validate({"rater": name} | nothing | found)

    def share(self, values: Collection[tuple[str, float]]) -> Replicates:
        """The mean of (topic, value) pairs."""
        sizes = self.resampler.by_topic((topic, 1) for topic, _ in values)
        means = ratio(self.resampler.by_topic(values), sizes)
        return Replicates(means, len({topic for topic, _ in values}), "nothing was judged", (0, 1))
