"""Runs: TREC's formats, nuggetizer's assignments, NIST's support files and plain tables."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from nuggetjudge.data.citations import listed_sources, own_passages, parse_sentences
from nuggetjudge.data.fields import (
    ANY_TOPIC,
    QUERY,
    RUN,
    TOPIC,
    Names,
    Row,
    Shape,
    matching_keys,
    plain,
    unpacked,
)
from nuggetjudge.data.files import files_in, read_text
from nuggetjudge.data.gold import QuestionJoin
from nuggetjudge.data.nuggets import NUGGETS, parse_assignments, parse_nuggets
from nuggetjudge.data.providers import Response, body_in, read_response
from nuggetjudge.data.rows import Source, parts, read_rows
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.inputs import Answer, Citation
from nuggetjudge.text.final_answer import stated_confidence

_SENTENCE_LISTS: Names = ("answer", "responses", "sentences")
_RIVALS: Names = (
    "response",
    "prediction",
    "generated_answer",
    "model_answer",
    "agent_answer",
    "predicted_answer",
    "final_answer",
    "model_response",
    "model_output",
    "pred",
    "output",
)
ANSWER: Names = (*_SENTENCE_LISTS, "answer_text", *_RIVALS, "report", "article", "text")
SHAPE = Shape("answers", ((*ANY_TOPIC, *QUERY), ANSWER), pairs=("topic_id", "answer"))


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
    naming: dict[str, bool] = {}
    for row, default_run in _rows_with_default_run(source, warnings):
        answer = condense(parse_answer(row, default_run, warnings, gold))
        if row.key(RUN):
            named = bool(row.text(RUN))
            if naming.setdefault(default_run, named) != named:
                problem = "some rows name their run and others do not"
                raise row.error(row.require(RUN), problem, "Fill it in on every row")
        first, where = answers.setdefault((answer.run, answer.topic), (answer, row.where))
        if first != answer:
            raise InputError(
                f"a duplicate answer: run {answer.run} already answers topic {answer.topic} "
                f"({where})",
                where=row.where,
                fix="Keep one of the two, or give each its own run_id",
            )
        if first is not answer:
            repeats.append(f"{answer.run} on {answer.topic}")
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


def parse_answer(
    row: Row, default_run: str, warnings: Warnings, gold: QuestionJoin | None = None
) -> Answer:
    row = row.with_nested("metadata", (*RUN, *TOPIC, "narrative"))
    run = _run(row, default_run)
    if gold and not row.text(ANY_TOPIC) and row.key(QUERY):
        topic, query = gold.topic(row, run), row.text(QUERY)
    else:
        topic, query = row.topic_and_query()
    if body := _body(row):
        return _from_response(
            Answer(run=run, topic=topic, query=query), read_response(body), warnings
        )
    lists = matching_keys(tuple(row.values), _SENTENCE_LISTS)
    key = next(
        (k for k in lists if _is_sentence_list(row.values[k]) and row.entries((k,))), None
    ) or row.require(ANSWER)
    if rivals := [rival for rival in matching_keys(tuple(row.values), _RIVALS) if rival != key]:
        # Beside a prediction, `answer` is as a rule the gold, and would score perfectly against it.
        key, other = (rivals[0], key) if gold and plain(key) == "answer" else (key, rivals[0])
        warnings.add(f"The answers have both '{key}' and '{other}'; '{key}' is what is scored.")
    sentences = parse_sentences(row, key) if _is_sentence_list(row.values[key]) else None
    text = row.text((key,)) if sentences is None else " ".join(s.text for s in sentences).strip()
    if gold and sentences and all(isinstance(entry, str) for entry in row.entries((key,))):
        text = "\n".join(
            sentence.text for sentence in sentences
        ).strip()  # It may be a list of answers.
    nuggets = row.children(NUGGETS, text_as="text")
    return Answer(
        run=run,
        topic=topic,
        query=query,
        text=text,
        sentences=sentences,
        sources=listed_sources(row) if sentences is None else (),
        passages=own_passages(row),
        confidence=_confidence(row) if gold else None,
        nuggets=parse_nuggets(nuggets),
        nugget_labels=parse_assignments(nuggets),
    )


def _body(row: Row) -> Row | None:
    """The provider's response that a row is or holds."""
    keys = matching_keys(tuple(row.values), ANSWER)
    held = (body_in(row.values[key], row, key) for key in keys)
    return body_in(row.values, row) or next(filter(None, held), None)


