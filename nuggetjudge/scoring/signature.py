"""Assemble a judge's signature."""

from collections.abc import Collection, Sequence

from nuggetjudge.engines.base import Engine
from nuggetjudge.judges.base import Judge
from nuggetjudge.records.base import digest
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import INPUT_LABELS, NO_TEMPERATURE
from nuggetjudge.records.summary import Policy
from nuggetjudge.results.signature import Signature


def signature_of(
    judge: Judge,
    topics: Sequence[str],
    engine: Engine | None,
    inputs: Inputs,
    policy: Policy,
    flags: Collection[str] = (),
) -> Signature:
    """`flags` are those of its judgments."""
    fields = {"model": judge.decided_by or INPUT_LABELS}
    if engine and not judge.decided_by:
        fields = dict(engine.signature((*judge.asked_rubrics, judge.rubric)[0]))
    if NO_TEMPERATURE in flags:
        fields["temperature"] = "default"
    if judge.code_hash:
        fields["code"] = judge.code_hash
    hashes = dict.fromkeys(rubric.hash for rubric in (judge.rubric, *judge.asked_rubrics))
    fields |= {
        "rubric": "+".join(hashes),
        "refs": judge.references_hash(inputs, topics),
        "topics": f"{len(topics)}-{digest(topics, 6)}",
        "unjudged": policy,
        "protocol": str(judge.protocol),
    }
    if inputs.limits:
        fields["benchmark"] = digest(inputs.limits.model_dump(exclude_none=True), 6)
    return Signature(judge.name, fields)
