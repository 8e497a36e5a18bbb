"""The files of a test set, in the formats that `score` reads."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from nuggetjudge.data.io.writing import check_writable, write_files
from nuggetjudge.data.output import read_json
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.inputs import Passage
from nuggetjudge.records.testset import FORMAT_VERSION, Question, QuestionSet
from nuggetjudge.testsets.kinds import RECIPES
from nuggetjudge.testsets.review import SHEET

LOG = "questions.json"
FILES = {
    "topics": "topics.jsonl",
    "gold": "gold.jsonl",
    "nuggets": "nuggets.jsonl",
    "qrels": "qrels.tsv",
    "passages": "passages.jsonl",
}
"""By the option of `score` that takes them."""
Fields = dict[str, object]


def read_folder(folder: Path, overwrite: bool) -> QuestionSet | None:
    """The earlier test set, if any. Refuse where writing would destroy someone's work."""
    check_writable(folder)
    earlier = None
    if (folder / LOG).exists():
        earlier = read_json(folder / LOG, QuestionSet, FORMAT_VERSION)
    elif (folder / SHEET).exists():
        problem = f"it has no {LOG} beside it"
        raise InputError(problem, where=str(folder / SHEET), fix="Choose another --out")
    for path in () if overwrite else (folder / name for name in FILES.values()):
        if path.is_file() and (not earlier or earlier.written.get(path.name) != _sha256(path)):
            raise InputError(
                "it was edited, or not written by `questions`",
                where=str(path),
                fix=f"Make edits in {SHEET}. To replace the file, give --overwrite",
            )
    return earlier


def write_folder(
    folder: Path, result: QuestionSet, passages: Iterable[Passage], sheet: bytes | None
) -> QuestionSet:
    """`score` refuses an empty file, so one that would be empty is left out."""
    questions = result.questions
    contents = {
        FILES["topics"]: _jsonl(map(_topic, questions)),
        FILES["gold"]: _jsonl(_gold(q) for q in questions if RECIPES[q.kind].answer_type),
        FILES["nuggets"]: _jsonl(_nuggets(q) for q in questions if q.answer),
        FILES["qrels"]: _qrels(questions),
        FILES["passages"]: _jsonl(p.model_dump(exclude_defaults=True) for p in passages),
    }
    files = {name: content for name, content in contents.items() if content}
    written = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    result = result.model_copy(update={"written": written})
    log = (result.model_dump_json(indent=1) + "\n").encode()
    emptied = contents.keys() - files.keys()
    write_files(folder, {**({SHEET: sheet} if sheet else {}), **files, LOG: log}, remove=emptied)
    return result


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def _jsonl(rows: Iterable[Mapping[str, object]]) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def _topic(question: Question) -> Fields:
    fields: Fields = {"topic_id": question.id, "query": question.text, "kind": question.kind}
    return fields | {"difficulty": question.difficulty, "bm25_rank": question.bm25_rank}


def _gold(question: Question) -> Fields:
    parts = [fact.text for fact in question.answer]
    return {
        "id": question.id,
        "problem": question.text,
        "answer": ", ".join(parts) or "None",
        "answer_type": RECIPES[question.kind].answer_type,
        "problem_category": question.kind,
        **({"parts": [[part] for part in parts]} if parts else {}),
    }


def _nuggets(question: Question) -> Fields:
    """One for each part. With the question in its text, a nugget would reward repeating that."""
    nuggets: list[Fields] = [
        {
            "id": f"n-{digest(fact.text, 8)}",
            "text": fact.text,
            "importance": "vital" if fact.vital else "okay",
            "docids": [fact.docid] if fact.docid else [],
            "quote": fact.quote,
        }
        for fact in question.answer
    ]
    return {"qid": question.id, "query": question.text, "nuggets": nuggets}


def _qrels(questions: Sequence[Question]) -> bytes:
    """BEIR's table, since a file's name may hold spaces, which TREC's columns cannot."""
    lines = [f"{question.id}\t{docid}\t1\n" for question in questions for docid in question.docids]
    return "".join(["query-id\tcorpus-id\tscore\n", *lines]).encode() if lines else b""
