"""Nothing in an output folder is lost or mixed, whoever else writes or dies."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from nuggetjudge import InputError, Scores, score

FILES = ["judged-inputs.json", "judgments.jsonl", "scores.tsv", "summary.json"]
RACER = """
import sys
from nuggetjudge import score
result = score({"run_id": sys.argv[1], "topic_id": "t", "answer": sys.argv[1]},
               nuggets={"t": ["owls"]}, model="lexical")
for _ in sys.stdin:
    result.save("out")
    print(flush=True)
"""
DYING = """
import os, sys
from nuggetjudge import score
result = score({"t": "bats"}, nuggets={"t": ["owls"]}, model="lexical")
steps = int(sys.argv[1])
while True:
    if not (child := os.fork()):
        def die(event, arguments, left=[steps]):
            if event in ("open", "os.rename", "os.remove") and "out" in str(arguments[0]):
                left[0] -= 1
                if left[0] < 0:
                    os._exit(9)
        sys.addaudithook(die)
        result.save("out")
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    steps += 1
    if not sys.stdin.readline():
        break
"""
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}


def scored(answer, out="out"):
    return score({"t": answer}, nuggets={"t": ["owls"]}, model="lexical", out=out)


def test_200_races_leave_no_folder_mixed():
    racers = [subprocess.Popen([sys.executable, "-c", RACER, n], **PIPES) for n in ("owls", "bats")]
    for _ in range(200):
        for racer in racers:
            print(file=racer.stdin)
        for racer in racers:
            assert racer.stdout.readline()
        runs = {
            run for run in ("owls", "bats") if f"{run}\tall" in Path("out/scores.tsv").read_text()
        }
        assert {judgment.run for judgment in Scores.load("out").judgments} == runs
    for racer in racers:
        racer.communicate()


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_a_kill_at_any_step_leaves_the_old_or_the_new_scoring_and_no_litter():
    old, values = scored("owls"), set()
    names = {path.name for path in Path("out").iterdir()}
    with subprocess.Popen([sys.executable, "-c", DYING, "0"], **PIPES) as dying:
        while dying.stdout.readline().strip() == "9":
            values.add(Scores.load("out").value("nugget_all"))
            assert {path.name for path in Path("out").iterdir()} == names
            old.save("out")
            print(file=dying.stdin)
    assert values == {0, 1}


@pytest.mark.parametrize("name", FILES)
def test_a_mixed_folder_is_refused(name):
    scored("owls"), scored("bats", "other")
    shutil.copy(Path("other", name), "out")
    with pytest.raises(InputError, match="its files are mixed"):
        Scores.load("out")


def test_a_correction_does_not_outlive_its_scoring():
    scored("owls")
    Path("out/corrected.json").write_text("{}")
    Path("out/notes.txt").write_text("mine")
    scored("bats")
    assert not Path("out/corrected.json").exists() and Path("out/notes.txt").exists()
