import inspect
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import pytest
import typer
from pydantic import Field
from typer.testing import CliRunner

from nuggetjudge import InputError
from nuggetjudge.cli.flags import GroupedCommand, command
from nuggetjudge.options.base import Flag, Options
from nuggetjudge.options.function import public
from nuggetjudge.options.types import JudgeRubric, Names, Positive, Source, Unchecked, grouped


class Brewing(Options, group="Brewing"):
    minutes: Annotated[Positive, Flag("Brew this long.", "N", pinned=True)] = 3
    stir: Annotated[bool, Flag("Stir it.")] = True
    kettle: Annotated[
        object, Unchecked, Flag("Use this kettle.", "NAME", toml=lambda v: not v.endswith(".py"))
    ] = None


class Tea(Brewing, command="score", group="The tea"):
    leaves: Annotated[Source, Flag("Use these.", "LEAF...", repeat=True)] = Field(kw_only=False)
    cup: Annotated[Literal["mug", "glass"], Flag("Serve it in this.")]
    extras: Annotated[Names, Flag("Add these.", "NAME,...")] = ()
    notes: Annotated[Mapping[str, list[str]], Flag("Note this.", "KEY=VALUE", parse=grouped)] = {}
    judge_rubric: JudgeRubric = None
    iced: Annotated[bool, Flag("Serve it cold.")] = False


@public(Tea)
def tea(options: Tea) -> Tea:
    return options


def run(*arguments):
    made, app = [], typer.Typer(rich_markup_mode=None)

    @app.command(cls=GroupedCommand)
    @command(Tea)
    def make(options):
        made.append(options)

    shown = CliRunner().invoke(app, arguments, catch_exceptions=False).output
    return made[0] if made else shown


def settings(text):
    Path("nuggetjudge.toml").write_text(text)


def test_one_declaration_gives_the_flag_the_key_and_the_keyword():
    wanted = {"leaves": ["a"], "cup": "mug", "extras": ["x", "y"], "minutes": 5, "stir": False}
    assert run("a", "--cup=mug", "--extras=x, y", "--minutes=5", "--no-stir").keywords() == wanted
    assert tea(["a"], cup="mug", extras="x,y", minutes=5, stir=False).keywords() == wanted
    settings('minutes = 5\nstir = true\n[score]\ncup = "mug"\nextras = "x,y"\nstir = false')
    assert tea(["a"]).keywords() == run("a").keywords() == wanted
    assert (tea("a", minutes=9).minutes, tea("a", minutes=None).minutes) == (9, 5)
    assert Tea.pinned() == ["minutes"]


def test_the_keywords_are_visible():
    parameters = inspect.signature(tea).parameters
    assert next(iter(parameters.values())).kind is inspect.Parameter.POSITIONAL_OR_KEYWORD
    assert parameters.keys() == Tea.model_fields.keys()
    assert parameters["minutes"].default == 3
    with pytest.raises(TypeError, match="takes 1 positional"):
        tea("a", "mug")


def test_python_objects_pass_untouched():
    rows, kettle = iter([{"a": 1}]), object()
    made = tea(rows, cup="mug", kettle=kettle)
    assert (made.leaves, made.kettle) == (rows, kettle)
    assert made.narrowed(Brewing).keywords() == {"kettle": kettle}
    assert made.replace(kettle=None, iced=True).keywords().keys() == {"leaves", "cup", "iced"}


def test_pairs():
    made = run("a", "--cup=mug", "--notes=k=1", "--notes=k=x=y", "--judge-rubric=j=f")
    assert (made.notes, made.judge_rubric) == ({"k": ["1", "x=y"]}, {"j": "f"})
    with pytest.raises(InputError, match=r"--judge-rubric takes JUDGE=FILE\. For example: nug"):
        run("a", "--judge-rubric=f")


@pytest.mark.parametrize(
    ("text", "keywords", "message"),
    [
        ("", {}, "^--cup is missing"),
        ("", {"minutes": 0}, "^option --minutes: it should be greater than or equal to 1"),
        ("", {"minuts": 1}, "^there is no option 'minuts'. Did you mean 'minutes'"),
        ("minutes = 0", {}, "^nuggetjudge.toml, option --minutes: it should be"),
        ("margn = 0", {}, "^nuggetjudge.toml: there is no option 'margn'. Did you mean 'margin'"),
        ("[score]\nmargin = 0", {}, "^nuggetjudge.toml: there is no option 'margin'"),
        ("kettle = 'mine.py'", {}, "^nuggetjudge.toml: kettle = 'mine.py' cannot be set in this"),
        ("minutes =", {}, "^nuggetjudge.toml: not valid TOML"),
    ],
)
def test_bad_options_are_named(text, keywords, message):
    settings(text)
    with pytest.raises(InputError, match=message):
        tea("a", **keywords)


def test_the_keys_of_other_commands_may_stand_at_the_top():
    settings("decimals = 3\nallow-different-signatures = true\nkettle = 'steel'\n[compare]\nseed=1")
    assert tea("a", cup="mug").keywords() == {"leaves": "a", "cup": "mug", "kettle": "steel"}


def test_help_is_grouped():
    shown = run("--help")
    parts = [
        "Arguments:",
        "The tea:",
        "mug|glass",
        "--iced ",
        "Brewing:",
        "[default: 3]",
        "--no-st",
    ]
    assert [shown.index(part) for part in parts] == sorted(shown.index(part) for part in parts)


def test_help_loads_no_heavy_library():
    heavy = {"numpy", "pandas", "scipy", "litellm", "onnxruntime", "fastapi", "diskcache"}
    program = f"import sys, nuggetjudge.cli; sys.exit(' '.join({heavy} & sys.modules.keys()) or 0)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
