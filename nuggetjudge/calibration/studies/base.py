"""What every study is given and provides."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, TypeVar

from nuggetjudge.calibration.findings import Findings
from nuggetjudge.calibration.labels.agreement import label_agreement
from nuggetjudge.data.datasets.sets import DataSet, obtain
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.options.calibrate import StudyOptions
from nuggetjudge.records.calibration import Published, RaterAgreement
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.tasks import Usage
from nuggetjudge.stats.resampling import Resampler

T = TypeVar("T")


@dataclass(frozen=True)
class Setup:
    """The options of one `calibrate`."""

    engines: Sequence[Engine] = ()
    options: StudyOptions = field(default_factory=StudyOptions)
    warnings: Warnings = field(default_factory=Warnings)

    @property
    def rubrics(self) -> dict[str, list[str]]:
        """By judge, the files to compare; `default` is the built-in rubric."""
        given = self.options.judge_rubric or {}
        return {
            judge: [str(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
            for judge, paths in given.items()
        }

    @property
    def sample(self) -> int | None:
        return self.options.sample

    @property
    def seed(self) -> int:
        return self.options.seed

    @property
    def cache_root(self) -> Path:
        return cache_root(self.options.cache_dir)

    def obtain(self, data: str | DataSet) -> Path:
        return obtain(data, self.cache_root, self.warnings)

    def sampled(self, units: Sequence[T]) -> list[T]:
        if not self.sample or self.sample >= len(units):
            return list(units)
        self.warnings.add(f"This is a sample of {self.sample:,} out of {len(units):,}.")
        return random.Random(self.seed).sample(list(units), self.sample)


class Study(ABC):
    name: ClassVar[str]
    data: ClassVar[DataSet]
    published: ClassVar[tuple[Published, ...]] = ()
    """Others' figures against the same people."""
    headline: str | None = None
    """The measure whose rankings are shown in full."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.warnings = setup, setup.warnings
        self.judgments: dict[str, Sequence[Judgment]] = {}
        """What to write to the output folder, by file name."""
        self.check()
        self.folder = setup.obtain(self.data)
        topics = self.load()
        groups = topics if isinstance(topics, Mapping) else {"all": sorted(set(topics))}
        self.resampler = Resampler(groups, setup.options.resamples, setup.seed)

    def check(self) -> None:
        """Refuse options that this study cannot follow, before anything is downloaded."""
        if self.setup.options.repeats > 1 or self.setup.options.probes or self.setup.rubrics:
            problem = f"the study {self.name} takes no --repeats, --probes or --judge-rubric"
            raise InputError(problem)

    @abstractmethod
    def load(self) -> Iterable[str] | Mapping[str, Sequence[str]]:
        """Read `self.folder`, and return the topics to resample, in groups if there are any."""

    @abstractmethod
    def estimate(self, engine: Engine) -> Usage: ...

    @abstractmethod
    def evaluate(self, engine: Engine) -> RaterAgreement | Sequence[RaterAgreement]:
        """The engine's agreement with people, or one for each rubric that it is asked under."""

    @abstractmethod
    def baselines(self) -> dict[str, RaterAgreement]: ...

    def result(self, rater: str, **fields: object) -> RaterAgreement:
        """A rater's result. Without `labels` or `measures`, those are empty."""
        empty = {"labels": label_agreement([], self.resampler)[0], "measures": {}}
        return RaterAgreement.model_validate({"rater": rater} | empty | fields)

    def run(self, dry_run: bool = False) -> Findings:
        engines = self.setup.engines
        if dry_run:
            usage = sum(map(self.estimate, engines), Usage())
            return Findings(
                [self.result(engines[0].name)], {}, self.headline, self.published, usage
            )
        raters: list[RaterAgreement] = []
        for found in map(self.evaluate, engines):
            raters += [found] if isinstance(found, RaterAgreement) else found
        usage = sum((engine.usage for engine in engines), Usage())
        baselines = self.baselines()
        return Findings(raters, baselines, self.headline, self.published, usage, self.judgments)
