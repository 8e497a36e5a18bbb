"""Passage collections, streamed so that only what is cited stays in memory."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from nuggetjudge.data.io.fields import DOCID, QUERY, TOPIC, Names, Row, Shape
from nuggetjudge.data.io.files import read_text
from nuggetjudge.data.io.rows import Source, parts, read_rows
from nuggetjudge.records.errors import Warnings, some
from nuggetjudge.records.inputs import Passage
from nuggetjudge.text.spans import windows
from nuggetjudge.text.urls import is_url, page_of

TEXT: Names = ("text", "segment", "contents", "content", "passage", "passage_text", "body")
_TITLE: Names = ("title",)
_TOPIC: Names = (*TOPIC, "topic")
_SHAPE = Shape("passages", (DOCID, TEXT), pairs=("docid", "text"), bare_columns=("docid", "text"))
_GRADED = "some candidate has a grade"
_DOCUMENTS = (".txt", ".md", ".markdown")
_PASSAGE_CHARACTERS = 1500


@dataclass(frozen=True)
class Identified:
    """A passage, with what its file says of the topic."""

    passage: Passage
    where: str
    topic: str | None = None
    query: str = ""
    grade: float | None = None
    among_graded: bool = False


def parse_passage(row: Row, docid: str) -> Passage:
    return Passage(docid=docid, text=row.text(TEXT), title=row.text(_TITLE), url=row.text(("url",)))


def topic_of(row: Row) -> str | None:
    return row.optional_id(_TOPIC)


def passage_rows(source: Source, warnings: Warnings) -> Iterator[tuple[Row, Row]]:
    """Each passage, after the row that names its topic (often the same row)."""
    for row in read_rows(source, _SHAPE, warnings):
        if row.key(("references_ids",)):
            ids, texts = row.entries(("references_ids",)), row.entries(("references_texts",))
            if len(ids) != len(texts):
                problem = f"there are {len(texts)} texts for {len(ids)} ids"
                raise row.error("references_texts", problem, "Give one text for each id")
            for docid, text in zip(ids, texts, strict=True):
                yield row, Row({"docid": docid, "text": text}, row.where)
        elif row.key(("candidates",)):  # A request of nuggetizer's.
            asked = row.child(row.get(("query",)), "query")
            listed = row.children(("candidates",))
            graded = any(candidate.key(("judgment",)) for candidate in listed)
            about = {"qid": asked.id(_TOPIC), "query": asked.text(("text",)), _GRADED: graded}
            for candidate in listed:
                candidate = candidate.with_nested("doc", (*TEXT, *_TITLE, "url"))
                candidate.require(TEXT)
                yield Row(about, row.where), candidate
        else:
            row.require(TEXT)
            yield row, row


def identified_passages(source: Source, warnings: Warnings) -> Iterator[Identified]:
    """Every passage. Text and Markdown documents are cut into passages, as `NAME#0` and so on."""
    for part in parts(source):
        documents = _documents(part) if isinstance(part, Path) else {}
        for name, path in documents.items():
            pieces = windows(read_text(path, warnings).strip(), _PASSAGE_CHARACTERS, overlap=0)
            for number, text in enumerate(pieces):
                yield Identified(Passage(docid=f"{name}#{number}", text=text.strip()), str(path))
        tables = [part]
        if isinstance(part, Path) and documents:
            tables = [*sorted(part.glob("[!.]*.jsonl*"))]
        for about, row in (pair for table in tables for pair in passage_rows(table, warnings)):
            yield Identified(
                parse_passage(row, row.id(DOCID)),
                row.where,
                topic=topic_of(about),
                query=about.text(QUERY[:-1]),
                grade=row.number(("judgment",)),
                among_graded=bool(about.values.get(_GRADED)),
            )


def _documents(path: Path) -> dict[str, Path]:
    if not path.is_dir():
        return {path.name: path} if path.suffix.casefold() in _DOCUMENTS[1:] else {}
    names = (own.relative_to(path) for own in sorted(path.rglob("*")) if own.is_file())
    return {
        name.as_posix(): path / name
        for name in names
        if name.suffix.casefold() in _DOCUMENTS and not any(p[0] == "." for p in name.parts)
    }


def read_cited_passages(
    source: Source, cited: Mapping[str, set[str]], warnings: Warnings
) -> tuple[dict[str, dict[str, Passage]], str]:
    """The passages for the ids and URLs cited in each topic, and a hash of the whole collection."""
    wanted = set[str]().union(*cited.values())
    found: dict[str, dict[str | None, Passage]] = defaultdict(dict)
    pages = {page_of(docid) for docid in wanted if is_url(docid)}
    by_page: dict[str, dict[str, Passage]] = defaultdict(dict)
    checksum = 0
    for parent, row in passage_rows(source, warnings):
        docid, text = row.id(DOCID), row.text(TEXT)
        # A sum, so that the order of rows and files does not count.
        url = row.text(("url",))
        content = f"{docid}\0{row.text(_TITLE)}\0{text}{url}".encode()
        checksum += int.from_bytes(hashlib.sha256(content).digest()[:8])
        if pages and text and (page := page_of(url or docid)) in pages:
            by_page[page][docid] = parse_passage(row, docid)
        if docid in wanted and text:
            passage = parse_passage(row, docid)
            if found[docid].setdefault(topic_of(parent), passage).shown != passage.shown:
                problem = f"passage {docid} stands twice, with different texts"
                raise row.error(row.require(DOCID), problem, "Give each passage its own id")
    by_topic: dict[str, dict[str, Passage]] = defaultdict(dict)
    ambiguous = []
    for topic, docids in cited.items():
        for url in sorted(docids - found.keys()):
            if pieces := sorted(by_page.get(page_of(url), {}).items()):
                whole = "\n\n".join(dict.fromkeys(piece.text for _, piece in pieces))
                by_topic[topic][url] = Passage(docid=url, text=whole, title=pieces[0][1].title)
        for docid in sorted(docids & found.keys()):
            versions = found[docid]
            if own := versions.get(topic) or versions.get(None):
                by_topic[topic][docid] = own
            elif len({version.shown for version in versions.values()}) == 1:
                by_topic[topic][docid] = next(iter(versions.values()))
            else:
                ambiguous.append(docid)
    if ambiguous:
        warnings.add(
            "These cited ids have different texts under other topics and none under the citing "
            f"one, so they count as lacking text: {some(ambiguous)}."
        )
    return dict(by_topic), f"{checksum % 2**32:08x}"
