"""A user's judge that is one rubric file: it labels each answer, or each sentence."""

from collections.abc import Sequence

from nuggetjudge.judges.base import Case, Display, Judge, Traits, mean_credit, no_answer
from nuggetjudge.records.base import digest
from nuggetjudge.records.display import Layout
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import content_hash
from nuggetjudge.records.rubric import Rubric

_WHOLE_ANSWER = "The answer as a whole."


class RubricJudge(Judge):
    def __init__(self, rubric: Rubric, engine: Traits | None = None) -> None:
        super().__init__(rubric, engine)
        self.name, self.measures = rubric.name, (mean_credit(rubric.name),)
        self._sources = [name for name in rubric.shows if name != "question"]
        unit = rubric.unit or "answer"
        layout: Layout = "sentences" if unit == "sentence" else "list"
        self.display = Display(layout=layout, item_name=unit.capitalize())
        self.answer_is = "claim" if unit == "sentence" or rubric.relation else "text"
        self.trusts = "run" if self._sources else None
        self.reads_layout = unit == "answer"

    def lacks(self, inputs: Inputs) -> str | None:
        if not self._sources or any(all(self._material(a).values()) for a in inputs.answers):
            return None
        return f"its rubric shows {' and '.join(self._sources)}, which no answer comes with"

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        """The relation is no part of the rubric's hash, and changes what is asked."""
        return digest(self.rubric.relation, 8) if self.rubric.relation else "none"

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        sentences = [(f"s{n}", s.text) for n, s in enumerate(answer.sentences or ())]
        by_sentence = self.rubric.unit == "sentence"
        items = sentences if by_sentence else [("answer", answer.text)]
        if reason := no_answer(answer) or (None if items else "the answer states nothing"):
            return [self.fault(self.blank(answer, "s0" if by_sentence else "answer"), reason)]
        material = self._material(answer)
        lacking = [name for name, text in material.items() if not text]
        text, more = answer.text, tuple(material.items())
        if self.rubric.relation:
            text, more = "\n\n".join(material.values()), ()
        query = inputs.query(answer) if "question" in self.rubric.shows else ""
        cases, before = [], ""
        for index, (item, claim) in enumerate(items):
            if by_sentence and (answer.sentences or ())[index].repeated:
                continue
            named = claim if by_sentence or self.rubric.relation else _WHOLE_ANSWER
            blank = self.blank(answer, item, claim=named, content_hash=content_hash(named, text))
            if lacking:
                cases.append(Case(blank.unjudged("unavailable", f"the row has no {lacking[0]}")))
            elif not claim.strip():
                cases.append(self.fault(blank, "the sentence is empty"))
            else:
                cases.append(Case(blank, text, query, before, material=more))
            before = claim
        return cases

    def _material(self, answer: Answer) -> dict[str, str]:
        contexts = "\n\n".join(passage.shown for passage in answer.contexts or ())
        texts = {"contexts": contexts, "reference": answer.reference}
        return {name: texts[name] for name in self._sources}
