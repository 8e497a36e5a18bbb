"""The local judge: choose the evidence, run a trained entailment model on it, and calibrate."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from nuggetjudge.engines.cache import VerdictCache
from nuggetjudge.engines.fitted import Fitted
from nuggetjudge.options.engine import SolverOptions
from nuggetjudge.records.head import HeadFile, Heads
from nuggetjudge.records.rubric import Rubric

NEWEST = "local-2"
NAMES = ("local", "local-1", NEWEST)
TRAINED = Path(__file__).with_name("trained")
"""What `make local-judge` writes."""


@cache
def _shipped(path: Path) -> dict[str, Heads]:
    return HeadFile.model_validate_json(path.read_bytes()).rubrics


def resolve(name: str, heads: Mapping[str, Heads]) -> str:
    """`local` is the newest judge, unless the user's heads were fitted to an earlier one."""
    if name != "local":
        return name
    fitted = {(h.fitted_to.get("model"), h.fitted_to.get("engine")) for h in heads.values()}
    return "local-1" if ("local", "1") in fitted else NEWEST


def make(
    name: str,
    options: SolverOptions,
    cache: VerdictCache | None,
    heads: Mapping[str, Heads],
    path: Path | str | None,
) -> Fitted:
    """`heads` are the user's, from the file at `path`."""
    settings = options.weights, cache, options.progress, options.cluster
    if resolve(name, heads) == "local-1":
        from nuggetjudge.engines.local1 import reader

        released = _shipped(Path(reader.__file__).with_name("heads.json"))
        engine = Fitted(
            reader.LocalReader(*settings),
            heads,
            path,
            lambda rubric: released.get(reader.head_name(rubric) or ""),
        )
    else:
        from nuggetjudge.engines.local.solver import LocalSolver

        engine = Fitted(LocalSolver(*settings), heads, path, _by_relation)
    engine.name = name  # As it was asked for, so that a study can compare two.
    return engine


def _by_relation(rubric: Rubric) -> Heads | None:
    return _shipped(TRAINED / "heads.json").get(rubric.relation or "")
