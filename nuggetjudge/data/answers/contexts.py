"""The retrieved contexts and the reference answer of a row, in the forms that tools write."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

from nuggetjudge.data.answers.logs.values import content, decoded, spelt, text
from nuggetjudge.data.io.fields import DOCID, Names, as_plain, is_missing, matching_keys, unpacked
from nuggetjudge.data.io.python_text import python_value
from nuggetjudge.records.inputs import Passage
from nuggetjudge.text.urls import is_url

_TEXT: Names = (
    *("text", "page_content", "content", "contents", "passage", "segment", "chunk", "context"),
    *("chunk_text", "passage_text", "paragraph_text", "document", "body", "snippet", "excerpt"),
    "sentences",
)
_ID: Names = (*DOCID, "id_", "chunk_id", "node_id", "doc_uri", "source", "file_name")
_TITLE: Names = ("title", "document_title")
_URL: Names = ("url", "link", "uri", "source", "doc_uri")
_NO_CONTENT: Names = (*_ID, *_TITLE, *_URL, *_TEXT, "score", "rank", "page", "type", "metadata")
_AROUND = ("node", "kwargs", "document", "payload", "_source", "metadata", "meta")
"""Objects within a document whose fields are the document's."""
_LISTS: Names = ("contexts", "documents", "docs", "passages", "chunks", "results", "matches")
_BROKEN = re.compile(r"""\s*(?:\[\s*(?:["'{\[](?!\d)|[A-Za-z]\w*\()|\{\s*["'])""")
_OTHER_LIST = re.compile(
    r"""(?s)\s*(?:(?P<array>array\(\[.*\)|\((?=.*["'],)["'].*["'],?\))|\[\s*“.*”\s*\])\s*"""
)
"""NumPy's, a tuple, or one typed in a program that curls the quotation marks."""
_NUMBERED = re.compile(r"(?im)^[ \t]*(?:\[(\d{1,3})\]:?|(?:passage|document) \[?(\d{1,3})\]?:) ?")
_BAR = re.compile(r"(?<![ |\n-])\|(?![ |\n-])")
_DEEPEVAL_SOURCE = re.compile(r"deepeval_source=(.*?),deepeval_context=(.*)", re.DOTALL)
_PRINTED_DOCUMENT = re.compile(r"page_content='(.*?)'(?: metadata=\{.*\})?", re.DOTALL)
_AN_ID = re.compile(
    r"https?://\S+|(?=\S*[\d_/#]|\S+\.\w)[!-~]+|[\w ()/-]{1,60}\.(?:pdf|docx?|txt|md|html?)"
)
_NO_VALUE = re.compile(r"\s*(?:#?N/?A|n/a|<NA>|NULL|null|None|nan|NaN|\[object Object\],?)+\s*")
"""What R, SQL, pandas and JavaScript write into a cell that has nothing."""
_PRINTED_SERIES = re.compile(r"\n(?:Name: .*, )?(?:Length: \d+, )?dtype: \w+\s*$")
_FULL_CELL = 32_767
"""A spreadsheet cuts a text at this many characters."""


class Unreadable(ValueError):
    """Says, as a clause, what a cell holds in place of contexts."""


def parse_contexts(value: Any, joined_by_bars: bool = False) -> tuple[Passage, ...]:
    """In order, with the empty ones, since markers count them. deepeval joins them by bars."""
    found = list(_documents(_listed(value, joined_by_bars), 0))
    texts = [passage.text for passage in found if passage.text]
    if (found and not texts) or (texts and all(map(_AN_ID.fullmatch, texts))):
        raise Unreadable("they are ids, links or blanks, with no text")
    return with_ids(found)


def with_ids(found: Sequence[Passage], prefix: str = "") -> tuple[Passage, ...]:
    """A context without an id has its place, from 1. Chunks of one document get `#1`, `#2`."""
    ids = [p.docid or p.url or f"{prefix}{place}" for place, p in enumerate(found, 1)]
    totals, seen, named = Counter(ids), Counter[str](), []
    for docid, passage in zip(ids, found, strict=True):
        seen[docid] += 1
        distinct = f"{docid}#{seen[docid]}" if totals[docid] > 1 else docid
        named.append(passage.model_copy(update={"docid": distinct}))
    return tuple(named)


def _listed(value: Any, joined_by_bars: bool) -> Any:
    if not isinstance(value, str):
        return value
    if _NO_VALUE.fullmatch(value):
        raise Unreadable(f"the cell says '{value.strip()[:20]}'")
    if len(value) == _FULL_CELL or _PRINTED_SERIES.search(value[-200:]):
        raise Unreadable("the text was shortened when it was saved")
    value = unpacked(decoded(value) if value.startswith(('"[', '"{')) else value)
    if not isinstance(value, str):
        return value
    if quoted := _OTHER_LIST.fullmatch(value):
        with suppress(ValueError):
            return python_value(quoted["array"] or re.sub("[“”]", '"', value.replace('"', '\\"')))
    if quoted or _BROKEN.match(value):
        raise Unreadable("the list is cut off or wrongly quoted")
    marks = list(_NUMBERED.finditer(value))
    numbers = [int(mark[1] or mark[2]) for mark in marks]
    if marks and not value[: marks[0].start()].strip() and numbers == [*range(1, len(marks) + 1)]:
        return _NUMBERED.split(value)[3::3]
    return _BAR.split(value) if joined_by_bars else [value]


