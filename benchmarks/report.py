"""The size of report.html, its memory, and its times in Chromium: python -m benchmarks.report"""

import json
import logging
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from benchmarks.common import ASSIGNMENTS, report, timed
from nuggetjudge import score
from nuggetjudge.report.html.page import render
from tests.browser import find_chromium
from tests.helpers import DEMO, DEMO_INPUTS, read_jsonl

COMMAND = (sys.executable, "-m", "nuggetjudge")
# A child's ru_maxrss starts at its parent's, so the child reads its own peak.
PEAK = """import sys, nuggetjudge
nuggetjudge.build_report(sys.argv[1])
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0], file=sys.stderr)"""
REPEATS = 5
DRAWN = """new Promise((done) => {
  const look = () => document.querySelector("main[aria-busy=false]")
    ? requestAnimationFrame(() => setTimeout(() => done(performance.now())))
    : setTimeout(look, 2);
  look();
})"""


def opening(browser: Browser, folder: Path, fragment: str = "") -> float:
    """Seconds from the start of navigation in a new page until the view is painted."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{(folder / 'report.html').as_uri()}#{fragment}")
        return page.evaluate(DRAWN) / 1000


def copies(field: str, number: int, path: Path) -> Path:
    """More runs or more topics. Each copy's words are shifted, so they pack no better."""
    with path.open("w") as file:
        for row in read_jsonl(ASSIGNMENTS):
            for copy in range(number):
                shift = {ord("a") + n: ord("a") + (n + copy) % 26 for n in range(26)}
                text = row["answer_text"].translate(shift)
                changed = {field: f"{row[field]}-{copy}", "answer_text": text}
                file.write(json.dumps(row | changed) + "\n")
    return path


def main(folder: Path) -> None:
    score(DEMO / "runs", **DEMO_INPUTS, model="lexical", out=folder / "demo")
    start = time.process_time()
    nist = score(ASSIGNMENTS, model="lexical", cache_dir=folder / "cache", out=folder / "NIST")
    scored = time.process_time()
    "".join(render(nist, None))
    share = (time.process_time() - scored) / (scored - start)
    report("building NIST's page / the whole lexical scoring, CPU", share, "")
    sizes = {
        "1,854 answers": ("qid", 2),
        "18,540 on 420 topics": ("qid", 20),
        "18,540 by 900 runs": ("run_id", 20),
    }
    peaks = {}
    for name, (field, number) in sizes.items():
        answers, out = copies(field, number, folder / "copies.jsonl"), folder / name
        timed(*COMMAND, "score", answers, "--use-labels", "--out", out)
        peaks[name] = int(timed(sys.executable, "-c", PEAK, out).stderr.split()[-1]) / 1024
    smallest, *larger = sizes
    report(f"{smallest}: peak megabytes of `report`", peaks[smallest], "")
    for name in larger:
        report(f"{name}: peak memory / that", peaks[name] / peaks[smallest], "at most 2")
    for name in ("demo", "NIST", *sizes):
        size = (folder / name / "report.html").stat().st_size / 1e6
        report(f"{name}: megabytes", size, "under 5" if name == "NIST" else "")

    views = [("demo", ""), ("NIST", "")]
    views += [(name, view) for name in larger for view in ("", "topics", "findings")]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        # In turns, so that a busy moment of the machine falls on all alike.
        rounds = [
            [opening(browser, folder / name, f"view={view}") for name, view in views]
            for _ in range(REPEATS)
        ]
    demo, *others = map(median, zip(*rounds, strict=True))
    report("demo: seconds to open", demo, "")
    for (name, view), seconds in zip(views[1:], others, strict=True):
        title = f"{name}, {view or 'leaderboard'}: time to open / the demo's"
        report(title, seconds / demo, "at most 3" if name == "NIST" else "usable")


if __name__ == "__main__":
    logging.getLogger("nuggetjudge").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
