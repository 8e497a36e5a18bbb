"""Two files made from gold answers: the questions for an agent, and the parts for all runs."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.io.writing import check_writable, write_files
from nuggetjudge.data.references.gold import read_gold
from nuggetjudge.engines import LEXICAL, LOCAL, bare_engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.matching.grade import gold_parts
from nuggetjudge.engines.options import SolverOptions
from nuggetjudge.records.errors import EngineError, InputError, Warnings, count, log
from nuggetjudge.records.tasks import Failure, Generate
from nuggetjudge.rubrics import builtin_rubric
from nuggetjudge.scoring.calling import command


@command("export_questions")
def export_questions(gold: Source, *, out: Path | str, cache_dir: Path | str | None = None) -> None:
    """Write `topic_id` and `query` as JSON Lines, without the gold answer or its type."""
    target = _new_file(out)
    entries = read_gold(gold, cache_root(cache_dir), Warnings())
    _write(
        target, [{"topic_id": topic, "query": entry.question} for topic, entry in entries.items()]
    )


@command("split_gold")
def split_gold(
    gold: Source, *, out: Path | str, model: str = LOCAL, **options: Unpack[SolverOptions]
) -> None:
    """Write the gold as JSON Lines with each answer's `parts`, to correct and use as `gold`.

    An LLM splits them if `model` names one, and rules do otherwise.
    """
    target = _new_file(out)
    entries = read_gold(gold, cache_root(options.get("cache_dir")), Warnings())
    parts = {topic: gold_parts(entry) for topic, entry in entries.items()}
    if model not in (LOCAL, LEXICAL):
        rubric = builtin_rubric("gold_parts")
        tasks = {
            topic: Generate(rubric=rubric, text=entry.answer, query=entry.question)
            for topic, entry in entries.items()
            if not (entry.parts or entry.nothing or entry.single)
        }
        outcomes = bare_engine(model, options).answer(list(tasks.values()))
        for topic, outcome in zip(tasks, outcomes, strict=True):
            if failure := next((r for r in outcome if isinstance(r, Failure)), None):
                raise EngineError(f"Not all answers are split; run it again. ({failure.reason})")
            listed = [
                (r.claim,)
                for r in outcome
                if not isinstance(r, Failure) and r.claim and r.label == "part"
            ]
            parts[topic] = [*dict.fromkeys(listed)] or [(entries[topic].answer,)]
    rows = [
        {
            "id": topic,
            "answer": entry.parts[0] if entry.aliased else entry.answer,
            "parts": [] if entry.aliased else [p if len(p) > 1 else p[0] for p in parts[topic]],
            "problem": entry.question,
            **entry.model_dump(include={"answer_type", "problem_category"}),
        }
        for topic, entry in entries.items()
    ]
    _write(target, rows)


def _new_file(out: Path | str) -> Path:
    target = Path(out).expanduser()
    if target.exists():
        raise InputError("it exists, and may hold edits", where=str(target), fix="Move it away")
    check_writable(target.parent)
    return target


def _write(target: Path, rows: Sequence[Mapping[str, object]]) -> None:
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    write_files(target.parent, {target.name: lines})
    log.info("Wrote %s to %s", count(len(rows), "question"), target)
