"""What a tool returned, as documents."""

import re
from collections.abc import Mapping
from typing import Any

from nuggetjudge.data.answers.logs.values import Json, content, decoded, first, mapping, spelt, text
from nuggetjudge.data.io.fields import unpacked
from nuggetjudge.records.trajectory import Document

_ID = ("docid", "doc_id", "document_id", "url", "link", "href", "uri", "file_id", "id", "_id")
_TITLE = ("title", "filename", "document_title")
_TEXT = ("text", "content", "contents", "page_content", "snippet", "body", "passage", "excerpt")
_TEXT_TOO = ("description", "summary", "abstract", "raw_content", "markdown", "page_contents")
_LISTS = ("results", "search_results", "documents", "docs", "items", "hits", "organic", "passages")
_WRAPPERS = ("organic_results", "matches", "sources", "data", "result", "output", "web", "response")
_NOTHING = re.compile(r"(?i)(none|null|no (search )?results?( (were )?found)?)?\.?")
_HEADS = tuple(
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r'^Doc \d+ ?\(Title: (?P<title>".{0,300}?"(?=\))|.{0,300}?)\)',
        r"^\d+\. \[(?P<title>.{0,500}?)\]\((?P<id>https?://.{1,2000})\) *$",
        r"<(?:snippet|webpage) id=[\"']?(?P<id>[^\"'>\s]{1,200})[^<>]{0,500}>"
        r"(?:\s{0,9}Title: (?P<title>.*))?",
        r"^Title: (?P<title>.*)\n(?:URL|Link|Source): (?P<id>\S+)(?:\n(?:Content|Snippet):)?",
        r"^(?:\d+\. |- |\[)?(?i:doc_?id)[=:] ?(?P<id>[^\s,\]]+)\]?",
    )
)
"""What starts each hit, in the tools that answer in text."""
_PAGE = (re.compile(r"^The useful information in (?P<id>\S+) for user goal .*", re.MULTILINE),)
_LINKS = re.compile(r"^Links: (\[\{.*\}\])$", re.MULTILINE)
"""Claude Code's search gives its hits as JSON, and then one summary of them all."""
_PYTHON = re.compile(r"\s*\[?(?:\{'|[A-Z]\w+\(\w+=)")
_URL_LINE = re.compile(r"^URL: (https?://\S+)", re.MULTILINE)
_AFTER_A_HIT = re.compile(r"</snippet>|</webpage>|\n=======\n")


def documents(value: Any, opened: str | None = None) -> tuple[Document, ...] | None:
    """`opened` is the id of the page that was asked for, if the tool is no search."""
    if value is None:
        return None
    found = _read(value, opened is not None, 0)
    if opened and len(found) == 1 and not found[0].id:
        return (found[0].model_copy(update={"id": opened}),)
    return tuple(found)


def has_new_hits(value: Any) -> bool:
    said = content(value)
    return bool(_PYTHON.match(said) or ("Links: [" in said and _LINKS.search(said)))


def summary(value: Any) -> str:
    """Claude Code's text after its links."""
    said = content(value)
    return "".join(_LINKS.split(said)[2::2]).strip() if "Links: [" in said else ""


def _read(value: Any, page: bool, depth: int) -> list[Document]:
    if isinstance(value := decoded(value), str) and _PYTHON.match(value):
        value = unpacked(value if value.lstrip()[0] in "[{" else f"[{value}]") or value
    if depth < 8 and isinstance(value, list | tuple):
        return [document for entry in value for document in _read(entry, page, depth + 1)]
    if depth < 8 and isinstance(value, Mapping):
        return _from_object(value, page, depth + 1)
    said = spelt(value)
    if _NOTHING.fullmatch(said):
        return []
    if not page and depth < 8 and (parts := _LINKS.split(said)[1:]):
        # The summary is no page's text, so the hits have none.
        return [hit for links in parts[::2] for hit in _read(links, page, depth + 1)]
    return _hits(said, _PAGE if page else _HEADS) or [Document(text=said)]


def _from_object(value: Json, page: bool, depth: int) -> list[Document]:
    kind = text(value.get("type"))
    if kind in ("text", "input_text", "output_text") and not first(value, *_ID, *_TITLE):
        return _read(first(value, "text", "content"), page, depth)
    if kind == "web_fetch_result":
        inner = mapping(value, "content")
        source = mapping(inner, "source")
        said = text(source.get("data")) if source.get("type") == "text" else ""
        return [Document(id=text(value.get("url")), title=text(inner.get("title")), text=said)]
    for name in _LISTS:
        if name in value and isinstance(held := decoded(value[name]), list | Mapping):
            return _read(held, page, depth)
    fields = {**mapping(value, "metadata"), **mapping(value, "_source"), **value}
    fields |= mapping(value, "document")
    docid = next(filter(None, (text(fields[n]) for n in (*_ID, "source") if n in fields)), "")
    title = text(first(fields, *_TITLE))
    said = next(filter(None, (content(fields[n]) for n in (*_TEXT, *_TEXT_TOO) if n in fields)), "")
    wrapper = next((name for name in _WRAPPERS if value.get(name) is not None), None)
    if wrapper and not (title or said):
        return _read(value[wrapper], page, depth)
    if docid or title:
        return [Document(id=docid, title=title, text=said)]
    if said or isinstance(value.get("content"), list):
        return _read(said or value["content"], page, depth)
    failed = not value or value.get("error") or value.get("error_code")
    return [] if failed else [Document(text=spelt(value))]


def _hits(said: str, patterns: tuple[re.Pattern[str], ...]) -> list[Document]:
    for pattern in patterns:
        if heads := list(pattern.finditer(said)):
            ends = [*(head.start() for head in heads[1:]), len(said)]
            return [
                Document(
                    id=head.groupdict().get("id", ""),
                    title=(head.groupdict().get("title") or "").strip('" '),
                    text=_AFTER_A_HIT.split(said[head.end() : end], 1)[0].strip(),
                    url=next(
                        iter(_URL_LINE.findall(said, head.end(), min(end, head.end() + 2000))), ""
                    ),
                )
                for head, end in zip(heads, ends, strict=True)
            ]
    return []
