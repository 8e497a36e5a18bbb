"""Several people's labels of the same items: how they count, and how far they agree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from nuggetjudge.calibration.agreement import Resampler
from nuggetjudge.calibration.pairing import Pair, pair_up, texts_differ
from nuggetjudge.calibration.sides import Side
from nuggetjudge.records.base import digest
from nuggetjudge.records.calibration import LabelAgreement
from nuggetjudge.records.errors import InputError, Warnings, count
from nuggetjudge.records.judgment import RULE, Judgment, Key
from nuggetjudge.records.labelling import RaterPair


def add_saved_labels(
    side: Side, saved: Sequence[Judgment], other: Side, warnings: Warnings
) -> None:
    """An item counts once, by a rater drawn at random: a vote would flatter the judge."""
    current = [j for j in saved if _still_holds(j, other.judgments.get(j.key, j))]
    if saved and not current and all(j.value is None for j in side.judgments.values()):
        problem = "every text has changed since it was labelled"
        raise InputError(problem, where=side.name, fix="Label the present ones")
    if changed := len(saved) - len(current):
        warnings.add(f"{count(changed, 'label')} left out: the texts have changed since.")
    for judgment in current:
        if judgment.key not in side.votes:
            given = side.judgments.get(judgment.key)
            usable = given and given.value is not None and not texts_differ(given, judgment)
            side.votes[judgment.key] = {given.rater: given} if given and usable else {}
        side.votes[judgment.key][judgment.rater] = judgment
    for key, votes in side.votes.items():
        side.judgments[key] = votes[min((digest([key, rater]), rater) for rater in votes)[1]]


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
    return Resampler({"all": topics}, resamples, seed).labels(pairs)[0]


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


def raters_reading(human: Side, judged: Side, resamples: int, seed: int) -> list[str]:
    raters = by_rater(vote for votes in human.votes.values() for vote in votes.values())
    if len(raters) < 2:
        return []
    lines = pair_sentences(rater_pairs(raters, resamples, seed))
    if lines:
        lines.append("Above, an item with several raters counts once, by one drawn at random.")
    for name, own in raters.items():
        if pairs := [*pair_up(Side(name, own), judged).values()]:
            lines.append(agreement_sentence(name, "the judge", _agreement(pairs, resamples, seed)))
    return lines
