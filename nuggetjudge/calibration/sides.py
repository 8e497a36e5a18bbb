"""One side of a calibration: a rater's judgments, or only its scores."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from nuggetjudge.data import output
from nuggetjudge.data.labels import GivenLabel, LabelFiles
from nuggetjudge.data.references.qrels import RELEVANCE
from nuggetjudge.judges import JUDGES
from nuggetjudge.judges.base import Case
from nuggetjudge.judges.pairwise import are_both_orders, over_both_orders
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import Judgment, Key
from nuggetjudge.scoring.plan import Assignment

_SPELLINGS = {
    "full": ("fs", "support", "supported", "full_support", "yes"),
    "partial": ("ps", "partial_support", "partially_supported"),
    "none": ("0", "ns", "not_support", "not_supported", "no_support", "no"),
}
_UNLABELLED = ("-1", "failed", "fail")


@dataclass
class Side:
    name: str
    judgments: dict[Key, Judgment] = field(default_factory=dict)
    scores: list[output.ScoreRow] = field(default_factory=list)
    cases: dict[Key, Case] = field(default_factory=dict)
    """The texts behind the judgments, where they are known."""
    votes: dict[Key, dict[str, Judgment]] = field(default_factory=dict)
    """By rater, the labels of each item that was labelled on the page."""

    @property
    def runs(self) -> set[str]:
        named = (run for j in self.judgments.values() for run in (j.run, j.other_run) if run)
        return {*named, *(row.run for row in self.scores)}

    def add(self, judgments: Iterable[Judgment]) -> "Side":
        for judgment in judgments:
            if judgment.repeat:
                continue
            first = self.judgments.setdefault(judgment.key, judgment)
            if are_both_orders(first, judgment):
                self.judgments[judgment.key] = over_both_orders(first, judgment)
            elif first.label is None:
                self.judgments[judgment.key] = judgment
            elif judgment.label not in (None, first.label):
                place = ", ".join(filter(None, judgment.key))
                problem = (
                    f"one item has the labels '{first.label}' and '{judgment.label}' ({place})"
                )
                raise InputError(problem, where=self.name, fix="Give one rater's labels at a time")
        return self


def cases_of(inputs: Inputs, judgments: Iterable[Judgment]) -> dict[Key, Case]:
    topics: dict[str, set[str]] = {}
    for judgment in judgments:
        topics.setdefault(judgment.judge, set()).add(judgment.topic)
    return {
        case.judgment.key: case
        for judge in (kind() for name, kind in JUDGES.items() if name in topics)
        for answer in Assignment(judge, tuple(topics[judge.name])).answers(inputs)
        for case in judge.cases(answer, inputs)
    }


def labelled_judgments(inputs: Inputs) -> list[Judgment]:
    """The labels inside answers, and the zeros for what runs skipped."""
    topics = tuple(sorted({answer.topic for answer in inputs.answers}))
    return [
        judgment
        for judge in (kind() for kind in JUDGES.values())
        if judge.has_labels(inputs)
        for answer in Assignment(judge, topics).answers(inputs)
        for judgment in judge.from_labels(answer, inputs)
    ]


def side_without_loose_labels(name: str, files: LabelFiles, warnings: Warnings) -> Side:
    side = Side(name, scores=files.scores)
    for folder in files.folders:
        judgments = output.read_judgments(folder / output.JUDGMENTS, warnings)
        side.add(judgments)
        if (folder / output.INPUTS).is_file():
            side.cases |= cases_of(output.read_json(folder / output.INPUTS, Inputs), judgments)
    if inputs := files.labelled_answers:
        if not (judgments := labelled_judgments(inputs)):
            fix = "Score them first, and give the output folder"
            raise InputError("these are answers without labels", where=name, fix=fix)
        side.add(judgments)
        side.cases |= cases_of(inputs, judgments)
    return side


def add_loose_labels(side: Side, labels: list[GivenLabel], other: Side) -> None:
    """Rows of a table or of qrels. What they leave out is taken from the other side."""
    judges = {key[1:]: key[0] for key in other.judgments}
    credits = {(j.judge, j.label): j.value for j in other.judgments.values() if j.label}
    only_run = next(iter(other.runs)) if len(other.runs) == 1 else None
    numbers = _numeric_scale(labels)
    for given in labels:
        run = given.run or (None if given.judge == RELEVANCE else only_run)
        judge = (
            given.judge or judges.get((run, given.topic, given.item)) or _likely_judge(given, run)
        )
        if (
            _has_named_labels(judge)
            and given.label in ("0.5", "1", "2")
            and (judge, given.label) not in credits
            and given.value is None
        ):
            if not numbers:
                fix = "Write the labels as full, partial or none"
                raise given.row.error("label", "1 may mean full, or partial as NIST uses it", fix)
            given = replace(given, label=numbers.get(given.label, given.label))
        known = {label: value for (name, label), value in credits.items() if name == judge}
        side.add([_as_judgment(replace(given, run=run), judge, known)])


def _has_named_labels(judge: str) -> bool:
    """Relevance grades are numbers, on whichever scale the qrels have."""
    return judge in JUDGES and judge != RELEVANCE


def _numeric_scale(labels: list[GivenLabel]) -> dict[str, str]:
    """What 1 means shows only from the other numbers in use."""
    used = {given.label for given in labels}
    if "2" in used:
        return {"2": "full", "1": "partial"}
    return {"1": "full", "0.5": "partial"} if "0.5" in used else {}


def _likely_judge(given: GivenLabel, run: str | None) -> str:
    if run is None:
        return RELEVANCE
    sentence, colon, _ = given.item.partition(":")
    return "support" if colon and sentence.removeprefix("s").isdecimal() else "nuggets"


def _as_judgment(given: GivenLabel, judge: str, known: Mapping[str, float | None]) -> Judgment:
    label, value = given.label, given.value
    if label is not None and value is None:
        label, value = _credit(given, judge, known)
    elif label is not None:
        with suppress(InputError):  # With its credit beside it, a label may have any name.
            label = _credit(given, judge, known)[0]
    row = given.row
    kept = (
        "weight",
        "rater",
        "claim",
        "position",
        "axis",
        "mandatory",
        "evidence",
        "reason",
        "repeat",
        "other_run",
        "order",
    )
    fields = {name: row.get((name,)) for name in kept if row.get((name,)) not in (None, "")}
    fields |= {
        "flags": row.entries(("flags",)),
        "probabilities": row.get(("probabilities",)) or None,
    }
    unjudged = "failed" if row.text(("status",)) == "failed" else "unavailable"
    fields |= {name: getattr(given, name) for name in ("run", "topic", "item", "content_hash")}
    fields |= {"status": unjudged} if label is None else {"label": label, "value": value}
    try:
        return Judgment.model_validate(fields | {"judge": judge})
    except ValidationError as error:
        raise InputError.from_validation(error, row.where) from None


def _credit(
    given: GivenLabel, judge: str, known: Mapping[str, float | None]
) -> tuple[str | None, float | None]:
    spelling = "_".join((given.label or "").casefold().replace("-", " ").split())
    credits = {**(JUDGES[judge]().rubric.credits if _has_named_labels(judge) else {}), **known}
    for name, credit in credits.items():
        if name.casefold() in (spelling, (given.label or "").casefold()):
            return name, credit
    if _has_named_labels(judge):
        if given.label in _UNLABELLED:
            return None, None
        for name, spellings in _SPELLINGS.items():
            if spelling in spellings:
                return name, credits[name]
    elif (given.label or "").removeprefix("-").isdecimal():
        return given.label, float(given.label or 0)
    fix = f"Use one of: {', '.join(credits) or 'whole numbers'}"
    raise given.row.error("label", f"unknown label '{(given.label or '')[:40]}'", fix)


def join_run_names(side: Side, other: Side, warnings: Warnings) -> None:
    """NIST's support files name a run `group.run`, and all else names it `run`."""
    theirs, ours = other.runs, side.runs
    short = {run: run.partition(".")[2] for run in ours - theirs}
    names = list(short.values())
    renamed = {
        run: name for run, name in short.items() if name in theirs - ours and names.count(name) == 1
    }
    if not renamed:
        return
    warnings.add(f"{count(len(renamed), 'run')} joined without the group's name: {some(renamed)}.")
    moved = [
        j.model_copy(update={"run": renamed.get(j.run or "", j.run)})
        for j in side.judgments.values()
    ]
    keys = dict(zip(side.judgments, (judgment.key for judgment in moved), strict=True))
    side.judgments = {judgment.key: judgment for judgment in moved}
    side.cases = {keys[key]: case for key, case in side.cases.items() if key in keys}
    side.scores = [row._replace(run=renamed.get(row.run, row.run)) for row in side.scores]
