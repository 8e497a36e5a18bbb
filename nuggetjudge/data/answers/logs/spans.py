"""Traces: OpenTelemetry's GenAI spans, any-agent's and OpenInference's, also as OTLP JSON."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nuggetjudge.data.answers.logs import chat, runs
from nuggetjudge.data.answers.logs.log import Call, Log, Tools, total
from nuggetjudge.data.answers.logs.messages import messages_in, unwrapped
from nuggetjudge.data.answers.logs.values import (
    Json,
    decoded,
    first,
    integer,
    mapping,
    mappings,
    number,
    spelt,
    text,
)
from nuggetjudge.data.io.fields import TOPIC

_KINDS = {"execute_tool": "tool", "retrieval": "retriever"}
_KINDS |= dict.fromkeys(("chat", "call_llm", "text_completion", "generate_content"), "llm")
_INPUT = ("gen_ai.tool.call.arguments", "gen_ai.tool.args", "input.value")
_OUTPUT = ("gen_ai.tool.call.result", "gen_ai.output", "output.value")
_TOKENS = (
    ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
)


@dataclass
class _Span:
    id: str
    parent: str
    name: str
    start: float
    attributes: dict[str, Any]

    @property
    def kind(self) -> str:
        name = text(first(self.attributes, "openinference.span.kind", "gen_ai.operation.name"))
        return _KINDS.get(name, name.casefold())

    def entries(self, name: str, each: str) -> list[dict[str, Any]]:
        """A list that OpenInference flattens into `name.N.each.field`."""
        found: dict[int, dict[str, Any]] = {}
        for key, value in self.attributes.items():
            if key.startswith(f"{name}."):
                place, _, field = key.removeprefix(f"{name}.").partition(f".{each}.")
                if (index := integer(place)) is not None:
                    found.setdefault(index, {})[field] = value
        return [found[index] for index in sorted(found)]

    def messages(self, direction: str) -> list[Json]:
        given = mappings(decoded(self.attributes.get(f"gen_ai.{direction}.messages")))
        return given or list(map(_message, self.entries(f"llm.{direction}_messages", "message")))


def trace_of(record: Json) -> str:
    """The trace that a record is a span of, or nothing."""
    if "name" not in record:
        return ""
    ids = ("trace_id", "traceId", "context.trace_id")
    timed = any(n in record for n in ("attributes", "start_time", "startTime", "startTimeUnixNano"))
    return text(first(mapping(record, "context"), *ids) or first(record, *ids)) if timed else ""


def exported(record: Json) -> list[Json]:
    """The spans of an OTLP export."""
    return [
        span
        for resource in mappings(first(record, "resourceSpans", "resource_spans"))
        for scope in mappings(first(resource, "scopeSpans", "scope_spans"))
        for span in mappings(scope.get("spans"))
    ]


def as_record(spans: list[Json]) -> Json:
    """One trace as a row. The root of LangSmith's and Langfuse's has fields of its own."""
    if not runs.is_run(spans[0]):
        every = map(attributes, spans)
        named = {key: given[key] for given in every for key in (*TOPIC, "run_id") if key in given}
        return {**named, "spans": spans}
    root = next((run for run in spans if not runs.parent_of(run)), None)
    if root is None or sum(not runs.parent_of(run) for run in spans) > 1:
        root = {"id": trace_of(spans[0])}  # The trace itself is not among its observations.
    children = [run for run in spans if run is not root]
    return {**root, "child_runs": children} if children else root


def fits(record: Json) -> bool:
    if any("name" in child for child in mappings(decoded(first(record, *runs.CHILDREN)))):
        return True
    held = record.get("spans")
    return isinstance(held, list) and any(
        "attributes" in span or trace_of(span) for span in mappings(held)
    )


def read(record: Json, tools: Tools) -> Log | None:
    given = mappings(record.get("spans")) or runs.tree(record)
    spans = sorted(map(_span, given), key=lambda span: span.start)
    _find_retrievers(spans, tools)
    if not any(span.kind for span in spans):
        return None
    llms = [span for span in spans if span.kind == "llm"]
    outer = [span for span in spans if not span.parent or span.kind in ("agent", "invoke_agent")]
    outer = [span for span in outer if span.kind not in ("tool", "retriever", "llm")]
    last = llms[-1] if llms else None
    talk = chat.read([*last.messages("input"), *last.messages("output")] if last else [], tools)
    log = Log("spans", [tools.step(call) for call in _calls(spans, tools)] or talk.steps)
    questions = (_said(span, "input", tools) for span in (*outer, *llms))
    log.question = next(filter(None, questions), "")
    answers = (_said(span, "output", tools) for span in (*outer, *llms[-1:]))
    log.answer = spelt(record.get("final_output")) or next(filter(None, answers), "")
    log.cut_off = not log.answer
    log.has_retriever = any(span.kind == "retriever" for span in spans)
    # An agent's span repeats the sum of its calls' tokens.
    log.tokens = total(list(map(_tokens, llms)))
    if log.tokens == (None, None) and outer:
        log.tokens = _tokens(outer[0])
    return log


def _find_retrievers(spans: list[_Span], tools: Tools) -> None:
    """Langfuse's plain spans say only by their names that they retrieve."""
    parents = {span.parent for span in spans if span.kind == "llm"}
    for span in spans:
        untyped = span.attributes.get("untyped") and span.id not in parents
        if untyped and tools.kind(span.name) == "search":
            span.attributes["openinference.span.kind"] = "retriever"


