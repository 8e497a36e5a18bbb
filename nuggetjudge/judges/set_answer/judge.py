"""Set answers, as DeepSearchQA grades them: each gold part found or missing, and the extras."""

from collections.abc import Mapping, Sequence

from nuggetjudge.judges.base import (
    Case,
    Display,
    Judge,
    Judged,
    Measure,
    Measures,
    Rounds,
    Traits,
    no_answer,
)
from nuggetjudge.judges.set_answer.grading import EXTRA, FOUND, LABELS, MISSING
from nuggetjudge.judges.set_answer.keyless import graded
from nuggetjudge.judges.short_answer import STRING_MEASURES, calibration_error, string_scores
from nuggetjudge.records.base import digest
from nuggetjudge.records.display import Faults
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import RULE, Judgment, content_hash
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.summary import Mean
from nuggetjudge.records.tasks import Failure, Generate, Item, Outcome
from nuggetjudge.rubrics import builtin_rubric, has_own_wording
from nuggetjudge.text.final_answer import stated_confidence
from nuggetjudge.text.words import squad_normal_form

_CATEGORIES = (
    "set_fully_correct",
    "set_correct_with_extras",
    "set_partially_correct",
    "set_fully_incorrect",
)
_ANSWERED = ("set_f1", "set_precision", "set_recall", *_CATEGORIES)
"""The benchmark leaves empty answers out of these."""
_JUDGED = ("set_f1_all", *_ANSWERED, "set_empty_rate", "set_invalid_rate", "accuracy")
_LOWER = ("set_fully_incorrect", "set_empty_rate", "set_invalid_rate")
_NOTHING = "None: nothing qualifies"
_UNANSWERABLE = (
    "The question cannot be answered: here, declining or not knowing is the right answer"
)


