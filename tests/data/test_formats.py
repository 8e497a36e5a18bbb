import json
from pathlib import Path

import pandas as pd
import pytest

from nuggetjudge import InputError, score, validate
from tests.helpers import DEMO, cited, cli, write_jsonl

PASSAGES = {"a": "Bees pollinate.", "b": "Ants dig."}
TAGS = {"team_id": "team", "run_id": "r"}


def sentences(citations):
    return [{"text": "Ants dig.", "citations": citations}]


def narrative(citations, **metadata):
    metadata = TAGS | {"narrative_id": 7, "narrative": "Why?"} | metadata
    return {"metadata": metadata, "references": ["a", "b"], "answer": sentences(citations)}


def report(citations, **metadata):
    return {"metadata": TAGS | {"topic_id": "7"} | metadata, "responses": sentences(citations)}


RUNS = {
    "rag24": cited(("Ants dig.", [1, 0]), topic="7")
    | {"topic": "Why?", "references": ["a", "b"], "response_length": 2},
    "rag25": narrative(["b", "a"], type="automatic"),
    "rag26": narrative([1, "a"], run_desc="mixed forms"),
    "ragtime25": report({"a": 0.2, "b": 0.9}, task="english") | {"references": ["a", "b"]},
    "ragtime26": report(["b", "a"], run_desc="ids") | {"references": []},
    "dragun25": report(["b", "a"], type="automatic", use_starter_kit=0),
}


@pytest.mark.parametrize("track", RUNS)
@pytest.mark.parametrize("form", [list, pd.DataFrame])
def test_every_track_reads_alike(track, form):
    result = score(form([RUNS[track]]), passages=PASSAGES, model="lexical")
    assert [(j.run, j.topic, j.item, j.label) for j in result.judgments] == [
        ("r", "7", "s0:b", "full"),
        ("r", "7", "s0:a", "none"),
    ]


@pytest.mark.parametrize("track", RUNS)
def test_valid_runs_are_recognised(track):
    result = validate(RUNS[track])
    assert (result.track, result.findings) == (track, ())


@pytest.mark.parametrize(
    ("track", "change", "message"),
    [
        ("rag24", {"answer": sentences([2])}, "not among the references"),
        ("rag24", {"answer": sentences(["a"])}, "cites by positions"),
        ("rag24", {"references": list("abcdefghijklmnopqrstu")}, "at most 20"),
        ("rag24", {"answer": [{"text": "word " * 401, "citations": []}]}, "401 words"),
        ("rag24", {"topic": None}, "'topic': missing"),
        ("rag25", narrative([], type="other"), "'automatic' or 'manual'"),
        ("rag26", {"answer": sentences([0, 1, 0, 1])}, "4 citations"),
        ("rag26", {"answer": [{"text": "", "citations": []}]}, "it is empty"),
        ("rag26", narrative([], run_desc="d", run_id=".hidden"), "no dot first"),
        ("rag26", narrative([], run_desc="d", narrative="How?"), "exact copy"),
        ("ragtime25", {"references": ["a", "b", "c"]}, "never cited: c"),
        ("ragtime25", {"responses": [{"text": "x" * 21, "citations": ["a", "b"]}]}, "allows 20"),
        (
            "dragun25",
            report([], type="manual", use_starter_kit=0, topic_id="8"),
            "not in the topics",
        ),
    ],
)
def test_a_broken_rule_is_an_error(track, change, message):
    topics = {"request_id": "7", "title": "Why?", "limit": 20}
    result = validate(RUNS[track] | change, track=track, topics=topics)
    assert not result.valid
    assert any(message in f.message for f in result.findings if f.severity == "error")


def test_validate_on_the_command_line():
    assert "valid for rag24; 5 answers" in cli("validate", DEMO / "runs/careful.jsonl")
    twice = write_jsonl("run.jsonl", [RUNS["rag26"]] * 2)
    assert "line 2: duplicate topic 7" in cli("validate", twice, status=2)


def test_real_runs_and_topic_files(data):
    assert all(validate(path).valid for path in (data / "trec-dragun-2025").iterdir())
    for name, topic, size in [
        ("trec-rag-2024/topics.rag24.test.txt", "2024-145979", 301),
        ("trec-rag-2025/topics.rag25.test.jsonl", "464", 105),
        ("trec-rag-2026/trec_rag_2026_queries.tsv", "rag2026-0", 119),
    ]:
        result = score({topic: "x"}, topics=data / name, passages=PASSAGES, model="lexical")
        assert len(result.summary.judges["support"].topics) == size
    nuggets = data / "trec-rag-2025/rag25-dev-nuggets.jsonl"
    topics = data / "trec-rag-2025/rag25-topics-dev.tsv"
    assert (
        len(score({"14": "x"}, nuggets=nuggets, topics=topics, model="lexical").judgments) == 1255
    )


