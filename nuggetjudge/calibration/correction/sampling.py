"""Draw the items that people will label, and write them as a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from nuggetjudge.calibration.correction.population import Population
from nuggetjudge.data import output
from nuggetjudge.data.io.writing import write_files
from nuggetjudge.data.labels import sheets_in
from nuggetjudge.data.sheet import SheetRow, labelling_sheet
from nuggetjudge.judges.base import Judge
from nuggetjudge.judges.survey import answer_at
from nuggetjudge.options.calibrate import RECOMMENDED_SIZE, SampleOptions
from nuggetjudge.options.function import public
from nuggetjudge.records.base import digest
from nuggetjudge.records.correction import FORMAT_VERSION, Sample, SampledItem
from nuggetjudge.records.errors import InputError, Warnings, count, log
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.results.scores import Scores
from nuggetjudge.stats.ppi import draw

__all__ = ["RECOMMENDED_SIZE", "current_sample", "read_sample", "sample", "shuffled"]

SAMPLE = "sample.json"


def read_sample(folder: Path) -> Sample | None:
    path = folder / SAMPLE
    return output.read_json(path, Sample, FORMAT_VERSION) if path.exists() else None


@public(SampleOptions)
def sample(options: SampleOptions) -> Path:
    """Draw `size` items a run from an output folder, and return the spreadsheet to fill in.

    A later call with a larger size keeps the earlier draw, and writes a sheet of the new items.
    """
    folder, size = Path(options.folder).expanduser(), options.size
    scores, earlier = Scores.load(folder), read_sample(folder)
    measure = options.measure or (earlier.measure if earlier else scores.summary.ranked_by)
    seed = (earlier.seed if earlier else 0) if options.seed is None else options.seed
    population = Population(scores, measure)
    population.require_linear()
    if earlier and not _same_draw(earlier, population, seed):
        raise _other_sample(folder)
    if earlier and not sheets_in(folder):  # `label` drew it.
        size, earlier = max(size, earlier.size), None
    record, judgments = _draw(population, size, seed)
    known = {(item.run, item.topic, item.item) for item in earlier.items} if earlier else set()
    fresh = [judgment for judgment in judgments if judgment.key[1:] not in known]
    if not fresh:
        fix = "A larger --size adds to it, while items are left" if earlier else ""
        raise InputError(f"there is nothing new to draw; {len(known):,} items are drawn", fix=fix)
    fresh = shuffled(fresh)
    rows = [_sheet_row(population.judge, judgment, scores.inputs) for judgment in fresh]
    sheet = folder / f"sample-{size}.xlsx"
    if sheet.exists():
        raise InputError("it exists, and may hold labels", where=str(sheet), fix="Move it away")
    rubric, hidden = population.judge.rubric, population.judge.display.hidden_labels
    offered = tuple(label for label in rubric.labels if label.name not in hidden)
    content = labelling_sheet(rows, rubric.model_copy(update={"labels": offered}))
    write_files(folder, {sheet.name: content, SAMPLE: [record.model_dump_json(indent=1), "\n"]})
    log.info("Drew %s for %s, up to %d a run.", count(len(fresh), "new item"), record.measure, size)
    return sheet


def _sheet_row(judge: Judge, judgment: Judgment, inputs: Inputs) -> SheetRow:
    case = judge.shown(judgment, answer_at(inputs, judgment.run or "", judgment.topic), inputs)
    material = (f"{name}:\n{text}" for name, text in case.material)
    return SheetRow(judgment, case.query, "\n\n".join([case.text or "", *material]))


def current_sample(
    folder: Path, scores: Scores, size: int | None, measure: str | None, warnings: Warnings
) -> Sample:
    """The folder's sample, drawn, enlarged or drawn anew as needed. Saved labels outlast a draw."""
    earlier = read_sample(folder)
    scored = [name for judge in scores.summary.judges.values() for name in judge.measures]
    if not measure:
        measure = earlier.measure if earlier and earlier.measure in scored else None
    population = Population(scores, measure or scores.summary.ranked_by)
    seed, size = (earlier.seed, size or earlier.size) if earlier else (0, size or RECOMMENDED_SIZE)
    same = earlier is not None and _same_draw(earlier, population, seed)
    if earlier and same and size <= earlier.size:
        if size < earlier.size:
            warnings.add(f"The sample keeps its {earlier.size} items a run. You can stop early.")
        return earlier
    if earlier and not same and sheets_in(folder):
        raise _other_sample(folder)
    record, _ = _draw(population, size, seed)
    if not record.items:
        problem = f"there is nothing to label for {record.measure}: no item has a verdict to check"
        raise InputError(problem, where=str(folder), fix="Score with the texts that it needs")
    if earlier and not same:
        warnings.add(
            "The measure or the answers have changed, so the sample is drawn anew. Saved labels "
            "are kept, and count wherever their texts are the same."
        )
    write_files(folder, {SAMPLE: [record.model_dump_json(indent=1), "\n"]})
    log.info(
        "Drew %s for %s, up to %d a run.", count(len(record.items), "item"), record.measure, size
    )
    return record


def shuffled(judgments: Iterable[Judgment]) -> list[Judgment]:
    """In an order that tells nothing of run or verdict, and makes stopping early fair."""
    return sorted(judgments, key=lambda judgment: _uniform("order", judgment.key))


def _draw(population: Population, size: int, seed: int) -> tuple[Sample, list[Judgment]]:
    items, judgments = [], []
    for run, found in population.runs.items():
        uniforms = np.array([_uniform(seed, judgment.key) for judgment in found.judgments])
        for index, probability in zip(*draw(found.shares, uniforms, size), strict=True):
            judgments.append(judgment := found.judgments[index])
            place = judgment.model_dump(include={"topic", "item", "content_hash"})
            items.append(SampledItem(run=run, probability=probability, **place))
    record = Sample(
        judge=population.judge.name,
        measure=population.measure,
        size=size,
        seed=seed,
        population=population.hash,
        items=tuple(items),
    )
    return record, judgments


def _same_draw(earlier: Sample, population: Population, seed: int) -> bool:
    wanted = population.measure, seed, population.hash
    return (earlier.measure, earlier.seed, earlier.population) == wanted


def _other_sample(folder: Path) -> InputError:
    return InputError(
        "it holds a sample with another measure, seed or set of answers",
        where=str(folder),
        fix=f"Score into a new folder, or move {SAMPLE} and its sheets away",
    )


def _uniform(seed: object, key: object) -> float:
    """Random, and fixed for an item whatever else is drawn."""
    return (int(digest([seed, key], 13), 16) + 0.5) / 16**13
