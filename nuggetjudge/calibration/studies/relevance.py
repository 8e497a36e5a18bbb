"""TREC Deep Learning 2021 and 2022: NIST's grades of passages, from 0 to 3."""

from collections.abc import Iterator

from nuggetjudge.calibration.labels.agreement import label_agreement
from nuggetjudge.calibration.labels.label_set import LabelSet
from nuggetjudge.calibration.labels.pairing import Pair
from nuggetjudge.calibration.studies.items import ItemStudy, LabelledAnswer
from nuggetjudge.calibration.studies.pairs import pairs_file
from nuggetjudge.data.io.fields import Shape
from nuggetjudge.data.io.rows import read_rows
from nuggetjudge.judges.base import Case, Judge, Rounds
from nuggetjudge.judges.relevance import BEST_GRADE, RelevanceJudge
from nuggetjudge.records.calibration import Statistic
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.judgment import INPUT_LABELS, Judgment, content_hash


class TrecDeepLearning(ItemStudy):
    name = "relevance-trec-dl"
    data = pairs_file(
        name,
        about="4,222 passages, graded for 129 queries of TREC Deep Learning 2021 and 2022",
        credit="github.com/MarwahAlaofi/humans-vs-LLM-as-judge; labelled by NIST's assessors",
        licence="none stated",
        sha256="ce4814482195dc69bd5622ac058e8813ad1655009972b8c4013bd68297157db2",
    )
    judge_name = RelevanceJudge.name
    measures = ()

    def labelled_answers(self) -> Iterator[LabelledAnswer]:
        paths = [self.folder / name for name in self.data.files]
        for row in read_rows(paths, Shape("grades", (("query",), ("label",))), self.warnings):
            query, text, grade = row.text(("query",)), row.text(("text",)), row.id(("label",))
            blank = self.judge.blank(
                Answer(run=self.name, topic=row.id(("group",))),
                row.id(("id",)),
                claim=query,
                content_hash=content_hash(query, text),
            )
            human = blank.labelled(grade, int(grade) / BEST_GRADE, INPUT_LABELS)
            yield LabelledAnswer([Case(blank, text)], [human])

    def rounds(self, judge: Judge, answer: LabelledAnswer) -> Rounds:
        return RelevanceJudge(judge.rubric, judge.engine).grade(answer.cases, BEST_GRADE)

    def figures(self, labels: LabelSet) -> dict[str, Statistic]:
        pairs = self.analysis.pairs(labels).values()
        binary = [Pair(_relevant(pair.human), _relevant(pair.judged)) for pair in pairs]
        return {"kappa_grade_2_or_more": label_agreement(binary, self.resampler)[0].kappa}


def _relevant(judgment: Judgment) -> Judgment:
    """The track counts a passage as relevant from grade 2."""
    relevant = (judgment.value or 0) > 0.5
    return judgment.labelled(str(relevant), float(relevant), judgment.rater)