def _from_response(answer: Answer, response: Response, warnings: Warnings) -> Answer:
    if response.cut_off:
        warnings.add(
            f"The response of {answer.run} to {answer.topic} stops before its end, and is scored "
            "as it stands."
        )
    lead = len(response.text) - len(response.text.lstrip())
    return answer.model_copy(
        update={
            "text": response.text.strip(),
            "sources": tuple(response.listed),
            "anchors": tuple(
                (max(start - lead, 0), max(end - lead, 0), docid)
                for start, end, docid in response.anchors
            ),
            "unplaced": tuple(Citation(docid=d) for d in dict.fromkeys(response.unplaced)),
            "titles": response.titles,
            "passages": response.passages,
        }
    )


def _confidence(row: Row) -> float | None:
    text = row.text(("confidence",))
    if text and (value := stated_confidence(f"confidence: {text}")) is None:
        raise row.error("confidence", f"expected a number, found '{text[:40]}'", "Write 0.8 or 80%")
    return value if text else None


def _run(row: Row, default: str) -> str:
    """A run's name is kept as written: `1.0` is a version, not a number."""
    name = row.text(RUN) or default
    row.as_id(name, row.key(RUN) or RUN[0])
    return name


def _is_sentence_list(value: object) -> bool:
    entries = unpacked(value)
    if not isinstance(entries, list):
        return False
    # In a table's cell, only a list of sentence objects is more than the text that it spells.
    return not isinstance(value, str) or all(
        isinstance(entry, Mapping) and "text" in entry for entry in entries
    )


def _rows_with_default_run(source: Source, warnings: Warnings) -> Iterator[tuple[Row, str]]:
    for part in parts(source):
        if not isinstance(part, Path):
            yield from ((row, "run") for row in _with_topics(read_rows(part, SHAPE, warnings)))
        elif part.is_dir():
            files = {path: list(_file_rows(path, warnings, True)) for path in files_in(part)}
            one_run = all(len(rows) == 1 for rows in files.values())
            for path, rows in files.items():
                yield from ((row, part.resolve().name if one_run else _stem(path)) for row in rows)
        else:
            yield from ((row, _stem(part)) for row in _file_rows(part, warnings, False))


def _file_rows(path: Path, warnings: Warnings, in_folder: bool) -> Iterator[Row]:
    suffix = path.suffix.casefold()
    if suffix in (".md", ".markdown") or (in_folder and suffix == ".txt"):
        text = read_text(path, warnings)
        if not text.lstrip().startswith('{"'):
            return iter([Row({"topic_id": path.stem, "answer": text}, str(path))])
    return _with_topics(read_rows(path, SHAPE, warnings), _stem(path))


def _with_topics(rows: Iterable[Row], stem: str = "") -> Iterator[Row]:
    """A response's own id names no topic. Its topic is its file's stem, or else its place."""
    rows = list(rows)
    for place, row in enumerate(rows):
        if row.key(TOPIC) or not (body := body_in(row.values, row)):
            yield row
            continue
        topic = row.get(("custom_id",))
        if topic is None and body.values is not row.values and row.key((*ANY_TOPIC, *QUERY)):
            yield row
            continue
        topic = topic or (stem if stem and len(rows) == 1 else place)
        yield Row({**row.values, "topic_id": topic}, row.where)


def _stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem
