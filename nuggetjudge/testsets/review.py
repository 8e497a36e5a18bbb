"""The sheet in which people review the questions. It has the last word on each of them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from nuggetjudge.data.io.fields import Row, Shape
from nuggetjudge.data.io.rows import read_rows
from nuggetjudge.data.io.tables import xlsx_bytes
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.testset import Fact, Kind, Question
from nuggetjudge.testsets.kinds import RECIPES
from nuggetjudge.testsets.writing import question_id

SHEET = "review.xlsx"
_SHAPE = Shape("questions", (("id",), ("keep",), ("kind",), ("question",), ("answer",)))
_KEEP = dict.fromkeys(("yes", "y", "true", "1", "ok", "keep"), True)
_KEEP |= dict.fromkeys(("no", "n", "false", "0", "drop", "reject"), False)
_KINDS: dict[str, Kind] = {kind: kind for kind in RECIPES}
_OKAY = "okay_nuggets"


class Review:
    """The sheet's rows, in their order and with any columns that people added."""

    def __init__(
        self, path: Path | None, generated: Sequence[Question], warnings: Warnings
    ) -> None:
        by_id = {question.id: question for question in generated}
        self.rows: list[dict[str, object]] = []
        self.questions: dict[str, Question] = {}
        """Those that have a row, as edited. A deleted row is a rejection."""
        self.changed = False
        """The sheet must be written again. Otherwise it is left alone, with its formatting."""
        if not path or not path.exists():
            self.add(generated)
            return
        for row in read_rows(path, _SHAPE, warnings):
            question = _reviewed(row, by_id.get(row.text(("id",))))
            if question.id in self.questions:
                raise row.error("id", f"{question.id} stands twice", "Leave a new row's id empty")
            self.questions[question.id] = question
            self.changed |= not row.text(("id",))
            self.rows.append({**row.values, row.require(("id",)): question.id})

    def add(self, questions: Iterable[Question]) -> None:
        for question in questions:
            if question.id not in self.questions:
                self.questions[question.id] = question
                self.rows.append(_row(question))
                self.changed = True

    def content(self) -> bytes:
        return xlsx_bytes(self.rows)


def _row(question: Question) -> dict[str, object]:
    facts = (*question.hops, *question.answer)
    return {
        "id": question.id,
        "keep": "yes",
        "kind": question.kind,
        "question": question.text,
        "answer": "\n".join(fact.text for fact in question.answer if fact.vital),
        _OKAY: "\n".join(fact.text for fact in question.answer if not fact.vital),
        "note": "",
        "evidence": "\n".join(dict.fromkeys(f"{fact.docid}: {fact.quote}" for fact in facts)),
        "difficulty": question.difficulty,
    }


def _reviewed(row: Row, generated: Question | None) -> Question:
    text = " ".join(row.text(("question",)).split())
    name = row.text(("id",)) or question_id(text)
    question = generated or Question(id=name, kind="fact", text=text)
    if row.choice(("keep",), _KEEP) is False:
        return question.model_copy(update={"review": "rejected"})
    if not text:
        raise row.error("question", "it is empty", "Write it, or set keep to no")
    kind = row.choice(("kind",), _KINDS) or question.kind
    answer = _answer(row, question.answer)
    _check(row, kind, answer)
    hops = question.hops if kind == question.kind else ()
    edited = question.model_copy(
        update={"kind": kind, "text": text, "answer": answer, "hops": hops}
    )
    if generated and (kind, text, {*answer}) == (
        generated.kind,
        generated.text,
        {*generated.answer},
    ):
        return generated
    return edited.model_copy(update={"review": "edited" if generated else "added"})


def _answer(row: Row, generated: Sequence[Fact]) -> tuple[Fact, ...]:
    """A part that was reworded is taken to come from the passage of the part that it replaces."""
    vital_by_text = {
        " ".join(line.split()): vital
        for column, vital in ((_OKAY, False), ("answer", True))
        for line in row.text((column,)).splitlines()
        if line.strip()
    }
    known = {fact.text: fact for fact in generated}
    replaced = (fact for fact in generated if fact.text not in vital_by_text)
    facts = [
        (known.get(text) or next(replaced, Fact(text=text))).model_copy(
            update={"text": text, "vital": vital}
        )
        for text, vital in vital_by_text.items()
    ]
    return tuple(sorted(facts, key=lambda fact: not fact.vital))


def _check(row: Row, kind: Kind, answer: Sequence[Fact]) -> None:
    most = RECIPES[kind].most
    if answer and not most:
        raise row.error(
            "answer", "an unanswerable question has one", "Empty it, or change the kind"
        )
    if most and not any(fact.vital for fact in answer):
        raise row.error("answer", "it is empty", "Write it, or set the kind to unanswerable")
    if most == 1 and len(answer) > 1:
        raise row.error("answer", "it has several lines", "Keep one, or set the kind to set")
    if kind != "long_form" and not all(fact.vital for fact in answer):
        raise row.error(_OKAY, "only a long_form question has these", "Move them to the answer")
