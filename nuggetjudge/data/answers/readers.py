"""The table of readers. Each turns one layout of file into one row an answer."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from nuggetjudge.data.answers.field_names import (
    ANSWER,
    CONVERSATION,
    FIELDS,
    MORE_PREDICTIONS,
    REPETITION,
    column_names,
)
from nuggetjudge.data.answers.logs import LOG, is_one_record, messages, rag_gym, spans, transcript
from nuggetjudge.data.answers.logs.values import decoded, mapping, mappings, number, text
from nuggetjudge.data.answers.reader import Reader, RunFile
from nuggetjudge.data.io.fields import ANY_TOPIC, RUN, TOPIC, Names, Row, matching_keys, plain
from nuggetjudge.data.io.files import read_text
from nuggetjudge.data.io.json_stream import JSON_START
from nuggetjudge.records import plugins
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.inputs import Answer

_TABLES = (".json", ".jsonl", ".jl", ".csv", ".tsv", ".xlsx")
_ANSWER: Names = (*ANSWER[:-1], *MORE_PREDICTIONS)
_TURN: Names = ("turn", "turn_id", "turn_index", "turn_number")


class Transcripts(Reader):
    name = "transcripts"

    def fits(self, file: RunFile) -> bool:
        if not file.path or file.path.suffix.casefold() in _TABLES or JSON_START.match(file.start):
            return False
        header = tuple(file.start.partition("\n")[0].replace("\t", ",").split(","))
        is_table = len(header) > 1 and matching_keys(header, file.shape.required[0])
        return not is_table and transcript.is_log(file.start)

    def read(self, file: RunFile) -> Iterator[Row]:
        return transcript.rows(file.lines(), file.name)


class Report(Reader):
    name = "report"

    def fits(self, file: RunFile) -> bool:
        suffix = file.path.suffix.casefold() if file.path else ""
        named_so = suffix in (".md", ".markdown") or (file.in_folder and suffix == ".txt")
        return named_so and not file.start.lstrip().startswith('{"')

    def read(self, file: RunFile) -> Iterator[Row]:
        yield Row({"topic_id": file.stem, "answer": file.text()}, file.name)


class Traces(Reader):
    """Spans of OpenTelemetry, runs of LangSmith and observations of Langfuse."""

    name = "traces"

    def fits(self, file: RunFile) -> bool:
        return bool(spans.exported(file.first) or spans.trace_of(file.first))

    def read(self, file: RunFile) -> Iterator[Row]:
        def every() -> Iterator[Row]:
            for row in file.rows():
                for span in spans.exported(row.values) or [row.values]:
                    if spans.trace_of(span):
                        yield Row(span, row.where)
                    else:
                        strays.add(row.where)

        strays: set[str] = set()
        for rows in _grouped(file, every, lambda row: spans.trace_of(row.values)):
            yield Row(spans.as_record([row.values for row in rows]), rows[0].where)
        if strays := strays - {file.torn and file.torn.where}:
            file.warn(f"records that belong to no trace were not read: {len(strays):,}.")


class ClaudeStream(Reader):
    """What `claude --output-format stream-json` and the Claude Agent SDK write."""

    name = "claude-stream"

    def fits(self, file: RunFile) -> bool:
        in_session = bool(Row(file.first, "").key(("session_id",)))
        kinds = ("system", "user", "assistant", "result", "queue-operation")
        return (
            in_session and file.first.get("type") in kinds and not messages.is_message(file.first)
        )

    def read(self, file: RunFile) -> Iterator[Row]:
        for rows in _grouped(file, file.rows, lambda row: text(row.get(("session_id",)))):
            events = [row.values for row in rows]
            result: Mapping[str, Any] = next(
                (e for e in reversed(events) if e.get("type") == "result"), {}
            )
            talk = [*filter(None, map(self._message, events))]
            said = "" if result.get("is_error") else text(result.get("result"))
            if said and not (talk and said.endswith(messages.said_in(talk[-1]) or "\0")):
                talk.append(messages.assistant(said))
            if talk:
                yield Row({"messages": talk, "usage": result.get("usage")}, rows[0].where)

    def _message(self, event: Mapping[str, Any]) -> dict[str, Any]:
        """Without its usage, which each block of a reply repeats. Of a subagent only the calls."""
        message = mapping(event, "message")
        if not messages.role(message) or event.get("isMeta"):
            return {}
        body = message.get("content")
        if event.get("parent_tool_use_id") or event.get("isSidechain"):
            body = [part for part in mappings(body) if part.get("type") != "text"]
        return {"role": message["role"], "content": body}


class Messages(Reader):
    """One message a row. A system message starts a conversation, as does a line that is a list."""

    name = "messages"

    def fits(self, file: RunFile) -> bool:
        first = self._message(file.first)
        opens = messages.role(first) in ("system", "developer", "user")
        named = matching_keys(tuple(first), (*TOPIC, *CONVERSATION))
        return (
            messages.is_message(first)
            and (opens or bool(named))
            and not Row(first, "").key(_ANSWER)
        )

    def read(self, file: RunFile) -> Iterator[Row]:
        # The ids that pydantic-ai puts on each message are random, and go when it is unwrapped.
        key = Row(self._message(file.first), "").key((*CONVERSATION, *TOPIC))
        if not key and "id" in file.first and file.rereadable:
            # An id that the user and the assistant share is the conversation's, not the message's.
            said = {
                (text(r.values.get("id")), messages.role(self._message(r.values)))
                for r in file.rows()
            }
            key = (
                "id"
                if any(id_ and (id_, "user") in said for id_, role in said if role == "assistant")
                else None
            )
        for rows in _conversations(file, key) if key else self._unnamed(file.rows()):
            named = {"topic_id": rows[0].values.get(key), "run_id": rows[0].get(RUN[:4])}
            talk = [self._message(row.values) for row in rows]
            yield Row({**(named if key else {}), "messages": talk}, rows[0].where)

    def _message(self, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """A table may head its columns `Role` and `Content`."""
        keys = matching_keys(tuple(values), ("role", "speaker", "sender", *messages.BODY))
        return messages.unwrapped({**values, **{plain(key): values[key] for key in keys}})

    def _unnamed(self, rows: Iterable[Row]) -> Iterator[list[Row]]:
        held: list[Row] = []
        for row in rows:
            listed = len(held) > 1 and held[0].where == held[-1].where != row.where
            roles = [messages.role(self._message(message.values)) for message in (*held[-1:], row)]
            if listed or (roles[0] != "system" and roles[-1] == "system"):
                yield held
                held = []
            held.append(row)
        yield held


class TurnRows(Reader):
    """One row for each question and answer of a conversation, with the turn's number."""

    name = "turn-rows"

    def fits(self, file: RunFile) -> bool:
        first = Row(file.first, "")
        return all(map(first.key, (CONVERSATION, _TURN, _ANSWER))) and not first.key(ANY_TOPIC)

    def read(self, file: RunFile) -> Iterator[Row]:
        for rows in _conversations(file, Row(file.first, "").require(CONVERSATION)):
            talk: list[dict[str, Any]] = []
            for row in rows:
                question, contexts = (row.get(FIELDS[name].names) for name in ("query", "contexts"))
                talk.append({"role": "user", "content": question})
                talk.append({**messages.assistant(row.text(_ANSWER)), "contexts": contexts})
            used = matching_keys(tuple(rows[0].values), _PER_TURN)
            record = {key: value for key, value in rows[0].values.items() if key not in used}
            if any(references := [row.get(FIELDS["reference"].names) for row in rows]):
                record["reference"] = references
            yield Row({**record, "messages": talk}, rows[0].where)


