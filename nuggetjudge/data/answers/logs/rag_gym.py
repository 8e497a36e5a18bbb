"""RAG-Gym's histories of states and actions, with the candidates that each was chosen among."""

from nuggetjudge.data.answers.logs.documents import documents
from nuggetjudge.data.answers.logs.log import Log
from nuggetjudge.data.answers.logs.values import (
    Json,
    first,
    integer,
    listed,
    mapping,
    mappings,
    text,
)
from nuggetjudge.records.trajectory import Action, Query, Step

CACHES = ("_qd_cache.json", "_qa_cache.json")
"""The ends of the names of the files next to each history."""
DOCUMENTS = "qd_cache"
"""The field in which a history is given its documents, by query."""


def fits(record: Json) -> bool:
    history = record.get("history")
    return isinstance(history, list) and any(
        entry.get("type") == "state" for entry in mappings(history[:1])
    )


def read(record: Json) -> Log:
    history = mappings(record["history"])
    log = Log("RAG-Gym", question=text(mapping(history[0], "content").get("question")))
    actions = [mapping(entry, "content") for entry in history if entry.get("type") == "action"]
    candidates, found = _candidates(record), mapping(record, DOCUMENTS)
    searched = len(listed(mapping(history[-1], "content").get("history")))
    for turn, action in enumerate(actions):
        query, answer = text(action.get("query")), text(action.get("answer"))
        log.answer = answer or log.answer
        # On the last allowed step an answer ends the search, although it has a query.
        ends = answer and turn == len(actions) - 1 and searched <= len(log.steps)
        if query and not ends:
            step = Step(
                kind="search",
                tool="search",
                queries=(Query(text=query),),
                documents=documents(found.get(action["query"])),
            )
        else:
            step = Step(kind="answer", target=answer)
        log.steps.append(step.model_copy(update={"candidates": candidates.get(turn, ())}))
    # Without a prediction, RAG-Gym's own scorer takes the last answer on the way.
    log.answer = text(record.get("prediction")) or log.answer
    log.cut_off = not log.answer
    return log


def _candidates(record: Json) -> dict[int, tuple[Action, ...]]:
    rounds = mappings(record.get("action_cache"))
    start = integer(rounds[0].get("curr_iter")) if rounds else None
    by_turn = {}
    for place, entry in enumerate(rounds):
        stated = integer(entry.get("curr_iter"))
        turn = place if stated is None or start is None else stated - min(start, 1)
        offered = (mapping(first(c, "action", "content")) for c in mappings(entry.get("actions")))
        by_turn[turn] = tuple(filter(None, map(_action, offered)))
    return by_turn


def _action(given: Json) -> Action | None:
    given = mapping(given, "content") or given
    if query := text(given.get("query")):
        return Action(query=query)
    return Action(answer=answer) if (answer := text(given.get("answer"))) else None
