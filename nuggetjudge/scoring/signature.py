"""One line a judge, with all that changes its numbers."""

from collections.abc import Mapping, Sequence

from nuggetjudge.engines.base import Engine
from nuggetjudge.records.base import digest
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import INPUT_LABELS, NO_TEMPERATURE, Judgment
from nuggetjudge.records.summary import Policy
from nuggetjudge.scoring.plan import Assignment


def signature(
    assignment: Assignment,
    engine: Engine | None,
    inputs: Inputs,
    policy: Policy,
    judgments: Sequence[Judgment],
) -> str:
    judge, topics = assignment.judge, assignment.topics
    fields = {"model": judge.decided_by or INPUT_LABELS}
    if engine and not judge.decided_by:
        fields = engine.signature(judge.rubric)
    if any(NO_TEMPERATURE in judgment.flags for judgment in judgments):
        fields["temperature"] = "default"
    fields |= {
        "rubric": judge.rubric.hash,
        "refs": judge.references_hash(inputs, topics),
        "topics": f"{len(topics)}-{digest(topics, 6)}",
        "unjudged": policy,
        "protocol": str(judge.protocol),
    }
    if inputs.limits:
        fields["benchmark"] = digest(inputs.limits.model_dump(exclude_none=True), 6)
    return signature_line(judge.name, fields)


def version_of(line: str) -> str:
    """The part of a signature that a release can change."""
    judge, *parts = line.replace("+fetched", "").split("|")
    # Credibility's references include the published ratings, which no file of a benchmark holds.
    given = ("topics=", "unjudged=", "benchmark=", *(() if judge == "credibility" else ("refs=",)))
    return "|".join(part for part in parts if not part.startswith(given))


def signature_line(judge: str, fields: Mapping[str, str]) -> str:
    return "|".join([judge, *(f"{name}={value}" for name, value in fields.items())])
