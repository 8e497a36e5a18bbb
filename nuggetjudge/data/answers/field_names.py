"""The one table of what tools call the fields of an answer, and how a row's fields are found."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from nuggetjudge.data.answers.providers import provider_shape
from nuggetjudge.data.io.fields import (
    ANY_TOPIC,
    QUERY,
    RUN,
    TOPIC,
    Names,
    Row,
    as_plain,
    is_missing,
    matching_keys,
    plain,
    unpacked,
)
from nuggetjudge.records.errors import InputError, some

SENTENCE_LISTS: Names = ("answer", "responses", "sentences")
PREDICTIONS: Names = (
    *("response", "prediction", "generated_answer", "model_answer", "agent_answer"),
    *("predicted_answer", "final_answer", "model_response", "model_output", "pred", "output"),
)
"""Names that only a system's answer has, whereas `answer` may also be the gold."""
ANSWER: Names = (*SENTENCE_LISTS, "answer_text", *PREDICTIONS, "report", "article", "text")
MORE_PREDICTIONS: Names = (
    *("actual_output", "actual_answer", "final_response", "llm_response", "llm_answer"),
    *("rag_answer", "bot_response", "generated_response", "generation", "outputs"),
)
CONVERSATION: Names = ("conversation_id", "thread_id", "dialogue_id", "chat_id", "session_id")
REPETITION: Names = ("query_run",)
"""open-rag-eval can ask each question several times. Each time is a run."""
_CONTEXTS: Names = (
    *("contexts", "retrieved_contexts", "retrieval_context", "retrieved_context"),
    *("retrieved_documents", "retrieved_docs", "retrieved_passages", "retrieved_chunks"),
    *("source_documents", "source_nodes", "context", "documents", "docs", "ctxs", "passages"),
    *("chunks", "search_results"),
)
_REFERENCE: Names = (
    *("reference", "reference_answer", "ground_truth", "ground_truths", "ground_truth_answer"),
    *("expected_output", "expected_answer", "expected_response", "gt_answer", "gold_answer"),
    *("golden_answer", "correct_answer", "ideal_answer", "reference_output", "reference_outputs"),
    *("true_answer", "ideal_response", "expected", "ideal"),
)
_INPUTS: Names = ("inputs", "input", "request")
_OUTPUTS: Names = ("outputs", "output", "response", "result")
_EXPECTED: Names = ("reference_outputs", "reference", "expected_output", "expectations")
_METADATA: Names = ("metadata", "additional_metadata", "custom_column_key_values")


@dataclass(frozen=True)
class Field:
    names: Names
    """In order of preference."""
    holders: Names = ()
    """Objects in which it may stand, as in `inputs.question`."""
    held_names: Names = ()
    """Further names that it has only there."""


FIELDS = {
    "run_id": Field(RUN),
    "topic_id": Field(ANY_TOPIC),
    "query": Field(
        (*QUERY, "user_input", "user_query", "user_question", "input", "inputs", "request"),
        _INPUTS,
        ("messages", "args", "text", "content", "message"),
    ),
    "answer": Field((*ANSWER, *MORE_PREDICTIONS, "result"), _OUTPUTS, ("content", "messages")),
    "contexts": Field(_CONTEXTS, (*_OUTPUTS, *_INPUTS, *_METADATA)),
    "reference": Field(_REFERENCE, _EXPECTED, (*ANSWER, "result", "content")),
}
_EXPERIMENT = {
    "run_id": ("experiment", "experiment_name", "session_name", "dataset_run_name"),
    "topic_id": ("example_id", "reference_example_id", "dataset_item_id"),
}
"""An experiment's export has these. Its `id` is a trace's, and differs from run to run."""
_HOLDERS = (*_INPUTS, *_OUTPUTS, *_EXPECTED, *_METADATA)
_QUESTION = tuple(name for name in FIELDS["query"].names if name != "topic")
_NUMBERED = re.compile(r"(?:retrieved)?(?:context|passage|chunk|document|doc)(\d{1,3})")
_PROSE = re.compile(r"^You |\n| \w+[.!:]$")
_DEEPEST = 3


def column_names(field: str) -> Names:
    """All by which a table's header may name the field."""
    names, holders = FIELDS[field].names, FIELDS[field].holders
    held = (*names, *FIELDS[field].held_names)
    return *names, *(f"{holder}.{name}" for holder in holders for name in held)


def checked_columns(columns: Mapping[str, str] | None) -> dict[str, str]:
    """The user's own mapping, in which a field may go by any of its names."""
    checked = {}
    for name, column in (columns or {}).items():
        fields = (field for field in FIELDS if matching_keys((name,), (*FIELDS[field].names,)))
        if (field := next(fields, None)) is None:
            close = get_close_matches(name, FIELDS, 1)
            fix = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(FIELDS)}"
            raise InputError(f"there is no field '{name}'", where="--columns", fix=fix)
        checked[field] = column
    return checked


