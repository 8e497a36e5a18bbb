"""What a study or a comparison of files finds, and the `Calibration` that is made of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from nuggetjudge.records.calibration import Calibration, Published, RaterAgreement
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.tasks import Usage


@dataclass(frozen=True)
class Findings:
    raters: Sequence[RaterAgreement]
    baselines: Mapping[str, RaterAgreement] = field(default_factory=dict)
    headline: str | None = None
    published: Sequence[Published] = ()
    usage: Usage = field(default_factory=Usage)
    judgments: Mapping[str, Sequence[Judgment]] = field(default_factory=dict)
    """By the name of the file that they are written to."""

    def calibration(
        self, study: str | None, resamples: int, seed: int, warnings: Iterable[str]
    ) -> Calibration:
        return Calibration(
            **dict(self.raters[0]),
            study=study,
            headline=self.headline,
            others=tuple(self.raters[1:]),
            baselines=dict(self.baselines),
            published=tuple(self.published),
            resamples=resamples,
            seed=seed,
            usage=self.usage,
            warnings=tuple(warnings),
        )
