"""Every figure of a battle, from its judgments alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from nuggetjudge.data.output import ScoreRow
from nuggetjudge.judges.pairwise import RUN_FIRST, outcome
from nuggetjudge.records.battle import Contender, Tally
from nuggetjudge.records.calibration import Statistic
from nuggetjudge.records.judgment import RULE, Judgment, Key
from nuggetjudge.records.summary import Mean
from nuggetjudge.stats.bradley_terry import ratings
from nuggetjudge.stats.intervals import mean_interval

Credits = list[float | None]
_NOTHING = "none of its battles was judged in both orders"


@dataclass(frozen=True)
class Result:
    """One match, with the credit of `run` when it stood first, and second."""

    topic: str
    run: str
    other: str
    first: float | None
    second: float | None
    by_rule: bool

    @property
    def credit(self) -> float | None:
        """One order alone does not count, since it carries the judge's position bias."""
        return None if self.first is None or self.second is None else (self.first + self.second) / 2


def results_of(judgments: Iterable[Judgment]) -> list[Result]:
    matches: dict[Key, dict[bool, Judgment]] = defaultdict(dict)
    for judgment in judgments:
        matches[judgment.key][judgment.order == RUN_FIRST] = judgment
    return [
        Result(topic, run or "", other, own[True].value, own[False].value, own[True].rater == RULE)
        for (_, run, topic, other), own in matches.items()
    ]


def nothing_decided(results: Sequence[Result]) -> bool:
    """There was something to judge, and only forfeits remain."""
    asked = [result.credit for result in results if not result.by_rule]
    return bool(asked) and not _known(asked)


def standings(
    results: Sequence[Result], runs: Sequence[str], ranked: bool
) -> tuple[list[Contender], list[ScoreRow]]:
    by_topic: dict[str, dict[str, Credits]] = {run: defaultdict(list) for run in runs}
    by_rival: dict[str, dict[str, Credits]] = {run: defaultdict(list) for run in runs}
    for result in results:
        mirrored = None if result.credit is None else 1 - result.credit
        for run, rival, credit in (
            (result.run, result.other, result.credit),
            (result.other, result.run, mirrored),
        ):
            by_topic[run][result.topic].append(credit)
            by_rival[run][rival].append(credit)
    rated = _rated(results, runs)
    values = [own.value for own in rated.values() if own.value is not None]
    board, rows = [], []
    for run in runs:
        rating, rate = rated[run].value, _win_rate(by_topic[run].values())
        ahead = None if rating is None else sum(value > rating + 1e-6 for value in values)
        board.append(
            Contender(
                run=run,
                rank=ahead + 1 if ranked and ahead is not None else None,
                rating=rated[run],
                win_rate=rate,
                against={rival: _tally(own) for rival, own in sorted(by_rival[run].items())},
            )
        )
        cells = [(t, "win_rate", _mean(own)) for t, own in sorted(by_topic[run].items())]
        cells += [("all", "win_rate", rate.value), ("all", "bradley_terry", rating)]
        rows += [ScoreRow(run, t, name, value) for t, name, value in cells if value is not None]
    board.sort(key=lambda own: (own.rating.value is None, -round(own.rating.value or 0, 6)))
    return board, rows


def _known(credits: Credits) -> list[float]:
    return [credit for credit in credits if credit is not None]


def _mean(credits: Credits) -> float | None:
    return fmean(known) if (known := _known(credits)) else None


def _tally(credits: Credits) -> Tally:
    labels = Counter(outcome(credit - 0.5)[0] for credit in _known(credits))
    return Tally(
        wins=labels["win"],
        ties=labels["tie"],
        losses=labels["loss"],
        unjudged=credits.count(None),
        win_rate=_mean(credits),
    )


def _win_rate(topics: Iterable[Credits]) -> Mean:
    if not (topics := list(topics)):
        return Mean(value=None, reason="it was drawn for no pair")
    lowest, highest = (
        fmean(fmean(fill if credit is None else credit for credit in own) for own in topics)
        for fill in (0, 1)
    )
    if not (means := _known([_mean(own) for own in topics])):
        return Mean(value=None, lowest=lowest, highest=highest, reason=_NOTHING)
    low, high = mean_interval(means) or (None, None)
    return Mean(
        value=fmean(means), low=low, high=high, lowest=lowest, highest=highest, topics=len(means)
    )


def _rated(results: Sequence[Result], runs: Sequence[str]) -> dict[str, Statistic]:
    from scipy.sparse.csgraph import connected_components

    judged = [(result, result.credit) for result in results if result.credit is not None]
    if not judged or nothing_decided(results):
        return dict.fromkeys(runs, Statistic(value=None, reason="no pair of answers was judged"))
    index = {r: i for i, r in enumerate(sorted({r for m, _ in judged for r in (m.run, m.other)}))}
    topics = {t: i for i, t in enumerate(sorted({match.topic for match, _ in judged}))}
    credits = np.zeros((len(topics), len(index), len(index)))
    for match, credit in judged:
        topic, own, other = topics[match.topic], index[match.run], index[match.other]
        credits[topic, own, other], credits[topic, other, own] = credit, 1 - credit
    if connected_components(credits.sum(0), directed=False)[0] > 1:
        reason = "the runs fall into groups that no judged battle joins"
        return dict.fromkeys(runs, Statistic(value=None, reason=reason))
    values, margins = ratings(credits)
    rated = dict.fromkeys(runs, Statistic(value=None, reason=_NOTHING))
    for run, place in index.items():
        value = round(float(values[place]), 9) + 0.0  # Neither 1e-17 nor -0.0.
        if (
            margins is None
            or np.count_nonzero((credits[:, place] + credits[:, :, place]).sum(1)) < 2
        ):
            rated[run] = Statistic(value=value, reason="an interval needs two topics or more")
        else:
            rated[run] = Statistic(
                value=value, low=value - margins[place], high=value + margins[place]
            )
    return rated


def order_effects(results: Iterable[Result]) -> dict[str, Statistic]:
    gaps: dict[str, list[float]] = defaultdict(list)
    for result in results:
        if result.first is not None and result.second is not None and not result.by_rule:
            gaps[result.topic].append(result.first - result.second)
    return {
        "position_bias": _over_topics([fmean(own) for own in gaps.values()], (-1, 1)),
        "order_consistency": _over_topics(
            [own.count(0) / len(own) for own in gaps.values()], (0, 1)
        ),
    }


def _over_topics(values: Sequence[float], limits: tuple[float, float]) -> Statistic:
    if not values:
        return Statistic(value=None, reason="no pair was judged in both orders")
    low, high = mean_interval(values, limits) or (None, None)
    return Statistic(value=fmean(values), low=low, high=high)
