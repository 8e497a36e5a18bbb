import json
from pathlib import Path

import openpyxl
import pytest

from nuggetjudge import InputError, calibrate, correct, sample, score
from tests.calibration.simulation import simulate
from tests.helpers import DEMO, DEMO_INPUTS, cli

WORDS = [f"word{first}{second}x" for first in "abcdef" for second in "abcdefghij"]


@pytest.fixture
def scored():
    """The judge finds half of 120 nuggets. People, in `label`, find only those ending in a to d."""
    answers = dict.fromkeys("st", "=1+1 " + " ".join(w for w in WORDS if w[-2] in "abcde"))
    return score(answers, nuggets=dict.fromkeys("st", WORDS), model="lexical", out="out")


def label(sheet, rows=None):
    book = openpyxl.load_workbook(sheet)
    header, *body = book["Labels"].iter_rows()
    column = {cell.value: index for index, cell in enumerate(header)}
    for row in body[:rows]:
        row[column["label"]].value = "Full" if row[column["claim"]].value[-2] in "abcd" else "none"
    book.save(sheet)
    return body


def test_from_the_sheet_to_a_corrected_score(scored):
    assert "sample-50.xlsx" in cli("sample", "out")
    body = label("out/sample-50.xlsx")
    assert len(body) == 50
    assert not any(cell.data_type == "f" for row in body for cell in row)
    items = json.loads(Path("out/sample.json").read_text())["items"]
    assert all(0.3 < item["probability"] < 0.55 for item in items)
    (run,) = correct("out").runs
    assert run.judge == 0.5
    assert run.human_only.high - run.human_only.low > run.corrected.high - run.corrected.low
    assert run.corrected.low < 0.4 < run.corrected.high < 0.5
    assert f"{run.corrected.value:.3f}" in cli("correct", "out")
    assert calibrate(human="out/sample-50.xlsx", judged="out").labels.n == 50


def test_the_labels_that_it_asks_for_give_about_the_wanted_width(scored):
    label(sample("out"))
    more = correct("out", width=0.08).runs[0].more_labels
    assert len(label(sample("out", size=50 + more))) == more > 0
    (run,) = correct("out").runs
    assert run.corrected.high - run.corrected.low == pytest.approx(0.08, abs=0.025)
    label(sample("out", size=500))
    exact = correct("out").runs[0].corrected
    assert (exact.low, exact.value, exact.high) == pytest.approx((0.4, 0.4, 0.4))


def test_a_census_gives_the_measure_itself_with_its_zeros_by_rule():
    scores = score(DEMO / "runs", **DEMO_INPUTS, model="lexical", out="out")
    sample("out", measure="support_recall_all")
    own = [j.model_dump() for j in scores.judgments if j.judge == "support"]
    for run in correct("out", labels=own).runs:
        assert run.corrected.value == pytest.approx(scores.value("support_recall_all", run.run))


def test_too_few_labels_are_warned_of(scored):
    label(sample("out"), rows=12)
    assert any("Too few labels" in warning for warning in correct("out").warnings)


def test_labels_that_were_not_sampled_are_refused(scored):
    with pytest.raises(InputError, match="no sample was drawn"):
        correct("out", labels="out/judgments.jsonl")
    sample("out")
    with pytest.raises(InputError, match="70 labels not of sampled items"):
        correct("out", labels="out/judgments.jsonl")
    with pytest.raises(InputError, match="no row has a label"):
        correct("out")


def test_a_sheet_is_never_overwritten_nor_used_for_other_answers(scored):
    label(sheet := sample("out"))
    filled = sheet.read_bytes()
    for options in ({}, {"seed": 5}, {"size": 10}):
        with pytest.raises(InputError):
            sample("out", **options)
    assert sheet.read_bytes() == filled
    score({"s": "Changed."}, nuggets={"s": WORDS}, model="lexical", out="out")
    with pytest.raises(InputError, match="have changed"):
        correct("out")


def test_the_intervals_cover_on_nists_labels(rag24):
    path = rag24 / "nugget_assignment.20241108.jl"
    coverage, width, alone = simulate(score(path, use_labels=True), score(path, model="lexical"))
    print(coverage, width, alone)
    assert 0.93 <= coverage <= 0.97
    assert width < alone
