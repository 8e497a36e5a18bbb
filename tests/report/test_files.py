import shutil
from pathlib import Path

import pytest

from nuggetjudge import InputError
from nuggetjudge.report.api import build_report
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


def test_scripts_keep_to_120_columns():
    scripts = list((ROOT / "nuggetjudge").rglob("*.js"))
    assert len(scripts) > 20
    lines = ((path.name, line) for path in scripts for line in path.read_text("utf-8").splitlines())
    assert [found for found in lines if len(found[1]) > 120] == []
