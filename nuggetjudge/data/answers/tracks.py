"""Check a run against the submission rules of its TREC track."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from nuggetjudge.data.answers.reading import answer_shape, parse_answer
from nuggetjudge.data.io.fields import Row
from nuggetjudge.data.io.rows import Source, read_rows
from nuggetjudge.data.references.topics import Topic
from nuggetjudge.records.base import Record
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.inputs import Answer

Severity = Literal["error", "warning"]


class Finding(Record):
    severity: Severity
    message: str


class Validation(Record):
    track: str
    answers: int
    findings: tuple[Finding, ...]

    @property
    def valid(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)


@dataclass(frozen=True)
class Track:
    sentences: str
    required: tuple[str, ...]
    citations: tuple[type, ...]
    """What a citation may be: a position (int), an id (str), or a key of a confidence map."""
    recommended: tuple[str, ...] = ()
    words: int | None = None
    references: int | None = None
    per_sentence: tuple[int, Severity] | None = None
    run_id: str = r"\S+"
    run_id_rule: str = "no spaces"


_TAGS = ("metadata.team_id", "metadata.run_id")
_NARRATIVE = (*_TAGS, "metadata.narrative_id", "metadata.narrative", "answer")
_REPORT = (*_TAGS, "metadata.topic_id", "responses")
TRACKS = {
    "rag24": Track(
        "answer",
        ("run_id", "topic_id", "topic", "references", "response_length", "answer"),
        (int,),
        words=400,
        references=20,
    ),
    "rag25": Track("answer", (*_NARRATIVE, "metadata.type"), (int, str), words=400, references=100),
    "rag26": Track(
        "answer",
        (*_NARRATIVE, "metadata.run_desc", "references"),
        (int, str),
        words=1024,
        per_sentence=(3, "error"),
        run_id=r"(?!\.)[A-Za-z0-9_.-]{1,20}",
        run_id_rule="at most 20 letters, digits, '-', '_' or '.', and no dot first",
    ),
    "ragtime25": Track(
        "responses",
        (*_REPORT, "references"),
        (str, dict),
        recommended=("metadata.task",),
        per_sentence=(3, "error"),
        run_id=r"\S{1,25}",
        run_id_rule="at most 25 characters, and no spaces",
    ),
    "ragtime26": Track(
        "responses",
        _REPORT,
        (str, dict),
        recommended=("metadata.run_desc",),
        per_sentence=(3, "error"),
        run_id=r"\S{1,20}",
        run_id_rule="at most 20 characters, and no spaces",
    ),
    "dragun25": Track(
        "responses",
        (*_REPORT, "metadata.type", "metadata.use_starter_kit"),
        (str,),
        words=250,
        per_sentence=(3, "warning"),
    ),
}
_Problem = tuple[Severity, str, str]


def validate_run(
    source: Source, name: str | None, topics: Mapping[str, Topic] | None, warnings: Warnings
) -> Validation:
    rows = list(read_rows(source, answer_shape({}), warnings))
    name = name or _detect(rows[0])
    if name not in TRACKS:
        raise InputError(f"unknown track '{name}'", fix=f"Choose from {', '.join(TRACKS)}")
    findings: list[tuple[Severity, object]] = []
    seen: dict[str, str] = {}
    runs: set[str] = set()
    for row in rows:
        problems = list(_structure(row, TRACKS[name]))
        try:
            answer = parse_answer(row, "run", warnings)
        except InputError as error:
            if not any(severity == "error" for severity, _, _ in problems):
                findings.append(("error", error))
        else:
            problems += _content(row, answer, name, topics)
            if answer.topic in seen:
                first = seen[answer.topic]
                problems.append(("error", "", f"duplicate topic {answer.topic} (also {first})"))
            if runs and answer.run not in runs:
                problems.append(("error", "run_id", f"a second run in one file: {answer.run}"))
            seen.setdefault(answer.topic, row.where)
            runs.add(answer.run)
        findings += [(severity, row.error(field, text)) for severity, field, text in problems]
    if absent := set(topics or ()) - set(seen):
        findings.append(("warning", f"no answer for {count(len(absent), 'topic')}: {some(absent)}"))
    return Validation(
        track=name,
        answers=len(rows),
        findings=tuple(Finding(severity=s, message=str(message)) for s, message in findings),
    )


def _at(row: Row, path: str) -> Any:
    """A field by its exact name: the organisers' checkers know no synonyms."""
    value: Any = row.values
    for name in path.split("."):
        value = value.get(name) if isinstance(value, Mapping) else None
    return value


