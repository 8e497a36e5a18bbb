"""NQ301 and EVOUNA: people's verdicts on whether answers to Natural Questions are right."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from nuggetjudge.data.io.fields import Shape
from nuggetjudge.data.io.rows import read_rows
from nuggetjudge.records.errors import Warnings
from nuggetjudge.text.words import squad_normal_form

_SYSTEMS = ("fid", "gpt35", "chatgpt", "gpt4", "newbing")


@dataclass(frozen=True)
class JudgedAnswer:
    run: str | None
    topic: str
    question: str
    aliases: tuple[str, ...]
    answer: str
    correct: bool
    row: int = 0
    """Where the label stands in its file."""


def nq301(folder: Path, warnings: Warnings) -> Iterator[JudgedAnswer]:
    """Each system's answers. People labelled an answer once, however many systems gave it."""
    shape = Shape("answers", (("question",),))
    labelled = [
        JudgedAnswer(
            run=None,
            topic=row.id(("id",)),
            question=row.text(("question",)),
            aliases=(),
            answer=row.text(("Model answer",)),
            correct=bool(row.choice(("Acceptable?",), {"yes": True, "no": False})),
            row=number,
        )
        for number, row in enumerate(read_rows(folder / "NQ301_human.tsv", shape, warnings))
    ]
    by_form = {_normal(own.question, own.answer): own for own in labelled}
    by_text = {(own.question, own.answer): own for own in labelled}
    aliases: dict[str, tuple[str, ...]] = {}
    used = set()
    for path in sorted(folder.glob("model_outputs/*.jsonl")):
        for row in read_rows(path, shape, warnings):
            given = row.get(("prediction",))
            answer = row.as_text(given[0] if isinstance(given, list) else given, "prediction")
            texts = row.text(("question",)), answer
            if own := by_text.get(texts) or by_form.get(_normal(*texts)):
                gold = aliases.setdefault(own.topic, tuple(map(str, row.entries(("answer",)))))
                used.add(own.row)
                yield replace(own, run=re.sub(r"^NQ(301)?_", "", path.stem), aliases=gold)
    for own in labelled:
        if own.row not in used and own.topic in aliases:
            yield replace(own, aliases=aliases[own.topic])


def _normal(question: str, answer: str) -> tuple[str, str]:
    return squad_normal_form(question), squad_normal_form(answer)


def evouna(folder: Path, warnings: Warnings) -> Iterator[JudgedAnswer]:
    rows = read_rows(folder / "NQ.json", Shape("answers", (("question",),)), warnings)
    for number, row in enumerate(rows):
        aliases = tuple(filter(None, map(str.strip, row.text(("golden_answer",)).split("/"))))
        for system in () if row.get(("improper",)) else _SYSTEMS:
            if (correct := row.get((f"judge_{system}",))) is not None:
                answer = row.text((f"answer_{system}",))
                yield JudgedAnswer(
                    system, str(number), row.text(("question",)), aliases, answer, correct
                )
