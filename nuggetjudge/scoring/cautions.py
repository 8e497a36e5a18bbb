"""What a reader must be told about the judgments and means behind a leaderboard."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from nuggetjudge.records.errors import Warnings, count, some
from nuggetjudge.records.inputs import Criterion, Inputs, Nugget
from nuggetjudge.records.judgment import CONTRADICTED, FLAG_MEANINGS, OVER_BUDGET, Judgment
from nuggetjudge.records.summary import Mean
from nuggetjudge.scoring.plan import Assignment


def warn_of_own_references(inputs: Inputs, warnings: Warnings) -> None:
    lists: tuple[Sequence[Nugget | Criterion], ...] = (
        *inputs.nuggets.values(),
        *inputs.criteria.values(),
    )
    if own := {run for listed in lists for entry in listed for run in entry.drawn_from} & {
        *inputs.runs
    }:
        warnings.add(
            f"Some references were drawn from the answers of {some(own)}, which favours those runs "
            "over any that were not in the pool."
        )


def warn_of_flags(name: str, judgments: Sequence[Judgment], warnings: Warnings) -> None:
    flags = Counter(flag for j in judgments for flag in j.flags if flag != CONTRADICTED)
    for flag, number in flags.items():
        warnings.add(f"{name}: {count(number, 'judgment')} {FLAG_MEANINGS.get(flag, flag)}.")


def warn_of_judgments(name: str, judgments: Sequence[Judgment], warnings: Warnings) -> None:
    warn_of_flags(name, judgments, warnings)
    unavailable = defaultdict(list)
    for judgment in judgments:
        if judgment.status == "unavailable":
            unavailable[judgment.reason].append(judgment)
    for reason, found in unavailable.items():
        example = ", ".join(filter(None, found[0].key[1:]))
        warnings.add(
            f"{name}: {len(found):,} of {count(len(judgments), 'judgment')} unavailable, because "
            f"{reason} (first: {example})."
        )
    if failed := [j for j in judgments if j.status == "failed" and OVER_BUDGET not in j.flags]:
        warnings.add(
            f"{name}: {count(len(failed), 'judgment')} failed; running again asks only for these. "
            f"The first: {failed[0].reason}"
        )
    if own := sum(judgment.source == "run" for judgment in judgments):
        warnings.add(
            f"{name}: the run itself gave the text for {count(own, 'citation')}, and a run can "
            "write its own evidence; --passages overrides it."
        )


def warn_of_means(
    assignment: Assignment,
    means: Mapping[str, Mapping[str, Mean]],
    inputs: Inputs,
    warnings: Warnings,
) -> None:
    name, total = assignment.judge.name, len(assignment.topics)
    assignment.judge.warn(means, warnings)
    left_out, short = defaultdict(list), []
    for run, own in means.items():
        for measure in assignment.judge.expected(inputs):
            if reason := own[measure].reason:
                left_out[reason].append((run, measure))
            elif own[measure].topics < total and assignment.judge.itemwise:
                short.append((run, measure))
    for reason, pairs in left_out.items():
        runs, measures = zip(*pairs, strict=True)
        warnings.add(f"{name}: {some(measures, 2)} left out for {some(runs)}: {reason}.")
    if short:
        runs, measures = zip(*short, strict=True)
        warnings.add(
            f"{name}: for {some(runs)}, the means of {some(measures, 2)} are over fewer than "
            f"{total} topics; the other topics have no judged item that the measure counts."
        )
