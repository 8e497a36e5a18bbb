"""Several people's labels of the same items: how they count, and how far they agree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from nuggetjudge.calibration.labels.agreement import label_agreement
from nuggetjudge.calibration.labels.label_set import LabelSet
from nuggetjudge.calibration.labels.pairing import Pair, pair_up, texts_differ
from nuggetjudge.records.base import digest
from nuggetjudge.records.calibration import LabelAgreement
from nuggetjudge.records.errors import InputError, Warnings, count
from nuggetjudge.records.judgment import RULE, Judgment, Key
from nuggetjudge.records.labelling import RaterPair
from nuggetjudge.stats.resampling import Resampler


def add_saved_labels(
    labels: LabelSet, saved: Sequence[Judgment], other: LabelSet, warnings: Warnings
) -> None:
    """An item counts once, by a rater drawn at random: a vote would flatter the judge."""
    current = [j for j in saved if _still_holds(j, other.judgments.get(j.key, j))]
    if saved and not current and all(j.value is None for j in labels.judgments.values()):
        problem = "every text has changed since it was labelled"
        raise InputError(problem, where=labels.name, fix="Label the present ones")
    if changed := len(saved) - len(current):
        warnings.add(f"{count(changed, 'label')} left out: the texts have changed since.")
    for judgment in current:
        if judgment.key not in labels.votes:
            earlier = labels.judgments.get(judgment.key)
            usable = earlier and earlier.value is not None and not texts_differ(earlier, judgment)
            labels.votes[judgment.key] = {earlier.rater: earlier} if earlier and usable else {}
        labels.votes[judgment.key][judgment.rater] = judgment
    for key, votes in labels.votes.items():
        labels.judgments[key] = votes[min((digest([key, rater]), rater) for rater in votes)[1]]


def _still_holds(label: Judgment, present: Judgment) -> bool:
    """The page shows nothing that a rule decides, so such an answer has been dropped since."""
    return present.rater != RULE and not texts_differ(label, present)


def by_rater(judgments: Iterable[Judgment]) -> dict[str, dict[Key, Judgment]]:
    raters: dict[str, dict[Key, Judgment]] = defaultdict(dict)
    for judgment in judgments:
        raters[judgment.rater][judgment.key] = judgment
    return dict(sorted(raters.items()))


def rater_pairs(
    raters: Mapping[str, Mapping[Key, Judgment]], resamples: int = 1000, seed: int = 0
) -> tuple[RaterPair, ...]:
    found = []
    for (first, ours), (second, theirs) in combinations(raters.items(), 2):
        shared = [Pair(j, theirs[key]) for key, j in ours.items() if key in theirs]
        shared = [pair for pair in shared if not texts_differ(pair.human, pair.judged)]
        for judge in sorted({pair.human.judge for pair in shared}):
            labels = _agreement([p for p in shared if p.human.judge == judge], resamples, seed)
            found.append(RaterPair(judge=judge, first=first, second=second, labels=labels))
    return tuple(found)


def _agreement(pairs: Sequence[Pair], resamples: int, seed: int) -> LabelAgreement:
    topics = sorted({pair.human.topic for pair in pairs})
    return label_agreement(pairs, Resampler({"all": topics}, resamples, seed))[0]


def agreement_sentence(first: str, second: str, labels: LabelAgreement) -> str:
    kappa = labels.kappa
    figure = f"undefined, as {kappa.reason}" if kappa.value is None else f"{kappa.value:.3f}"
    interval = "" if kappa.low is None else f" [{kappa.low:.2f}, {kappa.high:.2f}]"
    return (
        f"{first} and {second} agree on {labels.agreement.value:.0%} of "
        f"{count(labels.n, 'label')}: kappa {figure}{interval}."
    )


def pair_sentences(pairs: Iterable[RaterPair]) -> list[str]:
    return [f"{p.judge}: {agreement_sentence(p.first, p.second, p.labels)}" for p in pairs]


def rater_sentences(human: LabelSet, judged: LabelSet, resamples: int, seed: int) -> list[str]:
    raters = by_rater(vote for votes in human.votes.values() for vote in votes.values())
    if len(raters) < 2:
        return []
    lines = pair_sentences(rater_pairs(raters, resamples, seed))
    if lines:
        lines.append("Above, an item with several raters counts once, by one drawn at random.")
    for name, votes in raters.items():
        if pairs := [*pair_up(LabelSet(name, votes, judges=human.judges), judged).values()]:
            lines.append(agreement_sentence(name, "the judge", _agreement(pairs, resamples, seed)))
    return lines
