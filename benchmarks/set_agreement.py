"""Run the studies of set answers and short answers, and rewrite the tables of their page."""

from statistics import fmean

from benchmarks.agreement import fill
from nuggetjudge import calibrate
from nuggetjudge.calibration.studies.set_answers import FILE, SET_ASIDE
from nuggetjudge.data.references.gold import read_gold
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.judges.set_answer.grading import Grader
from nuggetjudge.judges.set_answer.key import key_for
from nuggetjudge.judges.set_answer.keyless import task_for
from nuggetjudge.records.errors import Warnings
from nuggetjudge.report.terminal import statistic
from tests.helpers import DATA, read_jsonl

PAGE, THRESHOLD = "docs/set-answers.md", 0.8
FIGURES = {
    "mean F1 error, all 150": "f1_error",
    "the same, on the 8 unread questions": "f1_error_on_unread_questions",
    "share with the same F1, all 150": "same_f1",
}


def f1(found: int, parts: int, extras: int) -> float:
    return 2 * found / (found + parts + extras)


def cascade() -> list[list[str]]:
    """An answer that is sent gets the stored verdict, so this is an upper bound on the gain."""
    golds, engine = read_gold("deepsearchqa", cache_root(None), Warnings()), make_engine(None, {})
    graded = []
    for row in read_jsonl(DATA / "deepsearchqa" / FILE):
        gold, stored = golds[str(row["id"])], row["grader"]
        grader = Grader(row["answer"], key_for(gold, gold.question))
        tasks = {question: task_for(question, gold.question) for question in grader.questions()}
        outcomes = zip(tasks.items(), engine.answer([*tasks.values()]), strict=True)
        grade = grader.grade({q: verdict.grade(task.rubric) for (q, task), (verdict,) in outcomes})
        ours = f1(sum(part.holds for part in grade.parts), len(grade.parts), len(grade.extras))
        theirs = f1(sum(stored["parts"].values()), len(stored["parts"]), len(stored["excessive"]))
        sent = grade.confidence < THRESHOLD
        graded.append((str(row["id"]) in SET_ASIDE, sent, 0 if sent else abs(ours - theirs)))
    return [
        [name, f"{fmean(row[1] for row in rows):.0%}", f"{fmean(row[2] for row in rows):.3f}"]
        for name, rows in {
            "all 150": graded,
            "the 8 unread questions": [row for row in graded if row[0]],
        }.items()
    ]


if __name__ == "__main__":
    real = calibrate("deepsearchqa", model="local")
    raters = (real, real.baselines["overlap"])
    rows = [[name, *(statistic(r.figures[key]) for r in raters)] for name, key in FIGURES.items()]
    fill(PAGE, "real", ["", "`local`", "`lexical`"], rows)
    fill(PAGE, "cascade", [f"`--cascade {THRESHOLD}`", "Sent", "Mean F1 error"], cascade())
    rows = []
    for name in ("nq301", "evouna"):
        found = calibrate(name, model="local")
        baselines = (found.baselines[key] for key in ("overlap", "exact_match"))
        kappas = [statistic(rater.labels.kappa) for rater in (found, *baselines)]
        rows.append([f"`{name}`", f"{found.labels.n:,}", *kappas])
    fill(PAGE, "short", ["Study", "Labels", "`local`", "`lexical`", "Exact match"], rows)
