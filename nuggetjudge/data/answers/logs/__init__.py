"""Agents' logs, known by their content, one family a file."""

from collections.abc import Sequence
from functools import lru_cache

from nuggetjudge.data.answers.logs import browsecomp, chat, hosted, rag_gym, spans, transcript
from nuggetjudge.data.answers.logs.log import Log, Tools, tokens
from nuggetjudge.data.answers.logs.values import Json, first, mapping, mappings, text
from nuggetjudge.data.io.fields import Names, Row, matching_keys, unpacked

LOG: Names = (
    "messages",
    "traj",
    "trajectory",
    "transcript",
    "conversation",
    "conversations",
    "rollout",
    "scratchpad",
    "sequences_str",
    "full_response",
    "generated_text",
    "completion",
)
"""The fields that hold a log, as messages or as text."""
_ALSO: Names = ("history", "trace", "log")
"""These have other uses too, and so count only if they hold a call."""
_REQUESTS = ("responses_create_params", "request", "body")


def read_log(row: Row, body: Row | None, texts: Names, tools: Tools) -> Log | None:
    """`body` is the provider's response in the row, and `texts` names its answer's fields."""
    record = row.values
    if body:
        return hosted.read(body, _request(record), tools)
    if browsecomp.fits(record):
        log: Log | None = browsecomp.read(record, tools)
    elif rag_gym.fits(record):
        log = rag_gym.read(record)
    elif spans.fits(record):
        log = spans.read(record, tools)
    else:
        log = _in_a_field(record, texts, tools)
    if log and log.tokens == (None, None):
        log.tokens = tokens(mapping(record, "usage"))
    return log


def _in_a_field(record: Json, texts: Names, tools: Tools) -> Log | None:
    unsure = None
    own, other, fields = _fields(tuple(record), texts)
    for key in fields:
        value = unpacked(record[key]) if key in own else record[key]
        if isinstance(value, str):
            if log := transcript.read(text(value), tools):
                log.held_in = key
        elif messages := _messages(mapping(value).get("messages", value)):
            log = chat.read(messages, tools)
        else:
            continue
        if log and key in own and any(step.ran for step in log.steps):
            log.sure = True
        if log and log.sure:
            return log
        if log and key not in other:
            unsure = unsure or log
    return unsure


@lru_cache(maxsize=256)
def _fields(keys: tuple[object, ...], texts: Names) -> tuple[Names, Names, Names]:
    own, other = matching_keys(keys, LOG), matching_keys(keys, _ALSO)
    return own, other, (*own, *other, *matching_keys(keys, texts))


def _messages(value: object) -> list[Json]:
    entries = mappings(value)
    return entries if any(map(chat.is_message, entries[:3])) else []


def _request(record: Json) -> Sequence[Json]:
    for holder in (record, *(mapping(record, name) for name in _REQUESTS)):
        given = first(holder, "messages", "input", "contents")
        if isinstance(given, str) and holder is not record:
            return [{"role": "user", "content": given}]
        if messages := _messages(given):
            return messages
    return []
