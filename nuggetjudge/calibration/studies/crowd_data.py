"""The files of crowd-rag-2025: six answers a topic, and preferences between them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from nuggetjudge.data.answers.prose import with_sentences
from nuggetjudge.data.io.fields import Row, Shape
from nuggetjudge.data.io.rows import read_rows
from nuggetjudge.extraction.sources import Material
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Answer, Inputs

_MARKER = re.compile(r"\[[\d,\s]+\]")
_CREDITS = {"a": 1.0, "n": 0.5, "b": 0.0}


@dataclass(frozen=True)
class Shown:
    """Two runs' answers to a topic, in the order in which they were rated."""

    topic: str
    first: str
    second: str


Preferences = list[tuple[Shown, float | None]]
"""With the credit of the first answer, or None where there is no verdict."""


class CrowdData:
    def __init__(self, folder: Path, warnings: Warnings) -> None:
        def rows(name: str, field: str) -> list[Row]:
            return list(read_rows(folder / name, Shape("ratings", ((field,),)), warnings))

        self._answers = {
            row.text(("response",)): Answer(
                run=f"{row.text(('kind',))}-{row.text(('style',))}",
                topic=row.text(("topic",)),
                text=row.text(("text",)),
            )
            for row in rows("responses.jsonl", "response")
        }
        rated, stored = (
            rows(f"{name}.jsonl.gz", "query_id") for name in ("ratings", "llm_ratings")
        )
        self.crowd = [self._preference(row, "quality_overall_gold") for row in rated]
        self.stored_llm = [
            self._preference(row, "quality_overall")
            for row in stored
            if row.text(("inference",)) == "combined"
        ]

    def _preference(self, row: Row, field: str) -> tuple[Shown, float | None]:
        ids = [row.text((name,)) for name in ("response_a", "response_b")]
        if not all(name in self._answers for name in ids):
            raise row.error("response_a", "the answer is not in responses.jsonl", "Add it there")
        first, second = (self._answers[name] for name in ids)
        return Shown(first.topic, first.run, second.run), _CREDITS.get(row.text((field,)))

    def inputs(self, materials: Mapping[str, Material]) -> Inputs:
        answers = (a for a in self._answers.values() if a.topic in materials)
        return Inputs(
            answers=tuple(_citing(answer, materials[answer.topic]) for answer in answers),
            queries={topic: own.query for topic, own in materials.items()},
            passages={topic: own.passages for topic, own in materials.items()},
            passages_hash="crowd-rag-2025",
        )


def _citing(answer: Answer, material: Material) -> Answer:
    """These markers count the topic's passages from 0, and a report's count from 1."""
    text = _MARKER.sub(lambda m: re.sub(r"\d+", lambda n: str(int(n[0]) + 1), m[0]), answer.text)
    # The list is the topic's, so an answer without a marker has not cited it.
    sources = tuple(material.passages) if _MARKER.search(text) else ()
    return with_sentences(answer.model_copy(update={"text": text, "sources": sources}))
