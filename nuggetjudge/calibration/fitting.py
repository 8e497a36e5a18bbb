"""`fit`: refit the local judge's head, or an LLM's thresholds, to your own people's labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

import numpy as np

from nuggetjudge.calibration.labels.pairing import texts_differ
from nuggetjudge.calibration.labels.sources import read_label_sets
from nuggetjudge.calibration.regression import Example, cross_fit
from nuggetjudge.data.io.files import write_files
from nuggetjudge.data.io.rows import Source
from nuggetjudge.engines import LEXICAL, LOCAL, SHIPPED_HEADS, bare_engine, read_heads
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.fitted import fitted_to, measurements
from nuggetjudge.engines.options import SolverOptions
from nuggetjudge.judges.base import Case, Judge
from nuggetjudge.records.errors import EngineError, InputError, Warnings, count
from nuggetjudge.records.head import CREDITS, Gain, HeadFile, Heads, Triple
from nuggetjudge.records.judgment import Key
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Failure, Verdict
from nuggetjudge.scoring.api import check_output
from nuggetjudge.scoring.calling import command
from nuggetjudge.scoring.plan import load_judges
from nuggetjudge.stats.agreement import label_statistics
from nuggetjudge.stats.resampling import topic_weights

_FEWEST_LABELS, _FEWEST_TOPICS = 30, 3


@command("fit")
def fit(
    folder: Path | str,
    *,
    human: Source,
    out: Path | str,
    model: str = LOCAL,
    judge_rubric: Mapping[str, Path | str] | None = None,
    **options: Unpack[SolverOptions],
) -> dict[str, Gain]:
    """Fit `model` to the `human` labels of an output folder's answers, and write the head file.

    Returns each judge's kappa before and after, on topics that its head had not seen.
    """
    warnings, target = Warnings(), Path(out).expanduser()
    if model == LEXICAL:
        raise InputError("the lexical engine has no head", fix="Edit `overlap` in its rubric")
    check_output(target.parent, [target.name], [human])
    if target.exists():
        read_heads(target)  # Only a head file may be replaced.
    people, scored = read_label_sets(human, Path(folder), warnings)
    engine, fitted, gains = bare_engine(model, options), {}, {}
    for judge in load_judges(judge_rubric or {}, warnings):
        answers, credits = defaultdict(list), {}
        for key, case in scored.cases.items():
            if key[0] == judge.name:
                answers[key[:3]].append(case)
                label = people.judgments.get(key)
                if label and label.value is not None and not texts_differ(label, case.judgment):
                    credits[key] = label.value
        if credits and not judge.itemwise:
            warnings.add(f"{judge.name} cannot be fitted, so its labels are not used.")
        if not credits or not judge.itemwise:
            continue
        engine.check(judge.rubric, warnings)
        examples = measured_examples(judge, engine, list(answers.values()), credits)
        shipped = read_heads(SHIPPED_HEADS)[judge.rubric.name] if model == LOCAL else None
        heads = _refit(examples, judge, engine, shipped, warnings)
        gains[judge.name] = _gain(examples, heads, shipped, judge.rubric)
        fitted[judge.rubric.name] = heads
    if not fitted:
        raise InputError("no label belongs to a text in that folder", where=people.name)
    write_heads(target, fitted)
    return gains


def write_heads(path: Path, rubrics: dict[str, Heads]) -> None:
    write_files(path.parent, {path.name: [HeadFile(rubrics=rubrics).model_dump_json(), "\n"]})


def target_for(credit: float) -> Triple:
    nearest = min(CREDITS, key=lambda own: abs(own - credit))
    return float(nearest == 0), float(nearest == 0.5), float(nearest == 1)


def measured_examples(
    judge: Judge, engine: Engine, answers: Sequence[Sequence[Case]], credits: Mapping[Key, float]
) -> list[Example]:
    """Ask in the batches that scoring uses, so that its verdicts are found in the cache."""
    batches = [
        (task, [cases[index] for index in indices])
        for cases in answers
        for task, indices in judge.batches(cases)
        if any(cases[index].judgment.key in credits for index in indices)
    ]
    examples = []
    for (_, cases), outcome in zip(batches, engine.answer([b[0] for b in batches]), strict=True):
        for case, result in zip(cases, outcome, strict=True):
            if isinstance(result, Failure):
                raise EngineError(f"Not all verdicts are in; run it again. ({result.reason})")
            if (credit := credits.get(case.judgment.key)) is not None:
                features = measurements(result, judge.rubric)
                examples.append(Example(case.topic, features, target_for(credit)))
    return examples


def _refit(
    examples: Sequence[Example],
    judge: Judge,
    engine: Engine,
    shipped: Heads | None,
    warnings: Warnings,
) -> Heads:
    topics = {example.topic for example in examples}
    if len(examples) < _FEWEST_LABELS or len(topics) < _FEWEST_TOPICS:
        raise InputError(
            f"{judge.name} has {count(len(examples), 'label')} on {count(len(topics), 'topic')}, "
            "too few to fit on some topics and test on others",
            fix=f"Give at least {_FEWEST_LABELS} on {_FEWEST_TOPICS} topics, better some hundreds",
        )
    if shipped and any(shipped.for_topic(topic).held_out for topic in topics):
        warnings.add("The built-in head, which is the start, saw these topics: the gain flatters.")
    # An LLM's label that people never met keeps its meaning.
    anchors = [
        Example(
            "", measurements(Verdict(label=name, rater=""), judge.rubric), target_for(credit), True
        )
        for name, credit in ({} if shipped else judge.rubric.credits).items()
    ]
    heads = cross_fit([*examples, *anchors], shipped.heads[0] if shipped else None)
    return Heads(fitted_to=fitted_to(engine, judge.rubric), heads=heads)


def _gain(examples: Sequence[Example], heads: Heads, shipped: Heads | None, rubric: Rubric) -> Gain:
    topics = {topic: i for i, topic in enumerate(sorted({example.topic for example in examples}))}
    confusion = np.zeros((2, len(topics), 3, 3))
    for example in examples:
        credit = max(
            [0.0, *(c for c in rubric.credits.values() if example.features.get(f"credit.{c:g}"))]
        )
        for index, own in enumerate((shipped, heads)):
            chances = (
                own.for_topic(example.topic).probabilities(example.features)
                if own
                else target_for(credit)
            )
            confusion[
                index, topics[example.topic], np.argmax(example.target), np.argmax(chances)
            ] += 1
    weights = topic_weights(len(topics), 1000, 0)
    before, after = (label_statistics(counts, weights)["kappa"] for counts in confusion)
    return Gain(
        labels=len(examples),
        topics=len(topics),
        before=before.statistic(),
        after=after.statistic(),
        gain=(after - before).statistic(),
    )
