"""Runs, from answers, providers' responses and agents' logs."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain

from nuggetjudge.data.answers.logged import AnswerReader
from nuggetjudge.data.answers.logs import LOG
from nuggetjudge.data.answers.row import ANSWER, SHAPE, parse_answer
from nuggetjudge.data.answers.run_rows import entries
from nuggetjudge.data.io.rows import Source, parts
from nuggetjudge.data.references.gold import QuestionJoin
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.inputs import Answer

__all__ = ["ANSWER", "SHAPE", "parse_answer", "read_answers"]
_SHAPE = replace(SHAPE, required=(SHAPE.required[0], (*ANSWER, *LOG)))


def read_answers(
    source: Source,
    warnings: Warnings,
    gold: QuestionJoin | None = None,
    search_tools: Sequence[str] = (),
    condense: Callable[[Answer], Answer] = lambda answer: answer,
) -> tuple[Answer, ...]:
    """`condense` gets each answer as it is read, since all trajectories may not fit in memory."""
    answers: dict[tuple[str, str], tuple[Answer, str]] = {}
    repeats = []
    reader = AnswerReader(warnings, gold, search_tools, condense)
    found = (reader.answers(entries(part, _SHAPE, warnings)) for part in parts(source))
    for answer, place in chain.from_iterable(found):
        first, where = answers.setdefault((answer.run, answer.topic), (answer, place))
        if first != answer:
            raise InputError(
                f"a duplicate answer: run {answer.run} already answers topic {answer.topic} "
                f"({where})",
                where=place,
                fix="Keep one of the two, or give each its own run_id",
            )
        if first is not answer:
            repeats.append(f"{answer.run} on {answer.topic}")
    reader.warn()
    if repeats:
        warnings.add(
            f"{count(len(repeats), 'duplicate answer')}, the same to the letter, counted once: "
            f"{some(repeats)}."
        )
    if not answers:
        raise InputError("no run was given", fix="Name a file or folder of answers")
    _refuse_split_runs(answers)
    if spaced := [name for key in answers for name in key if " " in name]:
        warnings.add(f"Tools that split scores.tsv at spaces will misread the ids {some(spaced)}.")
    if formulas := [name for key in answers for name in key if name[0] in "=+@"]:
        warnings.add(
            f"A spreadsheet that opens scores.tsv will take {some(formulas)} for formulas."
        )
    return tuple(answers[key][0] for key in sorted(answers))


def _refuse_split_runs(answered: Iterable[tuple[str, str]]) -> None:
    """`Mine` and `mine` with no topic in common are likely one run, which would score as two."""
    topics: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for run, topic in answered:
        topics[unicodedata.normalize("NFKC", run).casefold().rstrip(".")][run].add(topic)
    for spellings in topics.values():
        if len(spellings) > 1 and not set.intersection(*spellings.values()):
            problem = f"the run names {some(map(ascii, spellings))} look like one run, spelt apart"
            raise InputError(problem, field="run_id", fix="Spell them alike, or clearly apart")
