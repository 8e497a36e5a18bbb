"""A grade as an engine's outcome."""

from collections.abc import Sequence

from nuggetjudge.engines.matching.grade import Grade
from nuggetjudge.records.judgment import NOT_OFFICIAL
from nuggetjudge.records.tasks import Verdict


def verdicts_of(result: Grade, rater: str) -> list[Verdict]:
    """The gold parts in their order, then the extras."""

    def verdict(claim: str, label: str, reason: str, evidence: str | None) -> Verdict:
        fields = {"claim": claim, "label": label, "reason": reason, "evidence": evidence}
        return Verdict.model_validate(fields | {"rater": rater, "flags": (NOT_OFFICIAL,)})

    found = []
    for part, (name, *_) in enumerate(result.parts):
        if part in result.found:
            found.append(verdict(name, "found", "the final answer gives it", result.found[part]))
        elif part in result.set_aside:
            found.append(verdict(name, "missing", "it is rejected, or inside another name", None))
        else:
            found.append(verdict(name, "missing", "the final answer does not name it", None))
    reason = "it is given as an answer, and is no gold part"
    return found + [verdict(name, "extra", reason, at) for name, at in result.extras.items()]


def reconciled(before: Sequence[Verdict], after: Sequence[Verdict]) -> list[Verdict]:
    """After a head has found parts in other words: one part to a statement, and that no extra."""
    used: set[str] = set()
    kept = []
    for old, new in zip(before, after, strict=True):
        evidence = new.evidence or ""
        if old.label == "missing" and new.label == "found":
            kept.append(old.model_copy(update={"features": None}) if evidence in used else new)
            used.add(evidence)
        elif new.label != "extra" or not (match := [text for text in used if text in evidence]):
            kept.append(new)
        elif " or " in evidence:  # The other guesses stay extras.
            used.difference_update(match)
    return kept
