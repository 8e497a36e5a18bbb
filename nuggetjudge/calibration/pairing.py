"""Put two sides' judgments of the same items together, and score both on those alone."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from nuggetjudge.calibration.sides import Side
from nuggetjudge.data.references.qrels import RELEVANCE
from nuggetjudge.judges import JUDGES
from nuggetjudge.records.judgment import RULE, Judgment, Key

Cells = dict[str, dict[tuple[str, str], float]]
"""Scores by measure, then by run and topic."""


@dataclass(frozen=True)
class Pair:
    human: Judgment
    judged: Judgment


def is_bookkeeping(judgment: Judgment) -> bool:
    """A zero that nobody read anything for, such as a skipped topic's. Agreeing on it is free."""
    return judgment.rater == RULE and judgment.content_hash is None


def texts_differ(human: Judgment, judged: Judgment) -> bool:
    return None not in (hashes := {human.content_hash, judged.content_hash}) and len(hashes) > 1


def pair_up(human: Side, judged: Side, binary: bool = False) -> dict[Key, Pair]:
    """The items that both sides labelled, with the judge's labels on people's scale."""
    credits: dict[str, dict[str | None, float]] = defaultdict(dict)
    for name in JUDGES.keys() & {key[0] for key in human.judgments}:
        credits[name].update(JUDGES[name]().rubric.credits)
    for judgment in human.judgments.values():
        if judgment.value is not None:
            credits[judgment.judge][judgment.label] = judgment.value
    pairs = {}
    for key, own in sorted(human.judgments.items(), key=lambda entry: str(entry[0])):
        other = judged.judgments.get(key)
        if own.value is None or other is None or other.value is None:
            continue
        if is_bookkeeping(own) or texts_differ(own, other):
            continue
        scale, value = credits[own.judge], other.value
        if own.judge == RELEVANCE:
            own, other = _by_grade(own), _by_grade(other)
        elif binary and 0 < value < 1:
            other = other.labelled("none", 0.0, other.rater)
        elif own.judge in JUDGES and other.label not in scale:
            nearest = min(scale, key=lambda label: abs(scale[label] - value))
            other = other.model_copy(update={"label": nearest})
        pairs[key] = Pair(own, other)
    return pairs


def _by_grade(judgment: Judgment) -> Judgment:
    """Qrels have grades and no credits, so both sides are put in grades."""
    label = judgment.label or ""
    is_grade = label.removeprefix("-").isdecimal()
    return judgment.model_copy(update={"value": float(label)}) if is_grade else judgment


def shared_scores(human: Side, judged: Side, pairs: dict[Key, Pair]) -> tuple[Cells, Cells]:
    """Each side's scores for the answers and items that both have."""
    if human.scores or judged.scores:
        return own_scores(human), own_scores(judged)
    runs = {(key[0], key[1]) for key in pairs}
    topics = {(key[0], key[2]) for key in pairs}
    sides: tuple[list[Judgment], list[Judgment]] = ([], [])
    for key, either in (human.judgments | judged.judgments).items():
        if key[:2] not in runs or (key[0], key[2]) not in topics:
            continue
        if pair := pairs.get(key):
            # A table of labels says nothing of a nugget's weight or a citation's place.
            shape = either if "weight" in either.model_fields_set else pair.human
            both = [shape.model_copy(update={"value": j.value}) for j in (pair.human, pair.judged)]
        elif is_bookkeeping(either) and _agreed(key, human, judged):
            both = [either, either]
        else:
            both = [either.unjudged("unavailable", "", flags=())] * 2
        for side, judgment in zip(sides, both, strict=True):
            side.append(judgment)
    # Where each rater lists its own items, a score needs all of them.
    answers = {key[:3] for key in pairs if key[0] in JUDGES and not JUDGES[key[0]].itemwise}
    for side, own in zip(sides, (human, judged), strict=True):
        side[:] = [judgment for judgment in side if judgment.key[:3] not in answers]
        side += [judgment for key, judgment in own.judgments.items() if key[:3] in answers]
    return _measured(sides[0]), _measured(sides[1])


def _agreed(key: Key, human: Side, judged: Side) -> bool:
    """A zero by rule holds for both sides, unless one of them saw an answer there."""
    others = (side.judgments.get(key) for side in (human, judged))
    return all(other is None or is_bookkeeping(other) for other in others)


def own_scores(side: Side) -> Cells:
    cells = _measured(side.judgments.values())
    for row in side.scores:
        cells[row.measure][row.run, row.topic] = row.value
    return cells


def _measured(judgments: Iterable[Judgment]) -> Cells:
    answers = defaultdict(list)
    for judgment in judgments:
        if judgment.run is not None and judgment.judge in JUDGES:
            answers[judgment.judge, judgment.run, judgment.topic].append(judgment)
    judges = {name: kind() for name, kind in JUDGES.items()}
    cells: Cells = defaultdict(dict)
    for (name, run, topic), own in answers.items():
        for measure, value in judges[name].measure(own).items():
            if value is not None:
                cells[measure][run, topic] = value
    return cells