def _tokens(span: _Span) -> tuple[int | None, int | None]:
    return integer(first(span.attributes, *_TOKENS[0])), integer(
        first(span.attributes, *_TOKENS[1])
    )


def _calls(spans: list[_Span], tools: Tools) -> list[Call]:
    """A retriever inside a search tool, or inside another retriever, is the same search."""
    by_id = {span.id: span for span in spans if span.id}
    calls = {id(span): _call(span) for span in spans if span.kind in ("tool", "retriever")}
    inside = set()
    for span in (span for span in spans if span.kind == "retriever"):
        above, inner = span, calls[id(span)]
        for _ in range(64):
            if (parent := by_id.get(above.parent)) is None or parent is span:
                break
            above = parent
            if (call := calls.get(id(above))) and (call.kind or tools.kind(call.name)) == "search":
                inside.add(id(span))
                if isinstance(inner.result, list) and not call.kind:
                    call.result = [
                        *(call.result if isinstance(call.result, list) else ()),
                        *inner.result,
                    ]
                break
    return [call for key, call in calls.items() if key not in inside]


def _call(span: _Span) -> Call:
    given = span.attributes
    if span.kind == "tool":
        name = text(first(given, "gen_ai.tool.name", "tool.name")) or span.name
        result = first(given, *_OUTPUT)
        return Call(name.removeprefix("execute_tool "), first(given, *_INPUT), result)
    found: Any = [
        entry | {"metadata": decoded(entry.get("metadata"))}
        for entry in span.entries("retrieval.documents", "document")
    ]
    found = found or decoded(first(given, "gen_ai.retrieval.documents", "retrieval.documents"))
    found = first(given, *_OUTPUT) if found is None else found
    query = first(given, "gen_ai.retrieval.query.text", "input.value")
    return Call(span.name, query, found, kind="search")


def _said(span: _Span, direction: str, tools: Tools) -> str:
    """The question that went into a span, or the answer that came out."""
    raw = first(span.attributes, f"{direction}.value", f"gen_ai.{direction}")
    value = decoded(raw)
    messages = span.messages(direction) or mappings(mapping(value).get("messages") or value)
    messages = messages or ([value] if isinstance(value, Mapping) else [])
    if messages := [unwrapped(message) for message in messages if messages_in([message])]:
        talk = chat.read(messages, tools)
        return talk.question if direction == "input" else talk.answer
    if isinstance(value, Mapping):
        names = (
            ("question", "query", "input", "task")
            if direction == "input"
            else ("answer", "output", "response", "result", "generation")
        )
        return text(first(value, *names))
    return "" if isinstance(value, list) else text(raw)


def _message(fields: dict[str, Any]) -> Json:
    inner = _Span("", "", "", 0, fields)
    calls = [
        {"id": c.get("id"), "name": c.get("function.name"), "args": c.get("function.arguments")}
        for c in inner.entries("tool_calls", "tool_call")
    ]
    said = fields.get("content") or inner.entries("contents", "message_content")
    return {**fields, "content": said, "tool_calls": calls}


def attributes(span: Json) -> Json:
    given = span.get("attributes")
    return mapping(_otlp({"kvlistValue": {"values": given}}) if isinstance(given, list) else given)


def _span(given: Json) -> _Span:
    flat = {text(key).removeprefix("attributes."): value for key, value in given.items()}
    flat = {key: value for key, value in flat.items() if "." in key}
    _flatten(attributes(given), "", flat)
    if kind := given.get("span_kind"):
        flat.setdefault("openinference.span.kind", kind)
    span_id = first(given, "span_id", "spanId", "context.span_id")
    parent = first(given, "parent_id", "parentSpanId", "parent_span_id")
    return _Span(
        text(mapping(given, "context").get("span_id") or span_id),
        text(mapping(given, "parent").get("span_id") or parent),
        text(given.get("name")),
        _time(first(given, "start_time", "startTimeUnixNano", "start_time_unix_nano")),
        flat,
    )


def _flatten(value: Json, prefix: str, flat: dict[str, Any]) -> None:
    for name, held in value.items():
        flat[key := f"{prefix}{name}"] = held
        if key.count(".") < 12 and key not in (*_INPUT, *_OUTPUT):
            inner = dict(enumerate(held)) if isinstance(held, list) else mapping(held)
            _flatten(inner, f"{key}.", flat)


def _otlp(value: Json) -> Any:
    if "kvlistValue" in value:
        pairs = mappings(mapping(value, "kvlistValue").get("values"))
        return {text(pair.get("key")): _otlp(mapping(pair, "value")) for pair in pairs}
    if "arrayValue" in value:
        return list(map(_otlp, mappings(mapping(value, "arrayValue").get("values"))))
    return next(iter(value.values()), None)


def _time(value: Any) -> float:
    with suppress(ValueError, OverflowError, OSError):
        return number(value) or datetime.fromisoformat(text(value)).timestamp()
    return 0
