"""`pin`: write a benchmark file from a finished scoring."""

import math
from collections.abc import Collection
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nuggetjudge.benchmark.rules import size
from nuggetjudge.benchmark.versions import check_judges, version_of
from nuggetjudge.data import output
from nuggetjudge.data.benchmark import benchmark_lines, files_hash
from nuggetjudge.data.io.writing import write_files
from nuggetjudge.data.references.gold import gold_file
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.judges.base import Judge
from nuggetjudge.options.benchmark import PinOptions
from nuggetjudge.options.function import public
from nuggetjudge.records.benchmark import Benchmark, Limits, Pinned, Settings
from nuggetjudge.records.errors import InputError, Warnings, log, some
from nuggetjudge.results.scores import Scores

_WORDS = 400
"""TREC RAG's limit."""
_COPIED = 0.6


@public(PinOptions)
def pin(options: PinOptions) -> Path:
    """Write the benchmark that judges as the scoring in `folder` did, and return its path."""
    folder, out = Path(options.folder).expanduser(), Path(options.out).expanduser()
    if out.exists() and not options.overwrite:
        raise InputError("it exists", where=str(out), fix="Replace it with --overwrite")
    scores, warnings = Scores.load(folder), Warnings()
    if (settings := scores.settings) is None or settings.model is None:
        problem = "it does not say by which model it was scored, and a benchmark ignores labels"
        raise InputError(problem, where=str(folder), fix="Score again, without --use-labels")
    if settings.engine_object:
        problem = "its engine was a Python object, and a benchmark can only name one"
        raise InputError(problem, where=str(folder), fix="Install it as a plug-in, and score again")
    judges = _pinnable(scores, settings, folder, warnings)
    primary = options.primary or _default_primary(scores, judges)
    listed = {m: name for name in judges for m in scores.summary.judges[name].measures}
    if primary not in listed:
        fix = f"Choose from {some(listed, 30)}"
        raise InputError(f"there is no measure '{primary}' to pin", where=str(folder), fix=fix)
    if judges[listed[primary]].trusts == "log":
        warnings.add(f"{primary} takes a run's log at its word.")
    references: dict[Any, Pinned] = {}
    for kind, paths in settings.references.items():
        if kind == "gold" and len(paths) == 1:
            paths = (str(gold_file(paths[0], cache_root(options.cache_dir), warnings)),)
        references[kind] = _pinned(kind, paths, folder)
    rubrics, templates = (
        {name: _pinned(name, (path,), folder) for name, path in files.items() if name in judges}
        for files in (settings.rubrics, settings.templates)
    )
    try:
        benchmark = Benchmark(
            format_version=settings.format_version,  # A folder of release 1 keeps its judges.
            name=options.name or out.stem,
            model=settings.model,
            options=settings.options,
            judges=tuple(judges),
            primary=primary,
            topics=scores.summary.judges[listed[primary]].topics,
            private_topics=tuple(options.private_topics),
            limits=_limits(scores, judges.values(), options, "passages" in references, warnings),
            references=references,
            rubrics=rubrics,
            templates=templates,
            versions={n: version_of(scores.signatures[n], judge) for n, judge in judges.items()},
        )
    except ValidationError as error:
        raise InputError.from_validation(error, str(folder)) from None
    check_judges(benchmark, [*judges.values()])
    write_files(out.parent, {out.name: benchmark_lines(benchmark, out.parent)})
    limits = benchmark.limits.model_dump(exclude_none=True).items()
    log.info("Ranked by %s; %s.", primary, ", ".join(f"{key} {value:g}" for key, value in limits))
    return out


def _pinnable(
    scores: Scores, settings: Settings, folder: Path, warnings: Warnings
) -> dict[str, Judge]:
    has_texts = settings.options.get("fetch") or "passages" in settings.references
    judges = {}
    for name, judge in scores.judges.items():
        if judge.trusts == "run" or (judge.reference == "passages" and not has_texts):
            warnings.add(f"{name} is left out: it read the runs' own text, which is not trusted.")
            continue
        if judge.reads == "answers" and judge.reference not in (
            None,
            "passages",
            *settings.references,
        ):
            problem = f"its {judge.reference} came from the runs, which a benchmark ignores"
            raise InputError(
                problem, where=str(folder), fix=f"Score again with --{judge.reference}"
            )
        if scores.summary.judges[name].custom == "file" and name not in settings.rubrics:
            warnings.add(f"A benchmark loads no Python, so give the judge {name} with --judge.")
        judges[name] = judge
    if not judges:
        problem = "it was judged on the runs' own text alone, which a benchmark ignores"
        raise InputError(problem, where=str(folder), fix="Score again with --passages")
    return judges


def _default_primary(scores: Scores, judges: Collection[str]) -> str:
    headline = [measure for name in judges for measure in scores.summary.judges[name].headline]
    return scores.summary.ranked_by if scores.summary.ranked_by in headline else headline[0]


def _limits(
    scores: Scores,
    judges: Collection[Judge],
    options: PinOptions,
    has_passages: bool,
    warnings: Warnings,
) -> Limits:
    longest = max(size(answer, judges) for answer in scores.inputs.answers)
    min_support, max_copied = options.min_support, options.max_copied
    floors = [m.name for judge in judges for m in judge.measures if m.limited_by == "min_support"]
    if floors:
        best = max(run.measures[floors[0]].lowest or 0 for run in scores.summary.leaderboard)
        min_support = math.floor(best * 10) / 20 if min_support is None else min_support
        max_copied = _COPIED if max_copied is None and has_passages else max_copied
    elif any(judge.reference == "nuggets" for judge in judges):
        warnings.add("Without --passages nothing stops a run from winning with pasted text.")
    max_words = options.max_words or max(_WORDS, math.ceil(longest / 100) * 100)
    return Limits(max_words=max_words, min_support=min_support, max_copied=max_copied)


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
