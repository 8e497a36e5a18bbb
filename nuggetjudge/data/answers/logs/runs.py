"""LangSmith's runs and Langfuse's observations, as the spans that they stand for."""

from collections.abc import Iterator

from nuggetjudge.data.answers.logs.values import Json, decoded, first, mapping, mappings, text

CHILDREN = ("child_runs", "observations")
_KINDS = {"generation": "llm", "span": "chain", "event": "chain"}


def is_run(record: Json) -> bool:
    return "run_type" in record or ("traceId" in record and "startTime" in record)


def parent_of(run: Json) -> str:
    return text(first(run, "parent_run_id", "parentObservationId", "parent_observation_id"))


def tree(record: Json, depth: int = 0) -> Iterator[Json]:
    """A trace that holds its runs, with all of them, as spans."""
    yield as_span(record)
    for child in mappings(decoded(first(record, *CHILDREN))) if depth < 32 else ():
        yield from tree({**child, "parent_run_id": parent_of(child) or record.get("id")}, depth + 1)


def as_span(run: Json) -> Json:
    kind = text(first(run, "run_type", "type")).casefold() or "chain"
    usage = mapping(decoded(first(run, "usageDetails", "usage"))) or run
    given = decoded(first(run, "inputs", "input"))
    if "kwargs" in mapping(given):  # Langfuse's decorator saves a function's arguments.
        given = first(given, "kwargs") or given.get("args")
    attributes = {
        "openinference.span.kind": _KINDS.get(kind, kind),
        "untyped": kind == "span",
        "input.value": given,
        "output.value": decoded(first(run, "outputs", "output")),
    }
    if attributes["openinference.span.kind"] == "llm":
        read = first(usage, "prompt_tokens", "input")
        written = first(usage, "completion_tokens", "output")
        attributes |= {"llm.token_count.prompt": read, "llm.token_count.completion": written}
    return {
        "name": run.get("name"),
        "span_id": run.get("id"),
        "parent_id": parent_of(run),
        "start_time": first(run, "start_time", "startTime", "timestamp"),
        "attributes": attributes,
    }
