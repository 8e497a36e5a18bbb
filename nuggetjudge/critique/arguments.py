"""What a running agent hands over. Here a string is text, never a path."""

from collections.abc import Iterable, Mapping
from typing import Any

from nuggetjudge.data.io.fields import DOCID, Row, describe
from nuggetjudge.data.references.passages import TEXT
from nuggetjudge.judges.process.condense import FOR_THE_CRITIC, analysed
from nuggetjudge.options.critique import Texts
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.trajectory import Action, Document, Query, Step, Trajectory


def as_documents(given: Texts, where: str) -> list[Document]:
    top = Row({}, where)
    if isinstance(given, Mapping) and not Row(given, where).key(TEXT):
        return [
            Document(id=str(key), text=top.as_text(text, str(key))) for key, text in given.items()
        ]
    if not isinstance(given, Iterable):
        raise InputError(f"expected texts, found {describe(given)}", where=where)
    listed: Iterable[object] = [given] if isinstance(given, str | Mapping) else given
    rows = (top.child(entry, f"[{n}]", text_as="text") for n, entry in enumerate(listed))
    return [
        Document(
            id=row.optional_id((*DOCID, "url")) or "",
            title=row.text(("title",)),
            text=row.text((row.require((*TEXT, "snippet")),)),
        )
        for row in rows
    ]


def as_steps(history: Iterable[Mapping[str, Any]]) -> tuple[Step, ...]:
    steps = []
    for number, entry in enumerate(history):
        row = Row({}, "history").child(entry, f"[{number}]", text_as="query")
        found = row.get(("results", "documents"))
        steps.append(
            Step(
                kind="search",
                queries=(Query(text=row.text((row.require(("query",)),))),),
                documents=None if found is None else (*as_documents(found, f"history[{number}]"),),
            )
        )
    return analysed(Trajectory(format="python", steps=tuple(steps)), "", FOR_THE_CRITIC)


def as_action(given: object, where: str) -> Action:
    row = Row({}, where).child(given, "action", text_as="query")
    if query := row.text(("query",)):
        return Action(query=query)
    if answer := row.text(("answer",)):
        return Action(answer=answer)
    raise InputError("it has neither a query nor an answer", where=where)
