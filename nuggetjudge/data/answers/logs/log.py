"""What every family of logs is read into, and how a tool call becomes a step."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from nuggetjudge.data.answers.logs.documents import documents, has_new_hits, summary
from nuggetjudge.data.answers.logs.values import (
    Json,
    decoded,
    first,
    integer,
    listed,
    mapping,
    spelt,
    text,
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
_PAGES_ON = re.compile(r"\b(read|next|more)\b.*\bresults\b")
_ANSWERS = re.compile(
    r"((submit|give|provide|return) )?final (answer|result|response)( tool)?"
    r"|submit( answer)?|answer|finish"
)
_QUERY = ("queries", "query", "user_query", "search_query", "query_list", "search_queries", "q")
_QUERY_TOO = ("question", "keywords", "keyword", "search_term", "term", "text", "input", "__arg1")
_TARGET = ("url", "urls", "docid", "doc_id", "document_id", "link", "id")
_LONGEST_TARGET = 500
_MOST_COUNTED = 10_000


@dataclass
class LoggedTurn:
    query: str = ""
    text: str = ""
    contexts: Any = None
    """As the message gives them."""
    steps: list[Step] = field(default_factory=list)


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
    turns: list[LoggedTurn] = field(default_factory=list)
    has_retriever: bool = False
    """A trace says that its searches gave the model its contexts."""
    unread: set[str] = field(default_factory=set)
    """The roles of messages that were not understood."""
    corrections: set[str] = field(default_factory=set)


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
        self.found_new_hits = False
        """Some result was in a form in which release 1 found no documents."""

    def kind(self, name: str) -> Kind:
        if name.casefold() in self._searching:
            return "search"
        kind = _usual_kind(name)
        return "other" if kind == "search" and self._searching else kind

    def step(self, call: Call) -> Step:
        kind = call.kind or self.kind(call.name)
        pages_on = kind == "other" and bool(_PAGES_ON.search(_words(call.name)))
        self.found_new_hits |= pages_on or has_new_hits(call.result)
        if kind == "other" and _ANSWERS.fullmatch(_words(call.name)):
            return Step(kind=kind, tool=call.name, target=_answer(call.arguments), ran=call.ran)
        if kind == "search":
            queries = tuple(Query(text=query) for query in _queries(call.arguments))
            return Step(
                kind=kind,
                tool=call.name,
                queries=queries,
                documents=documents(call.result),
                summary=summary(call.result),
                ran=call.ran,
            )
        arguments = decoded(call.arguments)
        named = first(arguments, *_TARGET) if isinstance(arguments, Mapping) else arguments
        pages = _texts(named) if kind == "open" else []
        page = pages[0] if len(pages) == 1 else ""
        return Step(
            kind=kind,
            tool=call.name,
            target=(" ".join(pages) or spelt(arguments))[:_LONGEST_TARGET],
            documents=documents(call.result, None if pages_on else page),
            ran=call.ran,
        )

    def counted(self, name: str, times: int, kind: Kind | None = None) -> list[Step]:
        """The steps for calls of which a log gives only the number."""
        return [self.step(Call(name, kind=kind))] * (times if times <= _MOST_COUNTED else 0)


def gives_answer(step: Step) -> bool:
    """It is a call such as smolagents' `final_answer`, whose argument is the answer."""
    return step.kind == "other" and bool(step.target and _ANSWERS.fullmatch(_words(step.tool)))


def _answer(arguments: Any) -> str:
    given = decoded(arguments)
    if isinstance(given, Mapping):
        given = mapping(given, "kwargs") or given
        named = first(
            given, "answer", "final_answer", "response", "result", "text", "message", "args"
        )
        given = next(iter(given.values())) if named is None and len(given) == 1 else named
        given = decoded(arguments) or "" if given is None else given
    return "\n".join(map(spelt, given)) if isinstance(given, list) else spelt(given)


@lru_cache(maxsize=1024)
def _words(name: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).casefold()


@lru_cache(maxsize=1024)
def _usual_kind(name: str) -> Kind:
    words = _words(name)
    if _OPENS.search(words) and not (words.startswith("search") or words.endswith("search")):
        return "open"
    return "search" if _SEARCHES.search(words) and not _PAGES_ON.search(words) else "other"


def _queries(arguments: Any) -> list[str]:
    # Quotation marks around a plain query are part of it.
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
        integer(first(usage, "input_tokens", "prompt_tokens")),
        integer(first(usage, "output_tokens", "completion_tokens")),
    )


def total(counts: Sequence[tuple[int | None, int | None]]) -> tuple[int | None, int | None]:
    read, written = ([c for pair in counts if (c := pair[at]) is not None] for at in (0, 1))
    return sum(read) if read else None, sum(written) if written else None
