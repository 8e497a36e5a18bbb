"""`pin`: write a benchmark file from a finished scoring."""

import math
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nuggetjudge.benchmark.rules import size
from nuggetjudge.data import output
from nuggetjudge.data.benchmark import benchmark_lines, files_hash
from nuggetjudge.data.io.files import write_files
from nuggetjudge.data.references.gold import gold_file
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.options import Names, Positive
from nuggetjudge.records.benchmark import Benchmark, Limits, Pinned
from nuggetjudge.records.errors import InputError, Warnings, log, some
from nuggetjudge.records.rubric import Share
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.calling import command
from nuggetjudge.scoring.primary import OF_LOGS
from nuggetjudge.scoring.signature import version_of

_WORDS = 400
"""TREC RAG's limit."""
_COPIED = 0.6


@command("pin")
def pin(
    folder: Path | str,
    *,
    out: Path | str,
    name: str | None = None,
    primary: str | None = None,
    max_words: Positive | None = None,
    min_support: Share | None = None,
    max_copied: Share | None = None,
    private_topics: Names = (),
    overwrite: bool = False,
    cache_dir: Path | str | None = None,
) -> Path:
    """Write the benchmark that judges as the scoring in `folder` did, and return its path."""
    folder, out, warnings = Path(folder).expanduser(), Path(out).expanduser(), Warnings()
    if out.exists() and not overwrite:
        raise InputError("it exists", where=str(out), fix="Replace it with --overwrite")
    scores = Scores.load(folder)
    settings = scores._settings
    if settings is None or settings.model is None:
        problem = "it does not say by which model it was scored, and a benchmark ignores labels"
        raise InputError(problem, where=str(folder), fix="Score again, without --use-labels")
    judges = dict(scores.summary.judges)
    has_texts = settings.fetch or "passages" in settings.references
    for own in ("retrieved", *(() if has_texts else ("support",))):
        if judges.pop(own, None):
            warnings.add(f"{own} is left out: it read the runs' own text, which is not trusted.")
    if not judges:
        problem = "it was judged on the runs' own text alone, which a benchmark ignores"
        raise InputError(problem, where=str(folder), fix="Score again with --passages")
    headline = [measure for own in judges.values() for measure in own.headline]
    ranked_by = scores.summary.ranked_by
    primary = primary or (ranked_by if ranked_by in headline else headline[0])
    references: dict[Any, Pinned] = {}
    for kind, paths in settings.references.items():
        if kind == "gold" and len(paths) == 1:
            paths = (str(gold_file(paths[0], cache_root(cache_dir), warnings)),)
        references[kind] = _pinned(kind, paths, folder)
    if "nuggets" in judges and "nuggets" not in references:
        problem = "its nuggets came from the runs, which a benchmark ignores"
        raise InputError(problem, where=str(folder), fix="Score again with --nuggets")
    longest = max(size(answer, judges) for answer in scores._inputs.answers)
    if "support" in judges:
        best = max(own.measures["support_recall"].lowest or 0 for own in scores.summary.leaderboard)
        min_support = math.floor(best * 10) / 20 if min_support is None else min_support
        max_copied = _COPIED if max_copied is None and "passages" in references else max_copied
    elif "nuggets" in judges:
        warnings.add("Without --passages nothing stops a run from winning with pasted text.")
    ranking = next((own for own in judges.values() if primary in own.measures), None)
    if ranking is None:
        fix = f"Choose from {some((m for own in judges.values() for m in own.measures), 30)}"
        raise InputError(f"there is no measure '{primary}' to pin", where=str(folder), fix=fix)
    if any(primary in judges[own].measures for own in OF_LOGS if own in judges):
        warnings.add(f"{primary} takes a run's log at its word.")
    try:
        benchmark = Benchmark(
            **settings.model_dump(
                include={"model", "cascade", "context_tokens", "fetch", "ratings", "measures"}
            ),
            search_tools=settings.search_tools,
            name=name or out.stem,
            judges=tuple(judges),
            primary=primary,
            topics=ranking.topics,
            private_topics=tuple(private_topics),
            limits=Limits(
                max_words=max_words or max(_WORDS, math.ceil(longest / 100) * 100),
                min_support=min_support,
                max_copied=max_copied,
            ),
            references=references,
            rubrics={
                n: _pinned(n, (path,), folder)
                for n, path in settings.rubrics.items()
                if n in judges
            },
            versions={n: version_of(scores.summary.signature[n]) for n in judges},
        )
    except ValidationError as error:
        raise InputError.from_validation(error, str(folder)) from None
    write_files(out.parent, {out.name: benchmark_lines(benchmark, out.parent)})
    limits = benchmark.limits.model_dump(exclude_none=True).items()
    log.info("Ranked by %s; %s.", primary, ", ".join(f"{key} {value:g}" for key, value in limits))
    return out


def _pinned(kind: str, paths: tuple[str, ...], folder: Path) -> Pinned:
    if not paths:
        problem = f"its {kind} were Python data, and a benchmark needs files"
        raise InputError(problem, where=str(folder), fix="Save them, and score again")
    scored = (folder / output.SUMMARY).stat().st_mtime
    for path in map(Path, paths):
        if not path.exists():
            fix = "Run this where `score` ran, or score again"
            raise InputError(f"the {kind} of that scoring are not there", where=str(path), fix=fix)
        if path.stat().st_mtime > scored:
            log.warning("%s has changed since the scoring, and is pinned as it is now.", path)
    return Pinned(paths=paths, sha256=files_hash(paths))
