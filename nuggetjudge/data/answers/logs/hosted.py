"""The searches that a provider's response shows, or counts."""

from collections.abc import Sequence

from nuggetjudge.data.answers.logs import chat
from nuggetjudge.data.answers.logs.log import Call, Log, Tools, tokens
from nuggetjudge.data.answers.logs.messages import role
from nuggetjudge.data.answers.logs.values import Json, first, integer, mapping, mappings, text
from nuggetjudge.data.answers.providers import inner, provider_shape
from nuggetjudge.data.io.fields import Row

_COUNTS = ("web_search_requests", "num_search_queries", "web_search_calls")


def read(body: Row, request: Sequence[Json], tools: Tools) -> Log:
    shape = provider_shape(body) or ""
    log = chat.read([*request, *_messages(body, shape)], tools)
    log.format = f"{shape} response"
    usage = mapping(body.values, "usage")
    # The usage of one response is not that of a conversation's earlier turns.
    alone = not any(role(message) == "assistant" for message in request)
    log.tokens = tokens(mapping(usage, "tokens") or usage) if alone else (None, None)
    if shape == "gemini":
        _grounding(body, log, tools, alone)
    if not any(step.kind == "search" for step in log.steps):
        stated = (integer(first(mapping(part), *_COUNTS)) for part in (usage, *usage.values()))
        if times := next(filter(None, stated), 0):
            log.tool_counts = {"web_search": times}
            log.steps += tools.counted("web_search", times, "search")
    log.sure = bool(log.steps) and (log.sure or any(step.ran for step in log.steps))
    return log


def _messages(body: Row, shape: str) -> list[Json]:
    values = body.values
    if shape == "responses":
        return [
            {"role": "assistant", **item} if item.get("type") == "message" else item
            for item in mappings(values.get("output"))
        ]
    if shape == "chat":
        message = mapping(mappings(values["choices"])[0], "message")
    elif shape == "gemini":
        message = mapping(mappings(values["candidates"])[0], "content")
    else:
        message = mapping(values, "message") if shape == "cohere" else values
    return [{**message, "role": "assistant"}]


def _grounding(body: Row, log: Log, tools: Tools, alone: bool) -> None:
    """Gemini lists its queries and its sources, and not which found which."""
    grounding = inner(body.children(("candidates",))[0], "grounding_metadata")
    for query in grounding.entries(("web_search_queries",)):
        if text(query):
            log.steps.append(tools.step(Call("google_search", {"query": query}, kind="search")))
    usage = inner(body, "usage_metadata")
    read, tool, written, thought = (
        integer(usage.get((f"{name}_token_count",)))
        for name in ("prompt", "tool_use_prompt", "candidates", "thoughts")
    )
    if alone and read is not None and written is not None:
        log.tokens = read + (tool or 0), written + (thought or 0)
