"""One answer with its references, as a harness holds them. No cell is ever taken for a path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from nuggetjudge.data.answers.reading import one_answer
from nuggetjudge.data.answers.row import parse_answer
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
    record: object = None
    """A text, row or log as a run file holds it, which is read instead of `text`."""

    @classmethod
    def of(
        cls, answer: object, cells: Mapping[str, Any], where: str, names: Mapping[str, Names]
    ) -> Self:
        """From what a run file holds of one answer, and further fields."""
        if not isinstance(answer, str | Mapping | list | tuple):
            raise InputError(f"expected a text or a dict, found {describe(answer)}", where=where)
        fields = {**(answer if isinstance(answer, Mapping) else {}), **cells}
        if isinstance(answer, Mapping):
            answer = {name: value for name, value in answer.items() if name not in _REFERENCES}
        usual = {name: only for name, only in _IN_A_RUN.items() if names[name] == _COLUMNS[name]}
        return cls("", Row(fields, where), {**names, **usual}, record=answer)

    def cell(self, field: str) -> Any:
        return self.row.get(self.names[field])

    @property
    def has_topic(self) -> bool:
        return self.row.optional_id(self.names["topic_id"]) is not None

    def answer(self, warnings: Warnings, search_tools: Sequence[str], target: object) -> Answer:
        """`target` is the reference answer where no column has one."""
        topic = self.row.optional_id(self.names["topic_id"]) or self.id
        query = self.row.text(self.names["query"]) or self.prompt.strip()
        reference = target if self.cell("reference") is None else self.cell("reference")
        fields: dict[str, Any] = {"query": query or None, "contexts": self.cell("contexts")}
        fields["reference"] = None if isinstance(reference, Mapping) else reference
        if self.record is not None:
            fields |= {"topic_id": topic or None, "search_tools": search_tools}
            return one_answer(self.record, warnings, **fields)
        blank = one_answer("", warnings, topic_id=topic or "sample", **fields)
        row = Row({"topic_id": blank.topic, "answer": self.text}, self.row.where)
        try:
            said = parse_answer(row, "run", warnings)
        except InputError:  # It only looks like JSON. What a model writes must stop nothing.
            return blank.model_copy(update={"text": self.text.strip()})
        return said.model_copy(update={name: getattr(blank, name) for name in fields})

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
