"""Read a model's reply strictly: what is not plainly a verdict never becomes one."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from nuggetjudge.engines.llm.prompt import BELIEF, LIST, allowed_labels, item_ids
from nuggetjudge.records.judgment import QUOTE_NOT_FOUND
from nuggetjudge.records.tasks import NOTHING, Compare, Generate, Task, Verdict
from nuggetjudge.text.spans import find_quote

_REASONING_START = re.compile(r"\s*<(think|thinking|reasoning)>", re.IGNORECASE)
_REASONING_END = re.compile(r"</(think|thinking|reasoning)>", re.IGNORECASE)
_OBJECT_START = re.compile(r'\{\s*["}]')
REASON_CHARACTERS = 500


class InvalidReply(Exception):
    pass


def read_verdicts(
    entries: dict[str, Any], task: Task, graded: bool = False
) -> tuple[dict[int, Verdict], str | None]:
    """The valid verdicts by the item's position, and what is wrong with the rest."""
    ids = item_ids(len(task.items))
    labels, further = allowed_labels(task)
    if not entries.keys() <= {*ids, *([LIST] if further else [])}:
        # Its numbering cannot be trusted, so neither can the entries that seem to match.
        raise InvalidReply("the reply has keys that were not asked for")
    if isinstance(task, Generate):
        return dict(enumerate(_list(entries, task))), None
    verdicts, problems = {}, []
    for position, name in enumerate(ids):
        try:
            verdict = _verdict(entries.get(name), labels, task)
            verdicts[position] = _with_belief(verdict, entries[name], task) if graded else verdict
        except InvalidReply as problem:
            problems.append(str(problem))
    return verdicts, problems[0] if problems else None


def _list(entries: dict[str, Any], task: Generate) -> list[Verdict]:
    """A list with one bad entry is bad, since nothing says what that entry should have been."""
    labels, further = allowed_labels(task)
    listed = entries.get(LIST)
    if listed == [] and task.limit and not task.items:
        return [Verdict(label=NOTHING)]
    if not isinstance(listed, list) or not (listed or task.items):
        raise InvalidReply(f'the reply\'s "{LIST}" is missing or empty')
    ids = item_ids(len(task.items))
    found: list[tuple[object, Sequence[str], object]] = [
        (entries.get(name), labels, item.text) for name, item in zip(ids, task.items, strict=True)
    ]
    found += [(entry, further, isinstance(entry, dict) and entry.get("text")) for entry in listed]
    if not all(type(text) in (str, int, float) and visible(str(text)) for _, _, text in found):
        raise InvalidReply('an entry has no "text"')
    return [
        _verdict(entry, allowed, task).model_copy(update={"claim": visible(str(text))})
        for entry, allowed, text in found
    ]


def _verdict(entry: object, labels: Sequence[str], task: Task) -> Verdict:
    if not isinstance(entry, dict):
        raise InvalidReply("a verdict is missing from the reply")
    names = {label.casefold(): label for label in labels}
    said = entry.get("label")
    label = names.get(visible(str(said)).casefold()) if type(said) in (str, int) else None
    if label is None:
        raise InvalidReply(f"a label is not one of {', '.join(names.values())}")
    reason, quote = (entry.get(field) for field in ("reason", "evidence"))
    quote = quote.strip() if isinstance(quote, str) else ""
    evidence = next(filter(None, (find_quote(quote, text) for text in _quotable(task))), None)
    return Verdict(
        label=label,
        reason=visible(reason)[:REASON_CHARACTERS] if isinstance(reason, str) else None,
        evidence=evidence,
        flags=(QUOTE_NOT_FOUND,) if quote and evidence is None else (),
    )


def _quotable(task: Task) -> Sequence[str]:
    if isinstance(task, Compare):
        return task.texts
    return [task.text] if task.text else [item.text for item in task.items]


def _with_belief(verdict: Verdict, entry: dict[str, Any], task: Task) -> Verdict:
    said = entry.get(BELIEF)
    if not re.fullmatch(r"\d\d?(\.0)?|100", str(said)):
        raise InvalidReply(f'a "{BELIEF}" is not a whole number from 0 to 99')
    belief = min(float(str(said)) / 100, 1)
    lowest, *_, highest = task.rubric.scale
    chances = {lowest.name: round(1 - belief, 2), highest.name: belief}
    return verdict.model_copy(update={"probabilities": chances})


def visible(text: str) -> str:
    return "".join(c for c in text if unicodedata.category(c) not in ("Cf", "Cs")).strip()


def reply_object(reply: str) -> dict[str, Any]:
    found = _objects(after_reasoning(reply))
    if not found:
        raise InvalidReply("the reply holds no JSON object" if reply.strip() else "empty reply")
    if any(value != found[0] for value in found):
        raise InvalidReply("the reply holds several JSON objects that differ")
    return found[0]


def after_reasoning(reply: str) -> str:
    """Reasoning may hold braces and drafts, and some servers drop its opening tag."""
    opened = _REASONING_START.match(reply)
    with suppress(InvalidReply):
        # A closing tag inside the JSON is only a quote from the text.
        if not opened and not _REASONING_END.search(_without_objects(reply)):
            return reply
    if end := _REASONING_END.search(reply):
        return reply[end.end() :]
    if opened:
        raise InvalidReply("the reply ends inside its reasoning")
    return reply


def _spans(text: str) -> Iterator[tuple[dict[str, Any], int, int]]:
    """The outermost JSON objects in a text, with where each starts and ends."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
    end = 0
    while match := _OBJECT_START.search(text, end):
        try:
            value, end = decoder.raw_decode(text, match.start())
        except (ValueError, RecursionError):
            raise InvalidReply("the reply is not valid JSON") from None
        yield value, match.start(), end


def _objects(text: str) -> list[dict[str, Any]]:
    return [value for value, _, _ in _spans(text)]


def _without_objects(text: str) -> str:
    for _, start, end in reversed(list(_spans(text))):
        text = text[:start] + text[end:]
    return text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(entries := dict(pairs)) < len(pairs):
        raise InvalidReply("the reply gives one key twice")
    return entries
