"""The ways in which a judge errs more to one side than the other."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from nuggetjudge.calibration.agreement import Resampler
from nuggetjudge.calibration.pairing import Pair
from nuggetjudge.calibration.resampling import Replicates, ratio
from nuggetjudge.judges import JUDGES
from nuggetjudge.judges.base import Case
from nuggetjudge.records.calibration import Statistic
from nuggetjudge.records.judgment import RULE, Judgment, Key

Lengths = dict[tuple[str, str], float]


def answer_lengths(cases: Mapping[Key, Case]) -> Lengths:
    """Words in each answer, as far as its cases show it."""
    pieces: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for (name, run, topic, _), case in cases.items():
        piece = case.text if JUDGES[name].answer_is == "text" else case.judgment.claim
        pieces[run or "", topic][name].add(piece or "")
    return {
        answer: max(sum(len(piece.split()) for piece in own) for own in by_judge.values())
        for answer, by_judge in pieces.items()
    }


def label_bias(pairs: Collection[Pair], resampler: Resampler) -> dict[str, Statistic]:
    def mean(values: Sequence[float], bound: float = 1) -> Statistic:
        return _mean(
            [(p.human.topic, v) for p, v in zip(pairs, values, strict=True)], resampler, bound
        )

    gaps = [(pair.judged.value or 0) - (pair.human.value or 0) for pair in pairs]
    found = {"leniency": mean(gaps, math.inf)}
    if all(p.human.judge in JUDGES and JUDGES[p.human.judge].itemwise for p in pairs):
        human = [float(0 < (pair.human.value or 0) < 1) for pair in pairs]
        judged = [float(0 < (pair.judged.value or 0) < 1) for pair in pairs]
        found["partial_overuse"] = mean([b - a for a, b in zip(human, judged, strict=True)])
    return found


def length_bias(
    human: Mapping[tuple[str, str], float],
    judged: Mapping[tuple[str, str], float],
    lengths: Lengths,
    resampler: Resampler,
) -> Statistic:
    """What the judge's score gains on people's for twice the length, within topics."""
    by_topic = defaultdict(list)
    for cell in sorted(human.keys() & judged.keys()):
        if lengths.get(cell) and cell[1] in resampler.columns:
            by_topic[cell[1]].append((math.log2(lengths[cell]), judged[cell] - human[cell]))
    products, squares = [], []
    for topic, points in by_topic.items():
        centre = fmean(length for length, _ in points)
        products += [(topic, (length - centre) * gap) for length, gap in points]
        squares += [(topic, (length - centre) ** 2) for length, _ in points]
    slope = ratio(resampler.by_topic(products), resampler.by_topic(squares))
    reason = "no topic has answers of known and different lengths"
    return Replicates(slope, len(by_topic), reason, (-math.inf, math.inf)).statistic()


def self_agreement(judgments: Sequence[Judgment], resampler: Resampler) -> Statistic:
    """How often two askings of one item give the same label."""
    labels = defaultdict(list)
    for judgment in judgments:
        if judgment.label and judgment.rater != RULE:
            labels[judgment.key].append(judgment.label)
    same = [(key[2], float(a == b)) for key, own in labels.items() for a, b in combinations(own, 2)]
    return _mean(same, resampler, 1)


def _mean(values: Sequence[tuple[str, float]], resampler: Resampler, bound: float) -> Statistic:
    means = ratio(resampler.by_topic(values), resampler.by_topic((t, 1) for t, _ in values))
    topics = len({topic for topic, _ in values})
    return Replicates(means, topics, "no item has both labels", (-bound, bound)).statistic()
