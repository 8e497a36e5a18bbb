"""The run files of BrowseComp-Plus, and of piika, which extends them."""

from collections import Counter

from nuggetjudge.data.answers.logs.log import Call, Log, Tools
from nuggetjudge.data.answers.logs.values import (
    Json,
    content,
    integer,
    listed,
    mapping,
    mappings,
    text,
)

_LISTS_OF_IDS = ("surfaced_docids", "retrieved_docids")


def fits(record: Json) -> bool:
    if not isinstance(record.get("result"), list):
        return "tool_call_counts" in record and "status" in record
    kinds = (entry.get("type") for entry in mappings(record["result"]))
    return any(name in record for name in ("tool_call_counts", *_LISTS_OF_IDS)) or any(
        kind in ("tool_call", "output_text") for kind in kinds
    )


def read(record: Json, tools: Tools) -> Log:
    entries = mappings(record.get("result"))
    log = Log("piika" if "surfaced_docids" in record else "BrowseComp-Plus")
    log.steps = [
        tools.step(Call(text(entry.get("tool_name")), entry.get("arguments"), entry.get("output")))
        for entry in entries
        if entry.get("type") == "tool_call"
    ]
    shown = Counter(step.tool for step in log.steps)
    for name, stated in mapping(record, "tool_call_counts").items():
        log.tool_counts[text(name)] = times = integer(stated) or 0
        log.steps += tools.counted(text(name), times - shown[text(name)])
    if name := next((n for n in _LISTS_OF_IDS if isinstance(record.get(n), list)), None):
        ids = listed(record[name])  # Some writers give one list a search.
        flat = (docid for entry in ids for docid in listed(entry) or [entry])
        log.retrieved = tuple(filter(None, map(text, flat)))
        tools.found_new_hits |= any(map(listed, ids))
    ends_in_text = bool(entries) and entries[-1].get("type") == "output_text"
    log.cut_off = record.get("status", "completed") != "completed" or not ends_in_text
    log.answer = "" if log.cut_off else content(entries[-1].get("output"))
    return log
