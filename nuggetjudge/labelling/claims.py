"""The calibration sample as cards: one claim against one text."""

from collections.abc import Mapping
from pathlib import Path

from nuggetjudge.calibration.correction.sampling import current_sample, shuffled
from nuggetjudge.calibration.labels.label_set import cases_of
from nuggetjudge.data import journal, output
from nuggetjudge.judges.base import Case, Judge
from nuggetjudge.judges.set_answer import EXTRA
from nuggetjudge.labelling.deck import Card, Choice, Deck, Panel
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment, content_hash
from nuggetjudge.results.scores import Scores
from nuggetjudge.rubrics import builtin_rubric
from nuggetjudge.scoring.plan import load_judges

_WORDING = {
    "nuggets": ("Nugget", "Does the answer give this nugget?"),
    "support": ("Sentence", "Does the passage back this sentence?"),
    "criteria": ("Criterion", "Does this describe the answer?"),
    "set_answer": ("Part of the gold answer", "Does the response give this as its answer?"),
    "credibility": ("Source", "How far can this source be trusted on the question?"),
}
_PLACE = {"run", "topic", "judge", "item", "weight", "claim", "position", "axis", "mandatory"}


def claims_deck(
    folder: Path,
    size: int | None,
    measure: str | None,
    rubrics: Mapping[str, Path | str],
    warnings: Warnings,
) -> Deck:
    scores = Scores.load(folder)
    inputs = output.read_json(folder / output.INPUTS, Inputs)
    if any(answer.ranking for answer in inputs.answers):
        problem = "it holds ranked lists, which are labelled two at a time"
        raise InputError(problem, where=str(folder), fix="Add --pairs")
    judges = {judge.name: judge for judge in load_judges(rubrics, warnings)}
    sample = current_sample(folder, scores, size, measure, warnings)
    judge = judges[sample.judge]
    _check_rubric(judge, scores, warnings)
    judgments = {judgment.key: judgment for judgment in scores.judgments}
    drawn = shuffled(judgments[judge.name, i.run, i.topic, i.item] for i in sample.items)
    cases = cases_of(inputs, drawn)
    answers = {(answer.run, answer.topic): answer for answer in inputs.answers}
    # Extras are the judge's own finds, so showing one would show its verdict.
    labels = [x for x in judge.rubric.labels if (judge.name, x.name) != ("set_answer", EXTRA)]
    outcomes = {label.name: (label.name, label.credit) for label in labels}
    title, prompt = _WORDING.get(judge.name, ("Claim", "Which label fits?"))
    cards = []
    for judgment in drawn:
        answer = answers[judgment.run or "", judgment.topic]
        claim, case = _shown(judgment, cases.get(judgment.key), answer, inputs)
        text = Panel(judge.rubric.text_name.capitalize(), case.text or "")
        hashed = judgment.content_hash or content_hash(claim, "")
        place = Judgment(
            **judgment.model_dump(include=_PLACE), status="unavailable", content_hash=hashed
        )
        question = case.query or inputs.query(answer)
        cards.append(Card(place, question, (Panel(title, claim, case.context), text), outcomes))
    choices = [Choice(label.name, label.meaning) for label in labels]
    return Deck(journal.LABELS, prompt, judge.rubric.instructions, choices, cards)


def _shown(
    judgment: Judgment, case: Case | None, answer: Answer, inputs: Inputs
) -> tuple[str, Case]:
    """The claim, and the texts to read it against."""
    if judgment.judge == "set_answer":
        gold = inputs.gold[answer.topic]
        return judgment.claim or "", Case(judgment, answer.text, gold.question)
    if case and judgment.judge == "credibility":
        return judgment.item, case
    return judgment.claim or "", case or Case(judgment)


def _check_rubric(judge: Judge, scores: Scores, warnings: Warnings) -> None:
    """An output folder holds only its rubric's hash."""
    rubrics = [judge.rubric, *map(builtin_rubric, filter(None, [judge.rubric_without_llm]))]
    fields = scores.summary.signature[judge.name].split("|")
    if any(f"rubric={rubric.hash}" in fields for rubric in rubrics):
        return
    problem = f"{judge.name} was scored with another rubric"
    fix = f"Give it with --judge-rubric {judge.name}=FILE"
    credits = judge.rubric.credits
    if odd := {
        j.label
        for j in scores.judgments
        if j.judge == judge.name and j.label
        if j.label not in credits or (judge.itemwise and j.value != credits[j.label])
    }:
        raise InputError(f"{problem}, which has other labels or credits ({some(odd)})", fix=fix)
    warnings.add(f"{problem} than the page shows. {fix}.")
