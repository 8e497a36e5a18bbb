"""The answer that a log or a conversation gives, with its topic, turns and contexts."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from nuggetjudge.data.answers import corrections
from nuggetjudge.data.answers.contexts import Unreadable, parse_contexts, parse_reference, with_ids
from nuggetjudge.data.answers.entries import Entry
from nuggetjudge.data.answers.field_names import CONVERSATION, PREDICTIONS, Fields
from nuggetjudge.data.answers.logs import tagged, transcript
from nuggetjudge.data.answers.logs.log import Log, LoggedTurn, Tools
from nuggetjudge.data.answers.logs.messages import spells_messages
from nuggetjudge.data.answers.logs.values import listed, text
from nuggetjudge.data.answers.providers import read_response
from nuggetjudge.data.answers.row import (
    Reading,
    from_response,
    has_sentences,
    question_before,
    run_of,
    with_row_fields,
    with_sources,
    with_text,
)
from nuggetjudge.data.io.fields import ANY_TOPIC, TOPIC, Row, matching_keys, unpacked
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.inputs import Answer, Passage, Turn
from nuggetjudge.records.trajectory import Step

TASK = ("task_id", "custom_id", "instance_id")
_QUESTION = ("query", "question", "problem", "narrative")


def answer_of_log(
    entry: Entry, fields: Fields, body: Row | None, log: Log, reading: Reading, tools: Tools
) -> tuple[Answer, bool]:
    """The answer, and whether it is cut off. Next to a log, `answer` is usually the gold."""
    row, trial = fields.row, text(fields.row.values.get("trial"))
    run = run_of(fields, f"{entry.run}-trial{trial}" if trial else entry.run)
    stated = text(fields.value("query"))
    question = text(row.get(_QUESTION)) if "query" not in fields.chosen else stated
    question = question or log.question or tagged.question_in(text(row.get(("prompt",))) or stated)
    answer = Answer(
        run=run, topic=_topic(entry, fields, body, run, question, reading), query=question
    )
    if body:
        response = read_response(body)
        answer, cut_off = from_response(answer, response), response.cut_off
        answer = question_before(answer, log, reading, row.place, answered=True)
    elif has_sentences(row):
        answer, cut_off = with_text(answer, fields, reading), False
    else:
        given = _prediction(fields, log, tools) if log.asked_again or not log.answer else ""
        update = {"text": given or log.answer, "anchors": tuple(log.anchors)}
        answer = with_sources(answer.model_copy(update=update), row, reading)
        cut_off = log.cut_off and answer.text == log.answer
        if answer.text != log.answer:
            answer = question_before(answer, log, reading, row.place)
        elif log.turns:
            answer = _with_turns(answer, log, fields, reading)
    for kind in sorted(log.unread):
        reading.notes.add(
            "log", f"with messages of the unknown role '{kind}', which were not read", row.place
        )
    wants_contexts = reading.log_contexts or log.has_retriever or "reference" in fields.keys
    if answer.contexts is None and wants_contexts and fields.value("contexts") is None:
        answer = answer.model_copy(update={"contexts": with_ids(_retrieved(log.steps)) or None})
    # A log need not have contexts, and a response's own search results are only snippets.
    if not fields.expected.get("contexts") or (body and body.values is row.values):
        fields = replace(
            fields, expected={k: v for k, v in fields.expected.items() if k != "contexts"}
        )
    answer = with_row_fields(answer, fields, reading, sources_too=False)
    if row.key((ANY_TOPIC[-1], *CONVERSATION)) and not row.key((*ANY_TOPIC[:-1], *TASK)):
        log.corrections.add(corrections.FIELD_NAMES)
    return corrections.corrected(answer, *log.corrections), cut_off


def _with_turns(answer: Answer, log: Log, fields: Fields, reading: Reading) -> Answer:
    place, several = fields.row.place, sum(bool(turn.text) for turn in log.turns) > 1
    turns: list[Turn] = []
    contexts: list[Passage] | None = None
    references = listed(unpacked(fields.value("reference")))
    if len(references) != len(log.turns):
        references = [None] * len(log.turns)
    for number, (turn, given) in enumerate(zip(log.turns, references, strict=True), 1):
        found = _contexts_of(turn, several, f"{place}, turn {number}", reading)
        ids: tuple[str, ...] = ()
        if found is not None:
            prefix = f"turn{number}/" if several else ""
            found = tuple(p.model_copy(update={"docid": prefix + p.docid}) for p in found)
            contexts, ids = [*(contexts or ()), *found], tuple(p.docid for p in found)
        reference = parse_reference(given)
        turns.append(Turn(query=turn.query, text=turn.text, contexts=ids, reference=reference))
    if len(turns) > 1 and not turns[-1].text:
        reading.notes.add("conversation", "whose last message has no reply", place)
    update: dict[str, object] = {}
    if contexts is not None:
        with suppress(Unreadable):  # What the row has for all turns comes first.
            shared = fields.value("contexts")
            contexts[:0] = parse_contexts(shared) if shared is not None and several else ()
        update["contexts"] = tuple(contexts)
    said = "\n\n".join(turn.text for turn in turns if turn.text)
    if several:
        update |= {"turns": tuple(turns), "anchors": ()}
    if several or (said and not answer.text):
        return corrections.corrected(
            answer.model_copy(update=update | {"text": said}), corrections.CONVERSATIONS
        )
    return answer.model_copy(update=update)


def _contexts_of(
    turn: LoggedTurn, with_results: bool, place: str, reading: Reading
) -> tuple[Passage, ...] | None:
    if turn.contexts is None or (isinstance(turn.contexts, str) and not turn.contexts):
        return (with_ids(_retrieved(turn.steps)) or None) if with_results else None
    try:
        return parse_contexts(turn.contexts)
    except Unreadable as cause:
        reading.notes.add("turn", f"with contexts that cannot be read ({cause})", place)
        return None


def _retrieved(steps: Iterable[Step]) -> list[Passage]:
    found = dict.fromkeys(d for step in steps for d in step.retrieved if d.text)
    return [Passage(docid=d.id, text=d.text, title=d.title, url=d.url) for d in found]


def _topic(
    entry: Entry, fields: Fields, body: Row | None, run: str, question: str, reading: Reading
) -> str:
    row, topics, key = fields.row, reading.topics, fields.keys.get("topic_id")
    if key and key == fields.keys.get("query") and question:
        return topics.of_question(question, run, row)
    has_own_id = "topic_id" in fields.chosen or row.key(TOPIC)
    if body and not has_own_id and (task := row.optional_id(TASK)):
        return row.as_topic(task, TASK[0])
    # A response's own id names no topic.
    is_response = body and body.values.get("id") is row.values.get("id") and key == "id"
    if key and fields.text("topic_id") and not is_response:
        return topics.of_id(fields, question, run)
    if task := row.optional_id(TASK):
        return row.as_topic(task, TASK[0])
    if topics.gold and question:
        try:
            return topics.of_question(question, run, row)
        except InputError:
            if not entry.stem:
                raise
    place = entry.stem or str(row.values.get(transcript.PLACE, entry.place))
    named = [text(row.get(CONVERSATION[:-1] if "spans" in row.values else CONVERSATION)), place]
    known = next((name for name in named if name in topics.known), None)
    return row.as_topic(known or topics.known_topic(question) or named[0] or place, "topic_id")


def _prediction(fields: Fields, log: Log, tools: Tools) -> str:
    """An answer in a field of its own, where the steps do not end in one."""
    if log.format in ("BrowseComp-Plus", "piika"):
        return ""
    keys = list(matching_keys(tuple(fields.row.values), PREDICTIONS))
    if "answer" in fields.keys and not fields.has_name("answer", (*PREDICTIONS, "answer", "text")):
        keys.insert(0, fields.keys["answer"])
    said = (text(fields.row.values.get(key)) for key in keys)
    return next(
        (
            one
            for one in said
            if one and not spells_messages(one) and not transcript.read(one, tools)
        ),
        "",
    )
