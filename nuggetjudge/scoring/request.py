"""The options of one scoring, and what a benchmark makes of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast, get_args

from nuggetjudge.data.benchmark import verify
from nuggetjudge.data.io.rows import Source, parts
from nuggetjudge.engines import LOCAL
from nuggetjudge.records.benchmark import Benchmark, Pinned, Reference, Settings
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.summary import Policy
from nuggetjudge.scoring.sources import ScoreOptions

_PINNED_OPTIONS = {
    "cascade": None,
    "context_tokens": None,
    "fetch": False,
    "ratings": True,
    "measures": (),
    "search_tools": (),
}
_FILES_IN_OPTIONS = ("source_policy", "head")


@dataclass(frozen=True)
class Request:
    references: Mapping[str, Source | None]
    """By option, such as `nuggets`."""
    options: ScoreOptions
    only: Sequence[str] | None = None
    model: str | None = None
    use_labels: bool = False
    judge_rubric: Mapping[str, Path | str] | None = None
    unjudged: Policy | None = None
    benchmark: Benchmark | None = None

    def _file(self, name: str) -> Source | None:
        return cast(Source | None, {**self.options, **self.references}.get(name))

    def settings(self) -> Settings:
        given = {name: self._file(name) for name in get_args(Reference)}
        return Settings.model_validate(
            {
                **{name: self.options.get(name, own) for name, own in _PINNED_OPTIONS.items()},
                "model": None if self.use_labels else self.model or LOCAL,
                "references": {n: _paths(own) for n, own in given.items() if own is not None},
                "rubrics": {name: str(path) for name, path in (self.judge_rubric or {}).items()},
            }
        )

    def under(self, benchmark: Benchmark) -> "Request":
        """An option may repeat what the benchmark says, or show where a pinned file now lies."""
        pinned = {name: getattr(benchmark, name) for name in _PINNED_OPTIONS}
        agreeing = {n: _same(self.options.get(n, own), own) for n, own in pinned.items()} | {
            "model": self.model in (None, benchmark.model),
            "only": not self.only or {*self.only} == {*benchmark.judges},
            "use_labels": not self.use_labels,
            "unjudged": self.unjudged in (None, "zero"),
            "refetch": benchmark.fetch or not self.options.get("refetch"),
            "judge_rubric": (self.judge_rubric or {}).keys() <= benchmark.rubrics.keys(),
        }
        for name in get_args(Reference):
            given = self._file(name)
            agreeing[name] = given is None or (name in benchmark.references and bool(_paths(given)))
        if against := [name for name, agrees in agreeing.items() if not agrees]:
            problem = f"--{against[0].replace('_', '-')} goes against what the benchmark pins"
            raise InputError(problem, fix="Leave it out, also of nuggetjudge.toml")
        files = {n: _located(n, own, self._file(n)) for n, own in benchmark.references.items()}
        rubrics = {
            name: _located(name, own, (self.judge_rubric or {}).get(name))[0]
            for name, own in benchmark.rubrics.items()
        }
        options: dict[str, Any] = {**self.options, **pinned}
        options |= {name: files[name][0] for name in files if name in _FILES_IN_OPTIONS}
        return replace(
            self,
            references={n: own for n, own in files.items() if n not in _FILES_IN_OPTIONS},
            options=cast(ScoreOptions, options),
            only=benchmark.judges,
            model=benchmark.model,
            judge_rubric=rubrics,
            unjudged="zero",
            benchmark=benchmark,
        )


def _same(given: object, pinned: object) -> bool:
    return (tuple(given) if isinstance(given, list) else given) == pinned


def _paths(source: Source) -> tuple[str, ...]:
    found = list(parts(source))
    return tuple(map(str, found)) if all(isinstance(part, Path) for part in found) else ()


def _located(name: str, pinned: Pinned, given: Source | None) -> tuple[str, ...]:
    paths = pinned.paths if given is None else _paths(given)
    verify(name, Pinned(paths=paths, sha256=pinned.sha256))
    return paths
