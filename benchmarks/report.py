"""The size of report.html, and its times in Chromium: python -m benchmarks.report"""

import json
import logging
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from benchmarks.common import ASSIGNMENTS, report
from nuggetjudge import score
from nuggetjudge.report.html.page import render
from tests.browser import find_chromium
from tests.helpers import DEMO, DEMO_INPUTS, read_jsonl

REPEATS = 7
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


def tenfold(field: str, path: Path) -> Path:
    """Ten times the runs or the topics. Each copy's words are shifted, so they pack no better."""
    with path.open("w") as file:
        for row in read_jsonl(ASSIGNMENTS):
            for copy in range(10):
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
    larger = {"10x runs": "run_id", "10x topics": "qid"}
    for name, field in larger.items():
        score(tenfold(field, folder / "tenfold.jsonl"), use_labels=True, out=folder / name)
    for name in ("demo", "NIST", *larger):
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