def _detect(row: Row) -> str:
    described = _at(row, "metadata.run_desc") is not None
    if "responses" in row.values:
        news = str(_at(row, "metadata.topic_id")).startswith("msmarco")
        if news or _at(row, "metadata.use_starter_kit") is not None:
            return "dragun25"
        # Other tracks, such as BioGen, have `responses` too, and none of RAGTIME's further fields.
        if described or "references" in row.values or _at(row, "metadata.task") is not None:
            return "ragtime26" if described else "ragtime25"
    elif isinstance(row.values.get("metadata"), Mapping) and isinstance(
        row.values.get("answer"), list | None
    ):
        numbered = str(_at(row, "metadata.narrative_id")).startswith("rag2026")
        return "rag26" if numbered or (described and not _at(row, "metadata.type")) else "rag25"
    elif isinstance(row.values.get("answer"), list):
        return "rag24"
    fix = f"Name it with --track ({', '.join(TRACKS)}). `score` needs no validation"
    raise InputError("this is a run of no known track", where=row.where, fix=fix)


def _structure(row: Row, track: Track) -> Iterator[_Problem]:
    for field in track.required:
        if _at(row, field) in (None, ""):
            yield "error", field, "missing, and the track requires it"
    for field in track.recommended:
        if _at(row, field) is None:
            yield "warning", field, "missing, and the track recommends it"
    references = _at(row, "references")
    if isinstance(references, list) and len(references) > (track.references or len(references)):
        yield "error", "references", f"{len(references)} references; at most {track.references}"
    if isinstance(references, list) and not all(isinstance(entry, str) for entry in references):
        yield "error", "references", "each must be a document id, as a string"
    sentences = _at(row, track.sentences) or []
    if not isinstance(sentences, list):
        yield "error", track.sentences, "must be a list of objects with text and citations"
        return
    for index, sentence in enumerate(sentences):
        yield from _sentence(sentence, f"{track.sentences}[{index}]", track)


def _sentence(sentence: object, field: str, track: Track) -> Iterator[_Problem]:
    if not isinstance(sentence, dict) or not isinstance(sentence.get("text"), str):
        yield "error", field, "must be an object with text and citations"
        return
    cited = sentence.get("citations")
    field += ".citations"
    if not isinstance(cited, (list, dict) if dict in track.citations else list):
        yield "error", field, "must be a list, which may be empty"
    elif any(type(entry) not in track.citations or isinstance(entry, dict) for entry in cited):
        forms = [n for kind, n in ((int, "positions"), (str, "ids")) if kind in track.citations]
        yield "error", field, f"this track cites by {' or '.join(forms)}"
    elif track.per_sentence and len(cited) > track.per_sentence[0]:
        limit, severity = track.per_sentence
        yield severity, field, f"{len(cited)} citations; the track judges at most {limit}"


def _content(
    row: Row, answer: Answer, name: str, topics: Mapping[str, Topic] | None
) -> Iterator[_Problem]:
    track = TRACKS[name]
    if not re.fullmatch(track.run_id, answer.run):
        yield "error", "run_id", f"it must have {track.run_id_rule}"
    if not answer.text:
        yield "warning", track.sentences, "the answer is empty"
    words = len(answer.text.split())
    if track.words and words > track.words:
        yield "error", track.sentences, f"{words:,} words; at most {track.words:,}"
    if name == "rag24" and _at(row, "response_length") not in (None, words):
        yield "warning", "response_length", f"the answer has {words} words"
    kinds = (None, "automatic", "manual")
    if "metadata.type" in track.required and _at(row, "metadata.type") not in kinds:
        yield "error", "metadata.type", "must be 'automatic' or 'manual'"
    for index, sentence in enumerate(answer.sentences or ()):
        field = f"{track.sentences}[{index}]"
        if not sentence.text:
            yield "error" if name == "rag26" else "warning", f"{field}.text", "it is empty"
        outside = [citation.docid for citation in sentence.citations if citation.dangling]
        if outside and name not in ("ragtime26", "dragun25"):
            yield "error", f"{field}.citations", f"not among the references: {some(outside)}"
    if name == "ragtime25":
        listed = {str(entry) for entry in row.entries(("references",))}
        cited = {citation.docid for citation in answer.citations}
        if listed - cited:
            yield "error", "references", f"never cited: {some(listed - cited)}"
        if cited and not listed:
            yield "error", "references", "must list the cited documents"
    if topics is not None:
        yield from _against_topic(answer, name, topics.get(answer.topic))


def _against_topic(answer: Answer, name: str, topic: Topic | None) -> Iterator[_Problem]:
    if topic is None:
        yield "error", "", f"topic {answer.topic} is not in the topics file"
        return
    if name == "rag26" and answer.query != topic.query:
        yield "error", "metadata.narrative", "must be an exact copy of the topic's text"
    length = sum(len(unicodedata.normalize("NFKC", s.text)) for s in answer.sentences or ())
    if name.startswith("ragtime") and topic.limit and length > topic.limit:
        severity: Severity = "warning" if name == "ragtime26" else "error"
        yield severity, "responses", f"{length:,} characters; the request allows {topic.limit:,}"
