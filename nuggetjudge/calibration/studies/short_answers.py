"""NQ301 and EVOUNA, in which people said only whether a whole answer is right."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator

from nuggetjudge.calibration.labels.label_set import LabelSet
from nuggetjudge.calibration.studies.items import ItemStudy, LabelledAnswer
from nuggetjudge.data.datasets.sets import data_set
from nuggetjudge.data.datasets.short_answers import JudgedAnswer, evouna, nq301
from nuggetjudge.judges.base import Case, Judge, Rounds
from nuggetjudge.judges.set_answer import FOUND, MISSING
from nuggetjudge.judges.short_answer import string_scores
from nuggetjudge.records.base import digest
from nuggetjudge.records.calibration import Published, RaterAgreement
from nuggetjudge.records.inputs import Answer, Gold
from nuggetjudge.records.judgment import INPUT_LABELS, Judgment, content_hash


class _ShortAnswerStudy(ItemStudy):
    judge_name = "set_answer"
    measures = ("accuracy",)
    overlap_name = "lexical"

    @abstractmethod
    def read(self) -> Iterable[JudgedAnswer]: ...

    def labelled_answers(self) -> Iterator[LabelledAnswer]:
        for found in self.read():
            aliases = found.aliases
            gold = Gold(question=found.question, answer=aliases[0], parts=(aliases,), aliased=True)
            blank = self.judge.blank(
                Answer(run="", topic=found.topic),
                "g0" if found.run else f"g0-{found.row}",
                claim=gold.answer,
                content_hash=content_hash(f"{found.row} {found.question}", found.answer),
            ).model_copy(update={"run": found.run})
            # The two sets share questions, so a head knows a topic by its question.
            case = Case(
                blank, found.answer, found.question, gold=gold, known_as=digest(found.question, 6)
            )
            if not found.answer:
                case = self.judge.fault(blank, "the answer is empty")
            label = FOUND if found.correct else MISSING
            yield LabelledAnswer(
                [case], [blank.labelled(label, float(found.correct), INPUT_LABELS)]
            )

    def rounds(self, judge: Judge, answer: LabelledAnswer) -> Rounds:
        """One verdict an answer: the gold found and nothing extra, as in the measure `accuracy`."""
        verdict, *extras = yield from judge.ask(answer.cases)
        if verdict.value and extras:
            reason = f"it also answers {extras[-1].claim}"
            verdict = verdict.labelled(MISSING, 0.0, verdict.rater, reason=reason)
        place = answer.cases[0].judgment.model_dump(include={"item", "content_hash"})
        return [verdict.model_copy(update=place)]

    def baselines(self) -> dict[str, RaterAgreement]:
        exact = LabelSet("exact match").add(map(_exact_match, self.cases))
        return super().baselines() | {"exact_match": self.compare(exact)}


def _exact_match(case: Case) -> Judgment:
    value = string_scores(case.text or "", case.gold.parts[0] if case.gold else ())["exact_match"]
    return case.judgment.labelled(FOUND if value else MISSING, value, "exact match")


class NQ301(_ShortAnswerStudy):
    name = "nq301"
    data = data_set(name)
    distinct = True
    published = (
        Published(
            judge="GPT-4",
            figures={"kappa": 0.695, "tau_run": 0.813},
            source="its stored verdicts in ehsk/OpenQA-eval",
        ),
        Published(judge="Two people", figures={"kappa": 0.735}, source="ehsk/OpenQA-eval"),
    )

    def read(self) -> Iterable[JudgedAnswer]:
        return nq301(self.folder, self.warnings)


class Evouna(_ShortAnswerStudy):
    name = "evouna"
    data = data_set(name)

    def read(self) -> Iterable[JudgedAnswer]:
        return evouna(self.folder, self.warnings)
