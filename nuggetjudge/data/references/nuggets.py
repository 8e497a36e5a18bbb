"""Nugget files: nuggetizer's, its assignment files, RAGTIME's, or a table with one nugget a row."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from nuggetjudge.data.io.fields import ANY_TOPIC, TOPIC, Names, Row, Shape, unpacked
from nuggetjudge.data.io.rows import Source, read_rows
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.inputs import MARKED_UNJUDGED, Answer, Nugget

NUGGETS: Names = ("nuggets", "nugget_bank")
_TEXT: Names = ("text", "nugget", "nugget_text", "fact")
_ID: Names = ("nugget_id", "id")
_IMPORTANCE: Names = ("importance", "nugget_importance", "priority")
_SHAPE = Shape("nuggets", (ANY_TOPIC, (*_TEXT, *NUGGETS)), pairs=("qid", "nuggets"))
_IMPORTANCES: dict[str, Literal["vital", "okay"]] = {
    "vital": "vital",
    "okay": "okay",
    "ok": "okay",
}
_ASSIGNMENTS = {
    "support": "full",
    "partial_support": "partial",
    "not_support": "none",
    "failed": MARKED_UNJUDGED,
    "fail": MARKED_UNJUDGED,
}
NuggetLists = dict[str, tuple[Nugget, ...]]


def read_nuggets(source: Source, warnings: Warnings) -> tuple[NuggetLists, dict[str, str]]:
    """Each topic's nuggets, and the queries that came with them."""
    lists: NuggetLists = {}
    queries: dict[str, str] = {}
    single_rows: dict[str, list[Row]] = defaultdict(list)
    for row in read_rows(source, _SHAPE, warnings):
        row = row.with_nested("metadata", TOPIC)
        topic, query = row.topic_and_query()
        if query:
            queries.setdefault(topic, query)
        if row.key(_TEXT) and not isinstance(row.get(NUGGETS), list):
            single_rows[topic].append(row)
        elif _is_one_nugget(row.values[row.require(NUGGETS)]):
            single_rows[topic].append(Row({**row.values, "text": row.get(NUGGETS)}, row.where))
        else:
            listed = row.children(NUGGETS, text_as="text")
            _warn_of_default_importance([r for r in listed if len(r.values) > 1], warnings)
            nuggets = parse_nuggets(listed)
            _add(lists, topic, nuggets, row.where, "Keep one list for each topic")
    for topic, rows in single_rows.items():
        # Where `id` is the topic's, it cannot be the nugget's too.
        ids = ("nugget_id",) if rows[0].topic_key() == rows[0].key(("id",)) else _ID
        _add(lists, topic, parse_nuggets(rows, ids), rows[0].where, "Keep one list for each topic")
        _warn_of_default_importance(rows, warnings)
    if empty := [topic for topic, nuggets in lists.items() if not nuggets]:
        warnings.add(f"These topics have an empty list of nuggets: {some(empty)}.")
    if twice := [
        t for t, nuggets in lists.items() if len({n.text for n in nuggets}) < len(nuggets)
    ]:
        warnings.add(f"A nugget stands twice, and counts twice, in these topics: {some(twice)}.")
    return {topic: nuggets for topic, nuggets in lists.items() if nuggets}, queries


def _is_one_nugget(value: object) -> bool:
    return isinstance(value, str) and not value.lstrip().startswith("[")


def _warn_of_default_importance(rows: Sequence[Row], warnings: Warnings) -> None:
    if not all(row.text(_IMPORTANCE) for row in rows):
        warnings.add("Nuggets without an 'importance' count as vital.")


def parse_nuggets(rows: Iterable[Row], id_names: Names = _ID) -> tuple[Nugget, ...]:
    nuggets: dict[str, Nugget] = {}
    for position, row in enumerate(rows):
        answers = tuple(a.text(("answer", "text")) for a in row.children(("answers",), "answer"))
        names = (*_TEXT, "question") if row.key(("answers",)) else _TEXT
        key = row.require(names)
        if not (text := row.text(names)):
            raise row.error(key, "the nugget is empty", "Write it, or remove it")
        nugget_id = row.optional_id(id_names) or f"n{position}"
        if nugget_id in nuggets:
            raise row.error("id", f"two nuggets have the id {nugget_id}", "Give each its own")
        importance = row.choice(_IMPORTANCE, _IMPORTANCES) or "vital"
        if not all(answers):
            raise row.error("answers", "an answer is empty", "Write it, or remove it")
        nuggets[nugget_id] = Nugget(
            id=nugget_id,
            text=text,
            importance=importance,
            answers=answers,
            needs_all=bool(row.choice(("aggregator_type",), {"and": True, "or": False})),
            drawn_from=drawn_from(row),
        )
    return tuple(nuggets.values())


def drawn_from(row: Row) -> tuple[str, ...]:
    runs = unpacked(row.get(("drawn_from",))) or []
    return tuple(map(str, runs if isinstance(runs, list) else [runs]))


def parse_assignments(rows: Iterable[Row]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for row in rows:
        label = row.choice(("assignment",), _ASSIGNMENTS)
        if label and labels.setdefault(row.text(_TEXT), label) != label:
            raise row.error("assignment", "this nugget stands twice, with different labels")
    return labels


def nuggets_inside(answers: Iterable[Answer]) -> NuggetLists:
    """The nuggets that an assignment file holds with its answers."""
    lists: NuggetLists = {}
    for answer in sorted(answers, key=lambda answer: answer.run):
        if answer.nuggets:
            fix = "Runs compare only on the same nuggets; name them with --nuggets"
            _add(lists, answer.topic, answer.nuggets, f"run {answer.run}", fix)
    return lists


def _add(lists: NuggetLists, topic: str, nuggets: tuple[Nugget, ...], where: str, fix: str) -> None:
    first = lists.setdefault(topic, nuggets)
    if sorted(n.substance for n in first) != sorted(n.substance for n in nuggets):
        problem = f"topic {topic} already has another list of nuggets"
        raise InputError(problem, where=where, field="nuggets", fix=fix)
