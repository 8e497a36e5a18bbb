"""Estimate the scores that people would have given, from their labels on the drawn sample."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from nuggetjudge.calibration.correction.population import Population
from nuggetjudge.calibration.correction.sampling import RECOMMENDED_SIZE, read_sample
from nuggetjudge.calibration.labels.pairing import is_bookkeeping
from nuggetjudge.calibration.labels.sources import read_label_sets
from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.io.writing import write_files
from nuggetjudge.data.labels import peoples_files
from nuggetjudge.options.calibrate import CorrectOptions
from nuggetjudge.options.function import public
from nuggetjudge.records.calibration import Statistic
from nuggetjudge.records.correction import CorrectedRun, Correction, Sample, SampledItem
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.results.scores import Scores
from nuggetjudge.stats.ppi import estimate, labels_needed, within_bounds

CORRECTED = "corrected.json"
_FEWEST_LABELS = 5
_Labels = Sequence[tuple[SampledItem, Sequence[float]]]
"""Each item with the credits that its raters gave."""


@public(CorrectOptions)
def correct(options: CorrectOptions) -> Correction:
    """Correct an output folder's scores with people's labels, and write `corrected.json` there.

    `labels` defaults to those of the labelling page and of the sheets that `sample` wrote.
    `width` is that of the wanted interval.
    """
    folder, warnings = Path(options.folder).expanduser(), Warnings()
    labels, width = options.labels, options.width
    scores, drawn = Scores.load(folder), read_sample(folder)
    redraw = f"Label one with `nuggetjudge label {folder}`"
    if drawn is None:
        problem = "no sample was drawn here, and labels chosen in another way give a biased score"
        raise InputError(problem, where=str(folder), fix=redraw)
    population = Population(scores, drawn.measure)
    population.require_linear()
    if population.hash != drawn.population:
        problem = "its answers or references have changed since the sample was drawn"
        raise InputError(
            problem, where=str(folder), fix="Score the earlier ones again, or draw anew"
        )
    if labels is None and not peoples_files(folder):
        raise InputError("no item has a label yet", where=str(folder), fix=redraw)
    source = peoples_files(folder) if labels is None else labels
    by_run = _sampled_labels(source, folder, drawn, warnings)
    runs = [_correct_run(run, by_run[run], population, scores, width) for run in population.runs]
    for run in (run for run in runs if run.lowest != run.highest):
        warnings.add(
            f"{run.run}: some items lack a text, so nobody can label them (--unjudged "
            f"{scores.summary.unjudged}). They leave its corrected score anywhere from "
            f"{run.lowest:.3f} to {run.highest:.3f}."
        )
    if few := [run.run for run in runs if run.labels < min(RECOMMENDED_SIZE, run.items)]:
        warnings.add(
            f"Too few labels for {some(few)}: below {RECOMMENDED_SIZE} a run, the interval may "
            "cover less than 95%."
        )
    runs.sort(key=lambda run: (run.corrected.value is None, -(run.corrected.value or 0), run.run))
    result = Correction(
        measure=drawn.measure, width=width, runs=tuple(runs), warnings=tuple(warnings)
    )
    write_files(folder, {CORRECTED: [result.model_dump_json(indent=1), "\n"]})
    return result


def _sampled_labels(
    source: Source, folder: Path, drawn: Sample, warnings: Warnings
) -> Mapping[str, _Labels]:
    human, _ = read_label_sets(source, folder, warnings)
    given = {
        k: j for k, j in human.judgments.items() if j.value is not None and not is_bookkeeping(j)
    }
    items = {(drawn.judge, item.run, item.topic, item.item): item for item in drawn.items}
    if earlier := human.votes.keys() - items.keys():
        warnings.add(f"{count(len(earlier), 'labelled item')} of another draw left out.")
        given = {key: judgment for key, judgment in given.items() if key not in earlier}
    if foreign := [
        " ".join(filter(None, key[1:]))
        for key, judgment in given.items()
        if key not in items or judgment.content_hash not in (None, items[key].content_hash)
    ]:
        raise InputError(
            f"{count(len(foreign), 'label')} not of sampled items ({some(foreign, 1)}). Labels "
            "that were not drawn at random would bias the score",
            where=human.name,
            fix="Give only the sample's labels; `calibrate --human` takes any",
        )
    if not given:
        raise InputError("no row has a label yet", where=human.name, fix="Fill in the label column")
    if blank := len(items) - len(given):
        warnings.add(
            f"{blank:,} of the {len(items):,} sampled items have no label. That is sound if they "
            "are the last in their order, and biased if hard ones were skipped."
        )
    by_run = defaultdict(list)
    for key, item in items.items():
        votes = human.votes.get(key) or ({"": given[key]} if key in given else {})
        by_run[item.run].append((item, [vote.value or 0 for vote in votes.values()]))
    return by_run


def _correct_run(
    run: str, sampled: _Labels, population: Population, scores: Scores, width: float
) -> CorrectedRun:
    items, policy = population.runs[run].judgments, scores.summary.unjudged
    labelled = [(item, credits) for item, credits in sampled if credits]
    floor = population.floor(run, policy)
    fields: dict[str, object] = {"run": run, "labels": len(labelled), "items": len(items)}
    fields["judge"] = scores.value(population.measure, run)

    def settled(score: Statistic, more: int | None = None) -> CorrectedRun:
        found = {"corrected": score, "human_only": score, "more_labels": more}
        return CorrectedRun.model_validate(found | fields)

    if floor.value is None:
        return settled(Statistic(value=None, reason=floor.reason))
    if not items:
        fields |= {"lowest": floor.lowest, "highest": floor.highest}
        return settled(Statistic(value=floor.value, low=floor.value, high=floor.value), 0)
    if len(labelled) < min(_FEWEST_LABELS, len(items)):
        return settled(Statistic(value=None, reason=f"fewer than {_FEWEST_LABELS} labels"))
    places = {(j.topic, j.item): index for index, j in enumerate(items)}
    evidence = (
        population.predictions(run),
        np.array([places[item.topic, item.item] for item, _ in labelled]),
        np.array([item.probability * len(labelled) / len(sampled) for item, _ in labelled]),
        np.array([fmean(map(population.counted, credits)) for _, credits in labelled]),
    )
    shares = population.shares(run, policy)
    helped, plain = estimate(shares, *evidence)
    corrected, fields["human_only"] = (
        _raised(found, floor.value) for found in within_bounds(helped, plain, float(shares.sum()))
    )
    if gap := (floor.highest or 0) - (floor.lowest or 0):
        zeroed = population.shares(run, "zero")
        lowest = within_bounds(*estimate(zeroed, *evidence), float(zeroed.sum()))[0].value or 0
        lowest += floor.lowest or 0
        fields |= {"lowest": lowest, "highest": lowest + gap}
    needed = labels_needed(shares, len(labelled), helped.margin, width / 2)
    return settled(corrected, needed - len(labelled))


def _raised(found: Statistic, by_rule: float) -> Statistic:
    ends = {name: end + by_rule for name, end in found if isinstance(end, int | float)}
    return found.model_copy(update=ends)
