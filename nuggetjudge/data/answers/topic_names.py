"""Topics for answers that have no id, or whose ids repeat."""

import unicodedata
from collections.abc import Mapping

from nuggetjudge.data.answers.field_names import Fields
from nuggetjudge.data.answers.notes import Notes
from nuggetjudge.data.io.fields import QUERY, TOPIC, Row
from nuggetjudge.data.references.gold import QuestionJoin
from nuggetjudge.records.base import digest

_LONGEST = 120


class TopicNames:
    """`known` has the topics of the references, each with its question if it has one."""

    def __init__(self, notes: Notes, gold: QuestionJoin | None, known: Mapping[str, str]) -> None:
        self.gold, self.known, self._notes = gold, known, notes
        self._by_question = {_plain(known[topic]): topic for topic in reversed([*known])}
        self._rows: dict[tuple[str, str], dict[str, int]] = {}

    def known_topic(self, question: str) -> str | None:
        return self._by_question.get(_plain(question)) if question else None

    def of_question(self, question: str, run: str, row: Row) -> str:
        """The topic that the references have for it, or else the question itself, on one line."""
        if self.gold:
            return self.gold.topic(Row({"query": question}, row.where), run)
        if topic := self.known_topic(question):
            return topic
        name = unicodedata.normalize("NFC", " ".join(question.split()))
        if name not in self.known and (len(name) > _LONGEST or name == "all"):
            name = f"{name[: _LONGEST - 10]}… {digest(name, 8)}"
        # A quotation mark at the start of a cell would make readers of scores.tsv join lines.
        return self.numbered("“" + name[1:] if name[0] == '"' else name, run, row)

    def of_id(self, fields: Fields, question: str, run: str) -> str:
        """An export's id may be a trace's, which no reference has, or one that repeats."""
        row, key = fields.row, fields.keys["topic_id"]
        topic = row.as_topic(row.values.get(key), key)
        if (
            "query" not in fields.keys
            or fields.has_name("query", QUERY)
            or "topic_id" in fields.chosen
        ):
            return topic
        topic = topic if topic in self.known else self.known_topic(question) or topic
        return topic if fields.has_name("topic_id", TOPIC) else self.numbered(topic, run, row)

    def numbered(self, topic: str, run: str, row: Row) -> str:
        """Another row of the run with this topic is `topic #2`, unless it is the same row."""
        rows = self._rows.setdefault((run, topic), {})
        number = rows.setdefault(digest(ascii(row.values)), len(rows) + 1)
        if number == 1:
            return topic
        fix = "If a column tells the systems apart, name it: --columns run_id=COLUMN."
        self._notes.add(
            "row", "with a repeated question, scored as further topics (#2)", row.where, fix
        )
        return f"{topic} #{number}"


def _plain(question: str) -> str:
    return " ".join(question.casefold().split())