class SetAnswerJudge(Judge):
    name = "set_answer"
    protocol = 2
    corrections: Mapping[int, str] = {
        2: "without an LLM, only what a response commits to is graded, and every guess counts; "
        'a gold answer such as "A" no longer matches every text; '
        "spreadsheet cells are read as shown"
    }
    measures = (
        *(
            Measure(
                name, better="lower" if name in _LOWER else "higher", of_sets=name != "accuracy"
            )
            for name in _JUDGED
        ),
        *(Measure(name, optional=True, by_rule=True) for name in STRING_MEASURES),
        *(
            Measure(name, better="lower", aggregate="run", optional=True)
            for name in ("calibration_error", "browsecomp_plus_calibration_error")
        ),
    )
    headline = ("set_f1_all", "set_f1", "set_fully_correct")
    display = Display(
        title="Gold parts and extras",
        item_name="Part of the gold answer",
        prompt="Does the response give this as its answer?",
        hidden_labels=(EXTRA,),
        drawn_from="gold",
        correctness=("accuracy", "exact_match", "set_fully_correct"),
        faults=Faults(
            key="parts",
            title="Missing and extra answers",
            about="Parts of the gold answer that are missing, and answers that are not in it.",
        ),
    )
    reference = "gold"
    reads_layout = True
    study = "nq301"
    itemwise = False

    def __init__(self, rubric: Rubric | None = None, engine: Traits | None = None) -> None:
        super().__init__(rubric, engine)
        if [(label.name, label.credit) for label in self.rubric.labels] != [
            *zip(LABELS, (1, 0, 0), strict=True)
        ]:
            raise InputError("a set_answer rubric must keep the labels found, missing and extra")
        self._keyless = not self.llm or self.engine.threshold is not None
        if not self._keyless:  # An LLM grades as it always has.
            self.protocol = 1

    @property
    def asked_rubrics(self) -> tuple[Rubric, ...]:
        return (self.rubric,) if self.llm else (builtin_rubric("same_answer"),)

    def check(self, inputs: Inputs, topics: Sequence[str], warnings: Warnings) -> None:
        if not self.llm and has_own_wording(self.rubric):
            warnings.add(
                "Without an LLM, set answers are graded by rules that cannot follow instructions."
            )
        golds = (inputs.gold[topic] for topic in topics if topic in inputs.gold)
        if not all(squad_normal_form(a) for g in golds for a in (g.answer, *sum(g.parts, ()))):
            self.protocol = type(self).protocol  # The string measures were corrected for these.

    def lacks(self, inputs: Inputs) -> str | None:
        return None if inputs.gold else "there are no gold answers; give them with --gold"

    def topics_with_references(self, inputs: Inputs) -> set[str]:
        return set(inputs.gold)

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        return digest([inputs.gold[topic].model_dump(exclude_defaults=True) for topic in topics], 8)

    def groups(self, inputs: Inputs, topic: str) -> dict[str, str]:
        gold = inputs.gold.get(topic)
        return gold.model_dump(include={"problem_category", "answer_type"}) if gold else {}

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        """One case: its parts are known only once it is graded."""
        gold = inputs.gold[answer.topic]
        hashed = None if answer.skipped else content_hash(gold.answer, answer.text)
        judgment = self.blank(answer, "g0", claim=gold.answer, content_hash=hashed)
        if reason := no_answer(answer):
            return [self.fault(judgment, reason)]
        return [Case(judgment, answer.text, gold.question or inputs.query(answer), gold=gold)]

    def task(self, case: Case) -> Generate | None:
        if case.text is None or (gold := case.gold) is None:
            return None
        nothing = _UNANSWERABLE if gold.answer_type == "Unanswerable" else _NOTHING
        given = [nothing] if gold.nothing else [" / also written: ".join(p) for p in gold.parts]
        material = {"answer_type": gold.answer_type, "gold_answer": "" if given else gold.answer}
        return Generate(
            rubric=self.rubric,
            text=case.text,
            query=case.query,
            topic=case.topic,
            items=tuple(Item(text=text) for text in given),
            material=tuple((name, text) for name, text in material.items() if text),
            further=EXTRA,
            gold=gold,
        )

    def ask(self, cases: Sequence[Case]) -> Rounds:
        (case,) = cases
        if (task := self.task(case)) is None:
            return [case.judgment]
        if self._keyless:
            verdicts, confidence = yield from graded(task, self.engine)
            if confidence >= (self.engine.threshold or 0):
                return self._judgments(case, verdicts)
        (outcome,) = yield [task]
        return self._judgments(case, outcome)

    def _judgments(self, case: Case, outcome: Outcome) -> list[Judgment]:
        parts: list[Judgment] = []
        extras: list[Judgment] = []
        seen, answer_hash = set(), case.judgment.content_hash or ""
        quotes = {result.evidence for result in outcome if not isinstance(result, Failure)}
        quotable = {quote for quote in quotes if quote and quote in (case.text or "")}
        for result in sorted(outcome, key=lambda r: isinstance(r, Failure) or r.label == EXTRA):
            if isinstance(result, Failure):
                return [case.judgment.unjudged("failed", **dict(result))]
            # A duplicate counts once, and what was found is no extra too.
            if (name := " ".join((result.claim or "").casefold().split())) not in seen:
                seen |= {
                    name,
                    *([(result.evidence or "").casefold()] if result.label == FOUND else []),
                }
                own = extras if result.label == EXTRA else parts
                fields = {k: v for k, v in result if k != "features"}
                fields["item"] = f"{'x' if own is extras else 'g'}{len(own)}"
                if result.evidence not in quotable:
                    fields["evidence"] = None
                fields["content_hash"] = content_hash(result.claim or "", answer_hash)
                own.append(case.judgment.labelled(value=float(result.label == FOUND), **fields))
        if not parts:
            reason = "the judge listed no gold part as found"
            parts = [case.judgment.labelled(MISSING, 0.0, extras[0].rater, reason=reason)]
        return parts + extras

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        scores: Measures = dict.fromkeys(_JUDGED)
        empty = judgments[0].rater == RULE
        invalid = any(not judgment.label for judgment in judgments)
        scores |= {"set_empty_rate": float(empty), "set_invalid_rate": float(invalid)}
        if empty:
            return scores | {"set_f1_all": 0.0, "accuracy": 0.0}
        if any(judgment.value is None for judgment in judgments):
            return scores
        parts = [judgment.value or 0 for judgment in judgments if judgment.item.startswith("g")]
        found, extras = sum(parts), len(judgments) - len(parts)
        f1 = 2 * found / (found + extras + len(parts))
        category = 3 if not found else 2 if found < len(parts) else 1 if extras else 0
        return scores | {
            "set_f1": f1,
            "set_f1_all": f1,
            "set_precision": found / (found + extras) if found else 0.0,
            "set_recall": found / len(parts) if found else 0.0,
            "accuracy": float(category == 0),
            **{name: float(index == category) for index, name in enumerate(_CATEGORIES)},
        }

    def bounds(self, judgments: Sequence[Judgment]) -> tuple[Measures, Measures]:
        lowest, highest = super().bounds(judgments)
        return lowest | dict.fromkeys(_CATEGORIES, 0.0), highest | dict.fromkeys(_CATEGORIES, 1.0)

    def measure_answer(self, answer: Answer, inputs: Inputs, judged: Judged) -> Measures:
        gold = inputs.gold[answer.topic]
        forfeit: Measures = {}
        if inputs.limits and no_answer(answer):  # Under a benchmark, skipping must not pay.
            forfeit = {name: float(name in _LOWER) for name in _ANSWERED}
        if gold.answer_type == "Set Answer":
            return forfeit | dict.fromkeys(STRING_MEASURES)
        return {
            **forfeit,
            **string_scores(answer.text, gold.parts[0] if gold.aliased else [gold.answer]),
        }

    def measure_run(self, answers: Sequence[Answer], scores: Sequence[Measures]) -> Measures:
        graded = [
            (stated_confidence(a.text) if a.confidence is None else a.confidence, correct)
            for a, own in zip(answers, scores, strict=True)
            if a.text and (correct := own["accuracy"]) is not None
        ]
        if not (stated := [(sure, correct) for sure, correct in graded if sure is not None]):
            return {}
        assumed = [(1.0 if sure is None else sure, correct) for sure, correct in graded]
        return {
            "calibration_error": calibration_error(stated),
            "browsecomp_plus_calibration_error": calibration_error(assumed, last_bin=False),
        }

    def shown(self, judgment: Judgment, answer: Answer, inputs: Inputs) -> Case:
        return Case(judgment, answer.text, inputs.gold[answer.topic].question, asked=judgment.claim)

    def warn(self, means: Mapping[str, Mapping[str, Mean]], warnings: Warnings) -> None:
        if runs := [
            run for run, own in means.items() if own["set_f1"].value != own["set_f1_all"].value
        ]:
            warnings.add(
                f"set_answer: set_f1 and set_f1_all differ for {some(runs)}. set_f1 leaves empty "
                "and skipped answers out, as DeepSearchQA does; set_f1_all counts them 0."
            )
