import gzip
import json
import random
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuggetjudge import InputError, calibrate, compare, score
from nuggetjudge.comparing.rankings import rank_biased_overlap
from nuggetjudge.labelling.api import label
from nuggetjudge.labelling.pairs import pairs_deck
from nuggetjudge.records.errors import Warnings
from nuggetjudge.report.comparison import comparison_lines
from tests.helpers import cli, warned
from tests.labelling.serving import served
from tests.standin import Error, Say

OF_TREC_EVAL = {
    "ndcg_cut_10": "nDCG@10",
    "recip_rank": "RR",
    "map": "AP",
    "P_10": "P@10",
    "recall_100": "R@100",
    "bpref": "Bpref",
    "Rprec": "Rprec",
    "P_5": "P@5",
    "ndcg": "nDCG",
}
QRELS = {"1": {"a": 3, "b": 0}, "2": {"c": 2}}
TOPICS = {"1": "tides moon", "2": "desert rain"}
PASSAGES = {
    "a": "The tides follow the moon.",
    "b": "Bread needs yeast.",
    "c": "Rain is rare in a desert.",
    "x": "The moon causes tides.",
    "y": "Cats sleep.",
    "z": "Why the moon moves the tides.",
}
GRADING = {"qrels": QRELS, "topics": TOPICS, "passages": PASSAGES, "grade_holes": True}


def run_file(name, lists, tag=None):
    lines = (
        f"{topic} Q0 {docid} {rank} {-rank} {tag or name}\n"
        for topic, docids in lists.items()
        for rank, docid in enumerate(docids, 1)
    )
    Path(f"{name}.txt").write_text("".join(lines))
    return Path(f"{name}.txt")


def values(result, run=None):
    return {(r.topic, r.measure): r.value for r in result.rows if run in (None, r.run)}


@pytest.mark.parametrize(
    ("run", "expected", "topics"),
    [("test", "aq", None), ("trunc", "aqc", dict.fromkeys(["301", "302", "303"], ""))],
)
def test_it_matches_trec_eval(data, run, expected, topics):
    folder = data / "trec-eval-test"
    inputs = {"qrels": folder / "qrels.test", "topics": topics}
    found = values(score(folder / f"results.{run}", **inputs, measures=[*OF_TREC_EVAL.values()]))
    rows = map(str.split, (folder / f"out.test.{expected}").read_text().splitlines())
    wanted = {(row[1], OF_TREC_EVAL[row[0]]): row[2] for row in rows if row[0] in OF_TREC_EVAL}
    assert len(wanted) == 4 * len(OF_TREC_EVAL)
    assert {key: f"{found[key]:.4f}" for key in wanted} == wanted


def test_the_command_gives_the_default_measures_and_runs_no_other_judge():
    Path("qrels").write_text("1 0 a 1\n2 0 c 1\n")
    printed = cli("score", run_file("r", {"1": "ba", "2": "c"}), "--qrels=qrels", "--out=out")
    summary = json.loads(Path("out/summary.json").read_text())
    assert list(summary["judges"]) == ["retrieval"]
    measures = ["nDCG@10", "RR", "AP", "P@10", "R@100", "Judged@10"]
    assert summary["judges"]["retrieval"]["measures"] == measures
    assert "r\tall\tRR\t0.75\n" in Path("out/scores.tsv").read_text()
    assert summary["ranked_by"] == "nDCG@10" and "nDCG@10" in printed
    assert compare("out", "out").pairs[0].differences[0].ties == 2


def test_ties_go_by_document_id_descending_for_every_measure():
    run = {"1": {"a": 1.0, "z": 1.0, "m": 1.0}}
    result = score(run, qrels={"1": {"a": 1}}, measures="RR RR@2,Judged@2 Judged@3")
    found = [result.value(name) for name in ("RR", "RR@2", "Judged@2", "Judged@3")]
    assert found == pytest.approx([1 / 3, 0, 0, 1 / 3])


def test_long_lists_score_as_in_ir_measures_and_are_stored_small():
    import ir_measures

    draw = random.Random(0)
    docids = [f"a-long-document-id-{number:020}" for number in range(1500)]
    run = {t: {d: draw.random() for d in draw.sample(docids, 1000)} for t in "12"}
    qrels = {t: {d: draw.randrange(-1, 4) for d in draw.sample(docids, 80)} for t in "12"}
    names = ["nDCG(gains={0:0,1:1,2:3,3:7})@500", "nDCG", "AP(rel=2)", "R(rel=2)@1000", "Bpref"]
    names += ["P(rel=2,judged_only=True)@20", "NumRet", "Judged@1000", "infAP"]
    result = score(run, qrels=qrels, measures=",".join(names), out="out")
    for measure in map(ir_measures.parse_measure, names):
        expected = ir_measures.calc_aggregate([measure], qrels, run)[measure]
        assert result.value(str(measure)) * (2 if measure.NAME == "NumRet" else 1) == (
            pytest.approx(expected)
        )
    assert result.summary.leaderboard[0].measures["NumRet"].high == 1000
    assert Path("out/judged-inputs.json").stat().st_size < len(json.dumps(run)) / 4


