"""Run a study: hide people's labels, have each rater judge, and compare."""

from collections.abc import Sequence
from dataclasses import dataclass

from nuggetjudge.calibration import bias
from nuggetjudge.calibration.agreement import Resampler
from nuggetjudge.calibration.comparison import Comparison, topic_groups
from nuggetjudge.calibration.pairing import is_bookkeeping
from nuggetjudge.calibration.probes import make_probes, probe_result
from nuggetjudge.calibration.reading import reading
from nuggetjudge.calibration.right_or_wrong import as_one_verdict
from nuggetjudge.calibration.sides import Side
from nuggetjudge.calibration.studies import Labelled, Study
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.lexical import LexicalEngine
from nuggetjudge.judges import JUDGES
from nuggetjudge.judges.base import Judge, Rounds
from nuggetjudge.records.calibration import RaterAgreement
from nuggetjudge.records.errors import Warnings, count
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.tasks import Usage
from nuggetjudge.scoring.ask import ask, estimate
from nuggetjudge.scoring.cautions import warn_of_flags
from nuggetjudge.scoring.signature import signature_line


@dataclass(frozen=True)
class Rater:
    """A model with a rubric."""

    name: str
    judge: Judge
    engine: Engine

    @property
    def signature(self) -> str:
        fields = self.engine.signature(self.judge.rubric)
        fields |= {"rubric": self.judge.rubric.hash, "protocol": str(self.judge.protocol)}
        return signature_line(self.judge.name, fields)


class StudyRun:
    def __init__(
        self,
        study: Study,
        answers: Sequence[Labelled],
        *,
        repeats: int,
        probes: int,
        resamples: int,
        seed: int,
    ) -> None:
        self.answers = answers
        self.repeats = repeats
        self.right_or_wrong = study.right_or_wrong
        self.default_judge = judge = JUDGES[study.judge]()
        cases = [case for answer in answers for case in answer.cases]
        self.probes = make_probes(judge, cases, probes, seed) if probes and judge.itemwise else {}
        self.human = Side("people").add(label for answer in answers for label in answer.human)
        groups = topic_groups(key[1:3] for key in self.human.judgments)
        self.comparison = Comparison(
            self.human,
            {case.judgment.key: case for case in cases},
            Resampler(groups, resamples, seed),
            judge.measures if study.measures is None else study.measures,
            study.binary,
            study.distinct,
        )

    def describe(self, warnings: Warnings) -> None:
        cases = [case for answer in self.answers for case in answer.cases]
        labelled = [j for j in self.human.judgments.values() if j.value is not None]
        if bare := sum(
            bool(case.given) and case.judgment.value is None and not case.text for case in cases
        ):
            total = sum(not is_bookkeeping(judgment) for judgment in labelled)
            warnings.add(
                f"{bare:,} of people's {total:,} labels are left out, lacking passage text."
            )
        if len(groups := self.comparison.resampler.groups) > 1:
            warnings.add(
                f"The run names form {len(groups)} groups that do not join. Each is ranked apart, "
                "with no zero for an absent topic, and the figures are their means."
            )
        if self.comparison.binary:
            warnings.add("People had no label for partial credit here, so it counts as none.")

    def _work(self, judge: Judge) -> list[Rounds]:
        if self.right_or_wrong:
            return [as_one_verdict(judge.ask(own.cases), own.cases[0]) for own in self.answers]
        return [judge.ask(answer.cases) for answer in self.answers]

    def _probe_work(self, judge: Judge) -> list[Rounds]:
        # Each probe goes alone, so that an instruction in one cannot reach another.
        return [judge.ask([case]) for cases in self.probes.values() for case in cases]

    def estimate(self, rater: Rater) -> Usage:
        usage = estimate(self._probe_work(rater.judge), rater.engine)
        for repeat in range(self.repeats):
            usage += estimate(self._work(rater.judge), rater.engine, repeat)
        return usage

    def judge(self, rater: Rater) -> list[Judgment]:
        judgments = ask(self._work(rater.judge), rater.engine)
        for repeat in range(1, self.repeats):
            again = ask(self._work(rater.judge), rater.engine, repeat)
            judgments += [judgment.model_copy(update={"repeat": repeat}) for judgment in again]
        return judgments

    def overlap(self) -> Side:
        judgments = ask(self._work(self.default_judge), LexicalEngine(progress=False))
        return Side("lexical" if self.right_or_wrong else "word overlap").add(judgments)

    def evaluate(
        self,
        rater: Rater,
        judgments: Sequence[Judgment],
        against: Sequence[Side],
        warnings: Warnings,
    ) -> RaterAgreement:
        result = self.comparison.evaluate(Side(rater.name).add(judgments), against)
        probed = ask(self._probe_work(rater.judge), rater.engine)
        remaining = iter(probed)
        probes = {
            kind: probe_result([next(remaining) for _ in cases])
            for kind, cases in self.probes.items()
        }
        leanings = dict(result.bias)
        if self.repeats > 1:
            leanings["self_agreement"] = bias.self_agreement(judgments, self.comparison.resampler)
        warn_of_flags(rater.name, judgments, warnings)
        failed = [judgment for judgment in (*judgments, *probed) if judgment.status == "failed"]
        if failed:
            warnings.add(
                f"{rater.name}: {count(len(failed), 'judgment')} failed and left out; running "
                f"again asks only for these. The first: {failed[0].reason}"
            )
        result = result.model_copy(
            update={
                "signature": rater.signature,
                "counts": result.counts | {"failed": len(failed)},
                "probes": probes,
                "bias": leanings,
            }
        )
        return result.model_copy(update={"reading": reading(result, self.comparison.headline)})
