"""Describe the public surface. Run at a release, it prints what later ones must keep."""

import dataclasses
import inspect
import json
from importlib import import_module
from typing import get_args, get_type_hints

import typer
from pydantic import BaseModel

import nuggetjudge
from nuggetjudge.cli import app

MODULES = ("nuggetjudge", "nuggetjudge.integrations.rewards")


def parameters(function):
    """Each parameter's place (None for a keyword) and whether it is required."""
    found = {}
    for place, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        if parameter.kind is parameter.VAR_KEYWORD:
            hint = get_type_hints(inspect.unwrap(function)).get(name)
            keys = [key for typed in get_args(hint) for key in typed.__annotations__]
            found |= {key: [None, False] for key in keys or ["**"]}
        else:
            keyword = parameter.kind is parameter.KEYWORD_ONLY
            found[name] = [None if keyword else place, parameter.default is parameter.empty]
    return found


def members(kind):
    """Public fields, properties and methods, and those of the records within."""
    inherited = {*dir(BaseModel), *dir(Exception), *dir(tuple)}
    found = {name: None for name in dir(kind) if name not in inherited}
    for name in found:
        if inspect.isfunction(method := inspect.getattr_static(kind, name)):
            found[name] = parameters(method) if not name.startswith("_") else None
    hints = {}
    if issubclass(kind, BaseModel):
        hints = {name: field.annotation for name, field in kind.model_fields.items()}
    elif dataclasses.is_dataclass(kind):
        hints = get_type_hints(kind)
    for name, hint in hints.items():
        inner = [] if name.startswith("_") else [k for k in records_in(hint) if k is not kind]
        found[name] = None
        found |= {f"{name}.{key}": value for k in inner for key, value in members(k).items()}
    return {name: value for name, value in found.items() if not name.startswith("_")}


def records_in(hint):
    if inspect.isclass(hint) and not get_args(hint) and issubclass(hint, BaseModel):
        return [hint]
    return [kind for argument in get_args(hint) for kind in records_in(argument)]


def commands(group=None, path=()):
    group = group or typer.main.get_command(app)
    yield " ".join(path), group
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, (*path, name))


def flags(command):
    """Each visible flag as a switch, a value or a repeatable value."""
    return {
        flag: "switch" if option.is_flag else "values" if option.multiple else "value"
        for option in command.params
        if option.param_type_name == "option" and not option.hidden
        for flag in (*option.opts, *option.secondary_opts)
    }


def surface():
    public = {
        f"{module}.{name}": getattr(import_module(module), name)
        for module in MODULES
        for name in import_module(module).__all__
    }
    classes = {name: kind for name, kind in public.items() if inspect.isclass(kind)}
    for function in (nuggetjudge.validate, nuggetjudge.correct, nuggetjudge.extract):
        classes[f"what {function.__name__} returns"] = returned(function)
    functions = {name: f for name, f in public.items() if name not in classes}
    functions["Reward"] = public["nuggetjudge.integrations.rewards.Reward"].__init__
    return {
        "functions": {name: parameters(function) for name, function in functions.items()},
        "classes": {name: members(kind) for name, kind in classes.items()},
        "commands": {name: flags(command) for name, command in commands()},
    }


def returned(function):
    return get_type_hints(inspect.unwrap(function))["return"]


if __name__ == "__main__":
    for kind, entries in surface().items():
        for name, parts in entries.items():
            print(json.dumps([kind, name, parts], sort_keys=True))
