"""How much of an answer is pasted from the passages. `rule` is the benchmark's."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from nuggetjudge.data.io.fields import DOCID
from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.references.passages import TEXT, passage_rows, topic_of
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Answer
from nuggetjudge.text.words import words

_COPIED_RUN = 6
"""So many words in a row that a passage has too are copied."""


def with_copied_shares(
    answers: Sequence[Answer], passages: Source, warnings: Warnings, rule: int
) -> Iterable[Answer]:
    """Against the topic's passages, cited or not, those of no topic, and all that it cites."""
    said = [
        words(" ".join(s.text for s in answer.sentences or () if not s.repeated))
        for answer in answers
    ]
    places: dict[tuple[str, ...], list[tuple[int, int]]] = defaultdict(list)
    for index, own in enumerate(said):
        for start, run in enumerate(_runs(own)):
            places[run].append((index, start))
    cited = [{citation.docid for citation in answer.citations} for answer in answers]
    topics, docids = {answer.topic for answer in answers}, set[str]().union(*cited)
    copied: list[set[int]] = [set() for _ in answers]
    for parent, row in passage_rows(passages, warnings):
        topic, docid = topic_of(parent), row.id(DOCID)
        if topic is None or topic in topics or docid in docids:
            for run in places.keys() & _runs(words(row.text(TEXT))):
                for index, start in places[run]:
                    if topic in (None, answers[index].topic) or docid in cited[index]:
                        copied[index].update(range(start, start + _COPIED_RUN))
    return [
        answer.model_copy(update={"copied": len(found) / len(own) if own else None})
        for answer, own, found in zip(answers, said, copied, strict=True)
    ]


def _runs(said: list[str]) -> Iterable[tuple[str, ...]]:
    return zip(*(said[shift:] for shift in range(_COPIED_RUN)), strict=False)
