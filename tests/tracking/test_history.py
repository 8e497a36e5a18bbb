import json
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nuggetjudge import History, InputError, history, score
from nuggetjudge.cli import app
from tests.helpers import DEMO, DEMO_INPUTS, ROOT
from tests.tracking.conftest import night


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).output


def names(entries):
    return [Path(entry.folder).name for entry in entries]


def test_the_night_of_a_drop_leads_to_its_topics_and_judgments(nights):
    result = history(sorted(nights.iterdir(), reverse=True), measure="nugget_all")
    assert names(result.scorings) == [f"n{number}" for number in range(30)]
    [change] = result.changes
    assert (names([change]), change.reading) == (["n17"], "worse")
    assert change.tags == {"commit": ("c16", "c17")}
    assert {move.topic for move in change.topics[:6]} == {f"t{n}" for n in range(1, 12, 2)}
    assert change.topics[0].query.startswith("<b>Why")
    assert {(item.before, item.after) for item in change.items} == {("full", "none")}
    assert all(point.low < point.value < point.high for point in result.series[0].points)


def test_a_new_signature_is_not_taken_for_a_better_system(nights):
    [series] = history(nights, measure="nugget_all").series
    [point] = [point for point in series.points if point.signature_changes]
    assert point.value > series.points[25].value + 0.25
    assert names([point]) == ["n26"] and point.signature_changes[0].startswith("nuggets: ref")
    assert names(series.changes) == ["n17"]


def test_slices_and_tags(nights):
    result = history(nights, measure="nugget_all", by="category", tag={"branch": "main"})
    assert len(result.scorings) == 29
    found = {series.slice.get("category"): names(series.changes) for series in result.series}
    assert found == {None: ["n17"], "billing": ["n17"], "shipping": []}
    [series] = history(nights / "n20", measure="nugget_all", where={"category": "billing"}).series
    assert series.points[0].topics == 6 and series.points[0].value < 0.2


def test_the_command_prints_the_change_and_a_comparison_that_runs(nights):
    shown = run("history", nights, "--out=trend")
    assert "The judging changed at" in shown and "commit c16 -> c17" in shown
    assert "2026-03-18 02:00" in shown and "Found 1 real change in 30 scorings" in shown
    command = next(line for line in shown.splitlines() if "nuggetjudge compare" in line)
    assert "Lost" in run(*shlex.split(command)[1:])
    stored = History.model_validate_json(Path("trend/history.json").read_text())
    assert stored == History(**json.loads(run("history", nights, "--json")))
    assert "<b>" not in run("history", nights, "--markdown")


def test_folders_of_release_1_stand_first_in_the_order_given():
    for name in ("b", "a"):
        shutil.copytree(ROOT / "tests/stored/v1/out", name)
    score(DEMO / "runs", **DEMO_INPUTS, model="lexical", out="new")
    result = history(["new", "b", "a", "./b"], out="page.html")
    assert names(result.scorings) == ["b", "a", "new"]
    assert "No time is recorded in 2 folders" in result.warnings[0]
    assert Path("page.html").exists() and not Path("history.json").exists()


def test_runs_named_by_date_are_one_system_and_alternating_ones_are_not():
    folders = [night(f"n{n}", n, run=name) for n, name in enumerate(["mon", "tue", "mon"])]
    joined = history(folders[:2], measure="nugget_all")
    assert [(series.run, len(series.points)) for series in joined.series] == [("tue", 2)]
    assert "as one system" in joined.warnings[0]
    assert [series.run for series in history(folders, measure="nugget_all").series] == [
        "mon",
        "tue",
    ]


def test_a_scoring_whose_judge_failed_is_shown_and_not_tested(server):
    llm = {"nuggets": DEMO / "nuggets.csv", "model": "openai/standin", "api_base": server.url}
    score(DEMO / "runs/careful.jsonl", **llm, out="a", max_cost=0, price="1,1", unjudged="zero")
    score(DEMO / "runs/careful.jsonl", **llm, out="b", unjudged="zero")
    result = history(["a", "b"], measure="nugget_all")
    assert [point.incomplete for point in result.series[0].points] == [True, False]
    assert not result.changes and "shown and not tested" in result.warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "nuget"}, "no measure 'nuget'. There are nugget_all"),
        ({"runs": "b"}, "no run 'b'. There are bot"),
        ({"by": "kind"}, "no column 'kind' to slice by. There are category"),
        ({"where": {"category": "x"}}, "no topic has category=x. .* holds billing, shipping"),
        ({"tag": {"commit": 7}}, "no scoring has these tags. They have branch=main, commit=c1"),
    ],
)
def test_unknown_names_get_the_known_ones(nights, options, message):
    with pytest.raises(InputError, match=message):
        history(nights / "n1", **options)


def test_what_holds_no_scoring_is_named(nights):
    Path("failed").mkdir()
    assert "left out: failed" in history([nights / "n1", "failed"]).warnings[0]
    with pytest.raises(InputError, match="no scoring in failed"):
        history("failed")
    with pytest.raises(InputError, match="absent: there is no such folder"):
        history([nights / "n1", "absent"])
