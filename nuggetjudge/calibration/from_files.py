"""Calibrate from two given sets of labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nuggetjudge.calibration.agreement import Resampler
from nuggetjudge.calibration.comparison import Comparison, ordered_measures, topic_groups
from nuggetjudge.calibration.pairing import is_bookkeeping, pair_up, shared_scores, texts_differ
from nuggetjudge.calibration.raters import add_saved_labels, raters_reading
from nuggetjudge.calibration.reading import reading
from nuggetjudge.calibration.sides import (
    Side,
    add_loose_labels,
    join_run_names,
    side_without_loose_labels,
)
from nuggetjudge.data import output
from nuggetjudge.data.io.rows import Source, parts
from nuggetjudge.data.labels import peoples_files, read_labels
from nuggetjudge.engines.lexical import LexicalEngine
from nuggetjudge.judges import JUDGES
from nuggetjudge.judges.base import Case
from nuggetjudge.judges.pairwise import PAIRWISE
from nuggetjudge.records.calibration import Calibration
from nuggetjudge.records.errors import InputError, Warnings, count, log, some
from nuggetjudge.records.judgment import INPUT_LABELS, RULE, Key
from nuggetjudge.scoring.ask import ask
from nuggetjudge.scoring.cautions import warn_of_flags


def read_sides(human: Source, judged: Source, warnings: Warnings) -> tuple[Side, Side]:
    people = _peoples_labels(human, judged, warnings)
    files = [read_labels(source, warnings) for source in (people, judged)]
    first, second = (
        side_without_loose_labels(_name(source, default), own, warnings)
        for source, default, own in zip((people, judged), ("human", "judged"), files, strict=True)
    )
    order = [(first, files[0].labels, second), (second, files[1].labels, first)]
    # The side that names its judges and credits goes first, so that the other can lean on it.
    for side, labels, other in sorted(order, key=lambda o: not all(label.judge for label in o[1])):
        add_loose_labels(side, labels, other)
    add_saved_labels(first, files[0].saved, second, warnings)
    add_saved_labels(second, files[1].saved, first, warnings)
    join_run_names(first, second, warnings)
    join_run_names(second, first, warnings)
    return first, second


def _name(source: Source, default: str) -> str:
    return ", ".join(part.name for part in parts(source) if isinstance(part, Path)) or default


def _peoples_labels(human: Source, judged: Source, warnings: Warnings) -> list[Source]:
    """An output folder that people have labelled stands for their labels, not for its judge's."""
    others = {part.resolve() for part in parts(judged) if isinstance(part, Path)}
    found: list[Source] = []
    for part in parts(human):
        if isinstance(part, Path) and (part / output.JUDGMENTS).is_file():
            files = read_labels(own, warnings) if (own := peoples_files(part)) else None
            if files and (files.saved or any(given.label for given in files.labels)):
                log.info("People's labels: %s", ", ".join(map(str, own)))
                found += own
                continue
            if part.resolve() in others:
                warnings.add(
                    f"Nobody has labelled {part}, so its judge is compared with itself. "
                    f"`nuggetjudge label {part}` collects labels."
                )
        found.append(part)
    return found


def compare_files(
    human_source: Source,
    judged_source: Source,
    only: Sequence[str] | None,
    resamples: int,
    seed: int,
    warnings: Warnings,
) -> Calibration:
    human, judged = read_sides(human_source, judged_source, warnings)
    for side in (human, judged) if only else ():
        side.judgments = {key: j for key, j in side.judgments.items() if key[0] in (only or ())}
    _pair_lone_measures(human, judged, warnings)
    pairs = pair_up(human, judged)
    scores = shared_scores(human, judged, pairs)
    measures = ordered_measures(*scores)
    # These judges' scores need every item of an answer, and the page shows only a sample.
    sampled = [JUDGES[name] for name in JUDGES.keys() & {key[0] for key in human.votes}]
    measures = [m for m in measures if all(j.itemwise or m not in j.measures for j in sampled)]
    _check_overlap(human, judged, len(pairs), bool(measures), warnings)
    if _importance_is_unknown(human, judged):
        measures = [m for m in measures if not m.startswith(("nugget_vital", "nugget_weighted"))]
    answers = {key[1:3] for key in pairs}
    answers |= {cell for m in measures for cell in scores[0][m].keys() & scores[1][m].keys()}
    groups = topic_groups((run, topic) for run, topic in answers if topic != "all")
    cases = {key: case for side in (judged, human) for key, case in side.cases.items() if case.text}
    cases = {**judged.cases, **human.cases, **cases}
    comparison = Comparison(human, cases, Resampler(groups, resamples, seed), measures)

    baselines, rivals = {}, []
    raters = {j.rater for j in judged.judgments.values() if j.value is not None} - {RULE}
    if pairs and all(key in cases and JUDGES[key[0]].itemwise for key in pairs):
        overlap = _overlap(judged, cases)
        baselines["overlap"] = comparison.evaluate(overlap)
        rivals = [] if raters == {LexicalEngine.name} else [overlap]
    if comparison.lengths and measures:
        baselines["length"] = comparison.length_baseline()
    if raters - {INPUT_LABELS}:
        judged.name = some(raters)
    warn_of_flags(judged.name, [pair.judged for pair in pairs.values()], warnings)
    result = comparison.evaluate(judged, rivals)
    if any(key[0] == PAIRWISE for key in pairs):
        # A preference's credit is that of the first name in order, so leniency means nothing.
        result = result.model_copy(update={"bias": {}})
    words = *reading(result, comparison.headline), *raters_reading(human, judged, resamples, seed)
    result = result.model_copy(update={"reading": words})
    return Calibration(
        **dict(result),
        headline=comparison.headline,
        baselines=baselines,
        resamples=resamples,
        seed=seed,
        warnings=tuple(warnings),
    )


