"""One answer with its references, as a harness holds them. No cell is ever taken for a path."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nuggetjudge.data.answers.reading import parse_answer
from nuggetjudge.data.io.fields import DOCID, QUERY, TOPIC, Names, Row, unpacked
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
}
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

    def cell(self, field: str) -> Any:
        return self.row.get(self.names[field])

    @property
    def topic(self) -> str:
        return self.row.optional_id(self.names["topic_id"]) or self.id or "sample"

    def answer(self, warnings: Warnings) -> Answer:
        query = self.row.text(self.names["query"]) or self.prompt.strip()
        row = Row({"topic_id": self.topic, "query": query, "answer": self.text}, self.row.where)
        try:
            return parse_answer(row, "run", warnings)
        except InputError:  # It only looks like JSON. What a model writes must stop nothing.
            return Answer(run="run", topic=self.topic, query=query, text=row.text(("answer",)))

    def records(self, kind: str, cell: object) -> list[dict[str, Any]]:
        """A cell as the records that the reader of this kind of reference takes."""
        if kind == "gold":
            return [{"id": self.topic, "answer_type": self.cell("answer_type"), **_gold(cell)}]
        entries = _entries(cell)
        if kind == "passages":
            return [_passage(number, entry) for number, entry in enumerate(entries, 1)]
        return [{"topic_id": self.topic, "nuggets" if kind == "nuggets" else "criteria": entries}]


def _entries(cell: object) -> list[Any]:
    value = unpacked(cell)
    if not isinstance(value, Mapping):
        return value if isinstance(value, list) else [cell]
    columns = [unpacked(column) for column in value.values()]
    if all(isinstance(own, list) and len(own) == len(columns[0]) for own in columns):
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
        return {"answer": [own[0] for own in parts if own], "parts": parts}
    return {"answer": value}


def _holds_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(entry, str | list) for entry in value)
