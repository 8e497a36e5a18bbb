"""RAGTruth: which sentences of LLMs' answers do their contexts not back?"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from nuggetjudge.calibration.labels.label_set import LabelSet
from nuggetjudge.calibration.studies.items import ItemStudy, LabelledAnswer
from nuggetjudge.calibration.studies.pairs import pairs_file
from nuggetjudge.data.io.fields import Row, Shape
from nuggetjudge.data.io.rows import read_rows
from nuggetjudge.judges.base import Case, Judge, Rounds
from nuggetjudge.records.calibration import Published, Statistic
from nuggetjudge.records.inputs import Answer, Inputs, Passage, Sentence
from nuggetjudge.records.judgment import INPUT_LABELS, RULE, content_hash

_NO_CLAIM = "the sentence claims nothing"


class RagTruth(ItemStudy):
    """A sentence is unfaithful if people marked any of it. One that claims nothing passes."""

    name = "ragtruth"
    data = pairs_file(
        name,
        "18,458 sentences of 2,617 answers with their contexts, derived from RAGTruth's spans",
        "Labelled by RAGTruth's annotators; from vectara/FaithJudge",
        "MIT",
        "bc6e3a43f90fd46dc7102c9c1b3089a5e30c6e62629f6040e4e06ce5710cecec",
    )
    judge_name = "faithfulness"
    measures = ("faithfulness_strict",)
    binary = True
    published = tuple(
        Published(
            judge=judge,
            figures={"balanced_accuracy": figure},
            source="The LLM-AggreFact leaderboard",
            differs="other rows of RAGTruth",
        )
        for judge, figure in (("GPT-4o", 0.843), ("FactCG", 0.823), ("HHEM-2.1", 0.699))
    )

    def labelled_answers(self) -> Iterator[LabelledAnswer]:
        answers = defaultdict(list)
        paths = [self.folder / name for name in self.data.files]
        for row in read_rows(paths, Shape("pairs", (("claim",), ("label",))), self.warnings):
            if row.text(("split",)) == "test":
                answers[row.id(("group",)), row.text(("system",))].append(row)
        for topic, run in sorted(answers):
            yield self._labelled(run, topic, answers[topic, run])

    def _labelled(self, run: str, topic: str, rows: list[Row]) -> LabelledAnswer:
        text, sentences = rows[0].text(("text",)), [row.text(("claim",)) for row in rows]
        answer = Answer(
            run=run,
            topic=topic,
            query=rows[0].text(("query",)),
            text=" ".join(sentences),
            sentences=tuple(Sentence(text=sentence) for sentence in sentences),
            contexts=(Passage(docid="1", text=text),),
        )
        asked = {c.judgment.item: c for c in self.judge.cases(answer, Inputs(answers=()))}
        found = LabelledAnswer([], [], rows[0].text(("subset",)))
        for index, (claim, row) in enumerate(zip(sentences, rows, strict=True)):
            hashed = content_hash(claim, text)
            blank = self.judge.blank(answer, f"s{index}", claim=claim, content_hash=hashed)
            passed = Case(blank.labelled("full", 1, RULE, reason=_NO_CLAIM), text)
            label = "full" if row.text(("label",)) == "full" else "none"
            case = asked.get(blank.item, passed)
            found.cases.append(replace(case, given=label, known_as=f"{self.name}:{topic}"))
            found.human.append(blank.labelled(label, float(label == "full"), INPUT_LABELS))
        return found

    def rounds(self, judge: Judge, answer: LabelledAnswer) -> Rounds:
        return judge.ask([Case(c.judgment) if c.judgment.value else c for c in answer.cases])

    def figures(self, labels: LabelSet) -> dict[str, Statistic]:
        pairs = self.analysis.pairs(labels).values()
        shares = {
            "unfaithful_found": [(p, not p.judged.value) for p in pairs if not p.human.value],
            "faithful_passed": [(p, bool(p.judged.value)) for p in pairs if p.human.value],
            "sentences_claiming_nothing": [(p, p.judged.reason == _NO_CLAIM) for p in pairs],
            "of_these_unfaithful": [
                (p, not p.human.value) for p in pairs if p.judged.reason == _NO_CLAIM
            ],
        }
        return {
            name: self.resampler.mean([(p.human.topic, hit) for p, hit in found]).statistic()
            for name, found in shares.items()
        }
