"""`export`: a scoring in the layouts that other leaderboards read."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path
from statistics import fmean

from nuggetjudge.data import output
from nuggetjudge.data.io.writing import write_files
from nuggetjudge.options.benchmark import ExportOptions
from nuggetjudge.options.function import public
from nuggetjudge.records.errors import InputError, log, some
from nuggetjudge.records.summary import Standing
from nuggetjudge.results.folder import check_output
from nuggetjudge.results.scores import Scores

_OFFICIAL_JUDGES = {"browsecomp-plus": "Qwen3-32B"}


@public(ExportOptions)
def export(options: ExportOptions) -> list[Path]:
    """Write an output folder's scores in another layout, and return the files.

    `out` is a file for ir_measures. For the others it is a folder, which gets one file a run.
    """
    folder, out = Path(options.folder).expanduser(), Path(options.out).expanduser()
    scores = Scores.load(folder)
    board = scores.summary.leaderboard
    if scores.summary.provisional:
        problem = "its scores are provisional, since the budget ran out"
        raise InputError(problem, where=str(folder), fix="Finish the scoring first")
    if barred := [entry.run for entry in board if entry.unranked]:
        log.warning("Left out, since they miss the benchmark's limits: %s.", some(barred))
    runs = {entry.run: entry for entry in board if not entry.unranked}
    rows = [row for row in scores.rows if row.run in runs]
    files: dict[str, Iterable[str]]
    if options.format == "browsecomp-plus":
        written = datetime.fromtimestamp((folder / output.SUMMARY).stat().st_mtime)
        day = (scores.created or written).astimezone().date()
        _warn_unless_official(scores, options.format)
        files = {
            f"{_file_name(run)}.json": [
                json.dumps(_browsecomp_plus(scores, entry, day), indent=1),
                "\n",
            ]
            for run, entry in runs.items()
        }
    elif spaced := [name for row in rows for name in row[:3] if len(name.split()) > 1]:
        problem = f"readers of {options.format} split at spaces, and would misread {some(spaced)}"
        raise InputError(problem, fix="Rename them, and score again")
    elif options.format == "trec_eval":
        files = {
            _file_name(run): [
                f"{r.measure}\t{r.topic}\t{r.value:.4f}\n" for r in rows if r.run == run
            ]
            for run in runs
        }
    else:
        files = {out.name: output.score_lines(rows)}
        out = out.parent
    check_output(out, [*files], [[folder / name for name in output.FILES]])
    write_files(out, files)
    return [out / name for name in files]


def _warn_unless_official(scores: Scores, leaderboard: str) -> None:
    try:
        judge = scores.judge_of("accuracy")
    except InputError:
        raise InputError("that leaderboard needs accuracy", fix="Score with --gold") from None
    fields, official = scores.signatures[judge.name].fields, _OFFICIAL_JUDGES[leaderboard]
    same_model = official.casefold() in fields["model"].casefold().replace(":", "-")
    differences = [f"the model was {fields['model']}, not {official}"] * (not same_model)
    if fields.get("leaderboard") != leaderboard:
        differences.append(f"no --template said `leaderboard: {leaderboard}`")
    if differences:
        log.warning(
            "The judge was not that leaderboard's (%s), so these scores do not compare with its "
            "entries.",
            "; ".join(differences),
        )


def _file_name(run: str) -> str:
    if re.search(r'^\.|[\x00-\x1f/\\:*?"<>|]', run):
        raise InputError(f"the run name {run!r} cannot name a file", fix="Rename the run")
    return run


def _browsecomp_plus(scores: Scores, standing: Standing, day: date) -> dict[str, object]:
    """As on that leaderboard, an answer without a verdict is wrong."""
    values = {(r.measure, r.topic): r.value for r in scores.rows if r.run == standing.run}
    topics = scores.summary.judges[scores.judge_of("accuracy").name].topics
    correct = {topic: values.get(("accuracy", topic)) == 1 for topic in topics}

    def percent(measure: str, topic: str = "all") -> float | None:
        return round(100 * values[measure, topic], 2) if (measure, topic) in values else None

    return {
        "LLM": standing.run,
        "Accuracy (%)": round(100 * fmean(correct.values()), 2),
        "Recall (%)": percent("evidence_recall"),
        "avg_tool_stats": _tool_means(scores, standing.run, {*topics}),
        "Calibration Error (%)": percent("browsecomp_plus_calibration_error"),
        "Retriever": "",
        "Link": "",
        "Evaluation Date": day.isoformat(),
        "per_query_metrics": [
            {"query_id": topic, "correct": right, "recall": percent("evidence_recall", topic)}
            for topic, right in correct.items()
        ],
    }


def _tool_means(scores: Scores, run: str, topics: set[str]) -> dict[str, float]:
    answers = (a for a in scores.inputs.answers if a.run == run and a.topic in topics)
    logs = [answer.trajectory for answer in answers if answer.trajectory]
    calls: Counter[str] = Counter()
    for entry in logs:
        made = (
            step.tool or step.kind for step in entry.steps if step.ran and step.kind != "answer"
        )
        calls.update(entry.tool_counts or Counter(made))
    return {tool: number / len(logs) for tool, number in sorted(calls.items())}
