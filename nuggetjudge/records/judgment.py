"""A verdict placed by run, topic and item: the one thing that every measure is made of."""

import hashlib
import json
from functools import lru_cache
from typing import Literal, Self

from pydantic import model_validator

from nuggetjudge.records.base import Record

Status = Literal["judged", "failed", "unavailable"]
STATUSES: tuple[Status, ...] = ("judged", "failed", "unavailable")

Key = tuple[str, str | None, str, str]
"""Judge, run, topic and item."""

RULE = "rule"
"""The rater of a fault of the judged system, such as an uncited sentence."""
INPUT_LABELS = "labels"
"""The rater of a label that came with the input."""

OVER_BUDGET = "over_budget"
QUOTE_NOT_FOUND = "quote_not_found"
WINDOWED = "windowed"
NO_TEMPERATURE = "temperature_dropped"
ALL_UNJUDGED = "all_marked_unjudged"
DANGLING = "dangling_citation"
DEAD_LINK = "dead_link"
EXCERPTED = "excerpted"
NOT_ENGLISH = "not_english"
HELD_OUT = "held_out"
TRAINED_ON = "trained_on"
NOT_OFFICIAL = "by_matching"
NO_SCHEMA = "schema_dropped"
NO_QUOTES = "quotes_dropped"
PANEL_SPLIT = "panel_split"
OUT_OF_STEPS = "out_of_steps"
MULTILINGUAL = "multilingual"
UNMEASURED = "language_not_measured"
CONTRADICTED = "contradicted"
"""The text says otherwise, which is more than not saying it."""

FLAG_MEANINGS = {
    NOT_OFFICIAL: "made by matching words; this is not the official judge, which is an LLM",
    NOT_ENGLISH: "of text that seems not to be English, which alone the local judge is measured on",
    HELD_OUT: "on topics used in fitting, and so made by heads with their topic held out",
    TRAINED_ON: "on topics that the judge was trained on, where it agrees better than elsewhere",
    OVER_BUDGET: "not asked, because the budget ran out",
    QUOTE_NOT_FOUND: "with a quote that is not in the text; the label stands without it",
    WINDOWED: "made in windows, the text being too long for the model at once",
    NO_TEMPERATURE: "made at the model's own temperature, since it rejects the parameter",
    ALL_UNJUDGED: 'in answers whose citations are all "-1", which score 0 as in NIST\'s tables',
    NO_SCHEMA: "made without a reply schema, which the model refuses or cannot follow",
    NO_QUOTES: "made without quotes, since the provider blocks replies that recite a text",
    PANEL_SPLIT: "on which the members of the panel disagree; `label --disputed` offers them first",
    OUT_OF_STEPS: "that the agent judge had to give when its steps ran out",
    MULTILINGUAL: "made by the multilingual model, since the claim or the text is not in English",
    UNMEASURED: "in a language in which the local judge was never compared with people",
    DEAD_LINK: "scoring 0 for citing a page that does not exist",
    EXCERPTED: "made on the parts of a long page that best match the sentence",
    DANGLING: "scoring 0 for a citation that points outside the answer's own references",
}
"""Each follows a count of judgments."""


class JudgeStep(Record):
    """One use of a tool by a judge that is an agent."""

    tool: str
    input: str
    output: str = ""


class Vote(Record):
    """What one member of a panel said."""

    rater: str
    label: str
    reason: str | None = None


class Judgment(Record):
    """One line of `judgments.jsonl`."""

    run: str | None
    topic: str
    judge: str
    item: str
    status: Status = "judged"
    label: str | None = None
    value: float | None = None
    """The label's credit. None unless judged."""
    weight: float = 1.0
    rater: str = INPUT_LABELS
    content_hash: str | None = None
    claim: str | None = None
    """The nugget or sentence that was judged."""
    position: int | None = None
    """A citation's place among those of its sentence, from 0."""
    source: str | None = None
    """Where a cited passage's text came from: `passages`, `fetched` or `run`."""
    axis: str | None = None
    mandatory: bool | None = None
    probabilities: dict[str, float] | None = None
    evidence: str | None = None
    reason: str | None = None
    unsupported: tuple[str, ...] = ()
    """The pieces of the claim, to the letter, that the text lacks or contradicts."""
    steps: tuple[JudgeStep, ...] = ()
    votes: tuple[Vote, ...] = ()
    repeat: int | None = None
    other_run: str | None = None
    """The run that `run` was compared with. The label is from the side of `run`."""
    order: str | None = None
    """Which was shown first, or on the left: `run_first` or `other_first`."""
    flags: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _value_only_when_judged(self) -> Self:
        if (self.value is not None) != (self.status == "judged"):
            raise ValueError("a judgment has a value if its status is 'judged', and only then")
        return self

    @property
    def key(self) -> Key:
        return self.judge, self.run, self.topic, self.item

    def labelled(self, label: str, value: float, rater: str, **more: object) -> "Judgment":
        update = {"status": "judged", "label": label, "value": value, "rater": rater}
        return self.model_copy(update=update | more)

    def unjudged(self, status: Status, reason: str, **more: object) -> "Judgment":
        update = {"status": status, "label": None, "value": None, "reason": reason}
        return self.model_copy(update=update | more)


def content_hash(claim: str, text: str) -> str:
    """Identifies the texts judged. Spacing does not count, so labels survive reformatting."""
    return hashlib.sha256(b"[%s, %s]" % (_as_json(claim), _as_json(text))).hexdigest()[:16]


@lru_cache(maxsize=8)  # A long answer is hashed with each of its nuggets.
def _as_json(text: str) -> bytes:
    return json.dumps(" ".join(text.split())).encode()
