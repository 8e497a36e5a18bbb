"""One row as an answer: TREC's formats, nuggetizer's and NIST's files, tables and responses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nuggetjudge.data.answers import corrections
from nuggetjudge.data.answers.citations import (
    CITATIONS,
    listed_sources,
    parse_sentences,
    quoted_passages,
)
from nuggetjudge.data.answers.contexts import Unreadable, parse_contexts, parse_reference
from nuggetjudge.data.answers.field_names import (
    ANSWER,
    PREDICTIONS,
    REPETITION,
    SENTENCE_LISTS,
    FieldFinder,
    Fields,
)
from nuggetjudge.data.answers.logs import messages
from nuggetjudge.data.answers.logs.log import Log
from nuggetjudge.data.answers.logs.values import content, listed, mappings, spelt, text
from nuggetjudge.data.answers.notes import Notes
from nuggetjudge.data.answers.providers import Response, body_in, read_response
from nuggetjudge.data.answers.topic_names import TopicNames
from nuggetjudge.data.io.fields import (
    ANY_TOPIC,
    QUERY,
    RUN,
    TOPIC,
    Row,
    matching_keys,
    plain,
    unpacked,
)
from nuggetjudge.data.references.nuggets import NUGGETS, parse_assignments, parse_nuggets
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Answer, Citation, Passage, Turn, dialogue
from nuggetjudge.text.final_answer import stated_confidence

_LONGEST_COLUMN = 80
_READ_ELSEWHERE = (*CITATIONS, *NUGGETS, "segments", "confidence", "response_length", "narrative")
_MAP_IT = "Name the right column with --columns {}=COLUMN"


@dataclass
class Reading:
    """What all rows of one reading share."""

    notes: Notes
    topics: TopicNames
    columns: Mapping[str, str] = field(default_factory=dict)
    search_tools: Sequence[str] = ()
    log_contexts: bool = False
    """What any agent retrieved is kept as its contexts, although it may be very long."""
    needs_topic: bool = True


def parse_answer(row: Row, default_run: str, warnings: Warnings) -> Answer:
    """One row by itself, which is no log."""
    notes, finder = Notes(warnings), FieldFinder({})
    reading = Reading(notes, TopicNames(notes, None, {}))
    return answer_in(finder.fields(finder.see(row)), default_run, reading)


def answer_in(
    fields: Fields, default_run: str, reading: Reading, place: int = 0, log: Log | None = None
) -> Answer:
    """`log` is a conversation that the row has apart from its answer."""
    run, query = run_of(fields, default_run), question_of(fields)
    answer = Answer(run=run, topic=_topic(fields, run, query, reading, place), query=query)
    if body := response_in(fields):
        answer = from_response(answer, read_response(body))
    else:
        answer = with_text(answer, fields, reading)
    answer = question_before(answer, log, reading, fields.row.place) if log else answer
    newer = not fields.has_name("answer", ANSWER) or (query and not fields.has_name("query", QUERY))
    newer = newer or fields.has_name("reference", ("answer",))
    mended = [corrections.FIELD_NAMES] if newer and fields.row.key(ANY_TOPIC) else []
    return corrections.corrected(with_row_fields(answer, fields, reading), *mended)


def question_before(
    answer: Answer, log: Log, reading: Reading, place: str, answered: bool = False
) -> Answer:
    """Where a row gives its answer apart from the conversation, the earlier turns are the question.

    `answered` says that the log's last turn is that answer.
    """
    if len(log.turns) < 2 or not (answered or log.asked_again):
        return answer
    remark = "given after earlier turns, which are taken as the question and not judged"
    reading.notes.add("answer", remark, place)
    query = dialogue([Turn(query=turn.query, text=turn.text) for turn in log.turns])
    return corrections.corrected(
        answer.model_copy(update={"query": query}), corrections.CONVERSATIONS
    )


def with_text(answer: Answer, fields: Fields, reading: Reading) -> Answer:
    row, gold = fields.row, reading.topics.gold
    lists = () if "answer" in fields.chosen else matching_keys(tuple(row.values), SENTENCE_LISTS)
    lists = tuple(key for key in lists if key != fields.keys.get("reference"))
    key = next((k for k in lists if _is_sentence_list(row.values[k]) and row.entries((k,))), None)
    key = fields.keys.get("answer") if not key or (gold and plain(key) == "answer") else key
    if key is None:
        raise row.missing("answer", f"Add it. Or: {_MAP_IT.format('answer').lower()}")
    others = matching_keys(tuple(row.values), ("answer", *PREDICTIONS))
    unused = [k for k in others if k not in (key, key.partition(".")[0], *fields.keys.values())]
    if fields.has_name("reference", ("answer",)) and row.key((*TOPIC, "id")):
        unused.append(fields.keys["reference"])  # Release 1 scored that one.
    if unused and "answer" not in fields.chosen:
        reading.notes.warnings.add(
            f"The answers have both '{key}' and '{unused[0]}'; '{key}' is what is scored."
        )
    value = row.values.get(key)
    sentences = parse_sentences(row, key) if _is_sentence_list(value) else None
    if sentences is None:
        said = row.as_text(
            value, key, _MAP_IT.format("answer") if isinstance(value, Mapping) else ""
        )
    else:  # For a gold answer, a list of plain texts may be a list of answers.
        items = gold and all(isinstance(entry, str) for entry in row.entries((key,)))
        said = ("\n" if items else " ").join(sentence.text for sentence in sentences).strip()
    return with_sources(
        answer.model_copy(update={"text": said, "sentences": sentences}), row, reading
    )


def with_sources(answer: Answer, row: Row, reading: Reading) -> Answer:
    """With what the row says about the answer's sources, confidence and nuggets."""
    nuggets = row.children(NUGGETS, text_as="text")
    update = {
        "sources": listed_sources(row) if answer.sentences is None else (),
        "passages": quoted_passages(row),
        "confidence": _confidence(row) if reading.topics.gold else None,
        "nuggets": parse_nuggets(nuggets),
        "nugget_labels": parse_assignments(nuggets),
    }
    return answer.model_copy(update=update)


