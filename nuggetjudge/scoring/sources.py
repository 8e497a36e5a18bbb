"""What is found out about cited sources before judging: their pages and their ratings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from nuggetjudge.data.io.rows import Source
from nuggetjudge.engines.options import EngineOptions, Names
from nuggetjudge.judges.credibility.rating import rate_sources
from nuggetjudge.records.errors import Warnings, count
from nuggetjudge.records.inputs import Inputs


def _listed(value: object) -> object:
    return (
        (value,) if isinstance(value, str) else tuple(value) if isinstance(value, list) else value
    )


class SourceOptions(TypedDict, total=False):
    fetch: bool
    refetch: bool
    allow_host: Names
    fetch_timeout: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    fetch_max_mb: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    source_policy: Source | None
    ratings: bool


class ScoreOptions(EngineOptions, SourceOptions, total=False):
    search_tools: Names
    critic: bool
    measures: Annotated[Sequence[str], BeforeValidator(_listed)]
    """Of ir_measures, whose names may hold commas."""
    grade_holes: bool


def with_pages(
    inputs: Inputs, options: ScoreOptions, root: Path, warnings: Warnings, dry_run: bool
) -> Inputs:
    if not (options.get("fetch") or options.get("refetch")):
        return inputs
    from nuggetjudge.fetching import fetch_pages

    urls = {
        url
        for answer in inputs.answers
        if inputs.topics is None or answer.topic in inputs.topics
        for citation in answer.citations
        if not citation.dangling and (url := inputs.url(answer, citation.docid))
    }
    pages = fetch_pages(
        sorted(urls),
        root,
        warnings,
        refetch=options.get("refetch", False),
        allow_host=options.get("allow_host", ()),
        timeout=options.get("fetch_timeout"),
        max_mb=options.get("fetch_max_mb"),
        progress=options.get("progress"),
        offline=dry_run,
    )
    if dry_run and len(pages) < len(urls):
        left = count(len(urls) - len(pages), "link")
        warnings.add(f"A dry run fetches nothing, so the estimate leaves out {left}.")
    return inputs.model_copy(update={"pages": pages})


def with_ratings(inputs: Inputs, options: ScoreOptions, root: Path, warnings: Warnings) -> Inputs:
    policy, published = options.get("source_policy"), options.get("ratings", True)
    return rate_sources(inputs, policy, published, root, warnings)
