"""Passage collections, streamed so that only what is cited stays in memory."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping

from nuggetjudge.data.fields import DOCID, TOPIC, Names, Row, Shape
from nuggetjudge.data.rows import Source, read_rows
from nuggetjudge.records.errors import Warnings, some
from nuggetjudge.records.inputs import Passage

TEXT: Names = ("text", "segment", "contents", "content", "passage", "passage_text", "body")
_TITLE: Names = ("title",)
_TOPIC: Names = (*TOPIC, "topic")
_SHAPE = Shape("passages", (DOCID, TEXT), pairs=("docid", "text"), bare_columns=("docid", "text"))


def parse_passage(row: Row, docid: str) -> Passage:
    return Passage(docid=docid, text=row.text(TEXT), title=row.text(_TITLE), url=row.text(("url",)))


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
        else:
            row.require(TEXT)
            yield row, row


def read_cited_passages(
    source: Source, cited: Mapping[str, set[str]], warnings: Warnings
) -> tuple[dict[str, dict[str, Passage]], str]:
    """The passages for the ids cited in each topic, and a hash of the whole collection."""
    wanted = set[str]().union(*cited.values())
    found: dict[str, dict[str | None, Passage]] = defaultdict(dict)
    checksum = 0
    for parent, row in passage_rows(source, warnings):
        docid, text = row.id(DOCID), row.text(TEXT)
        # A sum, so that the order of rows and files does not count.
        content = f"{docid}\0{row.text(_TITLE)}\0{text}".encode()
        checksum += int.from_bytes(hashlib.sha256(content).digest()[:8])
        if docid in wanted and text:
            passage = parse_passage(row, docid)
            if found[docid].setdefault(parent.optional_id(_TOPIC), passage).shown != passage.shown:
                problem = f"passage {docid} stands twice, with different texts"
                raise row.error(row.require(DOCID), problem, "Give each passage its own id")
    by_topic: dict[str, dict[str, Passage]] = defaultdict(dict)
    ambiguous = []
    for topic, docids in cited.items():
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
