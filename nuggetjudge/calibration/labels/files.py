"""Calibrate from two given sets of labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nuggetjudge.calibration.findings import Findings
from nuggetjudge.calibration.labels.agreement import topic_groups
from nuggetjudge.calibration.labels.analysis import AgreementAnalysis
from nuggetjudge.calibration.labels.interpretation import interpreted
from nuggetjudge.calibration.labels.label_set import LabelSet
from nuggetjudge.calibration.labels.pairing import (
    ScoreTable,
    is_bookkeeping,
    pair_up,
    paired_scores,
    texts_differ,
)
from nuggetjudge.calibration.labels.raters import rater_sentences
from nuggetjudge.calibration.labels.sources import read_label_sets
from nuggetjudge.data.io.rows import Source
from nuggetjudge.engines.lexical import LexicalEngine
from nuggetjudge.judges.base import Case, Judge
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.judgment import INPUT_LABELS, RULE, Judgment, Key
from nuggetjudge.scoring.ask import ask
from nuggetjudge.scoring.cautions import warn_of_flags
from nuggetjudge.stats.resampling import Resampler


def compare_files(
    human_source: Source,
    judged_source: Source,
    only: Sequence[str],
    resamples: int,
    seed: int,
    warnings: Warnings,
) -> Findings:
    human, judged = read_label_sets(human_source, judged_source, warnings, only)
    for labels in (human, judged) if only else ():
        labels.judgments = {key: j for key, j in labels.judgments.items() if key[0] in only}
    _pair_lone_measures(human, judged, warnings)
    pairs = pair_up(human, judged)
    scores = paired_scores(human, judged, pairs)
    measures = _comparable_measures(human, judged, *scores)
    _check_overlap(human, judged, len(pairs), bool(measures), warnings)
    answers = {key[1:3] for key in pairs}
    answers |= {cell for m in measures for cell in scores[0][m].keys() & scores[1][m].keys()}
    groups = topic_groups((run, topic) for run, topic in answers if topic != "all")
    with_text = {k: case for s in (judged, human) for k, case in s.cases.items() if case.text}
    cases = {**judged.cases, **human.cases, **with_text}
    analysis = AgreementAnalysis(human, cases, Resampler(groups, resamples, seed), measures)

    baselines, rivals = {}, []
    raters = {j.rater for j in judged.judgments.values() if j.value is not None} - {RULE}
    if pairs and all(key in cases and human.judges[key[0]].itemwise for key in pairs):
        overlap = _word_overlap(judged, cases)
        baselines["overlap"] = analysis.evaluate(overlap)
        rivals = [] if raters == {LexicalEngine.name} else [overlap]
    if analysis.lengths and measures:
        baselines["length"] = analysis.length_baseline()
    if raters - {INPUT_LABELS}:
        judged.name = some(raters)
    warn_of_flags(judged.name, [pair.judged for pair in pairs.values()], warnings)
    more = rater_sentences(human, judged, resamples, seed)
    result = interpreted(analysis.evaluate(judged, rivals), analysis.headline, *more)
    return Findings([result], baselines, analysis.headline)


def _comparable_measures(
    human: LabelSet, judged: LabelSet, first: ScoreTable, second: ScoreTable
) -> list[str]:
    """The measures that both sets allow, the judges' first and in their usual order."""
    shared = [measure for measure, cells in first.items() if cells and second.get(measure)]
    ordered = [m.name for j in human.judges.values() for m in j.measures if m.name in shared]
    by_judge = defaultdict(list)
    for labels in (human, judged):
        for judgment in labels.judgments.values():
            by_judge[judgment.judge].append(judgment)
    sampled = {key[0] for key in human.votes}
    unknown: set[str] = set()
    for name in by_judge.keys() & human.judges.keys():
        judge = human.judges[name]
        if not judge.itemwise:
            # Its scores need every item of an answer, and the labelling page shows a sample.
            unknown.update(measure.name for measure in judge.measures if name in sampled)
        elif not any("weight" in judgment.model_fields_set for judgment in by_judge[name]):
            unknown.update(_weighted_measures(judge, by_judge[name][0]))
    return [m for m in dict.fromkeys([*ordered, *shared]) if m not in unknown]


def _weighted_measures(judge: Judge, example: Judgment) -> list[str]:
    """Those that change with an item's weight, which a table of labels does not give."""
    even, uneven = (
        judge.measure([example.labelled("", 1.0, ""), example.labelled("", 0.0, "", weight=weight)])
        for weight in (1.0, 0.5)
    )
    return [name for name, value in even.items() if value != uneven[name]]


def _word_overlap(judged: LabelSet, cases: dict[Key, Case]) -> LabelSet:
    """The lexical engine on what the judge labelled."""
    answers = defaultdict(list)
    for key, judgment in judged.judgments.items():
        case = cases.get(key)
        if case and case.text and judgment.value is not None:
            answers[key[:3]].append(replace(case, judgment=judgment))
        else:
            answers[key[:3]].append(Case(judgment))
    work = [
        judge.ask(answer)
        for key, answer in answers.items()
        if (judge := judged.judges.get(key[0])) and judge.itemwise
    ]
    return LabelSet("word overlap").add(ask(work, LexicalEngine(progress=False)))


def _pair_lone_measures(human: LabelSet, judged: LabelSet, warnings: Warnings) -> None:
    ours, theirs = ({row.measure for row in labels.scores} for labels in (human, judged))
    if len(ours) == len(theirs) == 1 and ours != theirs:
        warnings.add(f"Each side has one measure, so {some(ours)} is compared with {some(theirs)}.")
        judged.scores = [row._replace(measure=human.scores[0].measure) for row in judged.scores]
    for labels in (human, judged):
        seen: dict[tuple[str, str, str], float] = {}
        for row in labels.scores:
            if seen.setdefault(row[:3], row.value) != row.value:
                problem = f"two different scores for {', '.join(row[:3])}"
                raise InputError(problem, where=labels.name, fix="Keep one of the two")


def _check_overlap(
    human: LabelSet, judged: LabelSet, paired: int, scored: bool, warnings: Warnings
) -> None:
    for labels in (human, judged):
        if not labels.scores and all(j.value is None for j in labels.judgments.values()):
            fix = "Fill in the label column"
            raise InputError("no item has a label", where=labels.name, fix=fix)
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
    for name, labels in (("human", human), ("judged", judged)):
        labelled = sum(
            j.value is not None and not is_bookkeeping(j) for j in labels.judgments.values()
        )
        if paired and labelled > paired:
            warnings.add(
                f"{labelled - paired:,} of the {labelled:,} {name} labels have no partner, and are "
                "left out."
            )


def _example(labels: LabelSet) -> str:
    keys = [*(row[:3] for row in labels.scores[:1]), *labels.judgments]
    return ", ".join(filter(None, keys[0])) if keys else "no labels"
