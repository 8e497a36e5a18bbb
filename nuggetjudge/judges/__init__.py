"""Judges turn answers into tasks, and judgments into scores. `registry` lists them."""

from typing import Any


def __getattr__(name: str) -> Any:  # Transitional: to be removed.
    if name not in ("JUDGES", "judge_named"):
        raise AttributeError(name)
    from nuggetjudge.judges import registry

    return getattr(registry, name)
