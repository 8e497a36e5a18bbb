"""Public sets that label a claim against a text, each in a format of its own."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nuggetjudge.data.io.fields import Row, Shape
from nuggetjudge.data.io.files import read_text
from nuggetjudge.data.io.rows import read_rows
from nuggetjudge.records.errors import InputError, Warnings

_SHIFTED_TOPICS = {"14", "72", "93", "273", "407"}
"""In these sheets each row shows the next row's passage."""


@dataclass(frozen=True)
class LabelledClaim:
    run: str
    topic: str
    item: str
    claim: str
    text: str
    label: str
    context: str = ""


def rag25_support(folder: Path, warnings: Warnings) -> Iterator[LabelledClaim]:
    shape = Shape("labels", (("CITED PASSAGE",), ("SENTENCE",), ("RUNID",), ("DOCID",)))
    left_out: Counter[str] = Counter()
    seen: Counter[tuple[str, str, str]] = Counter()
    for path in sorted(folder.glob("[0-9]*.xlsx")):
        rows = list(read_rows(path, shape, warnings))
        following = [row.text(("DOCID",)) for row in rows[1:]]
        for row, next_docid in zip(rows, [*following, None], strict=True):
            run, docid = row.text(("RUNID",)), row.text(("DOCID",))
            passage, sentence = row.text(("CITED PASSAGE",)), row.text(("SENTENCE",))
            marked = [label for label in ("full", "partial", "none") if row.text((label,))]
            if len(marked) != 1 or row.text((marked[0],)).casefold() != "x":
                left_out["without one clear mark"] += 1
            elif passage.endswith("Document missing"):
                left_out['labelled although they show "Document missing"'] += 1
            elif path.stem in _SHIFTED_TOPICS and next_docid != docid:
                left_out["that show the next row's passage"] += 1
            else:
                # Some runs entered two tasks under one name, and so have a sentence number twice.
                place = (run, path.stem, row.id(("ANSWERID",)))
                item = f"s{place[2]}{'+' * seen[place]}:{docid}"
                seen[place] += 1
                yield LabelledClaim(run, path.stem, item, sentence, passage, marked[0])
    causes = "; ".join(f"{number:,} {cause}" for cause, number in left_out.most_common())
    warnings.add(f"{left_out.total():,} defective rows were left out ({causes}).")


def realsumm(folder: Path, warnings: Warnings) -> Iterator[LabelledClaim]:
    def lines(name: str) -> list[str]:
        return read_text(folder / name, warnings).removesuffix("\n").split("\n")

    topics, units = lines("ids.txt"), lines("SCUs.txt")
    for path in sorted(folder.glob("labels/*.label")):
        columns = (
            topics,
            units,
            lines(f"summaries/{path.stem}.summary"),
            lines(f"labels/{path.name}"),
        )
        try:
            for topic, claims, summary, marks in zip(*columns, strict=True):
                pairs = zip(claims.strip().split("\t"), marks.split(), strict=True)
                for index, (claim, mark) in enumerate(pairs):
                    label = "full" if int(mark) else "none"
                    yield LabelledClaim(path.stem, topic, f"n{index}", claim, summary, label)
        except ValueError:
            raise InputError("its lines do not match the content units", where=str(path)) from None


def wice(folder: Path, warnings: Warnings) -> Iterator[LabelledClaim]:
    labels = {"supported": "full", "partially_supported": "partial", "not_supported": "none"}
    paths = sorted(folder.glob("claim_*.jsonl"))
    for row in read_rows(paths, Shape("claims", (("claim",),)), warnings):
        row = row.with_nested("meta", ("id", "claim_context"))
        page = "\n".join(row.as_text(line, "evidence") for line in row.entries(("evidence",)))
        if label := row.choice(("label",), labels):
            claim, before = row.text(("claim",)), row.text(("claim_context",))[-300:]
            yield LabelledClaim("wikipedia", row.id(("id",)), "s0:page", claim, page, label, before)


def expertqa(folder: Path, warnings: Warnings) -> Iterator[LabelledClaim]:
    # The experts' "Incomplete" means that the evidence does not support the claim.
    labels = {"Complete": "full", "Partial": "partial", "Incomplete": "none"}
    path = folder / "expertqa_val_test_union.jsonl"
    for number, row in enumerate(read_rows(path, Shape("questions", (("question",),)), warnings)):
        for run, answer in row.values[row.require(("answers",))].items():
            before = ""
            for index, claim in enumerate(Row(answer, row.where).children(("claims",))):
                sentence = re.sub(r"\s*\[\d+\]", "", claim.text(("claim_string",)))
                # Each piece of evidence is a link, and below it the passage if there is one.
                passages = (piece.partition("\n")[2] for piece in claim.entries(("evidence",)))
                text = "\n".join(passages).strip()
                if text and (label := labels.get(claim.text(("support",)))):
                    item = f"s{index}:evidence"
                    yield LabelledClaim(run, str(number), item, sentence, text, label, before)
                before = sentence
