"""The example package, installed outside the tree."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, cli, write_jsonl
from tests.labelling.serving import command

SCORE = ("score", "runs.jsonl", "--judge=on_topic", "--model=shared-word", "--out=out")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(ROOT / "examples" / "plugin", folder / "source")
    install = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation"]
    subprocess.run([*install, "--quiet", "--target", folder / "site", source], check=True)
    return folder / "site"


@pytest.fixture(autouse=True)
def installed(site, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(shutil.copytree(site, "site")).resolve()), os.pathsep)
    second = {"focused": "Planets also spin.", "rambling": "I like soup."}
    rows = [
        {"run_id": run, "topic_id": n, "query": "Why do planets orbit?", "answer": answer}
        for run, sentence in second.items()
        for n in range(6)
        for answer in [f"Planets feel gravity {n}. {sentence}"]
    ]
    write_jsonl("runs.jsonl", rows)


def test_its_judge_goes_through_score_report_label_calibrate_and_compare():
    assert "on_topic: judged by shared-word" in cli(*SCORE)
    assert "rambling\tall\ton_topic\t0.5\n" in Path("out/scores.tsv").read_text()
    Path("out/report.html").unlink()
    cli("report", "out")
    assert "on_topic" in Path("out/report.html").read_text()
    with command("--rater=test") as page:
        page.label_all(lambda *texts: "unrelated" if "soup" in texts[0] else "related")
        page.stop()
    cli("calibrate", "--human=out", "--judged=out", "--resamples=20", "--out=study")
    labels = json.loads(Path("study/calibration.json").read_text())["labels"]
    assert labels["kappa"]["value"] == 1
    assert "FAILED" in cli("compare", "out", "--runs=focused,rambling", "--gate", status=4)


def test_one_that_raises_is_named_and_earlier_results_stay():
    cli(*SCORE)
    before = Path("out/scores.tsv").read_text()
    module = Path("site/nuggetjudge_example.py")
    module.write_text(module.read_text().replace("answer.sentences:", "answer.sentence:"))
    message = " ".join(cli(*SCORE, status=2).split())
    assert "nuggetjudge_example:OnTopic" in message and "AttributeError" in message
    assert Path("out/scores.tsv").read_text() == before


def test_its_reader_reads_a_new_format_and_is_named_when_it_raises():
    Path("pairs.txt").write_text("Q: Why do tides rise?\nThe Moon pulls.\nQ: Who?\nNewton.\n")
    shown = cli("read", "pairs.txt")
    assert "run pairs, topic Why do tides rise?" in shown and "2 answers" in shown
    module = Path("site/nuggetjudge_example.py")
    module.write_text(module.read_text().replace("file.text()", "file.txt()"))
    message = " ".join(cli("read", "pairs.txt", status=2).split())
    assert "pairs.txt, read by the plug-in nuggetjudge_example:QuestionsAndAnswers" in message
    assert "AttributeError" in message
