"""The labelled collections that the judge is trained and calibrated on, as plain pairs."""

import gzip
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from nuggetjudge.calibration.studies import study_named
from nuggetjudge.calibration.studies.base import Setup
from nuggetjudge.calibration.studies.claims import ClaimStudy

_NIST = {"support": "full", "partial_support": "partial", "not_support": "none"}
_NIST_SUPPORT = {"2": "full", "1": "partial", "0": "none"}


@dataclass(frozen=True)
class Pair:
    source: str
    group: str
    """Its topic, as the studies name it."""
    claim: str
    text: str
    label: str
    """`none` is unsupported or contradicted. `not_full` may also be partial."""
    query: str = ""
    context: str = ""


def data(name: str) -> Path:
    return Path(os.environ["NUGGETJUDGE_DATA"], name)


def rows(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        return [json.loads(line) for line in lines]


def _nuggets_2024() -> Iterator[Pair]:
    for row in rows(data("trec-rag-2024/nugget_assignment.20241108.jl")):
        for nugget in row["nuggets"] if row["answer_text"] else ():
            label, text = _NIST[nugget["assignment"]], row["answer_text"]
            yield Pair("nuggets-2024", row["qid"], nugget["text"], text, label, row["query"])


def _support_2024() -> Iterator[Pair]:
    passages = {
        docid: text
        for row in rows(data("trec-rag-2024/study1_retrieval.jsonl.gz"))
        for docid, text in zip(row["references_ids"], row["references_texts"], strict=True)
    }
    for name in ("without_prediction.20241025", "Webassess.20241031"):
        for row in rows(data(f"trec-rag-2024/final.citation_judgments_{name}.jsonl")):
            before = ""
            for sentence in row["sentences"]:
                for citation in sentence["citations"]:
                    text = passages.get(citation["reference"])
                    label = _NIST_SUPPORT.get(str(citation["support"]))
                    if text and label and isinstance(sentence["text"], str):
                        claim = sentence["text"]
                        yield Pair("support-2024", row["topic_id"], claim, text, label, "", before)
                before = sentence["text"] if isinstance(sentence["text"], str) else ""


def _study(source: str, name: str) -> Iterator[Pair]:
    study = study_named(name)(Setup())
    assert isinstance(study, ClaimStudy)
    for found in study.claims():
        if source != "wice" or found.topic.startswith("dev"):
            label = "not_full" if study.binary and found.label == "none" else found.label
            group = f"{study.topic_prefix or name}:{found.topic}"
            yield Pair(source, group, found.claim, found.text, label, "", found.context)


def _derived(name: str, splits: tuple[str, ...] = (), binary: bool = False) -> Iterator[Pair]:
    previous: dict = {}
    for row in rows(data(f"pairs/{name}.jsonl.gz")):
        follows = "answer" in row and previous.get("answer") == row["answer"]
        context, previous = previous["claim"] if follows else "", row
        # A line that only introduces others claims nothing, yet RAGTruth's rule calls it full.
        if (not splits or row["split"] in splits) and not row["claim"].endswith(":"):
            label = "not_full" if binary and row["label"] == "none" else row["label"]
            if name == "factcheck-gpt" and label == "none":
                label = "contradicted" if row["original"] == "refute" else "unsupported"
            group = f"{name.partition('-partial')[0]}:{row['group']}"
            yield Pair(name, group, row["claim"], row["text"], label, row["query"], context)


COLLECTIONS: dict[str, Callable[[], Iterator[Pair]]] = {
    "nuggets-2024": _nuggets_2024,
    "support-2024": _support_2024,
    "support-2025": partial(_study, "support-2025", "trec-rag-2025-support"),
    "realsumm": partial(_study, "realsumm", "realsumm"),
    "wice": partial(_study, "wice", "wice"),
    "ragtruth": partial(_derived, "ragtruth", ("train",)),
    "factcheck-gpt": partial(_derived, "factcheck-gpt"),
    "synthetic-cg2c": partial(_derived, "synthetic-cg2c", binary=True),
    "citecheck-zh": partial(_derived, "citecheck-zh", ("dev",), binary=True),
    "argkp": partial(_derived, "argkp", binary=True),
    "begin": partial(_derived, "begin", binary=True),
    "summedits": partial(_derived, "summedits", binary=True),
}


@cache
def _every(name: str) -> list[Pair]:
    distinct = {(p.claim, p.text): p for p in COLLECTIONS[name]() if p.claim.strip() and p.text}
    return list(distinct.values())


@cache
def held_out() -> frozenset[str]:
    """Every third topic of TREC and REALSumm, in sorted order. Nothing is fitted to them."""

    def topics(name: str) -> set[str]:
        return {pair.group for pair in _every(name)}

    nuggets = topics("nuggets-2024")
    lists = nuggets, topics("support-2024") - nuggets, topics("support-2025"), topics("realsumm")
    return frozenset(topic for own in lists for topic in sorted(own)[::3])


def usable(name: str) -> list[Pair]:
    return [pair for pair in _every(name) if pair.group not in held_out()]
