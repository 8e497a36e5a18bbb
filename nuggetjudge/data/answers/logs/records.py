"""One row for each trajectory, where a file has several in a record, or one in several records."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain

from nuggetjudge.data.answers.logs import LOG, browsecomp, chat, rag_gym, spans
from nuggetjudge.data.answers.logs.values import Json, mapping
from nuggetjudge.data.io.fields import ANY_TOPIC, TOPIC, Row, matching_keys


def regrouped(rows: Iterator[Row], again: Callable[[], Iterable[Row]] | None) -> Iterator[Row]:
    """`again` reads the rows anew, if that can be done. The first row says what they are."""
    if (row := next(rows, None)) is None:
        return
    rows, record = chain([row], rows), row.values
    if spans.exported(record) or spans.trace_of(record):
        yield from _traces(rows, Counter(trace for trace, _ in _spans(again() if again else ())))
    elif _opens_a_conversation(record):
        yield from _conversations(rows)
    elif _keyed_by_id(record):
        for row in rows:
            for key, value in row.values.items():
                yield Row({"topic_id": key, **mapping(value)}, row.where, f"{key}.")
    else:
        yield from rows


def is_one_record(record: Json) -> bool:
    """Whether a dict is a log, and no table or map from topics to answers."""
    held = record.get("messages")
    return bool(spans.exported(record)) or (
        any(family.fits(record) for family in (spans, rag_gym, browsecomp))
        or (isinstance(held, list) and any(chat.is_message(mapping(m)) for m in held[:1]))
    )


def _keyed_by_id(record: Json) -> bool:
    value = next(iter(record.values()), None)
    return (
        isinstance(value, Mapping)
        and not matching_keys(tuple(record), (*ANY_TOPIC, "request", "response", "body"))
        and all(isinstance(other, Mapping) for other in record.values())
        and bool(matching_keys(tuple(value), LOG) or is_one_record(value))
    )


def _opens_a_conversation(record: Json) -> bool:
    return (
        chat.role(record) in ("system", "developer", "user")
        and chat.is_message(record)
        and not matching_keys(tuple(record), TOPIC)
    )


def _conversations(rows: Iterable[Row]) -> Iterator[Row]:
    """A file of bare messages. A system message starts anew, as does a line that is a list."""
    held: list[Row] = []
    for row in rows:
        listed = len(held) > 1 and held[0].where == held[-1].where != row.where
        restarts = (
            chat.role(row.values) == "system" and held and chat.role(held[-1].values) != "system"
        )
        if listed or restarts:
            yield Row({"messages": [message.values for message in held]}, held[0].where)
            held = []
        held.append(row)
    yield Row({"messages": [message.values for message in held]}, held[0].where)


def _spans(rows: Iterable[Row]) -> Iterator[tuple[str, Row]]:
    for row in rows:
        for span in spans.exported(row.values) or [row.values]:
            if trace := spans.trace_of(span):
                yield trace, Row(span, row.where)


def _traces(rows: Iterable[Row], sizes: Mapping[str, int]) -> Iterator[Row]:
    """Traces may interleave. Knowing their sizes lets each go as soon as it is whole."""
    waiting: dict[str, list[Row]] = {}
    for trace, row in _spans(rows):
        waiting.setdefault(trace, []).append(row)
        while waiting and len(waiting[oldest := next(iter(waiting))]) == sizes.get(oldest):
            yield _trace(waiting.pop(oldest))
    yield from map(_trace, waiting.values())


def _trace(rows: list[Row]) -> Row:
    attributes = (spans.attributes(row.values) for row in rows)
    named = {key: given[key] for given in attributes for key in (*TOPIC, "run_id") if key in given}
    return Row({**named, "spans": [row.values for row in rows]}, rows[0].where)
