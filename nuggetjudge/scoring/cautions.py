"""What a reader must be told about the judgments and means behind a leaderboard."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from nuggetjudge.judges.base import Judge
from nuggetjudge.judges.survey import survey
from nuggetjudge.records.errors import Warnings, count, some
from nuggetjudge.records.inputs import Criterion, Inputs, Nugget
from nuggetjudge.records.judgment import (
    CONTRADICTED,
    EXCERPTED,
    FLAG_MEANINGS,
    NO_QUOTES,
    NO_SCHEMA,
    OVER_BUDGET,
    QUOTE_NOT_FOUND,
    STATUSES,
    Judgment,
)
from nuggetjudge.records.summary import Mean

_MINOR_FLAGS = (QUOTE_NOT_FOUND, EXCERPTED, NO_QUOTES, NO_SCHEMA)
_MOST_REASONS = 5


class Tally:
    """Counts of one judge's judgments, and an example of each kind of gap."""

    def __init__(self, judgments: Iterable[Judgment] = ()) -> None:
        self.counts = dict.fromkeys(STATUSES, 0)
        self.flags: Counter[str] = Counter()
        self._unavailable: Counter[str | None] = Counter()
        self._first: dict[str | None, str] = {}
        self._failed, self._failure, self._from_run = 0, "", 0
        for judgment in judgments:
            self.add(judgment)

    def add(self, judgment: Judgment) -> None:
        self.counts[judgment.status] += 1
        for flag in judgment.flags:
            self.flags[flag] += 1
        self._from_run += judgment.source == "run"
        if judgment.status == "unavailable":
            self._unavailable[judgment.reason] += 1
            self._first.setdefault(judgment.reason, ", ".join(filter(None, judgment.key[1:])))
        elif judgment.status == "failed" and OVER_BUDGET not in judgment.flags:
            self._failed += 1
            self._failure = self._failure or judgment.reason or ""

    def warn_of_flags(self, name: str, warnings: Warnings) -> None:
        for flag, number in self.flags.items():
            if flag != CONTRADICTED:  # That is a finding about the answer, and no caveat.
                meaning = FLAG_MEANINGS.get(flag, flag)
                minor = flag in _MINOR_FLAGS
                warnings.add(f"{name}: {count(number, 'judgment')} {meaning}.", minor=minor)

    def warn(self, name: str, warnings: Warnings) -> None:
        self.warn_of_flags(name, warnings)
        total = count(sum(self.counts.values()), "judgment")
        for place, (reason, number) in enumerate(self._unavailable.most_common()):
            warnings.add(
                f"{name}: {number:,} of {total} unavailable, because {reason} "
                f"(first: {self._first[reason]}).",
                minor=place >= _MOST_REASONS,
            )
        if self._failed:
            warnings.add(
                f"{name}: {count(self._failed, 'judgment')} failed; running again asks only for "
                f"these. The first: {self._failure}"
            )
        if self._from_run:
            warnings.add(
                f"{name}: the run itself gave the text for {count(self._from_run, 'citation')}, "
                "and a run can write its own evidence; --passages overrides it."
            )


def warn_of_flags(name: str, judgments: Iterable[Judgment], warnings: Warnings) -> None:
    Tally(judgments).warn_of_flags(name, warnings)


def warn_of_judgments(name: str, judgments: Iterable[Judgment], warnings: Warnings) -> None:
    Tally(judgments).warn(name, warnings)


def warn_of_own_references(inputs: Inputs, warnings: Warnings) -> None:
    lists: list[Sequence[Nugget | Criterion]] = [
        *inputs.nuggets.values(),
        *inputs.criteria.values(),
    ]
    pooled = {run for listed in lists for entry in listed for run in entry.drawn_from}
    if favoured := pooled & {*survey(inputs).runs}:
        warnings.add(
            f"Some references were drawn from the answers of {some(favoured)}, which favours those "
            "runs over any that were not in the pool."
        )


def warn_of_means(
    judge: Judge,
    topics: int,
    means: Mapping[str, Mapping[str, Mean]],
    inputs: Inputs,
    warnings: Warnings,
) -> None:
    """A gap in a measure that the terminal does not show is minor."""
    before = len(warnings)
    judge.warn(means, warnings)
    explained = len(warnings) > before
    headline = {*judge.headline_for(inputs)}
    expected = [measure.name for measure in judge.measures_for(inputs) if not measure.optional]
    left_out, short = defaultdict(list), []
    for run, of_run in means.items():
        for measure in (name for name in expected if name in of_run):
            if reason := of_run[measure].reason:
                left_out[reason].append((run, measure))
            elif of_run[measure].topics < topics and judge.itemwise:
                short.append((run, measure))
    for reason, pairs in left_out.items():
        runs, measures = zip(*pairs, strict=True)
        message = f"{judge.name}: {some(measures, 2)} left out for {some(runs)}: {reason}."
        warnings.add(message, minor=headline.isdisjoint(measures))
    if short:
        runs, measures = zip(*short, strict=True)
        warnings.add(
            f"{judge.name}: for {some(runs)}, the means of {some(measures, 2)} are over fewer than "
            f"{topics} topics; the other topics have no judged item that the measure counts.",
            minor=explained or headline.isdisjoint(measures),
        )