def _documents(value: Any, depth: int) -> Iterator[Passage]:
    value = _plain(value)
    if isinstance(value, list) and depth < 4:
        if depth and len(value) == 2 and isinstance(value[1], Real):  # A document and its score.
            value = value[:1]
        elif depth and len(value) == 2 and [*map(type, value)] == [str, list]:  # HotpotQA's.
            value = [{"title": value[0], "text": value[1]}]
        for entry in value:
            yield from _documents(entry, depth + 1)
    elif isinstance(value, Mapping):
        entries = None if depth else _entries(value)
        yield from [_document(value)] if entries is None else _documents(entries, depth + 1)
    elif is_missing(value) or isinstance(value, str | Real):
        marked = _DEEPEVAL_SOURCE.fullmatch(said := text(value))
        said = printed[1] if (printed := _PRINTED_DOCUMENT.fullmatch(said)) else said
        yield Passage(docid=marked[1] if marked else "", text=marked[2] if marked else said)
    else:
        raise Unreadable(f"one is a {type(value).__name__}, and no text")


def _plain(value: Any) -> Any:
    """A framework's document object as a dict. A text that spells a document is that too."""
    if isinstance(value, str):
        spelled = unpacked(value) if value.startswith(("{", "[{")) else None
        first = spelled[0] if isinstance(spelled, list) and spelled else spelled
        return spelled if isinstance(first, Mapping) and _field(first, _TEXT) else value
    value = unpacked(as_plain(value))
    return vars(value) if hasattr(value, "__dict__") and not isinstance(value, Mapping) else value


def _entries(value: Mapping[Any, Any]) -> list[Any] | None:
    """The documents in a wrapper, a table by columns or a map from id to text."""
    if isinstance(held := unpacked(_field(value, _LISTS)), list):
        return held
    columns = [unpacked(column) for column in value.values()]
    if all(isinstance(c, list) and len(c) == len(columns[0]) for c in columns):
        return [dict(zip(value, cells, strict=True)) for cells in zip(*columns, strict=True)]
    if _field(value, (*_TEXT, *_AROUND)) or not all(
        cell is None or (isinstance(cell, str) and " " in cell) or isinstance(cell, Mapping)
        for cell in columns
    ):
        return None
    return [
        {"docid": key, **(cell if isinstance(cell, Mapping) else {"text": cell})}
        for key, cell in value.items()
        if cell is not None
    ]


def _document(given: Mapping[Any, Any]) -> Passage:
    fields = dict(given)
    for name in _AROUND:
        if isinstance(inner := _plain(fields.get(name)), Mapping):
            del fields[name]
            fields = {**inner, **{k: v for k, v in fields.items() if v is not None}}
    said = content(unpacked(said) if not isinstance(said := _field(fields, _TEXT), str) else said)
    if not said and not matching_keys(tuple(fields), _TEXT):  # A record, such as a table's row.
        rest = {k: v for k, v in given.items() if not matching_keys((k,), _NO_CONTENT)}
        if not all(v is None or isinstance(v, Real) for v in rest.values()):
            said = "\n".join(f"{key}: {spelt(value) or value}" for key, value in rest.items())
    urls = (text(fields[key]) for key in matching_keys(tuple(fields), _URL))
    docids = (text(fields[key]) for key in matching_keys(tuple(fields), _ID))
    return Passage(
        docid=" ".join(next(filter(None, docids), "").strip("[]").split()),
        text=said,
        title=text(_field(fields, _TITLE)),
        url=next(filter(is_url, urls), ""),
    )


def _field(fields: Mapping[Any, Any], names: Names) -> Any:
    values = (fields[key] for key in matching_keys(tuple(fields), names))
    return next((v for v in values if v is not None and not (isinstance(v, str) and not v)), None)


def parse_reference(value: Any) -> str:
    """A list holds the parts of one reference. Of a part's aliases the first is taken."""
    if isinstance(value, str) and _NO_VALUE.fullmatch(value):
        return ""
    parts = unpacked(value)
    if isinstance(parts, list) and (parts is not value or not isinstance(value, str)):
        firsts = (next(iter(part), "") if isinstance(part, list) else part for part in parts)
        return "\n".join(filter(None, map(parse_reference, firsts)))
    if isinstance(parts, Mapping):
        return parse_reference(_field(parts, ("answer", *_TEXT))) or spelt(parts)
    return str(value) if isinstance(value, bool) or hasattr(value, "isoformat") else text(value)
