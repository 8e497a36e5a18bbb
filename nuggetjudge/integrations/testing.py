"""Assertions on scores, for pytest or any other test runner."""

from nuggetjudge.comparing.api import compare
from nuggetjudge.comparing.runs import ScoredRun, Scoring
from nuggetjudge.data.io.rows import PathLike
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.summary import Mean
from nuggetjudge.report.comparison import comparison_lines
from nuggetjudge.report.terminal import inert
from nuggetjudge.results.scores import Scores

_ROUNDING = 1e-9
_SHOWN = 3


def assert_score(
    scores: Scores | PathLike,
    measure: str,
    *,
    at_least: float | None = None,
    at_most: float | None = None,
    run: str | None = None,
) -> None:
    """Fail unless a run's mean is within the bounds, whatever its unjudged items turn out to be."""
    __tracebackhide__ = True
    if at_least is None and at_most is None:
        raise InputError("there is nothing to assert", fix="Give at_least or at_most")
    scores = scores if isinstance(scores, Scores) else Scores.load(scores)
    scores.value(measure, run)  # Refuses unknown names.
    standing = next(own for own in scores.summary.leaderboard if run in (None, own.run))
    mean = standing.measures.get(measure) or Mean(value=None, reason="only other runs give it")
    lowest = mean.value if mean.lowest is None else mean.lowest
    highest = mean.value if mean.highest is None else mean.highest
    if lowest is None or highest is None:
        raise AssertionError(f"{measure} of {standing.run} has no value: {mean.reason}")
    found = f"{lowest:.4f}"
    if lowest != highest:
        found = f"between {found} and {highest:.4f}, since items are unjudged"
    scored = Scoring(scores, "").run(standing.run)
    if at_least is not None and not lowest >= at_least - _ROUNDING:
        wanted, sign = f"at least {at_least:g}", 1
    elif at_most is not None and not highest <= at_most + _ROUNDING:
        wanted, sign = f"at most {at_most:g}", -1
    else:
        return
    lines = [
        f"{measure} of {scored.run} is {found}; wanted {wanted}",
        *_weakest(scored, measure, sign),
    ]
    raise AssertionError("\n".join(map(inert, lines)))


def _weakest(scored: ScoredRun, measure: str, sign: int) -> list[str]:
    """The lowest topics, or with a `sign` of -1 the highest."""
    name, declared = scored.scores.judge_of(measure).name, scored.scores.measures[measure]
    at_fault = sign == declared.sign
    worst = scored.worst(name, declared) if at_fault else scored.values[measure]
    lines = []
    for topic in sorted(worst, key=lambda topic: sign * worst[topic])[:_SHOWN]:
        lines.append(f"  topic {topic}: {worst[topic]:.3f}")
        own = [j for j in scored.judgments if (j.judge, j.topic) == (name, topic)]
        short = [j for j in own if at_fault and j.value != (j.weight > 0)]
        for j in sorted(short, key=lambda j: (j.value or 0, -abs(j.weight)))[:_SHOWN]:
            reason = f" ({j.reason[:100]})" if j.reason else ""
            lines.append(f"    {j.label or j.status}: {(j.claim or j.item)[:100]}{reason}")
    return lines


def assert_no_regression(
    before: Scores | PathLike,
    after: Scores | PathLike,
    *,
    measure: str | None = None,
    margin: float = 0.0,
) -> None:
    """Fail where `compare --gate` would, with the comparison as the message."""
    __tracebackhide__ = True
    result = compare(before, after, measure=[measure] if measure else (), margin=margin)
    if not result.passed:
        raise AssertionError("\n".join(map(inert, comparison_lines(result))))
