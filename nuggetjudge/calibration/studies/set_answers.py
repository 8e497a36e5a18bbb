"""Real agents' answers to DeepSearchQA, with an LLM's verdict on each gold part and the extras."""

from collections.abc import Iterator

from nuggetjudge.calibration.labels.label_set import LabelSet
from nuggetjudge.calibration.labels.pairing import all_scores
from nuggetjudge.calibration.studies.items import ItemStudy, LabelledAnswer
from nuggetjudge.data.datasets.sets import DataFile, DataSet
from nuggetjudge.data.io.fields import Shape
from nuggetjudge.data.io.rows import read_rows
from nuggetjudge.data.references.gold import read_gold
from nuggetjudge.judges.base import Case, Judge, Rounds
from nuggetjudge.judges.set_answer import EXTRA, FOUND, MISSING
from nuggetjudge.records.calibration import Statistic
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.judgment import INPUT_LABELS

SET_ASIDE = frozenset({"0", "6", "24", "154", "400", "440", "746", "894"})
"""The questions whose answers were neither read nor fitted to while the grader was made."""
FILE = "graded-responses.jsonl"


class DeepSearchQA(ItemStudy):
    name = "deepsearchqa"
    data = DataSet(
        name="deepsearchqa-graded",
        about="150 agents' answers to 23 questions of DeepSearchQA, with a verdict for each part",
        credit="Model-labelled by GPT-5.5; derived from openai-on-aws/benchmarks-openai",
        licence="MIT-0",
        folder="deepsearchqa",
        url=None,
        files={
            FILE: DataFile(
                sha256="2c1cdbfc89e8b39c4ba85be51f8dda029f1c16540fc459262ac3cd94bc2cf74b"
            )
        },
    )
    judge_name = "set_answer"
    measures = ("set_f1", "set_precision", "set_recall", "accuracy")
    overlap_name = "lexical"

    def labelled_answers(self) -> Iterator[LabelledAnswer]:
        self.warnings.add("The labels of this study are GPT-5.5's, and not people's.")
        golds = read_gold("deepsearchqa", self.setup.cache_root, self.warnings)
        for row in read_rows(self.folder / FILE, Shape("answers", (("answer",),)), self.warnings):
            answer = Answer(run=row.text(("run_id",)), topic=row.id(("id",)))
            gold, stored = golds[answer.topic], row.values["grader"]
            # The parts stand in the gold's order. Extras have none, so they are not paired.
            verdicts = [
                *(
                    (f"g{n}", claim, FOUND if found else MISSING)
                    for n, (claim, found) in enumerate(stored["parts"].items())
                ),
                *((f"x-{n}", claim, EXTRA) for n, claim in enumerate(stored["excessive"])),
            ]
            blanks = [self.judge.blank(answer, item, claim=claim) for item, claim, _ in verdicts]
            labels = [
                blank.labelled(label, float(label == FOUND), INPUT_LABELS)
                for blank, (_, _, label) in zip(blanks, verdicts, strict=True)
            ]
            case = Case(blanks[0], row.text(("answer",)), gold.question, gold=gold)
            yield LabelledAnswer([case, *map(Case, blanks[1:])], labels)

    def rounds(self, judge: Judge, answer: LabelledAnswer) -> Rounds:
        return judge.ask(answer.cases[:1])

    def figures(self, labels: LabelSet) -> dict[str, Statistic]:
        """How far each answer's F1 is from the stored one, with intervals by question."""
        stored, judged = (all_scores(each)["set_f1"] for each in (self.human, labels))
        errors = [(topic, abs(f1 - stored[run, topic])) for (run, topic), f1 in judged.items()]
        found = {
            "f1_error": errors,
            "f1_error_on_unread_questions": [error for error in errors if error[0] in SET_ASIDE],
            "same_f1": [(topic, float(error < 1e-9)) for topic, error in errors],
        }
        return {
            name: self.resampler.mean(values).statistic()
            for name, values in found.items()
            if values
        }