def test_a_skipped_topic_scores_0_and_the_share_judged_is_always_there():
    runs = [run_file("whole", {"1": "a", "2": "c"}), run_file("half", {"1": "a"})]
    result = score(runs, qrels=QRELS, measures="map")
    assert result.summary.judges["retrieval"].headline == ("AP", "Judged@10")
    assert [result.value("AP", run) for run in ("whole", "half")] == [1, 0.5]
    assert [(j.run, j.topic, j.rater) for j in result.judgments] == [("half", "2", "rule")]


def test_topics_without_a_relevant_document_score_0():
    result = score(run_file("r", {"1": "ab", "2": "ab"}), qrels={"1": {"a": -2}, "2": {"a": 0}})
    assert (result.value("nDCG@10"), result.value("Judged@10")) == (0, 0.5)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ndcg@10", "Did you mean nDCG@10"),
        ("P", "no valid measure"),
        ("P@0", "out of range"),
        ("P@x", "no valid measure"),
        ("AP(foo=1)", "no valid measure"),
        ("official", "no measure"),
        ("alpha_nDCG@10", "subtopic"),
    ],
)
def test_a_bad_measure_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        score({"1": {"a": 1}}, qrels=QRELS, measures=name)


def test_every_form_of_a_run_scores_alike():
    rows = [{"qid": 1, "docno": d, "score": s} for d, s in (("b", 2.5), ("a", 1.5), ("x", 1.5))]
    nested = {"1": {row["docno"]: row["score"] for row in rows}}
    pd.DataFrame(rows).to_csv("run.csv", index=False)
    Path("rows.json").write_text(json.dumps(rows))
    Path("nested.json").write_text(json.dumps(nested))
    Path("run.gz").write_bytes(gzip.compress(b"1 0 a 1 1.5 r\r\n1 0 b 1 25e-1 r x\n1 0 x 1 1.5 r"))
    ranks = [{"qid": 1, "docid": docid, "rank": rank} for rank, docid in enumerate("bxa")]
    files = ["run.csv", "rows.json", "nested.json", "run.gz"]
    for run in [rows, nested, pd.DataFrame(rows), ranks, *files]:
        assert score(run, qrels=QRELS).value("RR") == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 Q0 a 2 0.5 r", "line 2: a duplicate document"),
        ("1 Q0 b 2 nan r", "line 2, field 'score'"),
        ("1 Q0 b 2", "line 2: expected six columns"),
        ("all Q0 b 2 1 r", "kept for a run's mean"),
    ],
)
def test_a_bad_line_is_named(line, message):
    Path("run").write_text(f"1 Q0 a 1 1.0 r\n{line}\n")
    with pytest.raises(InputError, match=message):
        score("run", qrels=QRELS)


def test_files_that_share_a_tag_are_named_by_their_stems():
    runs = [run_file(name, {"1": docs}, "Anserini") for name, docs in (("p", "ab"), ("q", "ba"))]
    assert [standing.run for standing in score(runs, qrels=QRELS).summary.leaderboard] == ["p", "q"]


def test_ranked_lists_and_answers_keep_to_their_own_judges():
    run, answer = run_file("r", {"1": "a"}), {"topic_id": "1", "answer": "Tides."}
    references = {"qrels": QRELS, "nuggets": {"1": ["Tides"]}, "model": "lexical"}
    assert list(score(run, **references, passages=PASSAGES).summary.judges) == ["retrieval"]
    assert list(score(answer, **references).summary.judges) == ["nuggets"]
    with pytest.raises(InputError, match="apart"):
        score([run, answer], **references)
    with pytest.raises(InputError, match="--qrels"):
        score(run)
    with pytest.raises(InputError, match="--passages"):
        score(run, qrels=QRELS, grade_holes=True)


