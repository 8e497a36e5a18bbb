"""Fetch the cited pages before judging."""

from pathlib import Path

from nuggetjudge.options.score import ScoringOptions
from nuggetjudge.records.errors import Warnings, count
from nuggetjudge.records.inputs import Inputs


def with_pages(
    inputs: Inputs, options: ScoringOptions, root: Path, warnings: Warnings, dry_run: bool
) -> Inputs:
    if not (options.fetch or options.refetch):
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
        refetch=options.refetch,
        allow_host=options.allow_host,
        timeout=options.fetch_timeout,
        max_mb=options.fetch_max_mb,
        progress=options.progress,
        offline=dry_run,
    )
    if dry_run and len(pages) < len(urls):
        left = count(len(urls) - len(pages), "link")
        warnings.add(f"A dry run fetches nothing, so the estimate leaves out {left}.")
    return inputs.model_copy(update={"pages": pages})
