"""A program written against release 1 keeps working. Never regenerate surface-v1.jsonl."""

import json
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.helpers import ROOT, read_jsonl
from tests.released import surface
from tests.service.serving import Service

RELEASED = read_jsonl(Path(__file__).with_name("surface-v1.jsonl"))
ROUTES = {
    "/health": ["get"],
    "/v1/score": ["post"],
    "/v1/submissions": ["get", "post"],
    "/v1/submissions/{id}": ["get"],
    "/v1/leaderboard": ["get"],
    "/leaderboard": ["get"],
}
today = cache(surface.surface)


def released(kind):
    found = [pytest.param(name, parts, id=name) for k, name, parts in RELEASED if k == kind]
    return pytest.mark.parametrize(("name", "before"), found)


def assert_takes_the_same_calls(before, now):
    for name, (place, required) in before.items():
        assert name in now
        assert place in (None, now[name][0]), name
        assert required or not now[name][1], name
    assert [name for name in now.keys() - {*before, "**"} if now[name][1]] == []


@released("functions")
def test_a_function_takes_the_same_calls(name, before):
    assert_takes_the_same_calls(before, today()["functions"][name])


@released("classes")
def test_a_class_keeps_its_members(name, before):
    now = today()["classes"][name]
    assert before.keys() - now.keys() == set()
    for member, parameters in before.items():
        if parameters:
            assert_takes_the_same_calls(parameters, now[member])


@released("commands")
def test_a_command_keeps_its_flags_in_its_help(name, before):
    now = today()["commands"][name]
    for flag, kind in before.items():
        assert now.get(flag) in ({kind, "values"} if kind == "value" else {kind}), flag


def test_the_public_paths_stay():
    for module in ("rewards", "inspect_scorer", "evalscope_benchmark", "autojudge"):
        assert find_spec(f"nuggetjudge.integrations.{module}")
    (script,) = entry_points(group="console_scripts", name="nuggetjudge")
    assert script.value == "nuggetjudge.cli:main"


def test_the_service_keeps_its_routes():
    with Service(
        f"--benchmark={ROOT}/tests/stored/v1/pinned/benchmark.toml", "--state=s"
    ) as server:
        paths = json.loads(server.ask("/openapi.json").text)["paths"]
        for path, methods in ROUTES.items():
            assert {*methods} <= paths[path].keys()
        assert [server.ask(path).status for path in ("/", "/healthz", "/v1/health")] == [200] * 3
