"""Judge a text that exceeds the model's context in overlapping windows."""

from collections.abc import Callable, Sequence
from typing import TypeGuard

from nuggetjudge.engines.llm import prompt
from nuggetjudge.engines.llm.request import tokens
from nuggetjudge.records.judgment import WINDOWED
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import (
    Classify,
    Compare,
    Failure,
    Generate,
    Item,
    Outcome,
    Task,
    Verdict,
)
from nuggetjudge.text.spans import windows

SMALLEST = 400
"""Characters."""
Windowed = Classify | Generate


def allowed(task: Task) -> TypeGuard[Windowed]:
    """The best window decides, which is right only where a fact is sought in the text.

    A user's judge may ask about all of it: one polite window makes no polite answer.
    """
    return not isinstance(task, Compare) and not task.rubric.unit


def room_for_text(task: Windowed, context: int) -> int:
    """In tokens. A quarter of the context is held back, since they are only estimated."""
    rest = prompt.prompt_tokens(task.model_copy(update={"text": ""}))
    return (context - prompt.reply_tokens(task)) * 3 // 4 - rest


def fitted(task: Windowed, context: int | None) -> list[Windowed]:
    """Where the context is unknown the text goes whole, and an error of the endpoint splits it."""
    if context is None:
        return [task]
    room, needed = room_for_text(task, context), tokens(task.text)
    # Where the items alone fill the estimate, windows cannot help: let the endpoint decide.
    if needed <= room or room < SMALLEST // 4:
        return [task]
    return split(task, len(task.text) * room // needed)


def split(task: Windowed, size: int) -> list[Windowed]:
    pieces = windows(task.text, max(size, SMALLEST))
    return [task.model_copy(update={"text": piece}) for piece in pieces]


def joined(task: Windowed, parts: Sequence[Windowed], settle: Callable[[Task], Outcome]) -> Outcome:
    if isinstance(task, Generate):
        return _joined_list(task, parts, settle)
    return tuple(_best(results, task.rubric) for results in zip(*map(settle, parts), strict=True))


def _joined_list(
    task: Generate, parts: Sequence[Windowed], settle: Callable[[Task], Outcome]
) -> Outcome:
    """The last window, where conclusions stand, fixes the items for the others."""
    items, best, further = task.items, list[Verdict | Failure](), list[Verdict | Failure]()
    for part in reversed(parts):
        outcome = settle(part.about(items))
        if not (verdicts := [result for result in outcome if isinstance(result, Verdict)]):
            return outcome
        verdicts = [verdict for verdict in verdicts if verdict.claim]
        of_items = [v for v in verdicts if task.further and v.label != task.further]
        further += [verdict for verdict in verdicts if verdict not in of_items]
        items = tuple(Item(text=verdict.claim or "") for verdict in of_items)
        best = [_best(pair, task.rubric) for pair in zip(best or of_items, of_items, strict=True)]
    return (*best, *further) or outcome


def _best(results: Sequence[Verdict | Failure], rubric: Rubric) -> Verdict | Failure:
    """The window with most credit decides. A failed one might have, unless another is full."""
    credits = rubric.credits
    verdicts = [result for result in results if isinstance(result, Verdict)]
    best = max(verdicts, key=lambda v: (credits[v.label], v.grade(rubric)), default=None)
    if best is None or (len(verdicts) < len(results) and credits[best.label] < 1):
        return next(result for result in results if isinstance(result, Failure))
    return best.model_copy(update={"flags": (*dict.fromkeys((*best.flags, WINDOWED)),)})