_PER_TURN: Names = (
    *_TURN,
    *_ANSWER,
    *(n for f in ("query", "contexts", "reference") for n in FIELDS[f].names),
)


class PassageRows(Reader):
    """One row for each retrieved passage, with the answer on the first or on all: open-rag-eval."""

    name = "passage-rows"
    _TEXT: Names = ("passage", "passage_text", "chunk", "chunk_text")
    _ID: Names = ("passage_id", "chunk_id", "docid")

    def fits(self, file: RunFile) -> bool:
        first = Row(file.first, "")
        is_text = not isinstance(first.get(self._TEXT), list | Mapping)
        named = first.key(self._TEXT) and (first.key(self._ID) or first.key(("rank",)))
        return bool(named and is_text and first.key(_ANSWER))

    def read(self, file: RunFile) -> Iterator[Row]:
        def answer_of(row: Row) -> object:
            topic = row.text(ANY_TOPIC) or row.text(column_names("query"))
            return topic, row.text(RUN), plain(row.text(REPETITION))

        for rows in _grouped(file, file.rows, answer_of):
            answered = [row for row in rows if row.text(_ANSWER)] or rows
            if other := next(
                (r for r in answered if r.text(_ANSWER) != answered[0].text(_ANSWER)), None
            ):
                problem = f"a second answer to the question of {answered[0].where}"
                raise other.error(other.require(_ANSWER), problem, "Give each its own run_id")
            # open-rag-eval writes a row like these where retrieval found nothing, or failed.
            found = [row for row in rows if row.text(self._ID) not in ("NA", "ERROR")]
            used = matching_keys(tuple(rows[0].values), (*self._TEXT, *self._ID, "rank", "score"))
            record = {key: value for key, value in answered[0].values.items() if key not in used}
            record["passages"] = [
                {"docid": row.text(self._ID).strip("[]") or place, "text": row.text(self._TEXT)}
                for place, row in enumerate(found, 1)
            ]
            yield Row(record, answered[0].where)


