"""Agents' logs, known by their content, one family a file."""

from collections.abc import Sequence
from functools import lru_cache

from nuggetjudge.data.answers import corrections
from nuggetjudge.data.answers.logs import browsecomp, chat, hosted, rag_gym, spans, transcript
from nuggetjudge.data.answers.logs.log import Log, Tools, gives_answer, tokens
from nuggetjudge.data.answers.logs.messages import messages_in, spells_messages
from nuggetjudge.data.answers.logs.values import Json, first, mapping, text
from nuggetjudge.data.io.fields import Names, Row, matching_keys, unpacked

LOG: Names = (
    *("messages", "traj", "trajectory", "transcript", "conversation", "conversations", "rollout"),
    *("scratchpad", "sequences_str", "full_response", "generated_text", "completion"),
    *("full_traces", "turns", "dialogue", "all_messages"),
)
"""The fields that hold a log, as messages or as text."""
_ALSO: Names = ("history", "trace", "log")
"""These have other uses too, and so count only if they hold a call."""
_REQUESTS = ("responses_create_params", "request", "body")


def read_log(row: Row, body: Row | None, texts: Names, tools: Tools) -> Log | None:
    """`body` is the provider's response in the row, and `texts` names its answer's fields."""
    record, tools.found_new_hits = row.values, False
    if body:
        log: Log | None = hosted.read(body, _request(record), tools)
    elif browsecomp.fits(record):
        log = browsecomp.read(record, tools)
    elif rag_gym.fits(record):
        log = rag_gym.read(record)
    elif spans.fits(record):
        log = spans.read(record, tools)
    else:
        log = _in_a_field(record, texts, tools)
    if log is None:
        return None
    if not body and log.tokens == (None, None):
        log.tokens = tokens(mapping(record, "usage"))
    if tools.found_new_hits:
        log.corrections.add(corrections.LOG_HITS)
    if not log.answer and log.steps and gives_answer(last := log.steps[-1]):
        log.answer, log.cut_off = last.target, False
        log.steps.pop()
        log.corrections.add(corrections.FINAL_ANSWER_TOOL)
    return log


def is_one_record(record: Json) -> bool:
    """Whether a dict is a log, and no table or map from topics to answers."""
    held = first(record, "messages", "turns", "user_input")
    return bool(spans.exported(record)) or (
        any(family.fits(record) for family in (spans, rag_gym, browsecomp))
        or (
            isinstance(held, list)
            and isinstance(next(iter(held), []), dict | tuple)
            and bool(messages_in(held[:1]))
        )
    )


def _in_a_field(record: Json, texts: Names, tools: Tools) -> Log | None:
    unsure = None
    logs, doubtful, fields = _fields(tuple(record), texts)
    for key in fields:
        value = (
            unpacked(record[key]) if key in logs or spells_messages(record[key]) else record[key]
        )
        value = first(mapping(value), "messages", "generated_text") or value
        if isinstance(value, str):
            if log := transcript.read(text(value), tools):
                log.held_in = key
        elif messages := messages_in(value):
            log = chat.read(messages, tools)
        else:
            continue
        if log and key in logs and any(step.ran for step in log.steps):
            log.sure = True
        if log and log.sure:
            return log
        if log and key not in doubtful:
            unsure = unsure or log
    return unsure


@lru_cache(maxsize=256)
def _fields(keys: tuple[object, ...], texts: Names) -> tuple[Names, Names, Names]:
    logs, doubtful = matching_keys(keys, LOG), matching_keys(keys, _ALSO)
    return logs, doubtful, (*logs, *doubtful, *matching_keys(keys, texts))


def _request(record: Json) -> Sequence[Json]:
    for holder in (record, *(mapping(record, name) for name in _REQUESTS)):
        given = first(holder, "messages", "input", "contents")
        if isinstance(given, str) and holder is not record:
            return [{"role": "user", "content": given}]
        if messages := messages_in(given):
            return messages
    return []
