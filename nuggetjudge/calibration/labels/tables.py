"""Turn the rows of a table or of qrels into judgments."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from pydantic import ValidationError

from nuggetjudge.calibration.labels.label_set import LabelSet
from nuggetjudge.data.labels import LabelRow
from nuggetjudge.judges.items import likely_judge
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.judgment import Judgment

_SPELLINGS = {
    1.0: ("full", "fs", "support", "supported", "full_support", "yes", "true", "correct"),
    0.5: ("partial", "ps", "partial_support", "partially_supported"),
    0.0: (
        *("none", "0", "ns", "not_support", "not_supported", "no_support", "unsupported"),
        *("no", "false", "incorrect"),
    ),
}
"""Other names for the label that has this credit, whatever the rubric calls it."""
_UNLABELLED = ("-1", "failed", "fail")
_COPIED_FIELDS = (
    *("weight", "rater", "claim", "position", "axis", "mandatory", "evidence", "reason"),
    *("repeat", "other_run", "order"),
)
Credits = Mapping[str, float]


def add_rows(
    labels: LabelSet, rows: Sequence[LabelRow], other: LabelSet, only: Collection[str] = ()
) -> None:
    """What a row leaves out, such as its judge, run or credit, is taken from `other`."""
    judges_of = defaultdict(list)
    seen: dict[str, dict[str, float]] = defaultdict(dict)
    for key, judgment in other.judgments.items():
        judges_of[key[1:]].append(judgment.judge)
        if judgment.label and judgment.value is not None:
            seen[judgment.judge][judgment.label] = judgment.value
    runless = {key[0] for key in other.judgments if key[1] is None}
    only_run = next(iter(other.runs)) if len(other.runs) == 1 else None
    numbers = _numeric_scale(rows)
    # Such a judge has another's items, and a label that names no judge is meant for that other.
    preferred = [name for name, judge in labels.judges.items() if not judge.display.explains]
    for row in rows:
        run = row.run or (None if row.from_qrels or row.judge in runless else only_run)
        candidates = judges_of[run, row.topic, row.item]
        name = row.judge or _judge(row, run, candidates, only or preferred)
        judge = labels.judges.get(name)
        # Relevance grades belong to no run, and are on whichever scale the qrels have.
        graded = judge is None or (run is None and all(map(str.isdecimal, judge.rubric.credits)))
        credits = {**(judge.rubric.credits if judge and not graded else {}), **seen[name]}
        ambiguous = row.label in ("0.5", "1", "2") and row.label not in credits
        if ambiguous and not graded and row.value is None:
            scale = numbers or ({} if len({*credits.values()}) > 2 else {"1": "full"})
            if not scale:
                fix = f"Write the labels as {', '.join(credits)}"
                raise row.row.error("label", "1 may mean full, or partial as NIST uses it", fix)
            row = replace(row, label=scale.get(row.label or "", row.label))
        labels.add([_judgment(replace(row, run=run), name, credits, graded)])


def _judge(row: LabelRow, run: str | None, candidates: Sequence[str], only: Collection[str]) -> str:
    candidates = [name for name in candidates if name in only] or candidates
    if len(candidates) > 1:
        problem = f"the judges {' and '.join(candidates)} each have an item {row.item}"
        raise row.row.error("item", problem, "Add a column 'judge', or name one with --only")
    return candidates[0] if candidates else likely_judge(run, row.item)


def _numeric_scale(rows: Sequence[LabelRow]) -> dict[str, str]:
    """On a scale of three labels, what 1 means shows only from the other numbers in use."""
    used = {row.label for row in rows}
    if "2" in used:
        return {"2": "full", "1": "partial"}
    return {"1": "full", "0.5": "partial"} if "0.5" in used else {}


def _judgment(row: LabelRow, judge: str, credits: Credits, graded: bool) -> Judgment:
    label, value, cells = row.label, row.value, row.row
    if label is not None and value is None:
        label, value = _label_and_credit(row, credits, graded)
    elif label is not None:
        with suppress(InputError):  # A label that comes with its credit may have any name.
            label = _label_and_credit(row, credits, graded)[0]
    fields = {name: cells.get((name,)) for name in _COPIED_FIELDS}
    fields = {name: cell for name, cell in fields.items() if cell not in (None, "")}
    fields |= {
        "flags": cells.entries(("flags",)),
        "probabilities": cells.get(("probabilities",)) or None,
    }
    unjudged = "failed" if cells.text(("status",)) == "failed" else "unavailable"
    fields |= {name: getattr(row, name) for name in ("run", "topic", "item", "content_hash")}
    fields |= {"status": unjudged} if label is None else {"label": label, "value": value}
    try:
        return Judgment.model_validate(fields | {"judge": judge})
    except ValidationError as error:
        raise InputError.from_validation(error, cells.where) from None


def _label_and_credit(
    row: LabelRow, credits: Credits, graded: bool
) -> tuple[str | None, float | None]:
    written = row.label or ""
    spelling = "_".join(written.casefold().replace("-", " ").split())
    for name, credit in credits.items():
        if name.casefold() in (spelling, written.casefold()):
            return name, credit
    if graded and written.removeprefix("-").isdecimal():
        return written, float(written)
    if not graded:
        if written in _UNLABELLED:
            return None, None
        for name, credit in credits.items():
            if spelling in _SPELLINGS.get(credit, ()):
                return name, credit
    fix = f"Use one of: {', '.join(credits) or 'whole numbers'}"
    raise row.row.error("label", f"unknown label '{written[:40]}'", fix)
