"""Only `judges/` may know a judge or a measure by name."""

import ast
import re

from nuggetjudge.judges.registry import JUDGES
from tests.helpers import ROOT

PACKAGE = ROOT / "nuggetjudge"
MEASURES = {measure.name for judge in JUDGES.values() for measure in judge.measures}
CLASSES = {judge.__name__ for judge in JUDGES.values()}
# Options, fields of users' files and rubrics' relations are spelt like some judges and measures.
OTHER_MEANINGS = re.compile(r"reference|relation|kind|field|column|key|attribute|\.get\(")


def names_in(node):
    if isinstance(node, ast.Constant):
        return {node.value} & (JUDGES.keys() | MEASURES)
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return set().union(*map(names_in, node.elts))
    return set()


def branches(source):
    """Comparisons with a name, `case` patterns, and type tests of a built-in judge."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Compare):
            named = any(map(names_in, [node.left, *node.comparators]))
            if named and not OTHER_MEANINGS.search(ast.unparse(node)):
                yield ast.unparse(node)
        elif isinstance(node, ast.MatchValue) and names_in(node.value):
            yield ast.unparse(node)
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in ("isinstance", "issubclass"):
            yield from CLASSES & {*re.findall(r"\w+", ast.unparse(node.args[1]))}


def test_the_check_finds_what_it_should():
    source = "if j.judge == 'support' or m in ('set_f1', 'x') or isinstance(j, NuggetJudge): pass"
    assert len([*branches(source)]) == 3


def test_no_python_outside_judges_branches_on_a_name():
    outside = [p for p in PACKAGE.rglob("*.py") if PACKAGE / "judges" not in p.parents]
    found = [f"{p.relative_to(ROOT)}: {b}" for p in outside for b in branches(p.read_text("utf-8"))]
    assert found == []


def test_no_script_branches_on_a_name():
    names = "|".join(map(re.escape, JUDGES.keys() | MEASURES))
    compared = re.compile(rf"(?:judge|measure|name)\w* *[!=]==? *[\"'](?:{names})[\"']")
    scripts = PACKAGE.rglob("*.js")
    assert [(p.name, f) for p in scripts for f in compared.findall(p.read_text("utf-8"))] == []
