"""Which measures two scorings are compared on, and whether they were judged alike."""

from collections.abc import Sequence
from itertools import chain

from nuggetjudge.judges.ranking_measures import split_names
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.measure import Measure
from nuggetjudge.records.summary import Summary
from nuggetjudge.results.scores import Scores
from nuggetjudge.results.signature import Signature

ALL = "all"


def named_measures(names: Sequence[str]) -> list[str]:
    """The values of `--measure`. A retrieval measure's name may itself hold commas."""
    return list(dict.fromkeys(split_names([",".join(names)])))


def measures_of(summary: Summary) -> dict[Measure, str]:
    """Those that were reported, each with the name of its judge."""
    return {
        measure: name
        for name, judge in summary.judges.items()
        for measure in judge.definitions
        if measure.name in judge.measures
    }


def chosen_measures(
    first: Scores, second: Scores, wanted: Sequence[str], gated: bool, warnings: Warnings
) -> dict[Measure, str]:
    old, new = first.summary.judges, second.summary.judges
    shared = {m.name: (m, judge) for m, judge in measures_of(first.summary).items() if judge in new}
    if alone := old.keys() ^ new.keys():
        warnings.add(f"These judges ran on one side only, and are not compared: {some(alone)}.")
    named = [name for name in wanted if name != ALL]
    for name in named or [first.summary.ranked_by] * ((gated and not wanted) or not shared):
        if name not in shared:
            fix = f"Choose a --measure from {some(shared, 30)}" if shared else "Score both alike"
            raise InputError(f"the measure '{name}' is not on both sides", fix=fix)
        if shared[name][0].aggregate == "run":
            problem = f"{name} is one number for a whole run, and has no topics to pair"
            raise InputError(problem, fix="Choose another --measure, or use assert_score")
    if ALL in wanted:
        return {measure: judge for measure, judge in shared.values() if measure.aggregate == "mean"}
    headline = [name for judge in old.values() for name in judge.headline if name in shared]
    return dict(shared[name] for name in named or headline)


def signature_changes(
    before: Scores, after: Scores, judges: Sequence[str], every_judge: bool
) -> list[str]:
    """With `every_judge`, one that judged only the baseline counts, as it could hide a fall."""
    old, new = before.summary.signature, after.summary.signature
    missing = [f"{judge} did not run again" for judge in old if every_judge and judge not in new]
    changed = (signature_differences(old[judge], new[judge], "{} against {}") for judge in judges)
    return [*chain.from_iterable(changed), *missing]


def signature_differences(old: str, new: str, form: str) -> list[str]:
    """Each field that differs, with its two values put into `form`."""
    before = Signature.parse(old)
    return [
        f"{before.judge}: {field} {form.format(was or 'absent', now or 'absent')}"
        for field, (was, now) in before.differences(Signature.parse(new)).items()
    ]
