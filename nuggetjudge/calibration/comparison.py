"""Compare raters with one set of human labels, and with each other."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from nuggetjudge.calibration import bias
from nuggetjudge.calibration.agreement import Found, Resampler
from nuggetjudge.calibration.pairing import Cells, Pair, own_scores, pair_up, shared_scores
from nuggetjudge.calibration.sides import Side
from nuggetjudge.engines.cascade import is_unsure
from nuggetjudge.judges import JUDGES
from nuggetjudge.judges.base import Case
from nuggetjudge.records.calibration import CascadePoint, Difference, Disagreement, RaterAgreement
from nuggetjudge.records.errors import some
from nuggetjudge.records.judgment import Key
from nuggetjudge.scoring.aggregate import count_statuses

_DISAGREEMENTS = 20
_THRESHOLDS = (0, 0.45, 0.5, 0.55, 0.6, 0.7, 0.8, 0.9)
_PAIRED = ("agreement", "kappa", "kappa_weighted", "tau_run", "tau_topic", "tau_pooled")


def topic_groups(answers: Iterable[tuple[str | None, str]]) -> dict[str, list[str]]:
    """Topics that share no run, even by way of others, cannot be on one leaderboard."""
    runs_of: dict[str, set[str | None]] = defaultdict(set)
    for run, topic in answers:
        runs_of[topic].add(run)
    groups: list[tuple[set[str | None], set[str]]] = []
    for topic, runs in sorted(runs_of.items()):
        joined = [group for group in groups if group[0] & runs]
        groups = [group for group in groups if not group[0] & runs]
        groups.append((runs.union(*(g[0] for g in joined)), {topic}.union(*(g[1] for g in joined))))
    if len(groups) < 2 or any(len(runs) < 3 or len(topics) < 2 for runs, topics in groups):
        return {"all": sorted(runs_of)}
    return {f"topics {some(topics)}": sorted(topics) for _, topics in groups}


class Comparison:
    def __init__(
        self,
        human: Side,
        cases: Mapping[Key, Case],
        resampler: Resampler,
        measures: Sequence[str],
        binary: bool = False,
        distinct: bool = False,
    ) -> None:
        self.human = human
        self.cases = cases
        self.resampler = resampler
        self.measures = measures
        self.headline = measures[0] if measures else None
        self.binary, self.distinct = binary, distinct
        self.lengths = bias.answer_lengths(cases)

    def pairs(self, side: Side) -> dict[Key, Pair]:
        return pair_up(self.human, side, self.binary)

    def _counted(self, pairs: Iterable[Pair]) -> list[Pair]:
        if not self.distinct:
            return list(pairs)
        return list({pair.human.content_hash: pair for pair in pairs}.values())

    def evaluate(self, side: Side, against: Sequence[Side] = ()) -> RaterAgreement:
        pairs = self.pairs(side)
        human, judged = shared_scores(self.human, side, pairs)
        leanings = bias.label_bias(self._counted(pairs.values()), self.resampler) if pairs else {}
        if self.headline and self.lengths:
            scores = human[self.headline], judged[self.headline]
            leanings["length"] = bias.length_bias(*scores, self.lengths, self.resampler)
        judges = sorted({key[0] for key in pairs})
        return RaterAgreement(
            rater=side.name,
            counts=count_statuses(side.judgments.values()),
            labels=self.resampler.labels(self._counted(pairs.values()))[0],
            measures={m: self.resampler.ranks(human[m], judged[m])[0] for m in self.measures},
            by_judge={
                name: self.resampler.labels([p for k, p in pairs.items() if k[0] == name])[0]
                for name in (judges if len(judges) > 1 else ())
            },
            bias=leanings,
            differences=tuple(self._difference(side, other) for other in against),
            disagreements=self._disagreements(pairs),
        )

    def length_baseline(self) -> RaterAgreement:
        """Longer is better: what a judge must beat to be worth anything."""
        human = own_scores(self.human)
        return RaterAgreement(
            rater="answer length",
            labels=self.resampler.labels([])[0],
            measures={m: self.resampler.ranks(human[m], self.lengths)[0] for m in self.measures},
        )

    def cascade(self, local: Side, llm: Side, up_to: float) -> tuple[CascadePoint, ...]:
        first, second = self.pairs(local), self.pairs(llm)
        shared = [key for key in first if key in second]
        points = []
        for threshold in [*(step for step in _THRESHOLDS if step < up_to), up_to] if shared else ():
            sent = {key for key in shared if is_unsure(first[key].judged.probabilities, threshold)}
            mixed = ((second if key in sent else first)[key] for key in shared)
            labels, _ = self.resampler.labels(self._counted(mixed))
            share = len(sent) / len(shared)
            points.append(CascadePoint(threshold=threshold, share_sent=share, kappa=labels.kappa))
        return tuple(points)

    def _difference(self, side: Side, other: Side) -> Difference:
        first, second = self.pairs(side), self.pairs(other)
        a, b = (
            self._replicates(
                one, {k: pair for k, pair in pairs.items() if k in first and k in second}
            )
            for one, pairs in ((side, first), (other, second))
        )
        statistics = {name: (a[name] - b[name]).statistic() for name in _PAIRED if name in a}
        return Difference(against=other.name, statistics=statistics)

    def _replicates(self, side: Side, pairs: dict[Key, Pair]) -> Found:
        found = self.resampler.labels(self._counted(pairs.values()))[1]
        if self.headline:
            human, judged = shared_scores(self.human, side, pairs)
            found |= self.resampler.ranks(human[self.headline], judged[self.headline])[1]
        return found

    def _disagreements(self, pairs: Mapping[Key, Pair]) -> tuple[Disagreement, ...]:
        """The widest and most confident, topics taking turns so that one cannot fill the list."""

        def badness(pair: Pair) -> tuple[float, float]:
            gap = abs((pair.human.value or 0) - (pair.judged.value or 0))
            return -gap, (pair.judged.probabilities or {}).get(pair.human.label or "", 0)

        differing = sorted(
            (p for p in pairs.values() if p.human.label != p.judged.label), key=badness
        )
        seen: dict[str, int] = defaultdict(int)
        turns: list[tuple[float, int, int, Pair]] = []
        for pair in differing:
            seen[pair.human.topic] += 1
            turns.append((badness(pair)[0], seen[pair.human.topic], len(turns), pair))
        worst = [turn[-1] for turn in sorted(turns, key=lambda turn: turn[:3])[:_DISAGREEMENTS]]
        return tuple(
            Disagreement(
                run=pair.human.run,
                topic=pair.human.topic,
                item=pair.human.item,
                human=pair.human.label or "",
                judged=pair.judged.label or "",
                claim=pair.judged.claim or pair.human.claim,
                text=case.text if (case := self.cases.get(pair.human.key)) else None,
                evidence=pair.judged.evidence,
                reason=pair.judged.reason,
            )
            for pair in worst
        )


def ordered_measures(human: Cells, judged: Cells) -> list[str]:
    """The measures that both sides have, our own first and in their usual order."""
    ours = [measure for judge in JUDGES.values() for measure in judge.measures]
    shared = [measure for measure, cells in human.items() if cells and judged.get(measure)]
    return [m for m in ours if m in shared] + [m for m in shared if m not in ours]