def _importance_is_unknown(human: Side, judged: Side) -> bool:
    """A table of labels does not say which nuggets are vital."""
    nuggets = [
        j for side in (human, judged) for j in side.judgments.values() if j.judge == "nuggets"
    ]
    return bool(nuggets) and not any("weight" in judgment.model_fields_set for judgment in nuggets)


def _overlap(judged: Side, cases: dict[Key, Case]) -> Side:
    """The lexical engine on what the judge labelled."""
    answers = defaultdict(list)
    for key, judgment in judged.judgments.items():
        case = cases.get(key)
        usable = case and case.text and judgment.value is not None
        answers[key[:3]].append(
            replace(case, judgment=judgment) if case and usable else Case(judgment)
        )
    work = [
        JUDGES[key[0]]().ask(own)
        for key, own in answers.items()
        if key[0] in JUDGES and JUDGES[key[0]].itemwise
    ]
    return Side("word overlap").add(ask(work, LexicalEngine(progress=False)))


def _pair_lone_measures(human: Side, judged: Side, warnings: Warnings) -> None:
    ours, theirs = ({row.measure for row in side.scores} for side in (human, judged))
    if len(ours) == len(theirs) == 1 and ours != theirs:
        warnings.add(f"Each side has one measure, so {some(ours)} is compared with {some(theirs)}.")
        judged.scores = [row._replace(measure=human.scores[0].measure) for row in judged.scores]
    for side in (human, judged):
        seen: dict[tuple[str, str, str], float] = {}
        for row in side.scores:
            if seen.setdefault(row[:3], row.value) != row.value:
                problem = f"two different scores for {', '.join(row[:3])}"
                raise InputError(problem, where=side.name, fix="Keep one of the two")


def _check_overlap(
    human: Side, judged: Side, paired: int, scored: bool, warnings: Warnings
) -> None:
    for side in (human, judged):
        if not side.scores and all(judgment.value is None for judgment in side.judgments.values()):
            raise InputError("no item has a label", where=side.name, fix="Fill in the label column")
    both = human.judgments.keys() & judged.judgments.keys()
    if changed := sum(texts_differ(human.judgments[k], judged.judgments[k]) for k in both):
        warnings.add(f"{count(changed, 'item')} left out: the two sides judged different texts.")
    if not paired and not (scored and human.runs & judged.runs):
        raise InputError(
            f"the two sides have nothing in common (human: {_example(human)}; "
            f"judged: {_example(judged)})",
            fix="Labels join by run, topic, item and content_hash; scores by run and measure",
        )
    if lone := human.runs ^ judged.runs:
        warnings.add(f"{count(len(lone), 'run')} on one side only, and left out: {some(lone)}.")
    for name, side in (("human", human), ("judged", judged)):
        labelled = sum(
            j.value is not None and not is_bookkeeping(j) for j in side.judgments.values()
        )
        if paired and labelled > paired:
            warnings.add(
                f"{labelled - paired:,} of the {labelled:,} {name} labels have no partner, and are "
                "left out."
            )


def _example(side: Side) -> str:
    keys = [*(row[:3] for row in side.scores[:1]), *side.judgments]
    return ", ".join(filter(None, keys[0])) if keys else "no labels"
