import json
from pathlib import Path

import pandas as pd
import pytest

from nuggetjudge import InputError, calibrate, score
from tests.helpers import DEMO, DEMO_INPUTS, cli, read_jsonl, write_jsonl


@pytest.fixture
def scored():
    return score(DEMO / "runs", **DEMO_INPUTS, model="lexical", out="out")


@pytest.mark.parametrize("human", ["out", "out/judgments.jsonl", "out/scores.tsv", "labels.csv"])
def test_every_form_of_a_scoring_agrees_with_it(scored, human):
    table = pd.DataFrame(read_jsonl("out/judgments.jsonl"))[["run", "topic", "item", "label"]]
    table["label"] = table.label.replace({"full": "Support", "partial": "PS", "none": "0"})
    table.sample(frac=1, random_state=0).to_csv("labels.csv", sep=";", index=False)
    cli("calibrate", "--human", human, "--judged", "out", "--out", "cal")
    result = json.loads(Path("cal/calibration.json").read_text())
    assert result["labels"]["kappa"]["value"] == (None if human.endswith("tsv") else 1)
    assert len(result["measures"]) == 14
    for measure, found in result["measures"].items():
        assert found["tau_run"]["value"] == pytest.approx(1)
        for run, means in found["scores"].items():
            assert means == pytest.approx([scored.value(measure, run)] * 2)


def test_zeros_by_rule_do_not_inflate_agreement(scored):
    asked = [judgment for judgment in scored.judgments if judgment.rater != "rule"]
    result = calibrate(human="out", judged="out")
    assert result.labels.n == len(asked) < len(scored.judgments)
    assert calibrate(human="out", judged="out", only="nuggets").labels == result.by_judge["nuggets"]


def test_only_items_that_both_labelled_on_the_same_text_count(scored):
    rows = [row for row in read_jsonl("out/judgments.jsonl") if row["judge"] == "nuggets"]
    rows[0] |= {"content_hash": "another", "label": "none", "value": 0}
    rows[1] |= {"status": "failed", "label": None, "value": None}
    result = calibrate(human=rows[:-1], judged="out")
    assert (result.labels.n, result.labels.agreement.value) == (len(rows) - 3, 1)
    assert all(a == b for a, b in result.measures["nugget_all"].scores.values())
    assert any("different texts" in warning for warning in result.warnings)


def test_bias_and_disagreements(scored):
    rows = [row | {"label": "none", "value": 0} for row in read_jsonl("out/judgments.jsonl")]
    result = calibrate(human=rows, judged="out", only="nuggets")
    values = [judgment.value for judgment in scored.judgments if judgment.judge == "nuggets"]
    assert result.bias["leniency"].value == pytest.approx(sum(values) / len(values))
    assert result.bias["partial_overuse"].value == pytest.approx(values.count(0.5) / len(values))
    assert result.bias["length"].value > 0
    worst = result.disagreements[0]
    assert (worst.human, worst.judged) == ("none", "full")
    assert worst.evidence in worst.text


@pytest.mark.parametrize(
    ("human", "message"),
    [
        ([{"run": "x", "topic": "y", "item": "n0", "label": "full"}], "nothing in common"),
        ([{"run": "terse", "topic": "tides", "item": "n0", "label": "good"}], "unknown label"),
        ([{"run": "terse", "topic": "t", "item": "n0", "label": x} for x in "02"], "one rater's"),
        ([{"run": "terse", "score": "high"}], "expected a number"),
        ([{"run": "terse", "topic": "tides", "item": "n0", "label": ""}], "no item has a label"),
        (DEMO / "runs/terse.jsonl", "answers without labels"),
        (None, "both --human and --judged"),
    ],
)
def test_bad_labels_get_a_message(scored, human, message):
    with pytest.raises(InputError, match=message):
        calibrate(human=human, judged="out")


@pytest.mark.parametrize(
    ("without", "taus"), [("webis-manual", (0.885, 0.894)), ("", (0.837, 0.878))]
)
def test_gpt4os_published_taus(rag24, without, taus):
    table = pd.read_csv(rag24 / "published-support-scores.tsv", sep="\t")
    for rater in ("human", "gpt4o"):
        names = {f"scratch_{rater}_wp": "precision", f"scratch_{rater}_wr": "recall"}
        own = table[table.run_id != without].rename(columns=names)
        own[["run_id", *names.values()]].to_csv(f"{rater}.csv", index=False)
    measures = calibrate(human="human.csv", judged="gpt4o.csv").measures
    assert tuple(round(found.tau_run.value, 3) for found in measures.values()) == taus


def test_the_stored_opus_verdicts_against_nist(rag24):
    files = sorted(rag24.glob("final.citation_judgments_*"))
    answers = {(row["run_id"], row["topic_id"]): row for f in files for row in read_jsonl(f)}
    opus = []
    for row in {
        row["key"]: row for row in read_jsonl(rag24 / "opus48_nist_verdicts.jsonl")
    }.values():
        sentence = answers[row["run_id"], row["topic_id"]]["sentences"][row["sentence_index"]]
        item = (
            f"s{row['sentence_index']}:{sentence['citations'][row['citation_slot']]['reference']}"
        )
        run = row["run_id"].partition(".")[2]
        opus.append(
            {"run": run, "topic": row["topic_id"], "item": item, "label": row["opus_nist_label"]}
        )
    found = calibrate(human=files, judged=write_jsonl("opus.jsonl", opus)).labels
    assert (found.agreement.value, found.kappa.value) == pytest.approx((0.599, 0.394), abs=0.001)


def test_the_two_2025_qrels(data):
    human, judged = (data / f"trec-rag-2025/qrels.rag25.test{x}.txt" for x in ("", "-umbrela2"))
    found = calibrate(human=human, judged=judged).labels
    assert (found.n, round(found.agreement.value, 3), round(found.kappa.value, 3)) == (
        10284,
        0.441,
        0.233,
    )


@pytest.mark.parametrize(
    "names", [("2", "1", "0"), (1, 0.5, 0), ("Full", "Partial", "None"), (1, 1, 0)]
)
def test_labels_as_numbers_are_read_only_where_their_scale_shows(scored, names):
    spelling = dict(zip(("full", "partial", "none"), names, strict=True))
    rows = [
        {"run": j.run, "topic": j.topic, "item": j.item, "label": spelling[j.label]}
        | ({"value": j.value} if "Full" in names else {})
        for j in scored.judgments
        if j.judge == "nuggets"
    ]
    if names == (1, 1, 0):
        with pytest.raises(InputError, match="1 may mean full, or partial"):
            calibrate(human=rows, judged="out")
        return
    assert calibrate(human=rows, judged="out").labels.agreement.value == 1
    against_scores = calibrate(human=rows, judged="out/scores.tsv")
    assert set(against_scores.measures) == {"nugget_all", "nugget_all_strict"}
