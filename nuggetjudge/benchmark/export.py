"""`export`: a scoring in the layouts that other leaderboards read."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from statistics import fmean
from typing import Literal

from nuggetjudge.data import output
from nuggetjudge.data.io.files import write_files
from nuggetjudge.records.errors import InputError, log, some
from nuggetjudge.records.summary import Standing
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.api import check_output
from nuggetjudge.scoring.calling import command


@command("export")
def export(
    folder: Path | str,
    *,
    format: Literal["ir_measures", "trec_eval", "browsecomp-plus"],
    out: Path | str,
) -> list[Path]:
    """Write an output folder's scores in another layout, and return the files.

    `out` is a file for ir_measures. For the others it is a folder, which gets one file a run.
    """
    folder, out = Path(folder).expanduser(), Path(out).expanduser()
    scores = Scores.load(folder)
    board = scores.summary.leaderboard
    if scores.summary.provisional:
        problem = "its scores are provisional, since the budget ran out"
        raise InputError(problem, where=str(folder), fix="Finish the scoring first")
    if barred := [own.run for own in board if own.unranked]:
        log.warning("Left out, since they miss the benchmark's limits: %s.", some(barred))
    runs = {own.run: own for own in board if not own.unranked}
    rows = [row for row in scores._rows if row.run in runs]
    files: dict[str, Iterable[str]]
    if format == "browsecomp-plus":
        day = date.fromtimestamp((folder / output.SUMMARY).stat().st_mtime)
        files = {
            f"{_file_name(run)}.json": [
                json.dumps(_browsecomp_plus(scores, own, day), indent=1),
                "\n",
            ]
            for run, own in runs.items()
        }
    elif spaced := [name for row in rows for name in row[:3] if len(name.split()) > 1]:
        problem = f"readers of {format} split at spaces, and would misread {some(spaced)}"
        raise InputError(problem, fix="Rename them, and score again")
    elif format == "trec_eval":
        files = {
            _file_name(run): [
                f"{r.measure}\t{r.topic}\t{r.value:.4f}\n" for r in rows if r.run == run
            ]
            for run in runs
        }
    else:
        files = {out.name: [f"{r.run}\t{r.topic}\t{r.measure}\t{r.value}\n" for r in rows]}
        out = out.parent
    check_output(out, [*files], [[folder / name for name in output.FILES]])
    write_files(out, files)
    return [out / name for name in files]


def _file_name(run: str) -> str:
    if re.search(r'^\.|[\x00-\x1f/\\:*?"<>|]', run):
        raise InputError(f"the run name {run!r} cannot name a file", fix="Rename the run")
    return run


def _browsecomp_plus(scores: Scores, standing: Standing, day: date) -> dict[str, object]:
    """As on that leaderboard, an answer without a verdict is wrong."""
    if "set_answer" not in scores.summary.judges:
        raise InputError("that leaderboard needs accuracy", fix="Score with --gold")
    values = {(r.measure, r.topic): r.value for r in scores._rows if r.run == standing.run}
    correct = {
        t: values.get(("accuracy", t)) == 1 for t in scores.summary.judges["set_answer"].topics
    }

    def percent(measure: str, topic: str = "all") -> float | None:
        return round(100 * values[measure, topic], 2) if (measure, topic) in values else None

    return {
        "LLM": standing.run,
        "Accuracy (%)": round(100 * fmean(correct.values()), 2),
        "Recall (%)": percent("evidence_recall"),
        "avg_tool_stats": _tool_means(scores, standing.run),
        "Calibration Error (%)": percent("browsecomp_plus_calibration_error"),
        "Retriever": "",
        "Link": "",
        "Evaluation Date": day.isoformat(),
        "per_query_metrics": [
            {"query_id": topic, "correct": right, "recall": percent("evidence_recall", topic)}
            for topic, right in correct.items()
        ],
    }


def _tool_means(scores: Scores, run: str) -> dict[str, float]:
    topics = {*scores.summary.judges["set_answer"].topics}
    answers = (a for a in scores._inputs.answers if a.run == run and a.topic in topics)
    logs = [answer.trajectory for answer in answers if answer.trajectory]
    calls: Counter[str] = Counter()
    for own in logs:
        made = (step.tool or step.kind for step in own.steps if step.ran and step.kind != "answer")
        calls.update(own.tool_counts or Counter(made))
    return {tool: number / len(logs) for tool, number in sorted(calls.items())}