class LogsById(Reader):
    """One object that maps each topic to its log."""

    name = "logs-by-id"

    def fits(self, file: RunFile) -> bool:
        value = next(iter(file.first.values()), None)
        fields = (*ANY_TOPIC, "request", "response", "body", "inputs", "outputs")
        return (
            isinstance(value, Mapping)
            and not matching_keys(tuple(file.first), fields)
            and all(isinstance(other, Mapping) for other in file.first.values())
            and bool(matching_keys(tuple(value), LOG) or is_one_record(value))
        )

    def read(self, file: RunFile) -> Iterator[Row]:
        for row in file.rows():
            for key, value in row.values.items():
                yield Row({"topic_id": key, **mapping(value)}, row.where, f"{key}.")


class RagGym(Reader):
    """RAG-Gym keeps the documents of a log in a second file."""

    name = "rag-gym"

    def fits(self, file: RunFile) -> bool:
        return bool(file.path) and rag_gym.fits(file.first)

    def read(self, file: RunFile) -> Iterator[Row]:
        assert file.path
        documents = {}
        if (path := file.path.with_name(file.stem + rag_gym.CACHES[0])).is_file():
            documents = {rag_gym.DOCUMENTS: decoded(read_text(path, Warnings()))}
            if not isinstance(documents[rag_gym.DOCUMENTS], Mapping):
                problem = "this is no JSON object from queries to documents"
                fix = "Mend it, or remove it to score without the documents"
                raise InputError(problem, where=str(path), fix=fix)
        return (Row({**row.values, **documents}, row.where) for row in file.rows())


class Records(Reader):
    """One record an answer, in JSON or a table. It fits every file, so it comes last."""

    name = "records"

    def fits(self, file: RunFile) -> bool:
        return True

    def read(self, file: RunFile) -> Iterator[Row]:
        return file.rows()


READERS = (
    *(Transcripts(), Report(), Traces(), ClaudeStream(), Messages(), TurnRows(), PassageRows()),
    *(LogsById(), RagGym(), Records()),
)


def read_file(file: RunFile) -> Iterator[Answer | Row]:
    """Installed readers are asked first, so that they can take over a known format."""
    for origin, reader in _installed():
        with plugins.blamed_on(f"{file.name}, read by {origin}"):
            if reader.fits(file):
                for place, item in enumerate(reader.read(file), 1):
                    where = f"{file.name}, record {place} from {origin}"
                    yield item if isinstance(item, Answer | Row) else Row(dict(item), where)
                return
    reader = next(reader for reader in READERS if reader.fits(file))
    yield from (item for item in reader.read(file) if isinstance(item, Row))


def _installed() -> Iterator[tuple[str, Reader]]:
    for name, entry in sorted(plugins.installed("readers").items()):
        yield plugins.origin(entry), _loaded(name, entry)


@cache
def _loaded(name: str, entry: Any) -> Reader:
    origin, loaded = plugins.origin(entry), plugins.load(entry)
    if any(reader.name == name for reader in READERS):
        raise InputError(f"the name '{name}' is taken by a built-in reader", where=origin)
    with plugins.blamed_on(origin):
        reader = loaded() if isinstance(loaded, type) else loaded
    if not isinstance(reader, Reader):
        raise InputError("it is no reader", where=origin, fix="Subclass nuggetjudge.Reader")
    return reader


def _conversations(file: RunFile, key: str) -> Iterator[list[Row]]:
    for rows in _grouped(file, file.rows, lambda row: (row.id((key,)), row.text(RUN[:4]))):
        yield sorted(rows, key=lambda row: number(row.get(_TURN)) or 0)


def _grouped(
    file: RunFile, rows: Callable[[], Iterable[Row]], key: Callable[[Row], object]
) -> Iterator[list[Row]]:
    """Groups may interleave. A first pass counts them, so that each can go once it is complete."""
    sizes = Counter(map(key, rows() if file.rereadable else ()))
    waiting: dict[object, list[Row]] = {}
    for row in rows():
        waiting.setdefault(key(row), []).append(row)
        while waiting and len(waiting[oldest := next(iter(waiting))]) == sizes.get(oldest):
            yield waiting.pop(oldest)
    yield from waiting.values()
