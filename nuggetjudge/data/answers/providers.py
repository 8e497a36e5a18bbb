"""The bodies of providers' API responses: the answer, where it cites what, and quoted sources."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from nuggetjudge.data.io.fields import Row, as_plain, unpacked
from nuggetjudge.records.inputs import Passage

_ENVELOPES = ("response", "body", "result", "message")
"""Around a body, in the providers' batch results."""
_TELLING = frozenset({"choices", "output", "object", "candidates", "type", "message"})
_BLOCKED = frozenset({"promptFeedback", "prompt_feedback"})
"""All that Gemini gives for a prompt that it refuses."""
_THINKING = re.compile(r"\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_LINK = re.compile(r"\(?\[.*\]\(.*\)", re.DOTALL)


@dataclass
class Response:
    text: str = ""
    anchors: list[tuple[int, int, str]] = field(default_factory=list)
    """Start and end in characters of `text`, and what is cited there."""
    unplaced: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    """What numeric markers count into."""
    titles: dict[str, str] = field(default_factory=dict)
    quotes: dict[str, list[str]] = field(default_factory=dict)
    cut_off: bool = False

    @property
    def passages(self) -> dict[str, Passage]:
        return {
            docid: Passage(docid=docid, text="\n\n".join(quotes), title=self.titles.get(docid, ""))
            for docid, quotes in self.quotes.items()
        }

    def append(self, text: str, apart: bool = False) -> int:
        """Returns where the new text starts."""
        self.text += ("\n\n" if apart and self.text and text else "") + text
        return len(self.text) - len(text)

    def know(self, docid: str, title: str = "", quote: str = "") -> None:
        if docid and title and not title.isdecimal():  # xAI gives the marker's number as a title.
            self.titles.setdefault(docid, title)
        if docid and quote and not any(quote in known for known in self.quotes.get(docid, ())):
            self.quotes.setdefault(docid, []).append(quote)

    def cite(self, docid: str, start: float | None, end: float | None, offset: int = 0) -> None:
        if not docid:
            return
        if end and 0 <= (start or 0) <= end and offset + (start or 0) <= len(self.text):
            stop = min(offset + int(end), len(self.text))
            self.anchors.append((offset + int(start or 0), stop, docid))
        else:
            self.unplaced.append(docid)


def body_in(value: object, outer: Row, name: str = "") -> Row | None:
    """The response that a value is, spells or wraps, if any."""
    if isinstance(value, str) and "{" not in value:
        return None
    value = value if type(value) is dict else as_plain(unpacked(value))
    for _ in range(len(_ENVELOPES)):
        if not isinstance(value, Mapping):
            break
        row = outer.child(value, name) if name else Row(value, outer.where)
        if shape := provider_shape(row):
            refused = shape == "gemini" and not value.get("candidates")
            return (
                replace(row, values={**value, "candidates": [{"content": None}]})
                if refused
                else row
            )
        value = next((as_plain(value[key]) for key in _ENVELOPES if value.get(key)), None)
    return None


def provider_shape(row: Row) -> str | None:
    if _TELLING.isdisjoint(row.values) and _BLOCKED.isdisjoint(row.values):
        return None

    def holds(name: str, *keys: str) -> bool:
        entries = row.values.get(name)
        return isinstance(entries, list) and any(
            isinstance(entry, Mapping) and any(key in entry for key in keys) for entry in entries
        )

    message = row.values.get("message")
    shapes = {
        "chat": holds("choices", "message"),
        "responses": holds("output", "type") or row.values.get("object") == "response",
        "gemini": (
            holds("candidates", "content", "finishReason", "finish_reason")
            and not holds("candidates", "docid")
        )
        or not _BLOCKED.isdisjoint(row.values),
        "anthropic": row.values.get("type") == "message" and "content" in row.values,
        "cohere": isinstance(message, Mapping)
        and message.get("role") == "assistant"
        and ("finish_reason" in row.values or "citations" in message),
    }
    return next((name for name, fits in shapes.items() if fits), None)


def read_response(body: Row) -> Response:
    readers = {
        "chat": _chat,
        "responses": _responses,
        "gemini": _gemini,
        "anthropic": _anthropic,
        "cohere": _cohere,
    }
    response = Response()
    readers[provider_shape(body) or ""](body, response)
    return response


def inner(row: Row, *names: str) -> Row:
    """An object inside objects, empty where one is absent."""
    for name in names:
        row = row.child(row.get((name,)) or {}, name)
    return row


def _exact(row: Row, name: str = "text") -> str:
    """Text with its outer spaces, which offsets count."""
    value = row.get((name,))
    if not isinstance(value, str):
        return row.text((name,))
    return row.as_text(f".{value}.", name)[1:-1]


def _chat(body: Row, response: Response) -> None:
    """OpenAI's chat completions, as Perplexity, xAI, OpenRouter and Groq extend them."""
    choice = body.children(("choices",))[0]
    message = inner(choice, "message")
    response.cut_off = choice.text(("finish_reason",)) in ("length", "tool_calls")
    _append_content(message, response)
    if thought := _THINKING.match(response.text):  # Blanks keep the offsets right.
        response.text = response.text[thought.end() :].rjust(len(response.text))
    for note in message.children(("annotations",)):
        _annotation(inner(note, "url_citation") if note.get(("url_citation",)) else note, response)
    results = body.children(("search_results",))
    cited = body.children(("citations",), text_as="url")
    response.listed = [source.text(("url",)) for source in cited or results]
    for number, source in enumerate(inner(message, "context").children(("citations",)), 1):
        docid = source.text(("url",)) or source.text(("filepath",)) or f"doc{number}"  # Azure's.
        response.listed.append(docid)
        response.know(docid, source.text(("title",)), source.text(("content",)))
    if not response.listed and not response.anchors:  # Perplexity's list, through OpenRouter.
        response.listed = list(response.unplaced)
    for tool in message.children(("executed_tools",)):
        results += inner(tool, "search_results").children(("results",))
    for result in results:
        quote = result.text(("snippet", "content"))
        response.know(result.text(("url",)), result.text(("title",)), quote)


def _append_content(message: Row, response: Response) -> None:
    if not isinstance(message.get(("content",)), list):
        response.append(_exact(message, "content"))
        return
    for part in message.children(("content",), text_as="text"):
        if part.text(("type",)) in ("text", ""):
            response.append(_exact(part))


def _annotation(note: Row, response: Response, offset: int = 0) -> None:
    docid = note.text(("url",)) or note.text(("file_id",))
    response.know(docid, note.text(("title",)) or note.text(("filename",)), note.text(("content",)))
    point = note.number(("index",))
    start, end = note.number(("start_index",)), note.number(("end_index",))
    if start and end and 0 < start < end:
        start, end = _on_its_link(response.text[offset:], int(start), int(end))
    response.cite(docid, *((point, point) if end is None else (start, end)), offset)


def _on_its_link(text: str, start: int, end: int) -> tuple[int, int]:
    """Offsets count characters, unless only UTF-16 units (two an emoji) put them on a link."""
    if _LINK.fullmatch(text[start:end]) or text.isascii():
        return start, end
    units = text[:end].encode("utf-16-le")
    first, last = (len(units[: 2 * at].decode("utf-16-le", "ignore")) for at in (start, end))
    return (first, last) if _LINK.fullmatch(text[first:last]) else (start, end)


def _responses(body: Row, response: Response) -> None:
    """OpenAI's and xAI's Responses."""
    items = body.children(("output",))
    kinds = [item.text(("type",)) for item in items]
    last_call = max((i for i, kind in enumerate(kinds) if kind.endswith("_call")), default=-1)
    response.cut_off = body.text(("status",)) not in ("", "completed")
    for index, item in enumerate(items):
        for result in item.children(("results",)):
            docid = result.text(("file_id",)) or result.text(("url",))
            quote = result.text(("text", "snippet"))
            response.know(docid, result.text(("filename", "title")), quote)
        parts = item.children(("content",), text_as="text") if kinds[index] == "message" else []
        if index > last_call or any(part.entries(("annotations",)) for part in parts):
            for part in parts:
                offset = response.append(_exact(part), apart=True)
                for note in part.children(("annotations",)):
                    _annotation(note, response, offset)


def _anthropic(body: Row, response: Response) -> None:
    """Text between tool calls is narration, unless it cites something."""
    response.cut_off = body.text(("stop_reason",)) in ("pause_turn", "max_tokens", "tool_use")
    stretches: list[list[Row]] = [[]]
    fetched = {}
    indexes: dict[str, str] = {}
    for block in body.children(("content",)):
        kind = block.text(("type",))
        if kind == "text":
            stretches[-1].append(block)
        elif kind.endswith(("tool_use", "tool_result")):
            stretches.append([])
        if kind == "web_fetch_tool_result":
            result = inner(block, "content")
            title, source = (
                inner(result, "content").text(("title",)),
                inner(result, "content", "source"),
            )
            fetched[title] = url = result.text(("url",))
            response.know(
                url, title, source.text(("data",)) if source.text(("type",)) == "text" else ""
            )
    for stretch in stretches:
        if stretch is stretches[-1] or any(block.entries(("citations",)) for block in stretch):
            for block in stretch:
                start = response.append(_exact(block), apart=block is stretch[0])
                for note in block.children(("citations",)):
                    title = note.text(("title", "document_title"))
                    docid = note.text(("url", "source")) or fetched.get(title) or title
                    index = note.text(("document_index",))
                    if docid == title and (not title or indexes.setdefault(title, index) != index):
                        docid = f"{title or 'document'} {index}"  # Titles need not differ.
                    response.know(docid, title, note.text(("cited_text",)))
                    response.cite(docid, start, len(response.text))


def _gemini(body: Row, response: Response) -> None:
    candidate = body.children(("candidates",))[0]
    response.cut_off = candidate.text(("finish_reason",)).endswith("MAX_TOKENS")
    parts = inner(candidate, "content").children(("parts",))
    texts = ["" if part.get(("thought",)) else _exact(part) for part in parts]
    offsets = [response.append(text) for text in texts]
    grounding = inner(candidate, "grounding_metadata")
    sources = []
    for chunk in grounding.children(("grounding_chunks",)):
        kind = next((k for k in ("retrieved_context", "maps") if chunk.get((k,))), "web")
        source = inner(chunk, kind)
        sources.append(source.text(("uri",)) or source.text(("title",)))
        response.know(sources[-1], source.text(("title",)), source.text(("text",)))
    for support in grounding.children(("grounding_supports",)):
        span = _gemini_span(inner(support, "segment"), texts, offsets, response.text)
        for index in support.entries(("grounding_chunk_indices",)):
            if not (isinstance(index, int) and 0 <= index < len(sources)):
                raise support.error("groundingChunkIndices", f"there is no chunk {index}")
            response.cite(sources[index], *span)


def _gemini_span(
    segment: Row, texts: list[str], offsets: list[int], full_text: str
) -> tuple[int | None, int | None]:
    """Offsets count UTF-8 bytes within a part. The segment's own text settles any doubt."""
    part, first, last = (
        int(segment.number((name,)) or 0) for name in ("part_index", "start_index", "end_index")
    )
    quoted = _exact(segment)
    places = [(texts[part], offsets[part])] if 0 <= part < len(texts) else []
    for text, offset in (*places, (full_text, 0)):
        start, end = (len(text.encode()[:at].decode(errors="ignore")) for at in (first, last))
        if start < end and quoted in ("", text[start:end]):
            return offset + start, offset + end
    found = full_text.find(quoted)
    return (found, found + len(quoted)) if quoted and found >= 0 else (None, None)


def _cohere(body: Row, response: Response) -> None:
    message = inner(body, "message")
    response.cut_off = body.text(("finish_reason",)) in ("MAX_TOKENS", "TOOL_CALL")
    _append_content(message, response)
    for note in message.children(("citations",)):
        if note.text(("type",)) not in ("", "TEXT_CONTENT"):
            continue  # It cites in the plan or the thinking.
        for source in note.children(("sources",)):
            document = inner(source, "document" if source.get(("document",)) else "tool_output")
            title = document.text(("title",))
            docid = (
                document.text(("url",)) or source.text(("id",)) or document.text(("id",)) or title
            )
            response.know(docid, title, document.text(("text", "snippet", "content")))
            response.cite(docid, note.number(("start",)), note.number(("end",)))
