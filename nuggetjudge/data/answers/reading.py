"""Read runs: answers, other tools' files, providers' responses and agents' logs."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from nuggetjudge.data.answers.entries import Entry, entries
from nuggetjudge.data.answers.field_names import (
    ANSWER,
    CONVERSATION,
    checked_columns,
    column_names,
)
from nuggetjudge.data.answers.logged import AnswerReader
from nuggetjudge.data.answers.logs import LOG
from nuggetjudge.data.answers.logs.messages import messages_in
from nuggetjudge.data.answers.notes import Notes
from nuggetjudge.data.answers.row import Reading, parse_answer
from nuggetjudge.data.answers.topic_names import TopicNames
from nuggetjudge.data.io.fields import Row, Shape, as_plain, describe
from nuggetjudge.data.io.rows import Source, parts
from nuggetjudge.data.references.gold import QuestionJoin
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.spool import Spool

__all__ = ["ANSWER", "answer_shape", "one_answer", "parse_answer", "read_answers"]


def answer_shape(columns: Mapping[str, str]) -> Shape:
    """A table's header names something that identifies the answer, and the answer or its log."""
    others = [column for field, column in columns.items() if column and field != "answer"]
    ids = (*column_names("topic_id"), *column_names("query"), *others, *CONVERSATION, "scenario")
    answer = (
        [columns["answer"].partition(".")[0], columns["answer"]] if columns.get("answer") else []
    )
    return Shape(
        "answers",
        (ids, (*column_names("answer"), *answer, *LOG, "content", "message", "user_input")),
        pairs=("topic_id", "answer"),
        instead_of_id=(*column_names("contexts"), *column_names("reference"), *answer),
        fix="Name the columns so, or say which is which: --columns query=COLUMN,answer=COLUMN",
    )


def read_answers(
    source: Source,
    warnings: Warnings,
    gold: QuestionJoin | None = None,
    search_tools: Sequence[str] = (),
    condense: Callable[[Answer], Answer] = lambda answer: answer,
    *,
    columns: Mapping[str, str] | None = None,
    known: Mapping[str, str] | None = None,
    log_contexts: bool = False,
) -> Sequence[Answer]:
    """By run and topic. Many are kept in a temporary file.

    `condense` gets each log's answer as it is read, since all logs may not fit in memory. `known`
    has the topics of the references with their questions, for answers without an id.
    """
    notes, columns = Notes(warnings), checked_columns(columns)
    topics = TopicNames(notes, gold, known or {})
    reader = AnswerReader(Reading(notes, topics, columns, search_tools, log_contexts), condense)
    answers: Spool[Answer] = Spool()
    places: dict[tuple[str, str], tuple[int, str]] = {}
    asked: dict[str, set[int]] = defaultdict(set)
    repeats, speaking = [], set()
    for part in parts(source):
        found = entries(part, answer_shape(columns), warnings)
        for answer, place in reader.answers(found, spooled=isinstance(part, Path)):
            index, first = places.setdefault((answer.run, answer.topic), (len(answers), place))
            if index == len(answers):
                answers.append(answer)
                speaking.update([answer.run] if answer.text or answer.trajectory else [])
                asked[answer.run].update([hash(answer.query)] if answer.query else [])
            elif answers[index] == answer.model_copy(update={"columns": answers[index].columns}):
                repeats.append(f"{answer.run} on {answer.topic}")
            else:
                raise InputError(
                    f"a duplicate answer: run {answer.run} already answers topic {answer.topic} "
                    f"({first})",
                    where=place,
                    fix="Keep one of the two, or give each its own run_id",
                )
    reader.warn()
    notes.report()
    if repeats:
        warnings.add(
            f"{count(len(repeats), 'duplicate answer')}, the same to the letter, counted once: "
            f"{some(repeats)}."
        )
    if not answers:
        raise InputError("no run was given", fix="Name a file or folder of answers")
    if silent := asked.keys() - speaking:
        warnings.add(
            f"Every answer of {some(silent)} is empty, and scores 0. If the answers are in another "
            "column, name it with --columns answer=COLUMN."
        )
    _check_names(places, asked, warnings)
    answers.sort(key=lambda answer: (answer.run, answer.topic))
    return answers.settled()


def one_answer(
    given: Any,
    warnings: Warnings,
    *,
    columns: Mapping[str, str] | None = None,
    search_tools: Sequence[str] = (),
    known: Mapping[str, str] | None = None,
    gold: QuestionJoin | None = None,
    log_contexts: bool = False,
    **fields: Any,
) -> Answer:
    """One answer from memory: a text, a row, a log, a list of messages or a provider's response.

    A text is never taken for a path. `fields`, such as `query`, `contexts` and `reference`, add to
    the row or override it. Without an id or a question the topic is "0". Running text still needs
    `with_sentences`.
    """
    given = as_plain(given)
    if isinstance(given, str):
        given = {"answer": given}
    elif isinstance(given, list | tuple):
        given = {"messages" if messages_in(given) else "answer": given}
    if not isinstance(given, Mapping):
        raise InputError(f"expected a text, a dict or messages, found {describe(given)}")
    fields = {name: value for name, value in fields.items() if value is not None}
    notes = Notes(warnings)
    columns = checked_columns(columns) | checked_columns({name: name for name in fields})
    reading = Reading(notes, TopicNames(notes, gold, known or {}), columns, search_tools)
    reading.log_contexts, reading.needs_topic = log_contexts, False
    reader = AnswerReader(reading, lambda answer: answer)
    ((answer, _),) = reader.answers([Entry(Row({**given, **fields}, "the answer"), "run")])
    reader.warn()
    notes.report(with_fields=False)
    return answer


def _check_names(
    answered: Iterable[tuple[str, str]], asked: Mapping[str, set[int]], warnings: Warnings
) -> None:
    topics: dict[str, set[str]] = defaultdict(set)
    for run, topic in answered:
        topics[run].add(topic)
    spellings: dict[str, list[str]] = defaultdict(list)
    for run in topics:
        spellings[unicodedata.normalize("NFKC", run).casefold().rstrip(".")].append(run)
    for runs in spellings.values():
        # `Mine` and `mine` with no topic in common are likely one run, which would score as two.
        if len(runs) > 1 and not set.intersection(*(topics[run] for run in runs)):
            problem = f"the run names {some(map(ascii, runs))} look like one run, spelt apart"
            raise InputError(problem, field="run_id", fix="Spell them alike, or clearly apart")
    every = set().union(*topics.values())
    apart = len(topics) > 1 and len(every) == sum(map(len, topics.values()))
    if apart and set.intersection(*(asked[run] for run in topics)):
        warnings.add(
            "The runs share questions but no id, so each scores 0 on the others' topics. To join "
            "them by question, add --columns topic_id=COLUMN with the column of the questions."
        )
    questions = set().union(*asked.values())
    ids = [*topics, *(topic for topic in every if hash(topic) not in questions)]
    if spaced := [name for name in ids if 0 < name.count(" ") < 3 and " #" not in name]:
        warnings.add(f"Tools that split scores.tsv at spaces will misread the ids {some(spaced)}.")
    if formulas := [name for name in (*topics, *every) if name[0] in "=+@"]:
        warnings.add(
            f"A spreadsheet that opens scores.tsv will take {some(formulas)} for formulas."
        )
