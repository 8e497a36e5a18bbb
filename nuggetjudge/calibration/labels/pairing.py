"""Pair two raters' judgments of the same items, and score both on those alone."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from nuggetjudge.calibration.labels.label_set import Judges, LabelSet
from nuggetjudge.records.judgment import RULE, Judgment, Key

Cells = dict[tuple[str, str], float]
"""One measure's scores, by run and topic."""
ScoreTable = dict[str, Cells]
"""By measure."""


@dataclass(frozen=True)
class Pair:
    human: Judgment
    judged: Judgment


def is_bookkeeping(judgment: Judgment) -> bool:
    """A zero that nobody read anything for, such as a skipped topic's. Agreeing on it is free."""
    return judgment.rater == RULE and judgment.content_hash is None


def texts_differ(human: Judgment, judged: Judgment) -> bool:
    return None not in (hashes := {human.content_hash, judged.content_hash}) and len(hashes) > 1


def pair_up(human: LabelSet, judged: LabelSet, binary: bool = False) -> dict[Key, Pair]:
    """The items that both labelled, with the judge's labels on people's scale.

    With `binary`, people had no label for partial credit, so the judge's counts as the lowest.
    """
    scales: dict[str, dict[str | None, float]] = defaultdict(dict)
    for name in human.judges.keys() & {key[0] for key in human.judgments}:
        scales[name].update(human.judges[name].rubric.credits)
    for judgment in human.judgments.values():
        if judgment.value is not None:
            scales[judgment.judge][judgment.label] = judgment.value
    pairs = {}
    for key, label in sorted(human.judgments.items(), key=lambda entry: str(entry[0])):
        verdict = judged.judgments.get(key)
        if label.value is None or verdict is None or verdict.value is None:
            continue
        if is_bookkeeping(label) or texts_differ(label, verdict):
            continue
        scale, value = scales[label.judge], verdict.value
        if binary and 0 < value < 1:
            verdict = verdict.labelled(_nearest(scale, 0), 0.0, verdict.rater)
        elif _is_grade(label) and _is_grade(verdict):
            label, verdict = _by_grade(label), _by_grade(verdict)
        elif label.judge in human.judges and verdict.label not in scale:
            verdict = verdict.model_copy(update={"label": _nearest(scale, value)})
        pairs[key] = Pair(label, verdict)
    return pairs


def _nearest(scale: dict[str | None, float], credit: float) -> str:
    return min(scale, key=lambda label: abs(scale[label] - credit)) or ""


def _is_grade(judgment: Judgment) -> bool:
    return judgment.run is None and (judgment.label or "").removeprefix("-").isdecimal()


def _by_grade(judgment: Judgment) -> Judgment:
    """Qrels have grades and no credits, so both raters are put in grades."""
    return judgment.model_copy(update={"value": float(judgment.label or 0)})


def paired_scores(
    human: LabelSet, judged: LabelSet, pairs: dict[Key, Pair]
) -> tuple[ScoreTable, ScoreTable]:
    """Each rater's scores for the answers and items that both have."""
    judges = human.judges
    if human.scores or judged.scores:
        return all_scores(human), all_scores(judged, judges)
    runs = {(key[0], key[1]) for key in pairs}
    topics = {(key[0], key[2]) for key in pairs}
    # Where each rater lists items for itself, a score needs all of that rater's.
    listed = {key[:3] for key in pairs if key[0] in judges and not judges[key[0]].itemwise}
    first, second = (
        [judgment for key, judgment in labels.judgments.items() if key[:3] in listed]
        for labels in (human, judged)
    )
    for key, either in (human.judgments | judged.judgments).items():
        if key[:2] not in runs or (key[0], key[2]) not in topics or key[:3] in listed:
            continue
        if pair := pairs.get(key):
            # A table of labels says nothing of a nugget's weight or a citation's place.
            shape = either if "weight" in either.model_fields_set else pair.human
            first.append(_with_verdict(shape, pair.human))
            second.append(_with_verdict(shape, pair.judged))
        else:
            if not _is_zero_for_both(key, human, judged):
                either = either.unjudged("unavailable", "", flags=())
            first.append(either)
            second.append(either)
    return _measured(first, judges), _measured(second, judges)


def _with_verdict(judgment: Judgment, verdict: Judgment) -> Judgment:
    return judgment.model_copy(update={"value": verdict.value, "flags": verdict.flags})


def _is_zero_for_both(key: Key, human: LabelSet, judged: LabelSet) -> bool:
    """A zero by rule holds for both raters, unless one of them saw an answer there."""
    both = (labels.judgments.get(key) for labels in (human, judged))
    return all(judgment is None or is_bookkeeping(judgment) for judgment in both)


def all_scores(labels: LabelSet, judges: Judges | None = None) -> ScoreTable:
    table = _measured(labels.judgments.values(), judges or labels.judges)
    for row in labels.scores:
        table[row.measure][row.run, row.topic] = row.value
    return table


def _measured(judgments: Iterable[Judgment], judges: Judges) -> ScoreTable:
    answers = defaultdict(list)
    for judgment in judgments:
        if judgment.run is not None and judgment.judge in judges:
            answers[judgment.judge, judgment.run, judgment.topic].append(judgment)
    table: ScoreTable = defaultdict(dict)
    for (name, run, topic), answer in answers.items():
        for measure, value in judges[name].measure(answer).items():
            if value is not None:
                table[measure][run, topic] = value
    return table
