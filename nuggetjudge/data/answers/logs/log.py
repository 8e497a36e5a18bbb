"""What every family of logs is read into, and how a tool call becomes a step."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from nuggetjudge.data.answers.logs.documents import documents
from nuggetjudge.data.answers.logs.values import (
    Json,
    decoded,
    first,
    listed,
    mapping,
    spelt,
    text,
    whole,
)
from nuggetjudge.records.trajectory import Query, Step

Kind = Literal["search", "open", "other"]
_SEARCHES = re.compile(
    r"(?<!re)search|retriev|^(google( scholar)?|bing|serper|serpapi|tavily|duckduckgo|wikipedia)$"
)
_OPENS = re.compile(
    r"\b(open|visit|browse|fetch|scrape|crawl|click)\b|webfetch|\btavily extract"
    r"|\b(read|get|view|load)\b.*\b(doc|document|page|webpage|url|article|website)s?\b"
)
_QUERY = ("queries", "query", "user_query", "search_query", "query_list", "search_queries", "q")
_QUERY_TOO = ("question", "keywords", "keyword", "search_term", "term", "text", "input", "__arg1")
_TARGET = ("url", "urls", "docid", "doc_id", "document_id", "link", "id")
_LONGEST_TARGET = 500
_MOST_COUNTED = 10_000


@dataclass
class Log:
    format: str
    steps: list[Step] = field(default_factory=list)
    question: str = ""
    answer: str = ""
    anchors: list[tuple[int, int, str]] = field(default_factory=list)
    tokens: tuple[int | None, int | None] = (None, None)
    retrieved: tuple[str, ...] | None = None
    tool_counts: dict[str, int] = field(default_factory=dict)
    cut_off: bool = False
    asked_again: bool = False
    """The user speaks last, so `answer` may be to an earlier question."""
    held_in: str = ""
    """The row's field, where the log is one text."""
    sure: bool = True
    """False where it may as well be an ordinary answer, as when the agent called nothing."""


@dataclass
class Call:
    name: str
    arguments: Any = None
    result: Any = None
    ran: bool = True
    kind: Kind | None = None
    """Set where the format itself says what the call is."""


class Tools:
    """Knows the tools that search: those that the user names, or else by their names."""

    def __init__(self, searching: Sequence[str] = ()) -> None:
        self._searching = {name.strip().casefold() for name in searching}

    def kind(self, name: str) -> Kind:
        if name.casefold() in self._searching:
            return "search"
        kind = _usual_kind(name)
        return "other" if kind == "search" and self._searching else kind

    def step(self, call: Call) -> Step:
        kind = call.kind or self.kind(call.name)
        if kind == "search":
            queries = tuple(Query(text=query) for query in _queries(call.arguments))
            found = documents(call.result)
            return Step(kind=kind, tool=call.name, queries=queries, documents=found, ran=call.ran)
        arguments = decoded(call.arguments)
        named = first(arguments, *_TARGET) if isinstance(arguments, Mapping) else arguments
        pages = _texts(named) if kind == "open" else []
        return Step(
            kind=kind,
            tool=call.name,
            target=(" ".join(pages) or spelt(arguments))[:_LONGEST_TARGET],
            documents=documents(call.result, pages[0] if len(pages) == 1 else ""),
            ran=call.ran,
        )

    def counted(self, name: str, times: int, kind: Kind | None = None) -> list[Step]:
        """The steps for calls of which a log gives only the number."""
        return [self.step(Call(name, kind=kind))] * (times if times <= _MOST_COUNTED else 0)


@lru_cache(maxsize=1024)
def _usual_kind(name: str) -> Kind:
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    if _OPENS.search(words) and not (words.startswith("search") or words.endswith("search")):
        return "open"
    pages_through = re.search(r"\b(read|next|more)\b.*\bresults\b", words)
    return "search" if _SEARCHES.search(words) and not pages_through else "other"


def _queries(arguments: Any) -> list[str]:
    # Quotation marks around a bare query are part of it.
    given = decoded(arguments)
    if isinstance(given, list):
        return _texts(given)
    if not isinstance(given, Mapping):
        return [] if text(arguments).startswith("{") else _texts(arguments)
    for name in (*_QUERY, *_QUERY_TOO):
        if found := _texts(given.get(name)):
            return [" ".join(found)] if name == "keywords" else found
    # A search by fields, as for flights, asks all that it fills in.
    return _texts(" ".join(text(value) for value in given.values() if isinstance(value, str)))


def _texts(value: Any) -> list[str]:
    entries = listed(value) or [value]
    return list(filter(None, (text(first(mapping(e), *_QUERY)) or text(e) for e in entries)))


def tokens(usage: Json) -> tuple[int | None, int | None]:
    return (
        whole(first(usage, "input_tokens", "prompt_tokens")),
        whole(first(usage, "output_tokens", "completion_tokens")),
    )


def total(counts: Sequence[tuple[int | None, int | None]]) -> tuple[int | None, int | None]:
    read, written = ([c for pair in counts if (c := pair[side]) is not None] for side in (0, 1))
    return sum(read) if read else None, sum(written) if written else None
