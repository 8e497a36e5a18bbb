import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ttest_rel

from nuggetjudge import InputError
from nuggetjudge.report.api import build_report
from nuggetjudge.report.html.ties import told_apart
from tests.helpers import ROOT, cli


def test_the_folder_alone_gives_the_same_page(demo):
    written = Path("out/report.html").read_bytes()
    Path("out/report.html").unlink()
    assert "report.html" in cli("report", "out")
    assert Path("out/report.html").read_bytes() == written


def test_a_stored_folder_gets_a_page():
    shutil.copytree(ROOT / "tests" / "stored" / "v1" / "out", "old")
    assert "0.4667" in build_report("old").read_text(encoding="utf-8")


def test_bad_folders_get_a_message(demo):
    for folder, message in (("nowhere", "no such folder"), (".", "no summary.json")):
        with pytest.raises(InputError, match=message):
            build_report(folder)
    Path("out/calibration.json").write_text("{")
    with pytest.raises(InputError, match=r"calibration\.json"):
        build_report("out")
    Path("out/report.html").unlink()
    demo.save("out")
    assert Path("out/report.html").exists()


def test_two_runs_are_told_apart_as_by_a_paired_t_test():
    random = np.random.default_rng(0)
    signs = set()
    for _ in range(100):
        scores = random.random((2, 15)) + np.array([[0.2], [0]])
        scores[1, 0] = np.nan
        test = ttest_rel(*scores[:, 1:])
        sign = "=" if test.pvalue > 0.05 else ">" if test.statistic > 0 else "<"
        assert told_apart(scores.tolist())[0] == "=" + sign
        signs.add(sign)
    assert signs == {"=", ">"}
    assert told_apart([[1, 1, 1], [0, 0, 0], [None] * 3]) == ["==="] * 3
    assert told_apart([[0] * 9, [1] * 9]) == ["=<", ">="]


@pytest.mark.parametrize("items", [1, 4, 20])
def test_equal_runs_are_seldom_told_apart(items):
    random = np.random.default_rng(items)
    boards = (random.binomial(items, random.beta(2, 2, 9), (8, 9)) / items for _ in range(300))
    # 24 of 300 is the 99th percentile at a true rate of 5%.
    assert sum(">" in "".join(told_apart(board.tolist())) for board in boards) <= 24
