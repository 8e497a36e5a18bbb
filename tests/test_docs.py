"""The docs' `sh` and `python` blocks run, and the output that they show is real."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts import write_references
from tests.helpers import DEMO_ARGUMENTS, ROOT, cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(sh|python)\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


def shape_and_numbers(line):
    return re.sub(r"\d\.\d+", "#", line), [float(n) for n in re.findall(r"\d\.\d+", line)]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_the_commands_run(page, monkeypatch):
    shutil.copytree(ROOT / "examples", "examples")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for language, code, output in BLOCK.findall(page.read_text()):
        runner = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
        done = subprocess.run([*runner, code], capture_output=True, text=True)
        assert done.returncode == 0, code + done.stderr
        real = [shape_and_numbers(line) for line in done.stdout.splitlines()]
        for line in set(output.splitlines()) - {"..."}:
            # int8 rounding differs between processors, and can turn a verdict that is on the edge.
            shape, numbers = shape_and_numbers(line)
            assert (shape, pytest.approx(numbers, abs=0.1)) in real


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", re.sub(r"`[^`\n]+`", "", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_demo_explains_its_result():
    cli("score", *DEMO_ARGUMENTS, "--model=lexical", "--out=out")
    explain = [sys.executable, ROOT / "examples/explain.py", "out"]
    shown = subprocess.run(explain, capture_output=True, text=True, check=True).stdout
    assert "missed:   Needless use breeds resistant bacteria" in shown


@pytest.mark.parametrize("name", write_references.PAGES)
def test_the_reference_pages_are_current(name):
    written = (ROOT / "docs" / name).read_text(encoding="utf-8")
    assert written == write_references.PAGES[name](), "Run: python scripts/write_references.py"
