"""Transitional: to be removed."""

from dataclasses import dataclass, replace
from typing import Any, get_args

from nuggetjudge.benchmark.settings import under
from nuggetjudge.options.score import ScoringOptions
from nuggetjudge.records.benchmark import Benchmark, Reference


@dataclass(frozen=True)
class Request:
    references: Any
    options: Any
    only: Any = None
    model: Any = None
    unjudged: Any = None
    benchmark: Benchmark | None = None

    def model_of(self) -> ScoringOptions:
        more = {"only": self.only, "model": self.model, "unjudged": self.unjudged}
        return ScoringOptions.checked({**self.options, **self.references, **more})

    def under(self, benchmark: Benchmark) -> "Request":
        options = under(self.model_of(), benchmark).keywords()
        more = {name: options.pop(name) for name in ("only", "model", "unjudged")}
        files = {name: options[name] for name in get_args(Reference) if name in options}
        return replace(self, references=files, options=options, benchmark=benchmark, **more)
