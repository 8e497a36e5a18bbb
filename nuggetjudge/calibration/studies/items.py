"""Studies in which people and the judge label the same items of the same answers."""

import random
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

from nuggetjudge.calibration.labels import bias
from nuggetjudge.calibration.labels.agreement import topic_groups
from nuggetjudge.calibration.labels.analysis import AgreementAnalysis
from nuggetjudge.calibration.labels.interpretation import interpreted
from nuggetjudge.calibration.labels.label_set import LabelSet
from nuggetjudge.calibration.labels.pairing import is_bookkeeping
from nuggetjudge.calibration.studies.base import Study
from nuggetjudge.calibration.studies.probes import make_probes, probe_result
from nuggetjudge.data import output
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.cascade import Cascade
from nuggetjudge.engines.lexical import LexicalEngine
from nuggetjudge.judges.base import Case, Judge, Rounds
from nuggetjudge.judges.registry import load_judges
from nuggetjudge.records.calibration import RaterAgreement, Statistic, StoredCalibration
from nuggetjudge.records.errors import InputError, count, log
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.tasks import Usage
from nuggetjudge.results.signature import Signature
from nuggetjudge.scoring.ask import ask, estimate
from nuggetjudge.scoring.cautions import warn_of_flags
from nuggetjudge.scoring.plan import check_engine, traits_of
from nuggetjudge.scoring.trust import CalibrationStore

_PROBES_OF_A_KIND = 50


@dataclass(frozen=True)
class LabelledAnswer:
    """One answer's cases, and people's judgment of each."""

    cases: list[Case]
    human: list[Judgment]
    group: str = ""
    """Such as its language. Agreement is also reported by group. A topic lies in one group."""


@dataclass(frozen=True)
class Rater:
    """An engine under one rubric."""

    name: str
    judge: Judge
    engine: Engine

    @property
    def signature(self) -> str:
        fields = self.engine.signature(self.judge.rubric)
        fields |= {"rubric": self.judge.rubric.hash, "protocol": str(self.judge.protocol)}
        return str(Signature(self.judge.name, fields))


