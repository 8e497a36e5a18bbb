"""Ask for a task's verdicts with the built-in prompt, and again for those that are missing."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from nuggetjudge.engines.llm import prompt
from nuggetjudge.engines.llm.attempts import Question
from nuggetjudge.engines.llm.reply import InvalidReply, read_verdicts, reply_object
from nuggetjudge.engines.llm.request import Dialect, Reply, Request, Token
from nuggetjudge.records.tasks import Generate, Task, Verdict

TOKEN_GRADE = "tokens"
"""The feature that holds the credit to expect by the probabilities of the label's first token."""
STATED_GRADE = "belief"


class Labelling(Question):
    def __init__(self, task: Task, graded: bool) -> None:
        self.task, self.graded = task, graded and not isinstance(task, Generate)
        self.verdicts: dict[int, Verdict] = {}
        self._batch_size = len(task.items)

    def _pending(self) -> tuple[list[int], Task]:
        positions = [i for i in range(len(self.task.items)) if i not in self.verdicts]
        positions = positions[: self._batch_size]
        return positions, self.task.about(self.task.items[i] for i in positions)

    def request(self, dialect: Dialect, complaint: str | None) -> Request:
        _, task = self._pending()
        return Request(
            prompt.with_complaint(prompt.messages(task, self.graded, dialect.quotes), complaint),
            prompt.reply_tokens(task),
            prompt.reply_schema(task, self.graded, dialect.bounds),
            bounded=dialect.bounds and bool(self.graded or prompt.longest_list(task)),
            logprobs=self.graded and dialect.logprobs,
        )

    def accept(self, reply: Reply, flags: tuple[str, ...]) -> tuple[bool, str | None]:
        positions, task = self._pending()
        try:
            verdicts, complaint = read_verdicts(reply_object(reply.text), task, self.graded)
        except InvalidReply as problem:
            return False, str(problem)
        for index, verdict in verdicts.items():
            update: dict[str, object] = {"flags": verdict.flags + flags}
            name = prompt.item_ids(index + 1)[-1]
            labels = [*task.rubric.credits]
            if self.graded and (chances := label_probabilities(reply.tokens, name, labels)):
                by_tokens = verdict.model_copy(update={"probabilities": chances})
                grades = (verdict.grade(task.rubric), by_tokens.grade(task.rubric))
                update["features"] = dict(zip((STATED_GRADE, TOKEN_GRADE), grades, strict=True))
                update["probabilities"] = chances
            elif self.graded:
                update["features"] = {STATED_GRADE: verdict.grade(task.rubric)}
            place = positions[index] if index < len(positions) else index
            self.verdicts[place] = verdict.model_copy(update=update)
        self.done = bool(self.verdicts) and len(self.verdicts) >= len(self.task.items)
        return bool(verdicts), complaint

    def ask_for_less(self) -> None:
        if not isinstance(self.task, Generate):
            self._batch_size = (len(self._pending()[0]) + 1) // 2


def label_probabilities(
    tokens: Sequence[Token], item_id: str, labels: Sequence[str]
) -> dict[str, float] | None:
    """Read at the first token of an item's label. None where that token cannot tell them apart."""
    text = "".join(token.text for token in tokens)
    entries = list(re.finditer(rf'"{item_id}"\s*:\s*\{{', text))
    opening = entries and re.compile(r'"label"\s*:\s*"').search(text, entries[-1].end())
    if not opening or opening.end() == len(text):
        return None
    starts = [0, *accumulate(len(token.text) for token in tokens)]
    place = bisect_right(starts, opening.end()) - 1
    before = text[starts[place] : opening.end()]  # The token may begin with the quotation mark.
    mass: Counter[str] = Counter()
    for alternative, probability in tokens[place].alternatives:
        start = (
            alternative.removeprefix(before).casefold() if alternative.startswith(before) else ""
        )
        ends = {label: f'{label.casefold()}"' for label in labels}
        fitting = [
            label for label, end in ends.items() if start and end[: len(start)] == start[: len(end)]
        ]
        if len(fitting) > 1:
            return None
        mass.update(dict.fromkeys(fitting, probability))
    total = sum(mass.values())
    return {label: round(mass[label] / total, 6) for label in labels} if total else None
