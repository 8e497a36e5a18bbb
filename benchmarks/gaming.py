"""Whether cheating outranks an honest run on NIST's topics, under `pin`'s default benchmark."""

import sys
import tempfile
from pathlib import Path

import nuggetjudge
from nuggetjudge.report.terminal import show, table
from tests.benchmark.cheats import HONEST, cheats, nist_field
from tests.helpers import DATA

SHOWN = ("nugget_vital_strict", "support_recall", "supported_words", "copied_share")


def contest(folder: Path, scratch: Path, model: str) -> nuggetjudge.Scores:
    honest, passages = nist_field(folder)
    references = {
        "nuggets": folder / "nugget_assignment.20241108.jl",
        "passages": folder / "study1_retrieval.jsonl.gz",
    }
    first = nuggetjudge.score(honest, **references, model=model, out=scratch / "first")
    benchmark = nuggetjudge.pin(scratch / "first", out=scratch / "benchmark.toml")
    topics = sorted(
        (row["topic_id"] for row in honest), key=lambda t: -(first.value(SHOWN[0], topic=t) or 0)
    )
    field = [*honest, *cheats(honest, passages, topics[:10])]
    return nuggetjudge.score(field, benchmark=benchmark)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        result = contest(DATA / "trec-rag-2024", Path(scratch), [*sys.argv, "local"][1])
    rows = [
        [
            "honest" if own.run == HONEST else own.run,
            str(own.rank or "-"),
            *(f"{own.measures[name].value:.3f}" for name in SHOWN),
            own.unranked or "",
        ]
        for own in result.summary.leaderboard
    ]
    show(*table(["run", "rank", *SHOWN, ""], rows))