class ItemStudy(Study):
    judge_name: ClassVar[str]
    measures: ClassVar[tuple[str, ...] | None] = None
    """Those that its labels allow, the headline first. None means all of the judge's."""
    binary: ClassVar[bool] = False
    """People had no label for partial credit, so the judge's counts as none."""
    distinct: ClassVar[bool] = False
    """An answer that several runs gave was labelled once, and counts once among the labels."""
    overlap_name: ClassVar[str] = "word overlap"

    @abstractmethod
    def labelled_answers(self) -> Iterable[LabelledAnswer]:
        """Read `self.folder`. `self.judge` makes the blank judgments."""

    def rounds(self, judge: Judge, answer: LabelledAnswer) -> Rounds:
        return judge.ask(answer.cases)

    def figures(self, labels: LabelSet) -> dict[str, Statistic]:
        """Further figures of a rater, for which `self.analysis.pairs(labels)` may serve."""
        return {}

    def check(self) -> None:
        if self.setup.rubrics and self.judge_name not in self.setup.rubrics:
            self.warnings.add(
                f"This study is of the judge {self.judge_name}, so --judge-rubric is not used."
            )
        self.judge = self._judge("default")
        self._raters = {engine: self._raters_of(engine) for engine in self.setup.engines}
        self._asked: dict[str, list[Judgment]] = {}

    def _judge(self, rubric: str, engine: Engine | None = None) -> Judge:
        files = {} if rubric == "default" else {self.judge_name: rubric}
        judges = load_judges(files, self.warnings, traits_of(engine))
        return next(judge for judge in judges if judge.name == self.judge_name)

    def _raters_of(self, engine: Engine) -> list[Rater]:
        raters = []
        for path in dict.fromkeys(self.setup.rubrics.get(self.judge_name, ["default"])):
            name = engine.name if path == "default" else f"{engine.name} + {path}"
            raters.append(Rater(name, self._judge(path, engine), engine))
            check_engine(raters[-1].judge, engine, self.warnings)
            log.info("%s: judged by %s", self.judge_name, name)
        return raters

    def load(self) -> Mapping[str, Sequence[str]]:
        if not (answers := list(self.labelled_answers())):
            raise InputError("the files present hold no labels", where=str(self.folder))
        self.answers = self._unseen(answers)
        if self.setup.sample:
            self.answers = _sampled(self.answers, self.setup.sample, self.setup.seed)
            self.warnings.add(
                "This is a sample: each run's mean is over few answers, so taus say little."
            )
        self.cases = [case for answer in self.answers for case in answer.cases]
        self.human = LabelSet("people").add(j for answer in self.answers for j in answer.human)
        declared = tuple(m.name for m in self.judge.measures if not (m.optional or m.by_rule))
        self._measures = declared if self.measures is None else self.measures
        self.headline = next(iter(self._measures), None)
        groups = topic_groups(key[1:3] for key in self.human.judgments)
        self._warn_of_data(len(groups))
        return groups

    def _unseen(self, answers: list[LabelledAnswer]) -> list[LabelledAnswer]:
        """Topics that any engine was trained on are left out for all, so that the raters pair."""
        for rater in (rater for raters in self._raters.values() for rater in raters):
            trained = rater.engine.trained_on(rater.judge.rubric)
            seen = {c.judgment.topic for a in answers for c in a.cases if c.topic in trained}
            answers = [answer for answer in answers if answer.human[0].topic not in seen]
            if not answers:
                problem = f"{rater.name} was trained on every topic of {self.name}"
                raise InputError(problem, fix="Choose another study or --model")
            if seen:
                self.warnings.add(
                    f"{count(len(seen), 'topic')} that {rater.name} was trained on left out, so "
                    "all figures are on held-out topics."
                )
        return answers

    def _warn_of_data(self, groups: int) -> None:
        if textless := sum(
            bool(case.given) and case.judgment.value is None and not case.text
            for case in self.cases
        ):
            labels = self.human.judgments.values()
            total = sum(j.value is not None and not is_bookkeeping(j) for j in labels)
            self.warnings.add(
                f"{textless:,} of people's {total:,} labels are left out, lacking passage text."
            )
        if groups > 1:
            self.warnings.add(
                f"The run names form {groups} groups that do not join. Each is ranked apart, "
                "with no zero for an absent topic, and the figures are their means."
            )
        if self.binary:
            self.warnings.add("People had no label for partial credit here, so it counts as none.")

    @cached_property
    def analysis(self) -> AgreementAnalysis:
        cases = {case.judgment.key: case for case in self.cases}
        groups = {answer.human[0].topic: answer.group for answer in self.answers}
        return AgreementAnalysis(
            self.human, cases, self.resampler, self._measures, self.binary, self.distinct, groups
        )

    @cached_property
    def probes(self) -> dict[str, list[Case]]:
        size, sample = self.setup.options.probes, self.setup.sample
        if size is None:
            size = min(_PROBES_OF_A_KIND, sample // 20) if sample else _PROBES_OF_A_KIND
        if not (size and self.judge.itemwise):
            return {}
        return make_probes(self.judge, self.cases, size, self.setup.seed)

    def _work(self, judge: Judge) -> list[Rounds]:
        return [self.rounds(judge, answer) for answer in self.answers]

    def _probe_work(self, judge: Judge) -> list[Rounds]:
        # Each probe goes alone, so that an instruction in one cannot reach another.
        return [judge.ask([case]) for cases in self.probes.values() for case in cases]

    def estimate(self, engine: Engine) -> Usage:
        usage = Usage()
        for rater in self._raters[engine]:
            usage += estimate(self._probe_work(rater.judge), engine)
            for repeat in range(self.setup.options.repeats):
                usage += estimate(self._work(rater.judge), engine, repeat)
        return usage

    def _judgments_of(self, rater: Rater) -> list[Judgment]:
        if rater.name not in self._asked:
            self._asked[rater.name] = [
                judgment.model_copy(update={"repeat": repeat}) if repeat else judgment
                for repeat in range(self.setup.options.repeats)
                for judgment in ask(self._work(rater.judge), rater.engine, repeat)
            ]
        return self._asked[rater.name]

    def _labels_of(self, rater: Rater) -> LabelSet:
        return LabelSet(rater.name).add(self._judgments_of(rater))

    @cached_property
    def _overlap(self) -> LabelSet:
        engine = LexicalEngine(progress=False)
        work = self._work(self._judge("default", engine))
        return LabelSet(self.overlap_name).add(ask(work, engine))

    def evaluate(self, engine: Engine) -> list[RaterAgreement]:
        self.judgments[output.HUMAN] = list(self.human.judgments.values())
        return [self._evaluate(rater) for rater in self._raters[engine]]

    def _evaluate(self, rater: Rater) -> RaterAgreement:
        raters = [other for raters in self._raters.values() for other in raters]
        index, engine = raters.index(rater), rater.engine
        judgments, labels = self._judgments_of(rater), self._labels_of(rater)
        self.judgments[f"judgments-{index + 1}.jsonl" if index else output.JUDGMENTS] = judgments
        rivals = [] if engine.baseline else [self._overlap]
        rivals += [self._labels_of(raters[0])] if index else []
        result = self.compare(labels, rivals)
        probed = ask(self._probe_work(rater.judge), engine)
        remaining = iter(probed)
        update: dict[str, object] = {
            "signature": rater.signature,
            "counts": result.counts | {"failed": self._failures(rater, [*judgments, *probed])},
            "probes": {
                kind: probe_result([next(remaining) for _ in cases])
                for kind, cases in self.probes.items()
            },
        }
        if self.setup.options.repeats > 1:
            stability = bias.self_agreement(judgments, self.resampler)
            update["bias"] = result.bias | {"self_agreement": stability}
        local = next((r for r in raters if not (r.engine.llm or r.engine.baseline)), None)
        if local and engine.llm:
            up_to = engine.threshold if isinstance(engine, Cascade) else 1
            update["cascade"] = self.analysis.cascade(self._labels_of(local), labels, up_to)
        warn_of_flags(rater.name, judgments, self.warnings)
        result = interpreted(result.model_copy(update=update), self.headline)
        self._store(rater, result)
        return result

    def compare(self, labels: LabelSet, against: Sequence[LabelSet] = ()) -> RaterAgreement:
        result = self.analysis.evaluate(labels, against)
        return result.model_copy(update={"figures": self.figures(labels)})

    def baselines(self) -> dict[str, RaterAgreement]:
        return {"overlap": self.compare(self._overlap), "length": self.analysis.length_baseline()}

    def _failures(self, rater: Rater, judgments: Sequence[Judgment]) -> int:
        if failed := [judgment for judgment in judgments if judgment.status == "failed"]:
            self.warnings.add(
                f"{rater.name}: {count(len(failed), 'judgment')} failed and left out; running "
                f"again asks only for these. The first: {failed[0].reason}"
            )
        return len(failed)

    def _store(self, rater: Rater, result: RaterAgreement) -> None:
        """So that `score` can show it for the same engine and rubric."""
        if result.labels.kappa.value is None or result.counts["failed"]:
            return
        stored = StoredCalibration(
            study=self.name,
            n=result.labels.n,
            kappa=result.labels.kappa,
            measure=self.headline,
            tau_run=result.measures[self.headline].tau_run if self.headline else None,
        )
        CalibrationStore(self.setup.cache_root).keep(rater.judge, rater.engine, stored)


def _sampled(answers: Sequence[LabelledAnswer], size: int, seed: int) -> list[LabelledAnswer]:
    """Random whole answers, the last cut short, so that a full study finds them in the cache."""
    chosen = []
    for answer in random.Random(seed).sample(list(answers), len(answers)):
        asked = [index for index, case in enumerate(answer.cases) if case.text is not None][:size]
        if asked:
            kept = [
                index
                for index, (case, label) in enumerate(zip(answer.cases, answer.human, strict=True))
                if index in asked
                or (case.text is None and (is_bookkeeping(label) or case.judgment.value is None))
            ]
            cases, human = [answer.cases[i] for i in kept], [answer.human[i] for i in kept]
            chosen.append(replace(answer, cases=cases, human=human))
            size -= len(asked)
    return chosen
