"""Studies of a whole procedure, where people's labels and the judge's are not of the same items."""

from nuggetjudge.calibration.whole.base import Setting, WholeStudy
from nuggetjudge.calibration.whole.credibility import ExpertQACredibility, LinCredibility
from nuggetjudge.calibration.whole.crowd import CrowdStudy
from nuggetjudge.calibration.whole.extraction import ExtractionStudy
from nuggetjudge.records.calibration import Calibration
from nuggetjudge.records.tasks import Usage

WHOLE_STUDIES: dict[str, type[WholeStudy]] = {
    "trec-rag-2024-extraction": ExtractionStudy,
    "credibility-expertqa": ExpertQACredibility,
    "credibility-lin": LinCredibility,
    "crowd-rag-2025": CrowdStudy,
}


def run_whole_study(name: str, setting: Setting, dry_run: bool) -> Calibration:
    study = WHOLE_STUDIES[name](setting)
    if dry_run:
        found = [study.rater(setting.engines[0].name)]
        usage = sum(map(study.estimate, setting.engines), Usage())
    else:
        found = [study.evaluate(engine) for engine in setting.engines]
        usage = sum((engine.usage for engine in setting.engines), Usage())
    return Calibration(
        **dict(found[0]),
        study=name,
        headline=study.headline,
        others=tuple(found[1:]),
        baselines={} if dry_run else study.baselines(),
        published=study.published,
        resamples=setting.resamples,
        seed=setting.seed,
        usage=usage,
        warnings=tuple(setting.warnings),
    )
