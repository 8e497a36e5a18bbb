"""The options of `questions`."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from nuggetjudge.options.base import Flag
from nuggetjudge.options.engine import ModelChoice, SolverOptions
from nuggetjudge.options.types import Amount, DryRun, Out, Positive, Seed, Source
from nuggetjudge.records.testset import KINDS, Kind

_MODELS = "The models"


def _weights(value: object) -> object:
    """`fact=3,set=1`, where a kind alone has the weight 1."""
    if isinstance(value, str):
        value = {k: w or 1 for k, _, w in (p.strip().partition("=") for p in value.split(","))}
    if not isinstance(value, Mapping):
        return value
    weights = {str(kind).strip().replace("-", "_"): weight for kind, weight in value.items()}
    if unknown := weights.keys() - {*KINDS}:
        raise ValueError(f"'{min(unknown)}' is no kind of question; they are {', '.join(KINDS)}")
    return weights


def _not_all_zero(weights: Mapping[Kind, float]) -> Mapping[Kind, float]:
    if not 0 < sum(weights.values()) < 1e12:
        raise ValueError("the weights must add up to a positive number below 1e12")
    return weights


Mix = Annotated[Mapping[Kind, Amount], BeforeValidator(_weights), AfterValidator(_not_all_zero)]


class QuestionsOptions(SolverOptions, command="questions", group="What to write"):
    documents: Annotated[
        Source | None,
        Flag("These are documents, folders of them, or passages.", "DOCUMENTS...", repeat=True),
    ] = Field(default=None, kw_only=False)
    out: Out = None
    number: Annotated[Positive, Flag("Write this many questions.", "N")] = 50
    mix: Annotated[
        Mix | None,
        Flag(
            "Weigh the kinds of question. "
            "[default: fact=35,multi_hop=20,set=15,long_form=15,unanswerable=15]",
            "WEIGHTS",
        ),
    ] = None
    max_attempts: Annotated[
        float,
        Field(ge=1, le=100),
        Flag("Try at most this many seeds for each question that is wanted.", "N"),
    ] = 4
    seed: Annotated[Seed, Flag("Shuffle the documents with this number.", "N")] = 0
    apply_review: Annotated[
        bool, Flag("Only carry the edits of review.xlsx into the other files. No model is asked.")
    ] = False
    overwrite: Annotated[bool, Flag("Replace files that were edited outside the sheet.")] = False
    dry_run: DryRun = False
    model: Annotated[
        ModelChoice | None, Flag("Write the questions with this LLM.", "MODEL", _MODELS)
    ] = None
    verifier: Annotated[
        ModelChoice | None,
        Flag(
            "Let this LLM answer them without seeing the gold. [default: --model]", "MODEL", _MODELS
        ),
    ] = None
    verifier_api_base: Annotated[
        str | None, Flag("Reach the verifier at this address.", "URL", _MODELS)
    ] = None
