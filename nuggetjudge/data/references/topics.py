"""Topic files: TREC's id and text, RAG 2025's JSON Lines, RAGTIME's requests, or any table."""

from dataclasses import dataclass

from nuggetjudge.data.io.fields import ANY_TOPIC, DOCID, Row, Shape
from nuggetjudge.data.io.rows import Source, read_rows
from nuggetjudge.records.errors import Warnings

_SHAPE = Shape(
    "topics", (ANY_TOPIC,), pairs=("topic_id", "query"), headless_columns=("topic_id", "query")
)


@dataclass(frozen=True)
class Topic:
    query: str
    limit: int | None = None
    """The most characters that a RAGTIME report may have."""


def read_topics(source: Source, warnings: Warnings) -> dict[str, Topic]:
    topics: dict[str, Topic] = {}
    for row in read_rows(source, _SHAPE, warnings):
        if not row.key(ANY_TOPIC) and row.key(DOCID):  # A DRAGUN topic is a news article.
            row = Row({**row.values, "topic_id": row.id(DOCID)}, row.where)
        topic_id, query = row.topic_and_query()
        request = (row.text(("title", "text", "description")), row.text(("problem_statement",)))
        limit = row.text(("limit",))
        topic = Topic(query or " ".join(request).strip(), int(limit) if limit.isdecimal() else None)
        if topics.setdefault(topic_id, topic) != topic:
            problem = f"topic {topic_id} stands twice, with different texts"
            raise row.error(row.require(ANY_TOPIC), problem, "Keep one of the two")
    return topics
