"""The content of `calibration.json`."""

from nuggetjudge.records.base import Record
from nuggetjudge.records.judgment import Status
from nuggetjudge.records.tasks import Usage

FORMAT_VERSION = 1


class Statistic(Record):
    value: float | None
    low: float | None = None
    high: float | None = None
    """With `low`, a 95% interval."""
    reason: str | None = None
    """Why the value or its interval is undefined."""


class LabelAgreement(Record):
    n: int
    agreement: Statistic
    kappa: Statistic
    kappa_weighted: Statistic
    alpha: Statistic
    alpha_ordinal: Statistic
    balanced_accuracy: Statistic | None = None
    """The mean of the recalls of the highest label and of all other labels together."""
    confusion: dict[str, dict[str, int]]
    """Counts by the human label, then the judge's."""


class RankAgreement(Record):
    runs: int
    topics: int
    tau_run: Statistic
    tau_topic: Statistic
    tau_pooled: Statistic
    spearman: Statistic
    tau_top: Statistic
    significance_agreement: Statistic
    resolution: Statistic
    """The gap in the judge's scores from which people order two runs alike 19 times in 20."""
    human_self: Statistic
    """The human ranking against itself on resampled topics: the median, and the middle 95%."""
    scores: dict[str, tuple[float, float]]
    """Each run's mean by people and by the judge."""
    groups: dict[str, "RankAgreement"] = {}
    """Where runs can be ranked only within groups; the figures above are then their means."""


class ProbeResult(Record):
    n: int
    any_credit: Statistic
    full_credit: Statistic


class Disagreement(Record):
    run: str | None
    topic: str
    item: str
    human: str
    judged: str
    claim: str | None
    text: str | None
    evidence: str | None
    reason: str | None


class Difference(Record):
    """A rater's statistics minus another's, on the items that both labelled."""

    against: str
    statistics: dict[str, Statistic]


class Published(Record):
    judge: str
    figures: dict[str, float]
    source: str
    differs: str | None = None
    """How its data differ from the study's."""


class CascadePoint(Record):
    threshold: float
    share_sent: float
    kappa: Statistic


class RaterAgreement(Record):
    rater: str
    signature: str | None = None
    counts: dict[Status, int] = {}
    labels: LabelAgreement
    measures: dict[str, RankAgreement]
    by_judge: dict[str, LabelAgreement] = {}
    by_group: dict[str, LabelAgreement] = {}
    """By the groups of a study, such as its languages."""
    bias: dict[str, Statistic] = {}
    probes: dict[str, ProbeResult] = {}
    cascade: tuple[CascadePoint, ...] = ()
    """Agreement if the local judge sent this rater only what it is unsure of."""
    differences: tuple[Difference, ...] = ()
    disagreements: tuple[Disagreement, ...] = ()
    figures: dict[str, Statistic] = {}
    """What only some studies measure."""
    reading: tuple[str, ...] = ()


class Calibration(RaterAgreement):
    """How far a judge agrees with people. The first rater stands at the top, others in `others`."""

    format_version: int = FORMAT_VERSION
    study: str | None = None
    headline: str | None = None
    """The measure that the reading is about."""
    others: tuple[RaterAgreement, ...] = ()
    baselines: dict[str, RaterAgreement] = {}
    published: tuple[Published, ...] = ()
    resamples: int
    seed: int
    usage: Usage = Usage()
    warnings: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        """False if judgments failed or the budget ran out, so that running again will help."""
        return not any(rater.counts.get("failed") for rater in (self, *self.others))


class StoredCalibration(Record):
    """What `score` shows of an earlier study of the same model and rubric."""

    format_version: int = FORMAT_VERSION
    study: str
    n: int
    kappa: Statistic
    measure: str | None
    tau_run: Statistic | None
    pearson: Statistic | None = None
    """Of a study of preferences, which has no kappa: differences in score against people's."""
