"""What is shown to a model that writes from passages, and how its replies are taken."""

from collections.abc import Iterable

from nuggetjudge.records.inputs import Passage
from nuggetjudge.records.tasks import Failure, Outcome, Verdict
from nuggetjudge.text.spans import sentences

_AROUND_QUOTE = 250


class ModelFailed(Exception):
    """The model gave no valid reply, or the budget ran out. Running again may help."""


def verdicts(outcome: Outcome) -> list[Verdict]:
    for result in outcome:
        if isinstance(result, Failure):
            raise ModelFailed(result.reason)
    return [result for result in outcome if isinstance(result, Verdict)]


def numbered(passages: Iterable[Passage]) -> str:
    return "\n\n".join(f"[{n}] {passage.shown}" for n, passage in enumerate(passages, 1))


def without_overlap(passage: Passage, seen: set[str]) -> Passage:
    """Cut off the sentences at either end that were seen before, and add the rest to `seen`."""
    text, spans = passage.text, _sentence_spans(passage.text)
    new = [(start, end) for start, end in spans if text[start:end] not in seen]
    seen.update(text[start:end] for start, end in spans)
    return passage.model_copy(update={"text": text[new[0][0] : new[-1][1]] if new else ""})


def around_quote(quote: str, passage: Passage) -> str:
    """The quote with the sentences near it, under the title and headings that name its subject."""
    text = passage.shown
    start = text.index(quote)
    low, high = start - _AROUND_QUOTE, start + len(quote) + _AROUND_QUOTE // 2
    spans = [span for span in _sentence_spans(text) if span[1] > low and span[0] < high]
    first, last = spans[0][0], spans[-1][1]
    # Text without full stops is one long sentence, so it is cut between words instead.
    if first < low - _AROUND_QUOTE:
        first = max(text.find(" ", low, start), low)
    if last > high + _AROUND_QUOTE:
        last = max(text.rfind(" ", 0, high), start + len(quote))
    title = [passage.title] if passage.title and first > len(passage.title) else []
    headings = [line for line in text[:first].splitlines() if line.startswith("#")]
    return "\n".join([*title, *headings, text[first:last].strip()])


def _sentence_spans(text: str) -> list[tuple[int, int]]:
    spans, end = [], 0
    for sentence in sentences(text):
        start = text.index(sentence, end)
        spans.append((start, end := start + len(sentence)))
    return spans
