"""All that the service takes and gives. What has no field here cannot leave."""

import io
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from pydantic import ConfigDict, create_model

from nuggetjudge.data.io.files import text_chunks
from nuggetjudge.options.score import ReferenceOptions
from nuggetjudge.records.base import Record
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.judgment import Judgment, Status
from nuggetjudge.records.summary import Policy

log = logging.getLogger("nuggetjudge.service")
"""For the organiser's eyes only."""

Data = list[dict[str, Any]] | dict[str, Any]
"""Never a string or a list of strings, which the library would take for paths."""


if TYPE_CHECKING:
    References = Record
else:
    References = create_model(
        "References",
        __base__=Record,
        **dict.fromkeys(ReferenceOptions.model_fields, (Data | None, None)),
    )


class ScoreRequest(References):
    """Answers and references, as the records of their files. The keys are options of `score`."""

    model_config = ConfigDict(extra="forbid")

    answers: Data
    only: list[str] | None = None
    unjudged: Policy | None = None
    columns: dict[str, str] | None = None


class Score(Record):
    """A row of `scores.tsv`."""

    run: str
    topic: str
    measure: str
    value: float


class ScoreReply(Record):
    scores: list[Score]
    judgments: list[Judgment]
    signature: dict[str, str]
    counts: dict[Status, int]
    complete: bool
    warnings: list[str]


class Outcome(Record):
    """The means of a scoring that a team may see, once they are rounded."""

    scores: dict[str, float | None]
    unranked: str | None = None
    signature: dict[str, str]


class Job(Record):
    id: str
    team: str
    run: str
    submitted: str
    status: Literal["queued", "retrying", "done"]
    warnings: list[str]
    result: Outcome | None


class Entry(Record):
    rank: int | None
    team: str
    run: str
    submitted: str
    scores: dict[str, float | None]
    unranked: str | None
    latest: bool = True
    """False if the team has since sent another run of this name."""


class Waiting(Record):
    """A submission that has no score yet."""

    team: str
    run: str
    submitted: str
    waits_for: str
    latest: bool


class Leaderboard(Record):
    benchmark: str
    closed: bool
    topics: Literal["public", "all"]
    ranked_by: str
    decimals: int
    pending: int
    signature: dict[str, str]
    entries: list[Entry]
    waiting: list[Waiting] = []


class Errors(Record):
    errors: list[str]


class Refusal(Exception):
    """Its messages go to the client as they are."""

    def __init__(self, status: int, *errors: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(*errors)
        self.status, self.errors, self.headers = status, errors, headers


@dataclass(frozen=True)
class Sizes:
    body: int
    answers: int
    items: int

    def check(self, answers: int, items: int = 0) -> None:
        if answers > self.answers:
            raise Refusal(413, f"{answers:,} answers; this server takes {self.answers:,} at once")
        if items > self.items:
            raise Refusal(
                413, f"{items:,} items to judge; this server takes {self.items:,} at once"
            )


def items_in(answer: Answer) -> int:
    """About how many judgments an answer's own content asks for."""
    facts = len(answer.reference.split()) // 10
    return len(answer.sentences or ()) + len(answer.citations) + len(answer.contexts or ()) + facts


def text_of(body: bytes, name: str) -> Iterator[str]:
    """In chunks, decoded as a file would be."""
    try:
        yield from text_chunks(io.BufferedReader(io.BytesIO(body)), name, Warnings())
    except UnicodeError:
        raise InputError("the text's encoding is damaged", where=name, fix="Send UTF-8") from None
