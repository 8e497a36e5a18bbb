import json
from pathlib import Path

import pytest

from nuggetjudge import InputError, export, score
from tests.helpers import cli
from tests.judges.test_process import log

GOLD = {"a": "Peru", "b": "Chad", "c": "Mali"}


def scored(run="mine"):
    answers = {"a": "Exact Answer: Peru\nConfidence: 90%", "b": "Togo", "c": ""}
    rows = [{"run_id": run, "topic_id": topic, "answer": text} for topic, text in answers.items()]
    score(rows, gold=GOLD, model="lexical", out="o")


def test_the_three_layouts():
    scored()
    [table] = export("o", format="ir_measures", out="board.tsv")
    assert table.read_text() == Path("o/scores.tsv").read_text()
    cli("export", "o", "--format=trec_eval", "--out=trec")
    assert "accuracy\tall\t0.3333" in Path("trec/mine").read_text().splitlines()
    [path] = export("o", format="browsecomp-plus", out="board")
    entry = json.loads(path.read_text())
    assert (entry["LLM"], entry["Accuracy (%)"], entry["Recall (%)"]) == ("mine", 33.33, None)
    assert [own["correct"] for own in entry["per_query_metrics"]] == [True, False, False]


@pytest.mark.parametrize(("run", "message"), [("my run", "spaces"), ("../up", "name a file")])
def test_names_that_would_be_misread_are_refused(run, message):
    scored(run)
    with pytest.raises(InputError, match=message):
        export("o", format="trec_eval", out="trec")


def test_it_never_overwrites_the_scoring():
    scored()
    with pytest.raises(InputError, match="overwrite"):
        export("o", format="ir_measures", out="o/summary.json")


def test_an_agents_entry_has_its_recall_and_tool_calls():
    runs = [log(("x", {"1": "a"}), ("y", {}), answer="Peru", topic="a"), log(("x", {}), topic="b")]
    score(runs, gold=GOLD, qrels={t: {"1": 1, "2": 1} for t in "ab"}, model="lexical", out="o")
    entry = json.loads(export("o", format="browsecomp-plus", out="board")[0].read_text())
    assert (entry["Recall (%)"], entry["avg_tool_stats"]) == (25, {"search": 1.5})
    assert [own["recall"] for own in entry["per_query_metrics"]] == [50, 0]
