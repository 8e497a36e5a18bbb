import json
import os
import random
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from nuggetjudge import InputError, calibrate, score
from nuggetjudge.data.datasets.sets import MIRROR, data_set, obtain
from nuggetjudge.records.errors import Warnings
from tests.helpers import DEMO_ARGUMENTS, cli
from tests.standin import Say

NUGGETS = "trec-rag-2024-nuggets"
QUICK = {"resamples": 50, "model": "lexical"}


@pytest.mark.parametrize(
    ("study", "labels"),
    [
        # Together: the 6,890 labels with passage text, and 25 of empty sentences, which need none.
        ("trec-rag-2024-support", 4558),
        ("trec-rag-2024-support-post-edited", 2357),
        ("realsumm", 26400),
        ("wice", 707),
        ("expertqa", 1688),
    ],
)
def test_each_study_runs(data, study, labels):
    result = calibrate(study, **QUICK, probes=5)
    assert result.labels.n == labels
    assert 0 < result.labels.kappa.low < result.labels.kappa.value < result.labels.kappa.high
    assert result.reading


def test_the_nugget_study_equals_scoring_and_then_comparing(rag24):
    shown = cli("calibrate", NUGGETS, "--model=lexical", "--resamples=100", "--out=cal")
    assert all(text in shown for text in ("NIST's assessors", "arXiv", "smallest difference"))
    result = json.loads(Path("cal/calibration.json").read_text())
    found = result["measures"]["nugget_vital_strict"]
    assert (result["labels"]["n"], found["runs"], found["topics"]) == (13158, 45, 21)
    assert round(found["scores"]["webis-manual-manual"][0], 3) == 0.064  # It skipped 17 topics.
    assert result["probes"]["word_list"]["full_credit"]["value"] == 1
    assert result["probes"]["swapped_text"]["any_credit"]["value"] == 0
    path = rag24 / "nugget_assignment.20241108.jl"
    score(path, model="lexical", out="out")
    by_hand = calibrate(human=path, judged="out", resamples=100).model_dump(mode="json")
    assert (by_hand["labels"], by_hand["measures"]) == (result["labels"], result["measures"])


def test_the_2025_sheets_lose_their_defects_and_are_ranked_in_two_groups(data):
    result = calibrate("trec-rag-2025-support", **QUICK)
    found = result.measures["support_precision"]
    assert result.labels.n == 7046
    assert any("1,567 defective rows were left out" in warning for warning in result.warnings)
    assert sorted(group.topics for group in found.groups.values()) == [3, 8]
    assert found.tau_run.value == pytest.approx(
        sum(g.tau_run.value for g in found.groups.values()) / 2
    )
    assert "support_recall" not in result.measures


def test_the_56_topic_study_says_what_it_lacks(rag24, monkeypatch):
    with pytest.raises(InputError, match=r"hash is unknown.*20241218"):
        calibrate(f"{NUGGETS}-56", **QUICK)
    Path("own/trec-rag-2024").mkdir(parents=True)
    shutil.copy(
        rag24 / "nugget_assignment.20241108.jl",
        "own/trec-rag-2024/nugget_assignment.20241218.jsonl",
    )
    monkeypatch.setenv("NUGGETJUDGE_DATA", "own")
    assert any("not verified" in w for w in calibrate(f"{NUGGETS}-56", **QUICK, sample=30).warnings)


def test_models_and_rubrics_side_by_side_on_a_priced_sample(data, server):
    Path("mine.yaml").write_text(cli("rubric", "nuggets").replace("partial", "some"))
    chance = random.Random(0)
    server.behave = lambda request: Say(request.verdicts(chance.choice(["full", "none"])))
    options = {
        "model": ["lexical", "openai/standin"],
        "judge_rubric": {"nuggets": ["default", "mine.yaml"]},
        "api_base": server.url,
        "sample": 200,
        "repeats": 2,
        "probes": 2,
    }
    estimate = calibrate(NUGGETS, **options, dry_run=True).usage
    assert server.requests == []
    result = calibrate(NUGGETS, **options)
    renamed, llm, _ = result.others
    assert estimate.calls == result.usage.calls == len(server.requests)
    assert not any("assignment" in str(request.body) for request in server.requests)
    assert renamed.labels == result.labels
    assert llm.labels.n == 200
    gap = llm.differences[-1]
    assert gap.against == "lexical"
    assert gap.statistics["kappa"].value == pytest.approx(
        llm.labels.kappa.value - result.labels.kappa.value
    )
    assert 0.2 < llm.bias["self_agreement"].value < 0.8
    assert result.bias["self_agreement"].value == 1


