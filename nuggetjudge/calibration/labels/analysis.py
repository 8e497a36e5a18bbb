"""Compare raters with one set of human labels, and with each other."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from nuggetjudge.calibration.labels import bias
from nuggetjudge.calibration.labels.agreement import Resampled, label_agreement, rank_agreement
from nuggetjudge.calibration.labels.label_set import LabelSet
from nuggetjudge.calibration.labels.pairing import Cells, Pair, all_scores, pair_up, paired_scores
from nuggetjudge.engines.cascade import is_unsure
from nuggetjudge.judges.base import Case
from nuggetjudge.records.calibration import (
    CascadePoint,
    Difference,
    Disagreement,
    LabelAgreement,
    RaterAgreement,
)
from nuggetjudge.records.judgment import Key
from nuggetjudge.scoring.aggregate import count_statuses
from nuggetjudge.stats.resampling import Resampler

_DISAGREEMENTS = 20
_THRESHOLDS = (0, 0.45, 0.5, 0.55, 0.6, 0.7, 0.8, 0.9)
_PAIRED = (
    *("agreement", "kappa", "kappa_weighted", "balanced_accuracy"),
    *("tau_run", "tau_topic", "tau_pooled"),
)


@dataclass
class AgreementAnalysis:
    human: LabelSet
    cases: Mapping[Key, Case]
    resampler: Resampler
    measures: Sequence[str]
    """Those on which rankings are compared, the headline first."""
    binary: bool = False
    distinct: bool = False
    """Labels of the same texts count once."""
    groups: Mapping[str, str] = field(default_factory=dict)
    """By topic, the group under which its labels are also reported."""

    @property
    def headline(self) -> str | None:
        return self.measures[0] if self.measures else None

    @cached_property
    def lengths(self) -> Cells:
        return bias.answer_lengths(self.cases, self.human.judges)

    def pairs(self, labels: LabelSet) -> dict[Key, Pair]:
        return pair_up(self.human, labels, self.binary)

    def evaluate(self, labels: LabelSet, against: Sequence[LabelSet] = ()) -> RaterAgreement:
        pairs = self.pairs(labels)
        counted = self._counted(pairs.values())
        human, judged = paired_scores(self.human, labels, pairs)
        biases = bias.label_bias(counted, self.human.judges, self.resampler)
        if self.headline and self.lengths:
            scores = human[self.headline], judged[self.headline]
            biases["length"] = bias.length_bias(*scores, self.lengths, self.resampler)
        return RaterAgreement(
            rater=labels.name,
            counts=count_statuses(labels.judgments.values()),
            labels=label_agreement(counted, self.resampler)[0],
            measures={
                name: rank_agreement(human[name], judged[name], self.resampler)[0]
                for name in self.measures
            },
            by_judge=self._broken_down(counted, lambda pair: pair.human.judge),
            by_group=self._broken_down(counted, lambda pair: self.groups.get(pair.human.topic, "")),
            bias=biases,
            differences=tuple(self._difference(labels, other) for other in against),
            disagreements=self._disagreements(pairs),
        )

    def length_baseline(self) -> RaterAgreement:
        """Longer is better: what a judge must beat to be worth anything."""
        human = all_scores(self.human)
        return RaterAgreement(
            rater="answer length",
            labels=label_agreement([], self.resampler)[0],
            measures={
                name: rank_agreement(human[name], self.lengths, self.resampler)[0]
                for name in self.measures
            },
        )

    def cascade(self, local: LabelSet, llm: LabelSet, up_to: float) -> tuple[CascadePoint, ...]:
        first, second = self.pairs(local), self.pairs(llm)
        shared = [key for key in first if key in second]
        points = []
        for threshold in [*(step for step in _THRESHOLDS if step < up_to), up_to] if shared else ():
            sent = {key for key in shared if is_unsure(first[key].judged.probabilities, threshold)}
            mixed = ((second if key in sent else first)[key] for key in shared)
            labels, _ = label_agreement(self._counted(mixed), self.resampler)
            share = len(sent) / len(shared)
            points.append(CascadePoint(threshold=threshold, share_sent=share, kappa=labels.kappa))
        return tuple(points)

    def _counted(self, pairs: Iterable[Pair]) -> list[Pair]:
        if not self.distinct:
            return list(pairs)
        return list({pair.human.content_hash: pair for pair in pairs}.values())

    def _broken_down(
        self, pairs: Iterable[Pair], group_of: Callable[[Pair], str]
    ) -> dict[str, LabelAgreement]:
        groups = defaultdict(list)
        for pair in pairs:
            groups[group_of(pair)].append(pair)
        if len(groups) < 2:
            return {}
        return {name: label_agreement(groups[name], self.resampler)[0] for name in sorted(groups)}

    def _difference(self, labels: LabelSet, other: LabelSet) -> Difference:
        first, second = self.pairs(labels), self.pairs(other)
        shared = [key for key in first if key in second]
        a = self._resampled(labels, {key: first[key] for key in shared})
        b = self._resampled(other, {key: second[key] for key in shared})
        statistics = {name: (a[name] - b[name]).statistic() for name in _PAIRED if name in a}
        return Difference(against=other.name, statistics=statistics)

    def _resampled(self, labels: LabelSet, pairs: dict[Key, Pair]) -> Resampled:
        found = label_agreement(self._counted(pairs.values()), self.resampler)[1]
        if self.headline:
            human, judged = paired_scores(self.human, labels, pairs)
            found |= rank_agreement(human[self.headline], judged[self.headline], self.resampler)[1]
        return found

    def _disagreements(self, pairs: Mapping[Key, Pair]) -> tuple[Disagreement, ...]:
        """The widest and most confident, topics taking turns so that one cannot fill the list."""

        def severity(pair: Pair) -> tuple[float, float]:
            gap = abs((pair.human.value or 0) - (pair.judged.value or 0))
            return -gap, (pair.judged.probabilities or {}).get(pair.human.label or "", 0)

        differing = (pair for pair in pairs.values() if pair.human.label != pair.judged.label)
        seen: Counter[str] = Counter()
        ranked = []
        for pair in sorted(differing, key=severity):
            seen[pair.human.topic] += 1
            ranked.append((severity(pair)[0], seen[pair.human.topic], pair))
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
            for _, _, pair in sorted(ranked, key=lambda entry: entry[:2])[:_DISAGREEMENTS]
        )
