"""Turn a function of one options model into the public function that takes its fields."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, get_annotations
from typing import Any, ParamSpec, Protocol, TypeVar, cast

from nuggetjudge.options.base import Options

P = ParamSpec("P")
Model = TypeVar("Model", bound=Options)
Result = TypeVar("Result")
Model_contra = TypeVar("Model_contra", contravariant=True)
Result_co = TypeVar("Result_co", covariant=True)


class Public(Protocol[P, Model_contra, Result_co]):
    __name__: str

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Result_co: ...

    def run(self, options: Model_contra, /) -> Result_co:
        """Call it with a finished model, without reading `nuggetjudge.toml` again."""


def public(
    constructor: Callable[P, Model],
) -> Callable[[Callable[[Model], Result]], Public[P, Model, Result]]:
    """The model is typed as its constructor, so that type checkers see its fields as keywords."""
    model = cast(type[Model], constructor)

    def decorate(function: Callable[[Model], Result]) -> Public[P, Model, Result]:
        @wraps(function)
        def call(*args: object, **kwargs: object) -> Result:
            names = model.positional()
            if len(args) > len(names):
                problem = f"takes {len(names)} positional arguments but {len(args)} were given"
                raise TypeError(f"{function.__name__}() {problem}")
            values = dict(zip(names, args, strict=False))
            if twice := values.keys() & kwargs.keys():
                raise TypeError(f"{function.__name__}() got multiple values for {min(twice)!r}")
            return function(model.with_settings(values | kwargs))

        signature = _signature(model, get_annotations(function)["return"])
        vars(call).update(__signature__=signature, run=function, options=model)
        call.__annotations__ = {name: p.annotation for name, p in signature.parameters.items()}
        call.__annotations__["return"] = signature.return_annotation
        return cast(Public[P, Model, Result], call)

    return decorate


def _signature(model: type[Options], returns: Any) -> Signature:
    positional, parameters = model.positional(), []
    for name in dict.fromkeys([*positional, *model.flags()]):
        field = model.model_fields[name]
        kind = Parameter.POSITIONAL_OR_KEYWORD if name in positional else Parameter.KEYWORD_ONLY
        default = Parameter.empty
        if not field.is_required():
            default = field.get_default(call_default_factory=True)
        parameters.append(Parameter(name, kind, default=default, annotation=field.annotation))
    return Signature(parameters, return_annotation=returns)
