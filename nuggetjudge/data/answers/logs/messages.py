"""One message of a conversation, as the various frameworks save it."""

import re
from collections.abc import Sequence
from typing import Any

from nuggetjudge.data.answers.logs.values import (
    Json,
    content,
    first,
    listed,
    mapping,
    mappings,
    text,
)
from nuggetjudge.data.io.fields import plain, unpacked
from nuggetjudge.records.inputs import Turn, dialogue

_ROLES = dict.fromkeys(("human", "customer", "prompter"), "user")
_ROLES |= dict.fromkeys(("ai", "gpt", "model", "bot", "chatbot", "agent"), "assistant")
_ROLES |= dict.fromkeys(("function", "observation", "ipython"), "tool")
_SPEAKERS = ("system", "developer", "user", "assistant", "tool")
_SPEAKER = ("role", "from", "speaker", "sender")
_LIST = re.compile(r"\s*\[\s*(?:[{\[(]|\w+Message\()")
BODY = ("content", "parts", "value", "text", "message")
_PYDANTIC_AI = {"tool-call": "tool_call", "tool-return": "tool_result", "text": "text"}
_PYDANTIC_AI |= {"builtin-tool-call": "tool_call", "builtin-tool-return": "tool_result"}
_PYDANTIC_AI |= {"user-prompt": "text"}


def role(message: Json) -> str:
    if message.get("tool_calls"):
        return "assistant"
    name = plain(text(first(message, *_SPEAKER, "type"))[:40]).removesuffix("messagechunk")
    return name if (name := _ROLES.get(name, name)) in _SPEAKERS else ""


def is_message(entry: Json) -> bool:
    if role(entry):
        names = BODY if first(entry, *_SPEAKER) else BODY[:3]
        return any(name in entry for name in (*names, "tool_calls"))
    kind = text(entry.get("type"))
    return kind == "reasoning" or kind.endswith(("_call", "_call_output"))


def unwrapped(entry: Json) -> Json:
    """A message of LangChain's `dumpd` or `messages_to_dict`, or of pydantic-ai, as a plain one."""
    if entry.get("type") == "constructor" and (inner := mapping(entry, "kwargs")):
        kind = text(next(reversed(listed(entry.get("id"))), "")).removesuffix("Message")
        return {"type": kind, **inner}
    if "content" not in entry and "content" in (inner := mapping(entry, "data")):
        return {"type": entry.get("type"), **inner}
    if entry.get("kind") in ("request", "response") and "parts" in entry:
        speaker = "user" if entry["kind"] == "request" else "assistant"
        parts = [*map(_pydantic_part, mappings(entry["parts"]))]
        return {"role": speaker, "content": parts, "usage": entry.get("usage")}
    return entry


def _pydantic_part(part: Json) -> Json:
    kind = _PYDANTIC_AI.get(text(part.get("part_kind")), "other")
    said = content(part.get("content")) if kind == "text" else part.get("content")
    named = {"id": part.get("tool_call_id"), "name": part.get("tool_name")}
    return {**named, "type": kind, "content": said, "args": part.get("args")}


def messages_in(value: Any) -> list[Json]:
    """Nothing unless it is a list of messages. LangChain also writes pairs, and batches."""
    entries = listed(value)
    if len(entries) == 1 and mappings(entries[0]):
        entries = listed(entries[0])
    pairs = ({"role": e[0], "content": e[1]} if len(listed(e)) == 2 else e for e in entries)
    found = [unwrapped(entry) for entry in mappings(list(pairs))]
    return found if any(map(is_message, found[:3])) else []


def spells_messages(value: object) -> bool:
    """It is a list of messages in a table's cell."""
    is_list = isinstance(value, str) and _LIST.match(value)
    return bool(is_list and messages_in(unpacked(value)))


def assistant(said: str) -> dict[str, Any]:
    return {"role": "assistant", "content": said}


def said_in(message: Json) -> str:
    return content(first(message, *BODY))


def question(messages: Sequence[Json]) -> str:
    """What the next reply answers: the user's one message, or else the conversation so far."""
    turns: list[Turn] = []
    for message in messages:
        speaker, said = role(message), said_in(message)
        if said and speaker == "user":
            turns.append(Turn(query=said))
        elif said and speaker == "assistant" and turns:
            turns[-1] = Turn(query=turns[-1].query, text=said)
    return dialogue(turns) if turns else ""