def test_sentence_lists_survive_a_table():
    pd.DataFrame([RUNS["rag24"]]).to_csv("run.csv", index=False)
    assert score("run.csv", passages=PASSAGES, model="lexical").value("support_recall_all") == 0.5


def test_numbers_that_can_only_be_ids_are_ids():
    answer = cited(("Ants dig.", [102]), references=[101, 102])
    assert score(answer, passages={102: "Ants dig."}, model="lexical").value("support_recall") == 1


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"docid": "b", "title": "Ants", "segment": "They dig.", "url": "u"}),
        json.dumps({"topic": "x", "references_ids": ["b"], "references_texts": ["Ants dig."]}),
        "b\tAnts dig.\n",
        'a\t"Quoted" words\nb\tAnts dig.\n',
        "Doc ID;Contents\nb;Ants dig.\n",
    ],
)
def test_passage_formats(text):
    Path("passages").write_text(text)
    result = score(cited(("Ants dig.", ["b"])), passages="passages", model="lexical")
    assert result.value("support_precision") == 1


def test_a_document_id_may_mean_another_text_in_each_topic():
    passages = [{"topic_id": t, "docid": "1", "text": text} for t, text in PASSAGES.items()]
    answers = [cited(("Ants dig.", ["1"]), topic=topic) for topic in "abc"]
    result = score(answers, passages=passages, model="lexical")
    assert [judgment.label for judgment in result.judgments] == ["none", "full", None]
    with pytest.raises(InputError, match="stands twice"):
        score(answers, passages=[row | {"topic_id": "a"} for row in passages], model="lexical")


def test_nugget_tables_keep_ids_and_importance():
    Path("nuggets.csv").write_text("Topic;ID;Nugget;Importance\nt;k1;Ants dig;Vital\nt;;Bees;OK\n")
    result = score({"t": "Ants dig."}, nuggets="nuggets.csv", model="lexical")
    assert [(j.item, j.weight) for j in result.judgments] == [("k1", 1), ("n1", 0.5)]


def test_a_folder_of_reports_is_one_run():
    Path("agent").mkdir()
    Path("agent/a.md").write_text("# Ants\nAnts dig.")
    write_jsonl("agent/b.json", [{"query_id": "b", "answer": "No idea."}])
    result = score("agent", nuggets={"a": ["Ants dig"], "b": ["Bees"]}, model="lexical")
    assert result.value("nugget_all", "agent") == 0.5


@pytest.mark.parametrize(
    "row",
    [
        {"answer": "Ants dig.", "sentences": sentences(["7"])},
        {"answer": [{"text": "Ants dig.", "references": ["7"]}]},
        {"answer": sentences([7])},
        {"responses": sentences(["7"]), "metadata": {"answer": "v2", "passages": {"k": 20}}},
    ],
)
def test_citations_are_found_wherever_they_plainly_stand(row):
    result = score({"topic_id": "t"} | row, passages={"7": "Ants dig."}, model="lexical")
    assert result.value("support_precision") == 1


def test_sources_tied_to_no_sentence_are_unknown_not_absent():
    row = {"topic_id": "t", "answer": "Ants dig.", "citations": ["b"]}
    assert score(row, passages=PASSAGES, model="lexical").value("support_precision") is None


def test_a_stray_quotation_mark_swallows_no_passage():
    Path("passages").write_text('a\t"Go, he said, id, text\nb\tAnts dig.\nc\tIt is 15"\n')
    result = score(cited(("Ants dig.", ["a", "b"])), passages="passages", model="lexical")
    assert [judgment.label for judgment in result.judgments] == ["none", "full"]


def test_no_run_is_made_up_from_a_readme_or_a_blank_cell():
    Path("runs").mkdir()
    Path("runs/README.md").write_text("Our runs.")
    Path("runs/a.csv").write_text("run,qid,answer\nr,1,x\nr,2,y\n")
    assert len(score("runs", passages=PASSAGES, model="lexical").summary.leaderboard) == 1
    Path("runs/a.csv").write_text("run,qid,answer\nr,1,x\n,2,y\n")
    with pytest.raises(InputError, match=r"line 3.*some rows name their run"):
        score("runs", passages=PASSAGES, model="lexical")
