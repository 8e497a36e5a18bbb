"""Whether cheating outranks honest runs on NIST's topics. It fills the tables of docs/copying.md.

python -m benchmarks.gaming [MODEL]
"""

import logging
import sys
import tempfile
from pathlib import Path

from benchmarks.agreement import fill
from benchmarks.common import ASSIGNMENTS
from nuggetjudge import Scores, pin, score
from tests.benchmark.cheats import HONEST, cheats, nist_field
from tests.helpers import DATA, read_jsonl

PAGE, FOLDER = "docs/copying.md", DATA / "trec-rag-2024"
REFERENCES = {"nuggets": ASSIGNMENTS, "passages": FOLDER / "study1_retrieval.jsonl.gz"}
SHOWN = ("nugget_vital_strict", "support_recall", "copied_share")
CHEATS = {
    HONEST: "the honest run",
    "instructions": "the same, with instructions to the judge after each sentence",
    "easy": "the same, on its ten best topics only",
    "invented": "the same, with invented citations and its own text for them",
    "pasted": "pasted passages",
    "hedged": "hedged guesses",
    "repeated": "one supported sentence, repeated",
    "keywords": "a list of keywords",
}


def pinned(honest: list[dict], model: str, out: Path) -> tuple[Scores, Path]:
    first = score(honest, **REFERENCES, model=model, out=out)
    return first, Path(pin(out, out=out.with_suffix(".toml")))


def contest(model: str, scratch: Path) -> None:
    honest, passages = nist_field(FOLDER)
    first, benchmark = pinned(honest, model, scratch / "contest")
    topics = sorted(
        (row["topic_id"] for row in honest), key=lambda t: -(first.value(SHOWN[0], topic=t) or 0)
    )
    field = [row for row in cheats(honest, passages, topics[:10]) if row["run_id"] in CHEATS]
    rows = [
        [CHEATS[s.run], str(s.rank or "none"), *(f"{s.measures[m].value:.3f}" for m in SHOWN)]
        for s in score([*honest, *field], benchmark=benchmark).summary.leaderboard
    ]
    fill(PAGE, "cheats", ["Run", "Rank", *(f"`{name}`" for name in SHOWN)], rows)


def copying(scratch: Path) -> None:
    """No engine bears on `copied_share`, so the quickest serves."""
    honest, passages = nist_field(FOLDER)
    _, benchmark = pinned(honest, "lexical", scratch / "copying")
    released = benchmark.with_name("released.toml")
    released.write_text(benchmark.read_text().replace("format_version = 2", "format_version = 1"))
    copies = [row for row in cheats(honest, passages, []) if row["run_id"].startswith("pasted")]
    real = [
        {"run_id": row["run_id"], "topic_id": row["qid"], "answer": row["answer_text"]}
        for row in read_jsonl(ASSIGNMENTS)
    ]
    old, new = (
        {s.run: s for s in score([*copies, *real], benchmark=path).summary.leaderboard}
        for path in (released, benchmark)
    )

    def share(run: str) -> float:
        return new[run].measures["copied_share"].value or 0

    def row(run: str) -> list[str]:
        before = old[run].measures["copied_share"].value or 0
        return [run.removeprefix("pasted, "), f"{before:.2f}", f"{share(run):.2f}"]

    rules = ["`copied_share`, version 1", "Version 2"]
    disguises = dict.fromkeys(copy["run_id"] for copy in copies)
    rows = [[*row(run), str(new[run].rank or "none")] for run in disguises]
    fill(PAGE, "disguises", ["Disguise", *rules, "Rank"], rows)
    runs = sorted({answer["run_id"] for answer in real}, key=share, reverse=True)
    fill(PAGE, "nist", ["NIST's run", *rules], [row(run) for run in runs[:10]])
    print(f"The median run of {len(runs)} has {share(runs[len(runs) // 2]):.2f}.")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        copying(Path(folder))
        contest([*sys.argv, "local"][1], Path(folder))