def test_holes_are_graded_once_and_apart_from_peoples_grades(server):
    server.behave = lambda request: Say(request.verdicts("3" if "moon" in request.text else "0"))
    llm = {"model": "openai/standin", "api_base": server.url}
    runs = [run_file("p", {"1": "xay", "2": "c"}), run_file("q", {"1": "zxb", "2": "c"})]
    both = score(runs, **GRADING, **llm)
    grades = [(j.run, j.judge, j.item, j.label) for j in both.judgments]
    assert grades == [(None, "relevance", *own) for own in zip("xyz", "303", strict=True)]
    assert len(server.requests) == 3
    assert [both.value(name, "p", "1") for name in ("RR", "RR_filled")] == [0.5, 1]
    assert values(score(runs, qrels=QRELS)).items() <= values(both).items()
    assert values(score(runs[0], **GRADING, **llm)) == values(both, "p")

    server.behave = lambda request: Error(400)
    failed = score(runs, **GRADING, **llm, cache_dir="empty")
    assert not failed.complete and failed.value("RR_filled", "p") is None


def test_a_models_grades_are_put_on_peoples_scale():
    binary = GRADING | {"qrels": {"1": {"a": 1}}}
    result = score(run_file("r", {"1": "xya"}), **binary, model="lexical", out="out")
    assert [(j.label, j.value) for j in result.judgments] == [("1", 1), ("0", 0)]
    assert Path("out/model-qrels.txt").read_text() == "1 0 x 1\n1 0 y 0\n"


def test_holes_without_text_leave_the_range_that_any_grades_would_give():
    run = run_file("r", {"1": ["u", "a", "y", "v"]})
    result = score(run, **GRADING | {"topics": {"1": TOPICS["1"]}}, model="lexical")
    assert warned(result, "--passages lacks the document")
    possible = [
        score(run, qrels={"1": QRELS["1"] | {"u": u, "v": v}})
        for u, v in product(range(4), repeat=2)
    ]
    for name in ("nDCG@10", "AP", "P@10"):
        mean = result.summary.leaderboard[0].measures[f"{name}_filled"]
        found = [own.value(name) for own in possible]
        assert (mean.lowest, mean.highest) == pytest.approx((min(found), max(found)))


def test_the_judge_is_calibrated_on_what_people_graded():
    Path("qrels").write_text("1 0 a 3\n1 0 b 0\n2 0 c 2\n")
    inputs = {"qrels": "qrels", "topics": TOPICS, "passages": PASSAGES, "model": "lexical"}
    score(run_file("r", {"1": "abx", "2": "c"}), **inputs, only="relevance", out="out")
    found = calibrate(human="qrels", judged="out")
    assert (found.labels.n, found.labels.agreement.value) == (3, pytest.approx(2 / 3))
    assert found.bias["leniency"].value == pytest.approx(-1 / 3)


@given(*[st.lists(st.sampled_from("abcdefgh"), unique=True)] * 2)
def test_overlap_is_symmetric_and_1_only_for_the_same_list(first, second):
    overlap = rank_biased_overlap(first, second)
    assert 0 <= overlap == rank_biased_overlap(second, first) <= 1
    assert (overlap == 1) == (first == second)
    assert (overlap == 0) == (bool(first or second) and not {*first} & {*second})


def test_compare_shows_whose_results_changed_with_or_without_grades():
    runs = [run_file("old", {"1": "ab", "2": "cy"}), run_file("new", {"1": "ba", "2": "cx"})]
    name = "P(rel=2,judged_only=True)@1"
    scored = score(runs, qrels=QRELS, measures=name)
    graded = compare(scored, runs="old,new", measure=name, gate=True)
    assert graded.pairs[0].differences[0].difference == -0.5
    for result in (compare(*runs), graded):
        found = [(r.topic, r.overlap, r.entered, r.left) for r in result.pairs[0].reordered]
        assert found == [("2", 0.55, ("x",), ("y",)), ("1", 0.9, (), ())]
        assert "Topics whose results changed most:" in comparison_lines(result)
    with pytest.raises(InputError, match="--qrels"):
        compare(*runs, gate=True)


def test_two_lists_are_labelled_blind_without_grades():
    runs = [run_file("sparse", {"1": "ab"}), run_file("dense", {"1": "xu"})]
    score(runs, measures="NumRet", topics=TOPICS, passages=PASSAGES, out="out")
    with served(deck=pairs_deck(Path("out"), None, 10, "ann", Warnings())) as page:
        views = page.label_all(lambda left, right: "left" if "causes" in left else "right")
    shown = {panel["text"] for panel in views[0]["card"]["panels"]}
    assert "1. x\nThe moon causes tides.\n\n2. u" in shown
    assert "dense" not in json.dumps(views)
    saved = json.loads(next(Path("out/preferences").glob("*.jsonl")).read_text().splitlines()[-1])
    assert (saved["run"], saved["label"]) == ("dense", "win")
    with pytest.raises(InputError, match="--pairs"):
        label("out", rater="ann", browser=False)