@dataclass(frozen=True)
class Fields:
    """A row, with its nested objects flattened, and the key that holds each field."""

    row: Row
    keys: Mapping[str, str]
    expected: Mapping[str, bool]
    """The fields that some row of the file has, and whether any fills them in."""
    chosen: frozenset[str] = frozenset()
    """The fields whose column the user named."""

    def value(self, field: str) -> Any:
        value = self.row.values.get(self.keys[field]) if field in self.keys else None
        return None if is_missing(value) else value

    def text(self, field: str) -> str:
        return self.row.as_text(self.value(field), self.keys.get(field, field))

    def has_name(self, field: str, names: Names) -> bool:
        return bool(matching_keys((self.keys.get(field),), names))


class FieldFinder:
    """Finds the fields in the rows of one file. It should `see` all rows before it is asked."""

    def __init__(self, columns: Mapping[str, str], with_gold: bool = False) -> None:
        self._columns, self._with_gold = columns, with_gold
        self._named_holders = [c.partition(".")[0] for c in columns.values() if "." in c]
        self._holders = (*_HOLDERS, *self._named_holders)
        self._keys: set[str] = set()
        self._filled: set[str] = set()
        self._expected: dict[str, bool] | None = None
        self._questions: dict[str, set[int]] = defaultdict(set)
        self._topic_is_category = False

    def see(self, row: Row) -> Row:
        """Notes which columns are in use, and returns the row flattened."""
        row = row.with_nested("metadata", (*RUN, *TOPIC, "narrative"))
        # JSON in the text of a response is what the model wrote. In an export it is the record.
        exported = row.key(_INPUTS) or row.key(("outputs",))
        written = () if exported else matching_keys(tuple(row.values), _OUTPUTS)
        if exported:
            row = _decoded(row)
        if numbered := _numbered_contexts(tuple(row.values)):
            # pandas names a repeated column `context`, `context.1`, and so on.
            first = row.key(_CONTEXTS)
            if not first or numbered[0] == f"{first}.1":
                row = _gathered(row, (first, *numbered) if first else numbered)
        holders = [
            key
            for key in matching_keys(tuple(row.values), self._holders)
            if not (key in written and isinstance(row.values[key], str))
            or key in self._named_holders
        ]
        if nested := {k: v for key in holders for k, v in _nested(key, row.values[key], 1)}:
            row = Row({**row.values, **nested}, row.where, row.path)
        self._keys.update(row.values)
        filled = {key for key, value in row.values.items() if _is_filled(value)}
        if not filled <= self._filled:
            self._filled, self._expected = self._filled | filled, None
        if not self._topic_is_category and not row.key(TOPIC) and row.key(("topic",)):
            questions = self._questions[str(row.get(("topic",)))]
            questions.add(hash(str(row.get(_QUESTION))))
            self._topic_is_category = len(questions) > 1
        return row

    def fields(self, row: Row) -> Fields:
        """Of a row that `see` returned."""
        keys = {field: self._named(row, column) for field, column in self._columns.items()}
        for field in ("answer", "contexts", "reference", "topic_id", "query", "run_id"):
            if field not in keys:
                taken = set(keys.values()) - {keys.get("topic_id")}
                found = [key for key in self._candidates(row, field, keys) if key not in taken]
                # An empty answer is the system's fault, and no reason to score another column.
                best = found[:1] if field == "answer" else [k for k in found if k in self._filled]
                keys[field] = next(iter(best or found), "")
                row.key((keys[field],))  # Refuses a field that stands twice.
                if field == "reference" and "answer" not in self._columns:
                    self._tell_answer_from_gold(row, keys)
        found_keys = {field: key for field, key in keys.items() if key}
        expected = {field: key in self._filled for field, key in found_keys.items()}
        return Fields(row, found_keys, self._in_other_rows() | expected, frozenset(self._columns))

    def _in_other_rows(self) -> dict[str, bool]:
        if self._expected is None:
            filled = tuple(self._filled)
            fields = (f for f in ("contexts", "reference") if f not in self._columns)
            self._expected = {field: True for field in fields if _keys_of(filled, field)}
        return self._expected

    def check_columns(self, source: str) -> None:
        """A column that the user named must be in some row."""
        for field, column in self._columns.items():
            if column and not matching_keys(tuple(self._keys), (column,)):
                present = [str(key) for key in self._keys]
                close = get_close_matches(column, present, 1)
                fix = f"Did you mean {close[0]}?" if close else f"It has {some(present, 20)}"
                raise InputError(
                    f"there is no column '{column}' for {field}", where=source, fix=fix
                )

    def _named(self, row: Row, column: str) -> str:
        return column if not column or column in row.values else row.key((column,)) or column

    def _candidates(self, row: Row, field: str, keys: Mapping[str, str]) -> list[str]:
        found = [key for key in _keys_of(tuple(row.values), field) if _may_be(field, row, key)]
        if field in _EXPERIMENT and ("." in keys["answer"] or keys["answer"] == "outputs"):
            found = [*matching_keys(tuple(row.values), _EXPERIMENT[field]), *found]
        if (
            field == "answer"
            and found
            and isinstance(row.values.get(outer := found[0].partition(".")[0]), str)
        ):
            inner = row.values[found[0]]  # A cell's JSON without a text in it is the answer itself.
            return (
                found if isinstance(inner, str | None) or found[0].endswith("messages") else [outer]
            )
        if field == "topic_id":
            # `topic` is an id in some formats, and the question or a category in others.
            topics = matching_keys(tuple(found), ("topic",))
            if self._topic_is_category:
                return [key for key in found if key not in topics]
            one_word = topics and re.fullmatch(r"[!-~]+", str(row.values[topics[0]]).strip())
            return [*topics, *found] if one_word and not row.key(TOPIC) else found
        if field == "query" and (self._topic_is_category or plain(keys["topic_id"]) == "topic"):
            return [key for key in found if plain(key) != "topic"]
        return found

    def _tell_answer_from_gold(self, row: Row, keys: dict[str, str]) -> None:
        """With a prediction next to it, `answer` is usually the data set's, as in ALCE."""
        found = matching_keys(tuple(row.values), (*PREDICTIONS, *MORE_PREDICTIONS))
        texts = (key for key in found if not isinstance(row.values[key], Mapping))
        prediction = next((key for key in texts if key in self._filled or self._with_gold), None)
        if not prediction or plain(keys["answer"]) != "answer":
            return
        if self._with_gold:
            keys["answer"] = prediction
        # A table of only ids and two answers gives no hint, and so `answer` is taken at its word.
        elif (keys["contexts"] or not row.key(ANY_TOPIC)) and keys["reference"] not in self._filled:
            keys["reference"], keys["answer"] = keys["answer"], prediction


