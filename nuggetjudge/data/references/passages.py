"""Passage collections: tables of passages, and documents that are cut into them."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from nuggetjudge.data.documents import SUFFIXES, document_passages, is_document
from nuggetjudge.data.io.fields import DOCID, QUERY, TOPIC, Names, Row, Shape
from nuggetjudge.data.io.rows import Source, parts, read_rows
from nuggetjudge.records.errors import InputError, Unspoken, Warnings, count, some
from nuggetjudge.records.inputs import Passage
from nuggetjudge.text.urls import is_url, page_of

TEXT: Names = ("text", "segment", "contents", "content", "passage", "passage_text", "body")
_TITLE: Names = ("title",)
_TOPIC: Names = (*TOPIC, "topic")
_SHAPE = Shape(
    "passages", (DOCID, TEXT), pairs=("docid", "text"), headless_columns=("docid", "text")
)
_GRADED = "some candidate has a grade"
_TABLES = {".json", ".csv", ".tsv", ".xlsx"}
_CLUTTER = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
_EXTENSION = re.compile(r"\.[a-z][a-z\d]{1,7}$")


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


def passage_rows(
    source: Source, warnings: Warnings, cache_root: Path | None = None
) -> Iterator[tuple[Row, Row]]:
    """Each passage, after the row that names its topic (often the same row).

    A file that cannot be read gives one passage without text, so that citing it is no fault.
    """
    for part in parts(source):
        if not isinstance(part, Path) or not (files := _document_files(part)):
            yield from _table_rows(part, warnings)
            continue
        has_text, unknown = False, []
        for name, path in files.items():
            passages = []
            if is_document(name):
                passages = document_passages(path, name, warnings, cache_root)
            elif ".jsonl" in path.suffixes or (_TABLES & {*path.suffixes} and _is_table(path)):
                has_text = True
                yield from _table_rows(path, warnings)
                continue
            else:
                unknown.append(name)
            has_text |= bool(passages)
            for passage in passages or [Passage(docid=f"{name}#0", text="")]:
                row = Row(passage.model_dump(), str(path))
                yield row, row
        if unknown:
            warnings.add(
                f"{part}: {count(len(unknown), 'file')} not read, being neither a table of "
                f"passages nor a document ({', '.join(SUFFIXES)}): {some(unknown, 20)}."
            )
        if not has_text:
            raise InputError("no document could be read", where=str(part), fix=warnings[-1])


def _document_files(path: Path) -> dict[str, Path]:
    """Every file by its name within the path, or nothing if the path holds only tables."""
    if not path.is_dir():
        return {path.name: path} if path.is_file() and _is_prose(path) else {}
    names = (file.relative_to(path) for file in sorted(path.rglob("*")) if not file.is_dir())
    files = {
        name.as_posix(): path / name
        for name in names
        if not any(part.startswith(_CLUTTER) for part in name.parts)
    }
    # A README beside tables describes them, and is not part of the collection.
    content = [f for f in files.values() if f.stem.upper() not in ("README", "LICENSE")]
    content = content or [*files.values()]
    tables = (
        f for f in content if ".jsonl" in f.suffixes or _TABLES & {*f.suffixes} or _is_table(f)
    )
    return files if any(map(_is_prose, content)) or not any(tables) else {}


def _is_prose(path: Path) -> bool:
    return is_document(path.name) and not (path.suffix.casefold() == ".txt" and _is_table(path))


def _is_table(path: Path) -> bool:
    try:
        _, row = next(_table_rows(path, Unspoken()))
        return len(row.id(DOCID).split()) == 1 or path.suffix.casefold() != ".txt"
    except (InputError, StopIteration):
        return False


def _table_rows(source: Source, warnings: Warnings) -> Iterator[tuple[Row, Row]]:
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


def identified_passages(
    source: Source, warnings: Warnings, cache_root: Path | None = None
) -> Iterator[Identified]:
    for about, row in passage_rows(source, warnings, cache_root):
        yield Identified(
            parse_passage(row, row.id(DOCID)),
            row.where,
            topic=topic_of(about),
            query=about.text(QUERY[:-1]),
            grade=row.number(("judgment",)),
            among_graded=bool(about.values.get(_GRADED)),
        )


def read_cited_passages(
    source: Source,
    cited: Mapping[str, set[str]],
    warnings: Warnings,
    cache_root: Path | None = None,
) -> tuple[dict[str, dict[str, Passage]], str]:
    """The passages for the ids, URLs and files cited in each topic, and the collection's hash.

    The collection is streamed, so that only what is cited stays in memory.
    """
    wanted = set[str]().union(*cited.values())
    found: dict[str, dict[str | None, Passage]] = defaultdict(dict)
    without_text: dict[str, Passage] = {}
    pages = {page_of(docid) for docid in wanted if is_url(docid)}
    by_page: dict[str, dict[str, Passage]] = defaultdict(dict)
    files = _CitedFiles(wanted)
    checksum = 0
    for parent, row in passage_rows(source, warnings, cache_root):
        docid, text, url = row.id(DOCID), row.text(TEXT), row.text(("url",))
        # A sum, so that the order of rows and files does not count.
        content = f"{docid}\0{row.text(_TITLE)}\0{text}{url}".encode()
        checksum += int.from_bytes(hashlib.sha256(content).digest()[:8])
        if pages and text and (page := page_of(url or docid)) in pages:
            by_page[page][docid] = parse_passage(row, docid)
        files.collect(docid, row)
        if docid in wanted and not text:
            without_text[docid] = parse_passage(row, docid)
        elif docid in wanted:
            passage = parse_passage(row, docid)
            if found[docid].setdefault(topic_of(parent), passage).shown != passage.shown:
                problem = f"passage {docid} stands twice, with different texts"
                raise row.error(row.require(DOCID), problem, "Give each passage its own id")
    by_topic: dict[str, dict[str, Passage]] = defaultdict(dict)
    ambiguous = []
    for topic, docids in cited.items():
        for docid in sorted(docids):
            if versions := found.get(docid):
                for_topic = versions.get(topic) or versions.get(None)
                if not for_topic and len({version.shown for version in versions.values()}) > 1:
                    ambiguous.append(docid)
                    continue
                by_topic[topic][docid] = for_topic or next(iter(versions.values()))
            elif pieces := sorted(by_page.get(page_of(docid), {}).items()):
                text = "\n\n".join(dict.fromkeys(piece.text for _, piece in pieces))
                by_topic[topic][docid] = Passage(docid=docid, text=text, title=pieces[0][1].title)
            elif document := files.get(docid, warnings) or without_text.get(docid):
                by_topic[topic][docid] = document
    if ambiguous:
        warnings.add(
            "These cited ids have different texts under other topics and none under the citing "
            f"one, so they count as lacking text: {some(ambiguous)}."
        )
    return dict(by_topic), f"{checksum % 2**32:08x}"


class _CitedFiles:
    """Whole documents that answers cite by name, with more or less of their path."""

    def __init__(self, cited: Iterable[str]) -> None:
        self._paths = {name: path for name in cited if (path := _file_path(name))}
        self._pieces: dict[str, dict[str, dict[int, Passage]]] = {
            path[-1]: {} for path in self._paths.values()
        }
        self._joined: dict[str, Passage | None] = {}

    def collect(self, docid: str, row: Row) -> None:
        if not self._paths:
            return
        name, _, number = docid.rpartition("#")
        if number.isdecimal() and (path := _file_path(name)) and path[-1] in self._pieces:
            self._pieces[path[-1]].setdefault(name, {})[int(number)] = parse_passage(row, docid)

    def get(self, cited: str, warnings: Warnings) -> Passage | None:
        if cited in self._paths and cited not in self._joined:
            self._joined[cited] = self._join(cited, warnings)
        return self._joined.get(cited)

    def _join(self, cited: str, warnings: Warnings) -> Passage | None:
        path = self._paths[cited]
        files = self._pieces[path[-1]]
        shared = {name: _shared_end(path, _file_path(name)) for name in files}
        names = [
            name for name, length in shared.items() if length and length == max(shared.values())
        ]
        names = [name for name in names if _file_path(name) == path] or names
        if len(names) > 1:
            warnings.add(f"The citation {cited} could mean {some(names)}, so it lacks text.")
            return Passage(docid=cited, text="")
        if not names:
            return None
        pieces = [piece for _, piece in sorted(files[names[0]].items())]
        text = "\n".join(piece.text for piece in pieces).strip()
        return Passage(docid=cited, title=pieces[0].title, text=text, document=True)


def _file_path(name: str) -> tuple[str, ...]:
    """A file name's folders and base name, as Windows or a link may spell them, or nothing."""
    name = name.casefold().replace("\\", "/").replace("%20", " ").partition("#page=")[0]
    return tuple(name.split("/")) if not is_url(name) and _EXTENSION.search(name) else ()


def _shared_end(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    """The length of the shorter path if the longer one ends with it, else 0."""
    length = min(len(first), len(second))
    return length if first[-length:] == second[-length:] else 0
