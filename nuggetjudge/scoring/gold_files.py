"""Two files made from gold answers: the questions for an agent, and the parts for all runs."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from nuggetjudge.data.io.writing import check_writable, write_files
from nuggetjudge.data.references.gold import read_gold
from nuggetjudge.engines import bare_engine, is_llm
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.judges.set_answer import gold_parts
from nuggetjudge.options.function import public
from nuggetjudge.options.gold import ExportQuestionsOptions, SplitGoldOptions
from nuggetjudge.records.errors import EngineError, InputError, Warnings, count, log
from nuggetjudge.records.inputs import Gold
from nuggetjudge.records.tasks import Failure, Generate
from nuggetjudge.rubrics import builtin_rubric

Parts = Sequence[tuple[str, ...]]
"""Each by its aliases."""


@public(ExportQuestionsOptions)
def export_questions(options: ExportQuestionsOptions) -> None:
    """Write `topic_id` and `query` as JSON Lines, without the gold answer or its type."""
    target = _new_file(options.out)
    entries = read_gold(options.gold, cache_root(options.cache_dir), Warnings())
    _write(
        target, [{"topic_id": topic, "query": entry.question} for topic, entry in entries.items()]
    )


@public(SplitGoldOptions)
def split_gold(options: SplitGoldOptions) -> None:
    """Write the gold as JSON Lines with each answer's `parts`, to correct and use as `gold`.

    An LLM splits them if `model` names one, and rules do otherwise.
    """
    target = _new_file(options.out)
    entries = read_gold(options.gold, cache_root(options.cache_dir), Warnings())
    parts: dict[str, Parts] = {
        topic: [(part.claim, *part.aliases[1:]) for part in gold_parts(entry)]
        for topic, entry in entries.items()
    }
    if options.model and is_llm(options.model, options):
        parts |= _split_by_an_llm(entries, options)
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


def _split_by_an_llm(entries: Mapping[str, Gold], options: SplitGoldOptions) -> dict[str, Parts]:
    rubric = builtin_rubric("gold_parts")
    tasks = {
        topic: Generate(rubric=rubric, text=entry.answer, query=entry.question)
        for topic, entry in entries.items()
        if not (entry.parts or entry.nothing or entry.single)
    }
    outcomes = bare_engine(options.model, options).answer(list(tasks.values()))
    parts: dict[str, Parts] = {}
    for topic, outcome in zip(tasks, outcomes, strict=True):
        listed = []
        for result in outcome:
            if isinstance(result, Failure):
                raise EngineError(f"Not all answers are split; run it again. ({result.reason})")
            listed += [(result.claim,)] if result.claim and result.label == "part" else []
        parts[topic] = [*dict.fromkeys(listed)] or [(entries[topic].answer,)]
    return parts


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
