"""One answer with its references, as a harness holds them. No cell is ever taken for a path."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from nuggetjudge.data.answers.reading import parse_answer, read_answers
from nuggetjudge.data.io.fields import DOCID, QUERY, TOPIC, Names, Row, describe, unpacked
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.inputs import Answer

_COLUMNS: dict[str, Names] = {
    "topic_id": (*TOPIC, "id"),
    "query": QUERY[:3],
    "nuggets": ("nuggets",),
    "passages": ("passages", "documents"),
    "rubric": ("rubric", "criteria"),
    "gold": (
        *("ground_truth", "reward_model", "gold", "gold_answer", "golden_answers"),
        *("answers", "answer", "solution", "target"),
    ),
    "answer_type": ("answer_type",),
    "contexts": ("contexts", "retrieved_contexts", "retrieval_context"),
    "reference": ("reference", "reference_answer", "expected_output", "ground_truth"),
}
_IN_A_RUN: dict[str, Names] = {"gold": ("gold",), "passages": ("passages",)}
"""In a line of a run file, `answer` is what is judged and `documents` come with it."""
_REFERENCES = ("nuggets", "passages", "rubric", "criteria", "gold", "answer_type")
_GOLD_WRAPPERS = ("ground_truth", "target", "text")
"""Those of verl's `reward_model`, of Search-R1 and of SQuAD."""


def column_names(renamed: Mapping[str, str]) -> dict[str, Names]:
    if unknown := renamed.keys() - _COLUMNS.keys():
        fix = f"Choose from {', '.join(_COLUMNS)}"
        raise InputError(f"there is no field '{some(unknown)}'", where="columns", fix=fix)
    return _COLUMNS | {field: (name,) for field, name in renamed.items()}


@dataclass(frozen=True)
class Sample:
    text: str
    row: Row
    """The data set's columns."""
    names: Mapping[str, Names]
    prompt: str = ""
    """Stands for the query where no column has it."""
    target: object = None
    """The harness's own reference, whose kind the measures decide."""
    id: str = ""
    """Stands for the topic where no column has it."""
    record: Mapping[str, Any] | None = None
    """A line of a run file, which is read instead of `text`."""

    @classmethod
    def of(
        cls, answer: object, cells: Mapping[str, Any], where: str, names: Mapping[str, Names]
    ) -> Self:
        """From a text or a line of a run file, and further fields."""
        if not isinstance(answer, str | Mapping):
            raise InputError(f"expected a text or a dict, found {describe(answer)}", where=where)
        fields = {**({"answer": answer} if isinstance(answer, str) else answer), **cells}
        record = {name: value for name, value in fields.items() if name not in _REFERENCES}
        usual = {
            field: found for field, found in _IN_A_RUN.items() if names[field] == _COLUMNS[field]
        }
        return cls("", Row(fields, where), {**names, **usual}, record=record)

    def cell(self, field: str) -> Any:
        return self.row.get(self.names[field])

    @property
    def has_topic(self) -> bool:
        return self.row.optional_id(self.names["topic_id"]) is not None

    def answer(self, warnings: Warnings) -> Answer:
        topic = self.row.optional_id(self.names["topic_id"]) or self.id or "sample"
        fields = {"query": self.row.text(self.names["query"]) or self.prompt.strip()}
        fields |= {name: self.cell(name) for name in ("contexts", "reference")}
        given = {
            name: value for name, value in fields.items() if value is not None and len(str(value))
        }
        if self.record is not None:
            answers = read_answers([given | {"topic_id": topic} | {**self.record}], warnings)
            if len(answers) > 1:
                raise InputError(
                    "it holds several answers", where=self.row.where, fix="Use `score`"
                )
            return answers[0]
        if not isinstance(given.get("reference"), str):  # Such as a list of gold answers.
            given.pop("reference", None)
        row = Row({"topic_id": topic, "answer": self.text, **given}, self.row.where)
        try:
            return parse_answer(row, "run", warnings)
        except InputError:  # It only looks like JSON. What a model writes must stop nothing.
            row = Row({**row.values, "answer": ""}, row.where)
            return parse_answer(row, "run", warnings).model_copy(update={"text": self.text.strip()})

    def records(self, kind: str, cell: object, topic: str) -> list[dict[str, Any]]:
        """A cell as the records that the reader of this kind of reference takes."""
        if kind == "gold":
            return [{"id": topic, "answer_type": self.cell("answer_type"), **_gold(cell)}]
        entries = _entries(cell)
        if kind == "passages":
            return [_passage(number, entry) for number, entry in enumerate(entries, 1)]
        return [{"topic_id": topic, "nuggets" if kind == "nuggets" else "criteria": entries}]


def _entries(cell: object) -> list[Any]:
    value = unpacked(cell)
    if not isinstance(value, Mapping):
        return value if isinstance(value, list) else [cell]
    columns = [unpacked(column) for column in value.values()]
    if all(isinstance(c, list) and len(c) == len(columns[0]) for c in columns):
        return [dict(zip(value, cells, strict=True)) for cells in zip(*columns, strict=True)]
    if "text" in value:
        return [value]
    # Arrow gives each row's map the keys of all rows, with None for those that it lacks.
    return [
        {"id": key, **(entry if isinstance(entry, Mapping) else {"text": entry})}
        for key, entry in value.items()
        if entry is not None
    ]


def _passage(number: int, entry: object) -> dict[str, Any]:
    """One without an id is cited by its place, from 1."""
    fields = dict(entry) if isinstance(entry, Mapping) else {"text": entry}
    return fields if Row(fields, "passages").key(DOCID) else {"docid": number, **fields}


def _gold(cell: object) -> dict[str, Any]:
    value = unpacked(cell)
    if isinstance(value, Mapping) and (key := next((k for k in _GOLD_WRAPPERS if k in value), "")):
        return _gold(value[key])
    if isinstance(cell, str) and value is not cell and not _holds_texts(value):
        return {"answer": [cell]}  # Such as the interval [0, 1], of which 0 is no alias.
    entries = (
        [e if isinstance(e, str) else unpacked(e) for e in value] if isinstance(value, list) else []
    )
    if any(isinstance(entry, list) for entry in entries):
        parts = [entry if isinstance(entry, list) else [entry] for entry in entries]
        return {"answer": [aliases[0] for aliases in parts if aliases], "parts": parts}
    return {"answer": value}


def _holds_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(entry, str | list) for entry in value)
