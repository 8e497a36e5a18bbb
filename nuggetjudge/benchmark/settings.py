"""From a scoring's options to what a benchmark pins, and back."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from nuggetjudge.data.benchmark import verify
from nuggetjudge.data.io.rows import Source, parts
from nuggetjudge.engines import LOCAL, released_name
from nuggetjudge.judges.base import Judge
from nuggetjudge.options.score import ScoringOptions
from nuggetjudge.records.benchmark import Benchmark, Pinned, Reference, Settings
from nuggetjudge.records.errors import InputError

Options = TypeVar("Options", bound=ScoringOptions)
_FIRST_LOCAL = "local-1"
"""What `local` meant in version 1 of the format."""
_BY_JUDGE = {"judge_rubric": "rubrics", "template": "templates"}
"""The options that name a file for each judge, and their tables in a benchmark."""


def settings_of(options: ScoringOptions, judges: Iterable[Judge], model: str | None) -> Settings:
    files = {name: getattr(options, name) for name in get_args(Reference)}
    added = {judge.name: judge.origin for judge in judges if judge.rubric.unit}
    rubrics = added | dict(options.judge_rubric or {})
    members = [options.model, *options.panel]
    return Settings(
        model=model and released_name(model, options.head),
        engine_object=not all(isinstance(member, str | None) for member in members),
        options=_with_local(_pinned_values(options), released_name(LOCAL, options.head)),
        references={name: _paths(source) for name, source in files.items() if source is not None},
        rubrics={name: str(path) for name, path in rubrics.items()},
        templates={name: str(path) for name, path in options.template.items()},
    )


def under(options: Options, benchmark: Benchmark) -> Options:
    """An option may repeat what the benchmark says, or show where a pinned file now lies."""
    if unknown := benchmark.options.keys() - {*options.pinned()}:
        raise InputError(
            f"a benchmark cannot pin '{min(unknown)}'", where="the benchmark's options"
        )
    newest = _FIRST_LOCAL if benchmark.format_version == 1 else LOCAL
    model = newest if benchmark.model == LOCAL else benchmark.model
    pinned = ScoringOptions.checked(_with_local(benchmark.options, newest))
    given, fixed = _pinned_values(options, all_set=True), _pinned_values(pinned, all_set=None)
    agreeing = {name: _agrees(value, fixed[name]) for name, value in given.items()} | {
        "model": options.model is None or _agrees(options.model, model),
        "only": not options.only or {*options.only} == {*benchmark.judges},
        "use_labels": not options.use_labels,
        "unjudged": options.unjudged in (None, "zero"),
        "refetch": pinned.fetch or not options.refetch,
    }
    for name in get_args(Reference):
        source = getattr(options, name)
        agreeing[name] = source is None or (name in benchmark.references and bool(_paths(source)))
    for name, table in _BY_JUDGE.items():
        agreeing[name] = {*(getattr(options, name) or {})} <= {*getattr(benchmark, table)}
    if against := [name for name, agrees in agreeing.items() if not agrees]:
        problem = f"{options.spelt(against[0])} goes against what the benchmark pins"
        raise InputError(problem, fix="Leave it out, also of nuggetjudge.toml")
    changes = pinned.keywords()
    # The caller's parameters may hold secrets, which a benchmark never does.
    changes["model_option"] = {**pinned.model_option, **options.model_option}
    for name, file in benchmark.references.items():
        paths = _located(name, file, getattr(options, name))
        changes[name] = paths[0] if len(paths) == 1 else paths
    for name, table in _BY_JUDGE.items():
        moved: Mapping[str, Source] = getattr(options, name) or {}
        files = getattr(benchmark, table).items()
        changes[name] = {judge: _located(judge, file, moved.get(judge))[0] for judge, file in files}
    return options.replace(**changes, only=benchmark.judges, model=model, unjudged="zero")


def _with_local(values: Mapping[str, Any], name: str) -> dict[str, Any]:
    """Name the local judge wherever these options mean the newest one."""
    named = dict(values)
    if named.get("cascade") is not None and named.get("cascade_from", LOCAL) == LOCAL:
        named["cascade_from"] = name
    if isinstance(named.get("panel"), list):
        named["panel"] = [name if member == LOCAL else member for member in named["panel"]]
    return named


def _agrees(given: object, fixed: object) -> bool:
    """`local` stands for whichever local judge was pinned."""
    if isinstance(given, list) and isinstance(fixed, list):
        return len(given) == len(fixed) and all(map(_agrees, given, fixed))
    if isinstance(given, dict) and isinstance(fixed, dict):
        return all(name in fixed and value == fixed[name] for name, value in given.items())
    return given == fixed or (given == LOCAL and str(fixed).startswith(f"{LOCAL}-"))


def _pinned_values(options: ScoringOptions, all_set: bool | None = False) -> dict[str, Any]:
    """As JSON and without secrets: those off their defaults, those that were set, or all."""
    names = {*options.pinned()} - {"model", "panel"}
    values = options.model_dump(
        mode="json", include=names, exclude_defaults=all_set is False, exclude_unset=bool(all_set)
    )
    if options.panel or all_set is None:
        values["panel"] = [getattr(member, "name", member) for member in options.panel]
    return values


def _paths(source: Source) -> tuple[str, ...]:
    if not isinstance(source, str | Path | list | tuple):
        return ()
    found = list(parts(source))
    return tuple(map(str, found)) if all(isinstance(part, Path) for part in found) else ()


def _located(name: str, pinned: Pinned, given: Source | None) -> tuple[str, ...]:
    paths = pinned.paths if given is None else _paths(given)
    verify(name, Pinned(paths=paths, sha256=pinned.sha256))
    return paths
