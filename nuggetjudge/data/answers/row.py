"""One row as an answer: TREC's formats, nuggetizer's and NIST's files, tables and responses."""

from collections.abc import Mapping

from nuggetjudge.data.answers.citations import listed_sources, own_passages, parse_sentences
from nuggetjudge.data.answers.providers import Response, body_in, read_response
from nuggetjudge.data.io.fields import (
    ANY_TOPIC,
    QUERY,
    RUN,
    TOPIC,
    Names,
    Row,
    Shape,
    matching_keys,
    plain,
    unpacked,
)
from nuggetjudge.data.references.gold import QuestionJoin
from nuggetjudge.data.references.nuggets import NUGGETS, parse_assignments, parse_nuggets
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Answer, Citation
from nuggetjudge.text.final_answer import stated_confidence

_SENTENCE_LISTS: Names = ("answer", "responses", "sentences")
RIVALS: Names = (
    "response",
    "prediction",
    "generated_answer",
    "model_answer",
    "agent_answer",
    "predicted_answer",
    "final_answer",
    "model_response",
    "model_output",
    "pred",
    "output",
)
ANSWER: Names = (*_SENTENCE_LISTS, "answer_text", *RIVALS, "report", "article", "text")
SHAPE = Shape("answers", ((*ANY_TOPIC, *QUERY), ANSWER), pairs=("topic_id", "answer"))


def parse_answer(
    row: Row, default_run: str, warnings: Warnings, gold: QuestionJoin | None = None
) -> Answer:
    row = row.with_nested("metadata", (*RUN, *TOPIC, "narrative"))
    run = run_of(row, default_run)
    if gold and not row.text(ANY_TOPIC) and row.key(QUERY):
        topic, query = gold.topic(row, run), row.text(QUERY)
    else:
        topic, query = row.topic_and_query()
    if body := response_in(row):
        return from_response(Answer(run=run, topic=topic, query=query), read_response(body))
    lists = matching_keys(tuple(row.values), _SENTENCE_LISTS)
    key = next(
        (k for k in lists if _is_sentence_list(row.values[k]) and row.entries((k,))), None
    ) or row.require(ANSWER)
    if rivals := [rival for rival in matching_keys(tuple(row.values), RIVALS) if rival != key]:
        # Beside a prediction, `answer` is as a rule the gold, and would score perfectly against it.
        key, other = (rivals[0], key) if gold and plain(key) == "answer" else (key, rivals[0])
        warnings.add(f"The answers have both '{key}' and '{other}'; '{key}' is what is scored.")
    sentences = parse_sentences(row, key) if _is_sentence_list(row.values[key]) else None
    text = row.text((key,)) if sentences is None else " ".join(s.text for s in sentences).strip()
    if gold and sentences and all(isinstance(entry, str) for entry in row.entries((key,))):
        text = "\n".join(
            sentence.text for sentence in sentences
        ).strip()  # It may be a list of answers.
    nuggets = row.children(NUGGETS, text_as="text")
    return Answer(
        run=run,
        topic=topic,
        query=query,
        text=text,
        sentences=sentences,
        sources=listed_sources(row) if sentences is None else (),
        passages=own_passages(row),
        confidence=_confidence(row) if gold else None,
        nuggets=parse_nuggets(nuggets),
        nugget_labels=parse_assignments(nuggets),
    )


def response_in(row: Row) -> Row | None:
    """The provider's response that a row is or holds."""
    keys = matching_keys(tuple(row.values), ANSWER)
    held = (body_in(row.values[key], row, key) for key in keys)
    return body_in(row.values, row) or next(filter(None, held), None)


def from_response(answer: Answer, response: Response) -> Answer:
    lead = len(response.text) - len(response.text.lstrip())
    return answer.model_copy(
        update={
            "text": response.text.strip(),
            "sources": tuple(response.listed),
            "anchors": tuple(
                (max(start - lead, 0), max(end - lead, 0), docid)
                for start, end, docid in response.anchors
            ),
            "unplaced": tuple(Citation(docid=d) for d in dict.fromkeys(response.unplaced)),
            "titles": response.titles,
            "passages": response.passages,
        }
    )


def _confidence(row: Row) -> float | None:
    text = row.text(("confidence",))
    if text and (value := stated_confidence(f"confidence: {text}")) is None:
        raise row.error("confidence", f"expected a number, found '{text[:40]}'", "Write 0.8 or 80%")
    return value if text else None


def run_of(row: Row, default: str) -> str:
    """A run's name is kept as written: `1.0` is a version, not a number."""
    name = row.text(RUN) or default
    row.as_id(name, row.key(RUN) or RUN[0])
    return name


def _is_sentence_list(value: object) -> bool:
    entries = unpacked(value)
    if not isinstance(entries, list):
        return False
    # In a table's cell, only a list of sentence objects is more than the text that it spells.
    return not isinstance(value, str) or all(
        isinstance(entry, Mapping) and "text" in entry for entry in entries
    )


def has_sentences(row: Row) -> bool:
    """The row gives its answer as sentences with their citations."""
    lists = (row.values[key] for key in matching_keys(tuple(row.values), _SENTENCE_LISTS))
    return any(
        isinstance(entry, Mapping) and "text" in entry
        for entries in lists
        if isinstance(entries, list)
        for entry in entries
    )
