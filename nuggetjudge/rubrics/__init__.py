"""The judges' rubric files, and their loader."""

from functools import cache
from pathlib import Path

import yaml
from pydantic import ValidationError

from nuggetjudge.records.errors import InputError
from nuggetjudge.records.rubric import Rubric

_FIX = "`nuggetjudge rubric JUDGE` prints a valid file to start from"


def builtin_path(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.yaml")


@cache
def builtin_rubric(name: str) -> Rubric:
    return parse_rubric(builtin_path(name).read_text(encoding="utf-8"), name)


def parse_rubric(text: str, where: str) -> Rubric:
    try:
        # Every scalar stays text, or a label named `no` would become False.
        return Rubric.model_validate(yaml.load(text, Loader=yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it cannot be read"
        place = f"{where}, line {mark.line + 1}" if mark else where
        raise InputError(f"not valid YAML: {problem}", where=place, fix=_FIX) from None
    except ValidationError as error:
        raise InputError.from_validation(error, where, _FIX) from None


def has_own_wording(rubric: Rubric) -> bool:
    """Whether the instructions are a user's, which only an LLM can follow."""
    builtins = (builtin_rubric(path.stem) for path in Path(__file__).parent.glob("*.yaml"))
    return all(rubric.instructions != builtin.instructions for builtin in builtins)
