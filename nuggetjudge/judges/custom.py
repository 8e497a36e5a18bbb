"""Users' judges: a rubric file, a Python file, a class, an object or a plain function."""

import copy
import hashlib
import inspect
import re
import sys
from collections.abc import Callable, Generator
from functools import partial, wraps
from importlib.util import module_from_spec, spec_from_file_location
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from nuggetjudge.data.io.files import read_text
from nuggetjudge.judges.base import Judge, Measure, Score, Traits, mean_credit
from nuggetjudge.judges.code_hash import hash_of_file, hash_of_object
from nuggetjudge.judges.from_rubric import RubricJudge
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.plugins import blamed_on
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.rubrics import parse_rubric

_NAME = re.compile(r"[^\W\d][\w.@-]{0,63}")


class FunctionJudge(Judge):
    """A function gets the `Answer`, or its text if that parameter is a `str` or named `text`."""

    def __init__(self, function: Callable[[Any], Score]) -> None:
        self._function = function
        named = function.func if isinstance(function, partial) else function
        self.name = getattr(named, "__name__", type(named).__name__).replace("<lambda>", "custom")
        about = (inspect.getdoc(named) or "").partition("\n")[0]
        self.measures = (Measure(self.name, about, linear=True),)
        first = next(iter(inspect.signature(function).parameters.values()), None)
        self._takes_text = bool(
            first and (first.annotation in (str, "str") or first.name == "text")
        )
        self.reads_layout = True

    def score(self, answer: Answer) -> Score:
        return self._function(answer.text if self._takes_text else answer)


def is_python(source: object) -> bool:
    return not isinstance(source, str | PathLike) or Path(source).suffix.lower() == ".py"


def judges_from(source: object, engine: Traits, warnings: Warnings) -> list[Judge]:
    if isinstance(source, Rubric):
        return [rubric_judge(source, f"the rubric {source.name}", engine)]
    if not isinstance(source, str | PathLike):
        name = getattr(source, "__name__", type(source).__name__)
        return [python_judge(source, f"the judge {name}", engine, hash_of_object(source))]
    path = Path(source).expanduser()
    text = read_text(path, warnings)
    if not is_python(path):
        return [rubric_judge(parse_rubric(text, str(path)), str(path), engine)]
    module = _loaded(path)
    hashed = hash_of_file(text, module)
    return [python_judge(found, str(path), engine, hashed) for found in _defined_in(module, path)]


def rubric_judge(rubric: Rubric, origin: str, engine: Traits) -> Judge:
    if rubric.unit is None:
        fix = "Add 'unit: answer' or 'unit: sentence'. To change a built-in judge's rubric, use "
        raise InputError("missing", where=origin, field="unit", fix=fix + "--judge-rubric")
    if "text_name" not in rubric.model_fields_set and not rubric.relation:
        rubric = rubric.model_copy(update={"text_name": "answer"})
    return _checked(RubricJudge(rubric, engine), origin)


def python_judge(
    source: object, origin: str, engine: Traits, code_hash: str | None, name: str = ""
) -> Judge:
    """`name` is an entry point's, which a function takes for its own."""
    with blamed_on(origin):
        made = source() if inspect.isclass(source) else source
        if isinstance(made, Rubric | Path):
            return judges_from(made, engine, Warnings())[0]
        if inspect.iscoroutinefunction(made) or not (isinstance(made, Judge) or callable(made)):
            fix = "Give a subclass of nuggetjudge.Judge, or a plain function of one answer"
            raise InputError("this is no judge", where=origin, fix=fix)
        judge = copy.copy(made) if isinstance(made, Judge) else FunctionJudge(made)
        if name and isinstance(judge, FunctionJudge):
            judge.name, judge.measures = name, ()
        judge.name = judge.name or name or type(judge).__name__.lower()
        judge.measures = judge.measures or (mean_credit(judge.name),)
        judge.engine, judge.code_hash = engine, code_hash
        if judge.scores_in_python:
            judge.reads_layout = True
        elif type(judge).cases is Judge.cases and type(judge).judge is Judge.judge:
            fix = "Implement score(self, answer), or cases(self, answer, inputs) with a rubric"
            raise InputError(f"the judge {judge.name} judges nothing", where=origin, fix=fix)
        if not isinstance(judge.rubric, Rubric):
            raise InputError("its rubric is no nuggetjudge.Rubric", where=origin)
    for member, method in inspect.getmembers(type(judge), inspect.isfunction):
        if not member.startswith("_") and (member == "judge" or method != vars(Judge).get(member)):
            setattr(judge, member, _guarded(getattr(judge, member), origin))
    return _checked(judge, origin)


def _checked(judge: Judge, origin: str) -> Judge:
    if not all(isinstance(measure, Measure) for measure in judge.measures):
        raise InputError("its measures must be nuggetjudge.Measure values", where=origin)
    for name in (judge.name, *(measure.name for measure in judge.measures)):
        if not _NAME.fullmatch(str(name)) or name == "all":
            fix = "Use one word of letters, digits and underscores, other than 'all'"
            raise InputError(f"{name!r:.80} cannot name a judge or measure", where=origin, fix=fix)
    judge.origin = origin
    if judge.extremes[0] != 0:
        judge.if_missing = "getting the worst value, if there is one"
    return judge


def _guarded(method: Callable[..., Any], origin: str) -> Callable[..., Any]:
    def resumed(rounds: Any) -> Generator[Any, Any, Any]:
        with blamed_on(origin):
            return (yield from rounds)

    @wraps(method)
    def call(*arguments: Any, **keywords: Any) -> Any:
        with blamed_on(origin):
            result = method(*arguments, **keywords)
        return resumed(result) if inspect.isgenerator(result) else result

    return call


def _loaded(path: Path) -> ModuleType:
    name = f"_nuggetjudge_judge_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]}"
    spec = spec_from_file_location(name, path)
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # Like a script, it may import the modules next to it.
    with blamed_on(str(path)):
        # Compiled from the source, since a stale .pyc would not be the code that is hashed.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _defined_in(module: ModuleType, path: Path) -> list[object]:
    """What `__all__` names, else the file's named Judge classes, else its public functions."""
    if hasattr(module, "__all__"):
        with blamed_on(str(path)):
            return [getattr(module, listed) for listed in module.__all__]
    public = [
        value
        for key, value in vars(module).items()
        if not key.startswith("_") and getattr(value, "__module__", None) == module.__name__
    ]
    classes = [value for value in public if inspect.isclass(value) and issubclass(value, Judge)]
    found: list[object] = [kind for kind in classes if not kind.__subclasses__()]
    if found := found or [value for value in public if inspect.isfunction(value)]:
        return found
    fix = "Define a function of one answer, or a subclass of nuggetjudge.Judge"
    raise InputError("it defines no judge", where=str(path), fix=fix)