@lru_cache(maxsize=1024)
def _keys_of(keys: tuple[Any, ...], field: str) -> Names:
    """The keys that may hold a field, best first. An object gives way to what is in it."""
    names, holders = FIELDS[field].names, FIELDS[field].holders
    held: list[str] = []
    for holder in holders:
        prefix = re.compile(rf"(?i){holder.replace('_', '[ _]?')}[._ ](?:.*\.)?(.+)")
        leaves = {m[1]: key for key in keys[::-1] if (m := prefix.fullmatch(str(key)))}
        wanted = (*names, *FIELDS[field].held_names)
        named = [leaves[leaf] for leaf in matching_keys(tuple(leaves), wanted)]
        dotted = [key for key in leaves.values() if "." in key]
        only = dotted if field != "contexts" and len(dotted) == 1 else []
        held += [key for key in named or only if "." in key or not matching_keys((key,), names)]
    outer = {key.rpartition(".")[0] for key in held} | {
        key.partition(".")[0] for key in held if "." in key
    }
    return tuple(key for key in (*matching_keys(keys, names), *held) if key not in outer)


def _decoded(row: Row) -> Row:
    """Langfuse's export writes even a plain text as JSON, in quotation marks."""
    values = dict(row.values)
    for key in matching_keys(tuple(values), ("input", "output", "expected_output")):
        if isinstance(cell := values[key], str) and cell[:1] == cell[-1:] == '"':
            with suppress(ValueError):
                values[key] = json.loads(cell)
    return replace(row, values=values)


@lru_cache(maxsize=1024)
def _numbered_contexts(keys: tuple[Any, ...]) -> Names:
    """Columns such as `context_1` and `context_2`, in their order."""
    found = {key: int(m[1]) for key in keys if (m := _NUMBERED.fullmatch(plain(str(key))))}
    return tuple(sorted(found, key=found.__getitem__))


def _gathered(row: Row, numbered: Names) -> Row:
    cells = [row.values[key] for key in numbered]
    while cells and not _is_filled(cells[-1]):
        cells.pop()
    values = {key: value for key, value in row.values.items() if key not in numbered}
    return replace(row, values={**values, "contexts": cells or None})


def _nested(key: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    if isinstance(value, str) and value.lstrip()[:1] == "{":
        value = unpacked(value)
    value = as_plain(value)
    if isinstance(value, Mapping) and not provider_shape(Row(value, "")):
        for name, inner in value.items():
            yield f"{key}.{name}", inner
            if depth < _DEEPEST and not isinstance(inner, str):
                yield from _nested(f"{key}.{name}", inner, depth + 1)


def _may_be(field: str, row: Row, key: str) -> bool:
    """LangSmith's `run` is the whole record of a call, and a chat's `system` is its prompt."""
    if field != "run_id":
        return True
    value = row.values[key]
    is_prompt = key == "system" and ("messages" in row.values or _PROSE.search(str(value)))
    return not (is_prompt or isinstance(value, Mapping) or str(value).startswith("{"))


def _is_filled(value: object) -> bool:
    return bool(value.strip()) if isinstance(value, str) else not is_missing(value)
