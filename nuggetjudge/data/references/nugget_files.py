"""Write nuggets, or a rubric made of them, in the format that the file's name asks for."""

import json
from collections.abc import Mapping
from pathlib import Path

from nuggetjudge.data.io.tables import csv_bytes, xlsx_bytes
from nuggetjudge.records.extraction import TopicNuggets
from nuggetjudge.records.inputs import Nugget
from nuggetjudge.text.criteria import WRITTEN_BY_EXTRACT

_WEIGHTS = {"vital": (5, "mandatory"), "okay": (2, "optional")}
Fields = dict[str, object]


def nugget_file(path: Path, topics: Mapping[str, TopicNuggets], as_rubric: bool) -> bytes:
    key, entry = ("criteria", _criterion) if as_rubric else ("nuggets", _nugget)
    lists = {name: [*map(entry, topic.nuggets)] for name, topic in topics.items() if topic.nuggets}
    suffix = path.suffix.casefold()
    if suffix in (".csv", ".tsv", ".xlsx"):
        id_name = "criterion_id" if as_rubric else "nugget_id"
        rows = [
            {"qid": name, "query": topics[name].query}
            | {id_name if field == "id" else field: _cell(value) for field, value in fields.items()}
            for name, entries in lists.items()
            for fields in entries
        ]
        if suffix == ".xlsx":
            return xlsx_bytes(rows)
        return csv_bytes(rows, "," if suffix == ".csv" else "\t")
    records = [{"qid": name, "query": topics[name].query, key: lists[name]} for name in lists]
    if suffix == ".json":
        return (json.dumps(records, ensure_ascii=False, indent=1) + "\n").encode()
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def _nugget(nugget: Nugget) -> Fields:
    return {"id": nugget.id, "text": nugget.text, "importance": nugget.importance} | _origin(nugget)


def _criterion(nugget: Nugget) -> Fields:
    weight, tier = _WEIGHTS[nugget.importance]
    fields: Fields = {"id": nugget.id, "text": WRITTEN_BY_EXTRACT + nugget.text}
    return fields | {"weight": weight, "tier": tier, "axis": "explicit"} | _origin(nugget)


def _origin(nugget: Nugget) -> Fields:
    runs = {"drawn_from": nugget.drawn_from} if nugget.drawn_from else {}
    return {"docids": nugget.docids, "quote": nugget.quote, **runs}


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, tuple) else value
