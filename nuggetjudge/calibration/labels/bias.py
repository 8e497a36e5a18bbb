"""The ways in which a judge errs more in one direction than the other."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from nuggetjudge.calibration.labels.label_set import Judges
from nuggetjudge.calibration.labels.pairing import Cells, Pair
from nuggetjudge.judges.base import Case
from nuggetjudge.records.calibration import Statistic
from nuggetjudge.records.judgment import RULE, Judgment, Key
from nuggetjudge.stats.resampling import Replicates, Resampler, ratio

_UNBOUNDED = (-math.inf, math.inf)


def answer_lengths(cases: Mapping[Key, Case], judges: Judges) -> Cells:
    """Words in each answer, as far as its cases show it."""
    pieces: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for (name, run, topic, _), case in cases.items():
        if not judges[name].display.explains:  # Its texts are what was retrieved.
            piece = case.text if judges[name].answer_is == "text" else case.judgment.claim
            pieces[run or "", topic][name].add(piece or "")
    return {
        answer: max(sum(len(piece.split()) for piece in texts) for texts in by_judge.values())
        for answer, by_judge in pieces.items()
    }


def label_bias(
    pairs: Collection[Pair], judges: Judges, resampler: Resampler
) -> dict[str, Statistic]:
    # A preference's credit is that of the first run by name, so leniency means nothing there.
    if not pairs or any(pair.human.other_run or pair.judged.other_run for pair in pairs):
        return {}
    credits = [(p.human.topic, p.human.value or 0, p.judged.value or 0) for p in pairs]
    gaps = [(topic, judged - human) for topic, human, judged in credits]
    found = {"leniency": resampler.mean(gaps, _UNBOUNDED).statistic()}
    if all(p.human.judge in judges and judges[p.human.judge].itemwise for p in pairs):
        partial = [(topic, (0 < judged < 1) - (0 < human < 1)) for topic, human, judged in credits]
        found["partial_overuse"] = resampler.mean(partial, (-1, 1)).statistic()
    return found


def length_bias(human: Cells, judged: Cells, lengths: Cells, resampler: Resampler) -> Statistic:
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
    slope = ratio(resampler.total(products), resampler.total(squares))
    reason = "no topic has answers of known and different lengths"
    return Replicates(slope, len(by_topic), reason, _UNBOUNDED).statistic()


def self_agreement(judgments: Sequence[Judgment], resampler: Resampler) -> Statistic:
    """How often two askings of one item give the same label."""
    labels = defaultdict(list)
    for judgment in judgments:
        if judgment.label and judgment.rater != RULE:
            labels[judgment.key].append(judgment.label)
    same = [(key[2], a == b) for key, asked in labels.items() for a, b in combinations(asked, 2)]
    return resampler.mean(same).statistic()