def with_row_fields(
    answer: Answer, fields: Fields, reading: Reading, sources_too: bool = True
) -> Answer:
    """With the row's contexts, reference and other columns."""
    update: dict[str, Any] = {"columns": dict(_columns(fields))}
    if "reference" in fields.expected:
        update["reference"] = parse_reference(fields.value("reference"))
        if not update["reference"] and fields.expected["reference"]:
            reading.notes.add("answer", "without a reference", fields.row.place)
    if answer.contexts is None and "contexts" in fields.expected:
        update["contexts"] = _contexts(fields, reading.notes)
    elif sources_too and answer.sentences is None and "contexts" not in fields.chosen:
        update["contexts"] = _sources_as_contexts(fields.row)
    return answer.model_copy(update=update)


def _contexts(fields: Fields, notes: Notes) -> tuple[Passage, ...] | None:
    place, key = fields.row.place, fields.keys.get("contexts")
    value = fields.value("contexts")
    if value is None or (isinstance(value, str) and not value.strip()):
        notes.add("answer", "without contexts, and so not judged against any", place)
        return None
    try:
        found = parse_contexts(value, joined_by_bars=fields.has_name("answer", ("actual_output",)))
    except Unreadable as cause:
        remark = (
            f"with contexts in '{key}' that cannot be read ({cause}), and so not judged against any"
        )
        notes.add("answer", remark, place, "Give them as a JSON list of texts.")
        return None
    if not found:
        notes.add(
            "answer", "with an empty list of contexts, so that nothing can back a claim", place
        )
    elif not all(passage.text for passage in found):
        notes.add("answer", "with some contexts that have no text, which were left out", place)
    return found


def _sources_as_contexts(row: Row) -> tuple[Passage, ...] | None:
    """Many applications return what they retrieved as `sources`, each with its text."""
    if not mappings(given := unpacked(row.get(CITATIONS))):
        return None
    try:
        found = parse_contexts(given)
    except Unreadable:
        return None
    return found if all(passage.text for passage in found) else None


