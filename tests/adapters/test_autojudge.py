import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nuggetjudge
from tests.adapters.common import PASSAGES, demo_nuggets, needs
from tests.helpers import DEMO, read_jsonl, write_jsonl
from tests.standin import Error, Say

pytestmark = needs("autojudge_base")
BIN = Path(sys.executable).parent
INPUTS = {"topics": "topics.jsonl", "nuggets": "banks.jsonl", "unjudged": "zero"}


@pytest.fixture(autouse=True)
def track(own_folder, monkeypatch):
    # Without these, importing autojudge_base asks NLTK's server for them.
    for folder in ("tokenizers/punkt/PY3", "corpora/stopwords"):
        Path("nltk", folder).mkdir(parents=True)
    Path("nltk/corpora/stopwords/english").write_text("the\n")
    monkeypatch.setenv("NLTK_DATA", str(Path("nltk").resolve()))
    for name in ("LLM_MODEL", "CACHE_DIR", "LLM_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    Path("runs").mkdir()
    documents = {p["docid"]: {"id": p["docid"], "text": p["text"]} for p in PASSAGES}
    for path in (DEMO / "runs").iterdir():
        reports = [
            {
                "metadata": {"team_id": "t", "run_id": row["run_id"], "topic_id": row["topic_id"]},
                "references": row["references"],
                "answer": row["answer"],
                "documents": {docid: documents[docid] for docid in row["references"]},
            }
            for row in read_jsonl(path)
        ]
        reports[0]["answer"].append({"text": "The Moon causes tides.", "citations": [9, 0]})
        write_jsonl(f"runs/{path.name}", reports)
    topics = demo_nuggets().values()
    write_jsonl("topics.jsonl", [{"request_id": t["qid"], "title": t["query"]} for t in topics])
    write_jsonl("banks.jsonl", topics)


def run(*command, status=0):
    done = subprocess.run([BIN / command[0], *command[1:]], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def judge(*more, status=0):
    workflow = run("python", "-m", "nuggetjudge.integrations.autojudge").stdout.strip()
    places = ["--rag-responses=runs", "--rag-topics=topics.jsonl", "--out-dir=out"]
    return run("auto-judge", "run", "--workflow", workflow, *places, *more, status=status).stderr


def assert_same(result):
    lines = [line.split("\t") for line in Path("out/nuggetjudge.eval.txt").read_text().splitlines()]
    expected = {tuple(row[:3]): row[3] for row in result.to_frame().itertuples(index=False)}
    found = {tuple(line[:3]): float(line[3]) for line in lines}
    assert found == pytest.approx(dict.fromkeys(found, 0) | expected)


def meta_evaluate(truth):
    rows = truth.to_frame().query("measure == 'nugget_all'")
    rows.to_csv("truth.tsv", sep="\t", header=False, index=False)
    run(
        *("auto-judge-evaluate", "meta-evaluate", "--truth-leaderboard=truth.tsv"),
        *("--truth-format=ir_measures", "--eval-format=ir_measures", "--output=meta.jsonl"),
        *("--truth-measure=nugget_all", "--eval-measure=nugget_all", "out/nuggetjudge.eval.txt"),
    )
    return read_jsonl("meta.jsonl")[0]


def test_the_local_judge_runs_and_is_meta_evaluated(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a key alone chooses no model")
    judge("--nugget-banks=banks.jsonl")
    result = nuggetjudge.score("runs", **INPUTS)
    assert len(result.summary.leaderboard) >= 3
    assert set(result.summary.judges) == {"nuggets", "support"}
    assert_same(result)
    assert meta_evaluate(result)["kendall"] == pytest.approx(1)
    assert Path("out/nuggetjudge.details/report.html").exists()


def test_skipped_topics_missing_nuggets_and_missing_documents():
    write_jsonl("banks.jsonl", read_jsonl("banks.jsonl")[:-1])
    reports = read_jsonl("runs/careful.jsonl")[1:]
    reports[0]["documents"] = {}
    write_jsonl("runs/careful.jsonl", reports)
    assert "lowest possible" in judge("-J", "model=lexical", "-J", "nuggets=banks.jsonl")
    result = nuggetjudge.score("runs", model="lexical", **INPUTS)
    assert result.value("nugget_all", "careful", "tides") == 0
    assert_same(result)
    assert meta_evaluate(result)["kendall"] == pytest.approx(1)


def test_questions_and_claims_with_a_corpus():
    question = {"question": "What causes tides?", "importance": "okay", "aggregator_type": "AND"}
    claim = "High tides are 12 hours and 25 minutes apart"
    bank = {
        "query_id": "tides",
        "nugget_bank": {"q": question | {"answers": {a: {"answer": a} for a in ("Moon", "Sun")}}},
        "claim_bank": [{"claim": claim, "query_id": "tides"}],
    }
    Path("banks").mkdir()
    Path("banks/tides.json").write_text(json.dumps(bank))
    shutil.copy(DEMO / "passages.jsonl", "corpus.jsonl")
    judge("--nugget-banks=banks", "--corpus=corpus.jsonl", "-J", "model=lexical")
    nuggets = {"tides": [question | {"answers": ["Moon", "Sun"]}, claim]}
    inputs = INPUTS | {"nuggets": nuggets, "passages": "corpus.jsonl"}
    assert_same(nuggetjudge.score("runs", model="lexical", **inputs))


def test_the_endpoint_comes_from_the_configuration(server, monkeypatch):
    settings = {"OPENAI_BASE_URL": server.url, "OPENAI_MODEL": "org/m", "OPENAI_API_KEY": "secret"}
    for name, value in (settings | {"CACHE_DIR": "kept"}).items():
        monkeypatch.setenv(name, value)
    server.behave = lambda request: Error(401)
    assert "EngineError" in judge("--nugget-banks=banks.jsonl", status=1)
    assert not Path("out/nuggetjudge.eval.txt").exists()

    server.behave = lambda request: Say("?") if "Fishermen" in str(request.body) else None
    assert "lowest possible" in judge("--nugget-banks=banks.jsonl")
    assert {request.body["model"] for request in server.requests} == {"org/m"}
    assert all("Bearer secret" in request.headers.values() for request in server.requests)
    assert any(Path("kept").iterdir())
    result = nuggetjudge.score("runs", model="openai/org/m", api_base=server.url, **INPUTS)
    assert not result.complete
    assert_same(result)
