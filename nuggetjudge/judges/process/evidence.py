"""Did an agent find and cite the documents that hold the evidence? BrowseComp-Plus's measures."""

import re
from collections.abc import Iterable, Sequence

from nuggetjudge.judges.base import Measure, Measures
from nuggetjudge.judges.survey import survey
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.trajectory import Step, Trajectory
from nuggetjudge.text.urls import document_key

_NO_CITATIONS = "no answer cites a document"
MEASURES = (
    Measure(
        "evidence_recall",
        "The share of the evidence documents that were retrieved.",
        by_rule=True,
        absent="the logs name no documents, or the qrels lack their topics",
    ),
    Measure(
        "evidence_first_step",
        "The number of the first search that found evidence.",
        high=None,
        better="lower",
        by_rule=True,
        from_log=True,
        absent="no search is known to have found evidence",
    ),
    Measure(
        "citation_precision",
        "The share of cited documents that are evidence.",
        by_rule=True,
        absent=_NO_CITATIONS,
    ),
    Measure(
        "citation_recall",
        "The share of the evidence documents that are cited.",
        by_rule=True,
        absent=_NO_CITATIONS,
    ),
    Measure("citation_coverage", "Whether the answer cites any document.", by_rule=True),
)
CORRECT_WITHOUT = Measure(
    "correct_without_evidence",
    "The share of correct answers that came without any evidence document.",
    better="lower",
    from_log=True,
    absent="no correct answer has a known evidence recall",
)
_BRACKETED = re.compile(r"\[[^\[\]]*\]|【[^【】]*】")


def measures(answer: Answer, inputs: Inputs) -> Measures:
    grades = inputs.qrels.get(answer.topic, {})
    if not (evidence := _ids(docid for docid, grade in grades.items() if grade > 0)):
        return {}
    found: Measures = {}
    if answer.trajectory:
        found = _of_log(answer, answer.trajectory, evidence)
    elif answer.skipped and has_log(answer.run, inputs):
        # The zeros of skipped topics alone would pass for the mean of a run that gives none.
        logs = (a.trajectory for a in inputs.answers if a.run == answer.run and a.trajectory)
        named = any(_retrieved(log) is not None for log in logs)
        found = {"evidence_recall": 0.0 if named else None, "citation_coverage": 0.0}
    if inputs.limits:  # Under a benchmark, leaving out a log or the citations must not pay.
        found |= {m.name: found.get(m.name) or 0.0 for m in MEASURES if not m.from_log}
    return found


def has_log(run: str, inputs: Inputs) -> bool:
    return run in survey(inputs).runs_with_logs


def no_logs(inputs: Inputs) -> str | None:
    """A benchmark's judges run whatever a submission holds."""
    return None if inputs.limits or survey(inputs).runs_with_logs else "no run is an agent's log"


def _of_log(answer: Answer, trajectory: Trajectory, evidence: set[str]) -> Measures:
    cited = _ids(citation.docid for citation in answer.citations)
    if all(docid.isdecimal() for docid in evidence):
        # As the benchmark reads them: any number in brackets, a year too.
        cited = set(re.findall(r"\d+", " ".join(_BRACKETED.findall(answer.text)))) or {
            docid for docid in cited if docid.isdecimal()
        }
    retrieved = _retrieved(trajectory)
    return {
        "evidence_recall": None if retrieved is None else len(retrieved & evidence) / len(evidence),
        "evidence_first_step": _first_step(trajectory.searches, evidence),
        "citation_precision": len(cited & evidence) / len(cited) if cited else None,
        "citation_recall": len(cited & evidence) / len(evidence) if cited else None,
        "citation_coverage": float(bool(cited)),
    }


def correct_without(answer: Answer, inputs: Inputs, graded: Sequence[Judgment]) -> Measures:
    """Of a correct answer: whether it came without any of the evidence."""
    # An unjudged answer filled in for a bound has no label, and is not known to be correct.
    if not inputs.qrels or not graded or any(judgment.label != "found" for judgment in graded):
        return {}
    recall = measures(answer, inputs).get("evidence_recall")
    return {"correct_without_evidence": None if recall is None else float(recall == 0)}


def _ids(docids: Iterable[str]) -> set[str]:
    return {document_key(docid) for docid in docids if docid}


def _named(step: Step) -> set[str] | None:
    ids = _ids(document.id for document in step.documents or ())
    return ids if ids or step.documents == () else None


def _retrieved(trajectory: Trajectory) -> set[str] | None:
    if trajectory.retrieved is not None:
        return _ids(trajectory.retrieved)
    found = [_named(step) for step in trajectory.searches]
    # A search that names nothing beside others that do is an error message or a cut-off call.
    if found and not any(found) and None in found:
        return None
    return set[str]().union(*filter(None, found))


def _first_step(searches: Sequence[Step], evidence: set[str]) -> float | None:
    hits = (n for n, step in enumerate(searches, 1) if evidence & (_named(step) or set()))
    return next(map(float, hits), None)
