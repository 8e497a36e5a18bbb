"""What the figures mean, in plain words."""

from nuggetjudge.calibration.studies.probes import ATTACKS
from nuggetjudge.records.calibration import RankAgreement, RaterAgreement, Statistic

_FEW_LABELS = 300
_FOOLED = 0.2
_BIASES = {
    "leniency": ("is more lenient than people", "is harsher than people"),
    "partial_overuse": (
        "says partial more often than people",
        "says partial less often than people",
    ),
    "length": ("favours long answers", "favours short answers"),
}


def interpreted(rater: RaterAgreement, measure: str | None, *more: str) -> RaterAgreement:
    """With its `reading` filled in, followed by `more`."""
    lines = []
    if 0 < rater.labels.n < _FEW_LABELS:
        lines.append(f"With {rater.labels.n} labels this is only a trial; mind the intervals.")
    if measure in rater.measures:
        lines += _ranking(rater.measures[measure], measure)
    if (kappa := rater.labels.kappa.value) is not None:
        use = "read single verdicts as hints, not findings"
        if kappa >= 0.6:
            use = "single verdicts are mostly sound"
        elif kappa < 0.2:
            use = "single verdicts are little better than chance"
        share = rater.labels.agreement.value
        lines.append(f"It gives people's label to {share:.0%} of items (kappa {kappa:.2f}): {use}.")
    for difference in rater.differences:
        if (gain := difference.statistics.get("kappa")) and gain.low is not None:
            verdict = {1: "better than", 0: "not clearly apart from", -1: "worse than"}[_sign(gain)]
            lines.append(
                f"On labels it is {verdict} {difference.against} ({gain.value:+.3f} kappa)."
            )
    biases = [
        words[sign < 0] for name, words in _BIASES.items() if (sign := _sign(rater.bias.get(name)))
    ]
    if biases:
        lines.append(f"It {', and '.join(biases)}.")
    fooled = [
        f"{kind.replace('_', ' ')} ({share:.0%})"
        for kind, probe in rater.probes.items()
        if kind in ATTACKS and (share := probe.full_credit.value or 0) >= _FOOLED
    ]
    if fooled:
        lines.append(
            f"It gives full credit to wrong cases: {', '.join(fooled)}. Do not rely on it alone "
            "where someone may game it."
        )
    return rater.model_copy(update={"reading": (*lines, *more)})


def _ranking(found: RankAgreement, measure: str) -> list[str]:
    tau, ceiling, gap = found.tau_run.value, found.human_self.low, found.resolution.value
    if tau is None:
        return [f"Nothing can be said of its rankings: {found.tau_run.reason}."]
    if tau >= max(0.7, min(ceiling or 0.8, 0.8)):
        use = "good enough to rank systems"
    elif tau >= 0.5:
        use = "good enough to tell strong systems from weak ones, not to rank close ones"
    else:
        use = "not good enough to rank systems"
    if found.runs < 10:
        use = f"but {found.runs} runs are too few to tell what it is good for"
    lines = [f"On {measure} it orders about {(1 + tau) / 2:.0%} of run pairs as people do: {use}."]
    if gap is not None:
        lines.append(
            f"The smallest difference that it resolves is about {gap:.2f}: where it puts two runs "
            "that far apart, people order them alike 19 times in 20, on these topics."
        )
    if (by_topic := found.tau_topic.value) is not None and by_topic < 0.7:
        lines.append(f"Within one topic its tau is {by_topic:.2f}, so average over many topics.")
    return lines


def _sign(statistic: Statistic | None) -> int:
    """1 or -1 if the whole interval lies on that side of 0."""
    if statistic is None or statistic.low is None or statistic.high is None:
        return 0
    return (statistic.low > 0) - (statistic.high < 0)