def _other_fields(fields: Fields) -> Iterator[tuple[str, Any]]:
    values = fields.row.values
    used = {*fields.keys.values(), *matching_keys(tuple(values), _READ_ELSEWHERE)}
    outer = {key.rpartition(".")[0] for key in values if isinstance(key, str)}
    inner = tuple(f"{key}." for key in used)
    for key, value in values.items():
        if isinstance(key, str) and key not in used | outer and not key.startswith(inner):
            yield key, value


def _columns(fields: Fields) -> Iterator[tuple[str, str]]:
    for key, value in _other_fields(fields):
        name = key.partition(".")[2] if plain(key.partition(".")[0]).endswith("metadata") else key
        is_scalar = isinstance(value, bool) or hasattr(value, "isoformat")
        cell = str(value) if is_scalar else text(value)
        is_short = 0 < len(cell) <= _LONGEST_COLUMN and "\n" not in cell and cell[0] not in "[{"
        if (
            is_short
            and name
            and name not in fields.keys.values()
            and not key.startswith("Unnamed: ")
        ):
            yield name, cell.lower() if cell in ("True", "False", "TRUE", "FALSE") else cell


def unread_fields(fields: Fields) -> list[str]:
    """Those with longer texts, of which one may be the contexts under an unknown name."""
    return [
        key
        for key, value in _other_fields(fields)
        if (isinstance(value, str) and len(value) > _LONGEST_COLUMN) or listed(unpacked(value))
    ]


def question_of(fields: Fields) -> str:
    """Where it is given as messages, it is all that was said before the answer."""
    value = fields.value("query")
    if isinstance(value, str) and not messages.spells_messages(value):
        return fields.text("query")
    if talk := messages.messages_in(unpacked(value)):
        return messages.question(talk)
    if fields.has_name("query", QUERY):
        return fields.text("query")
    return content(listed(value)[:1]) or ("" if value == {} else spelt(value))


def _topic(fields: Fields, run: str, query: str, reading: Reading, place: int) -> str:
    row, key, topics = fields.row, fields.keys.get("topic_id"), reading.topics
    is_question = key is not None and key == fields.keys.get("query")
    has_ids = fields.expected.get("topic_id") and not (topics.gold and not fields.text("topic_id"))
    if query and (is_question or not has_ids):
        return topics.of_question(query, run, row)
    if key is None:
        if not reading.needs_topic:
            return str(place)
        if "query" in fields.keys:
            raise row.error(
                fields.keys["query"], "there is no id, and the question is empty", "Fill it in"
            )
        if "topic_id" in fields.expected or not fields.keys.keys() & {"contexts", "reference"}:
            raise row.missing("topic_id", "Add it, or a query, which can stand in for it")
        return str(place)
    return topics.of_id(fields, query, run)


def is_summary_row(fields: Fields) -> bool:
    """The row of totals under a table, which has a word in place of the question and no answer."""
    label = text(fields.value("topic_id")) or text(fields.value("query"))
    if plain(label[:20]) not in ("total", "totals", "sum", "mean", "average"):
        return False
    return not any(spelt(fields.value(name)) for name in ("answer", "contexts", "reference"))


def response_in(fields: Fields) -> Row | None:
    """The provider's response that a row is or holds."""
    row, keys = fields.row, [fields.keys["answer"]] if "answer" in fields.keys else []
    keys += [] if "answer" in fields.chosen else matching_keys(tuple(row.values), ANSWER)
    held = (body_in(row.values.get(key), row, key) for key in dict.fromkeys(keys))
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
    said = row.text(("confidence",))
    if said and (value := stated_confidence(f"confidence: {said}")) is None:
        raise row.error("confidence", f"expected a number, found '{said[:40]}'", "Write 0.8 or 80%")
    return value if said else None


def run_of(fields: Fields, default: str) -> str:
    """A run's name is kept as written: `1.0` is a version, not a number."""
    name = fields.text("run_id") or default
    if (repetition := plain(fields.row.text(REPETITION))) not in ("", "1"):
        name = f"{name}-{repetition}"
    fields.row.as_cell(name, fields.keys.get("run_id", RUN[0]))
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
    lists = (row.values[key] for key in matching_keys(tuple(row.values), SENTENCE_LISTS))
    return any(
        isinstance(entry, Mapping) and "text" in entry
        for entries in lists
        if isinstance(entries, list)
        for entry in entries
    )
