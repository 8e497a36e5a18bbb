"""A model's grades for the results that people did not grade, kept apart from people's."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from nuggetjudge.data.answers.ranked import GRADED_DEPTH
from nuggetjudge.data.references.qrels import RELEVANCE
from nuggetjudge.judges.base import Case, Display, Judged, Measures, Rounds
from nuggetjudge.judges.ranking_measures import DEFAULT, cutoff, evaluate
from nuggetjudge.judges.retrieval import RankingJudge, ranking_measure
from nuggetjudge.judges.survey import survey
from nuggetjudge.judges.unjudged import AnswerScores, under_policy
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment, content_hash
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.summary import Mean, Policy
from nuggetjudge.rubrics import builtin_rubric

_FILLED = "_filled"
BEST_GRADE = 3


class RelevanceJudge(RankingJudge):
    name = RELEVANCE
    measures = tuple(ranking_measure(name, _FILLED) for name in DEFAULT)
    display = Display(layout="ranking")
    labelled = False
    study = "relevance-trec-dl"
    suffix = _FILLED
    rubric_without_llm = "nuggets"
    _scale: tuple[object, int] = (None, BEST_GRADE)

    @cached_property
    def rubric(self) -> Rubric:
        """An engine without a reranker can only look for the query's words, as for a nugget's."""
        grades = self.llm or self.name in self.engine.relations
        return builtin_rubric(self.name if grades else self.rubric_without_llm or "")

    def is_asked_for(self, inputs: Inputs) -> bool:
        return inputs.grade_holes and survey(inputs).ranked

    def lacks(self, inputs: Inputs) -> str | None:
        if not (inputs.grade_holes or inputs.grade_judged):
            return "it grades the results that the qrels lack, and only with --grade-holes"
        needs = {
            "people's grades (--qrels)": inputs.qrels,
            "the documents' text (--passages)": inputs.passages_hash,
            "the queries (--topics)": inputs.queries,
        }
        missing = [need for need, present in needs.items() if not present]
        return f"it needs {' and '.join(missing)}" if missing else None

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        queries = [inputs.queries.get(topic) for topic in topics]
        people = super().references_hash(inputs, topics), self._best(inputs)
        return digest([people, queries, inputs.passages_hash], 8)

    def documents(self, answer: Answer, inputs: Inputs) -> list[str]:
        """Those of one list that are to be graded, best first."""
        graded = {} if inputs.grade_judged else inputs.qrels.get(answer.topic, {})
        top = (answer.ranking or ())[: max(self._by_depth(inputs))]
        return [docid for docid in top if docid not in graded]

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        return [self._case(answer, docid, inputs) for docid in self.documents(answer, inputs)]

    def _case(self, answer: Answer, docid: str, inputs: Inputs) -> Case:
        query = inputs.queries.get(answer.topic)
        passage = inputs.passages.get(answer.topic, {}).get(docid)
        blank = self.blank(answer, docid, run=None, claim=query)
        if not (query and passage):
            reason = "--passages lacks the document" if query else "the topic has no query"
            return Case(blank.unjudged("unavailable", reason))
        known = {"content_hash": content_hash(query, passage.shown), "source": "passages"}
        return Case(blank.model_copy(update=known), passage.shown)

    def judge(self, answer: Answer, inputs: Inputs) -> Rounds:
        """A grade belongs to no run, so the lists that hold a document share its judgment."""
        return self.grade(self.cases(answer, inputs), self._best(inputs))

    def grade(self, cases: Sequence[Case], best: int) -> Rounds:
        judgments = yield from self.ask(cases)
        return [self._graded(judgment, best) for judgment in judgments]

    def _graded(self, judgment: Judgment, best: int) -> Judgment:
        """The verdict as a grade on people's scale."""
        if judgment.value is None:
            return judgment
        # Finding the query's words does not show that a document answers it, which 3 says.
        reach = BEST_GRADE - 1 if self.rubric.name == self.rubric_without_llm else BEST_GRADE
        grades = {
            label: round(round(credit * reach) * best / BEST_GRADE)
            for label, credit in self.rubric.credits.items()
        }
        chances: dict[str, float] = defaultdict(float)
        for label, chance in (judgment.probabilities or {}).items():
            chances[str(grades[label])] += chance
        grade = grades[judgment.label or ""]
        more = {"probabilities": dict(chances) or None}
        return judgment.labelled(str(grade), grade / best, judgment.rater, **more)

    def _best(self, inputs: Inputs) -> int:
        """A model's 3 must not outweigh people's best grade, where that is 1 or 2."""
        if self._scale[0] is not inputs.qrels:
            best = max((g for own in inputs.qrels.values() for g in own.values()), default=0)
            self._scale = inputs.qrels, best if 0 < best < BEST_GRADE else BEST_GRADE
        return self._scale[1]

    def _by_depth(self, inputs: Inputs) -> dict[int, tuple[str, ...]]:
        grouped: dict[int, tuple[str, ...]] = defaultdict(tuple)
        for name in self.names(inputs):
            grouped[min(cutoff(name) or GRADED_DEPTH, GRADED_DEPTH)] += (name,)
        return grouped

    def answer_scores(
        self, answer: Answer, inputs: Inputs, judged: Judged, policy: Policy
    ) -> AnswerScores:
        """The scores, and the lowest and highest that the ungraded holes leave possible.

        Only a list's own holes are filled, or its scores would depend on the other runs.
        """
        ranking, people = answer.ranking or (), inputs.qrels.get(answer.topic, {})
        model = {j.item: int(j.label) for j in judged.get(self.name, ()) if j.label}
        values: Measures = {}
        lowest: Measures = {}
        highest: Measures = {}
        for depth, names in self._by_depth(inputs).items():
            holes = [docid for docid in ranking[:depth] if docid not in people]
            grades = people | {docid: model[docid] for docid in holes if docid in model}
            fillings = _fillings([d for d in holes if d not in model], self._best(inputs))
            found = [evaluate(names, ranking, grades | filling) for filling in fillings]
            for name in names:
                possible = [own[name] for own in found[: 1 if name.startswith("Judged") else None]]
                key = name + _FILLED
                values[key], lowest[key], highest[key] = possible[0], min(possible), max(possible)
        return under_policy(policy, values, lowest, lowest, highest)

    def warn(self, means: Mapping[str, Mapping[str, Mean]], warnings: Warnings) -> None:
        warnings.add(
            f"relevance: measures that end in {_FILLED} add the model's grades for a run's own "
            f"unjudged results, down to the measure's cutoff or rank {GRADED_DEPTH} at most."
        )
        if self.rubric.name == self.rubric_without_llm:
            warnings.add(
                "relevance: with this model, a grade says only how much of the query a document "
                "states, and agrees poorly with people. Calibrate it before you rely on it."
            )


def _fillings(holes: Sequence[str], best: int) -> Iterator[dict[str, int]]:
    """None, then the extremes. A relevant document low in a list can lower its AP or nDCG."""
    yield {}
    zeros = dict.fromkeys(holes, 0)
    for place in range(len(holes)):
        yield zeros | dict.fromkeys(holes[place:], best)
        for grade in range(1, best + 1):
            yield zeros | dict.fromkeys(holes[: place + 1], grade)
    if holes:
        yield zeros
