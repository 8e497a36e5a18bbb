"""Grade one response without an LLM, as verdicts."""

from collections.abc import Generator

from nuggetjudge.judges.base import Traits
from nuggetjudge.judges.set_answer.grading import EXTRA, FOUND, MISSING, Finding, Grader, Question
from nuggetjudge.judges.set_answer.key import key_for
from nuggetjudge.records.judgment import NOT_OFFICIAL
from nuggetjudge.records.tasks import Classify, Failure, Generate, Item, Outcome, Verdict
from nuggetjudge.rubrics import builtin_rubric


def graded(
    task: Generate, engine: Traits
) -> Generator[list[Classify], list[Outcome], tuple[Outcome, float]]:
    """The gold parts in their order and then the extras, with the confidence in all of them."""
    assert task.gold
    key = key_for(task.gold, task.query)
    if task.text.strip(" .\n").casefold() == task.gold.answer.strip(" .\n").casefold():
        same = Finding(1, "the response is the gold answer, word for word")
        return tuple(_verdict(part.claim, FOUND, MISSING, same, engine) for part in key.parts), 1
    grader = Grader(task.text, key)
    questions = [] if engine.baseline else grader.questions()
    asked = [task_for(question, task.query) for question in questions]
    answers = {}
    for question, (result,) in zip(questions, (yield asked) if asked else (), strict=True):
        if isinstance(result, Failure):
            return (result,), 0
        answers[question] = result.grade(asked[0].rubric)
    grade = grader.grade(answers)
    verdicts = [
        _verdict(part.claim, FOUND, MISSING, finding, engine)
        for part, finding in zip(key.parts, grade.parts, strict=True)
    ]
    for extra in grade.extras:
        assert extra.candidate
        verdicts.append(_verdict(extra.candidate.mention.text, EXTRA, MISSING, extra, engine))
    return tuple(verdicts), grade.confidence


def task_for(question: Question, query: str) -> Classify:
    """In a cascade the response goes on to the LLM as a whole, or not at all."""
    text, claim = question
    rubric, items = builtin_rubric("same_answer"), (Item(text=claim),)
    return Classify(rubric=rubric, text=text, query=query, items=items, escalate=False)


def _verdict(claim: str, label: str, otherwise: str, finding: Finding, engine: Traits) -> Verdict:
    chance = round(finding.chance, 4)
    return Verdict(
        claim=claim,
        label=label if finding.holds else otherwise,
        rater=engine.name,
        reason=finding.reason,
        evidence=finding.candidate.statement.entry.source.strip() if finding.candidate else None,
        probabilities={label: chance}
        | ({otherwise: round(1 - chance, 4)} if label == FOUND else {}),
        flags=(NOT_OFFICIAL,),
    )