def test_score_shows_the_calibration_of_its_own_model_and_rubric(data, server):
    llm = ["--model=openai/standin", f"--api-base={server.url}"]
    scoring = ["score", *DEMO_ARGUMENTS, *llm, "--only=nuggets", "--out=out"]
    command = (
        cli(*scoring).partition("uncalibrated; to change that: nuggetjudge ")[2].split("\n")[0]
    )
    cli(*command.split(), "--sample=60", "--resamples=20")
    assert f"against people on {NUGGETS} (60 labels): kappa" in cli(*scoring)
    Path("mine.yaml").write_text(cli("rubric", "nuggets").replace("terse", "short"))
    assert "uncalibrated" in cli(*scoring, "--judge-rubric=nuggets=mine.yaml")


def test_failed_judgments_are_left_out_and_change_the_exit_status(data, server):
    server.behave = lambda request: Say("?") if len(request.items) < 10 else None
    llm = ["--model=openai/standin", f"--api-base={server.url}"]
    assert "failed" in cli(
        "calibrate", NUGGETS, *llm, "--sample=40", "--probes=0", "--out=c", status=3
    )
    result = json.loads(Path("c/calibration.json").read_text())
    assert result["labels"]["n"] + result["counts"]["failed"] == 40


@pytest.fixture
def mirror(data, monkeypatch):
    folder = shutil.copytree(data / "wice", "mirror/wice", copy_function=shutil.copyfile)
    handler = partial(SimpleHTTPRequestHandler, directory=Path("mirror").resolve())
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.delenv("NUGGETJUDGE_DATA")
        monkeypatch.setenv("NUGGETJUDGE_MIRROR", f"http://127.0.0.1:{server.server_port}")
        Path(folder).chmod(0o755)
        yield Path(folder)
        server.shutdown()


def test_a_set_is_downloaded_credited_and_verified(mirror):
    assert "wice: 0 of 2 files" in cli("data")
    assert "WiCE's annotators" in cli("data", "download", "wice")
    assert "verified" in cli("data", "verify", "wice")
    Path("cache/data/wice/claim_dev.jsonl").write_text("{}")
    assert "differ" in cli("data", "verify", "wice", status=2)
    assert calibrate("wice", **QUICK, sample=10).labels.n == 10
    assert "verified" in cli("data", "verify", "wice")


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("{}")])
def test_a_broken_download_leaves_nothing(mirror, damage):
    damage(mirror / "claim_test.jsonl")
    assert "the download failed" in cli("data", "download", "wice", status=2)
    assert [path for path in Path("cache").rglob("*") if path.is_file()] == []


def test_wice_is_asked_for_under_its_upstream_names(mirror, monkeypatch):
    for split in ("dev", "test"):
        (mirror / f"claim_{split}.jsonl").rename(mirror / f"{split}.jsonl")
    upstream = data_set("wice").model_copy(update={"url": f"{os.environ[MIRROR]}/wice/"})
    monkeypatch.delenv(MIRROR)
    obtain(upstream, Path("cache"), Warnings())
    assert upstream.missing(Path("cache")) == []


def test_ragtruth_covers_every_test_sentence(data):
    result = calibrate("ragtruth", **QUICK, probes=0)
    assert (result.labels.n, sorted(result.by_group)) == (5323, ["data2txt", "qa", "summary"])
    assert 0.6 < result.labels.balanced_accuracy.value < 0.8
    assert result.figures["of_these_unfaithful"].value < 0.03


def test_ragchecker_follows_people_further_than_length_does(data):
    result = calibrate("ragchecker", **QUICK)
    length = result.baselines["length"].figures
    assert length["pearson_completeness"].value == pytest.approx(0.33, abs=0.02)
    for name in ("pearson_completeness", "pearson_correctness"):
        assert result.figures[name].value > length[name].value
    row = {"question": "Why?", "answer": "It rains.", "reference": "It rains."}
    (shown,) = score([row], model="lexical").summary.judges["completeness"].calibrations
    assert shown.pearson.value == result.figures["pearson_completeness"].value
