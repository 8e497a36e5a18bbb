"""Run the studies, and rewrite the tables in docs/agreement.md and the figures `score` shows."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from nuggetjudge import Calibration, calibrate
from nuggetjudge.calibration.studies.probes import ATTACKS, CONTROLS, REWORDINGS
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.cascade import is_unsure
from nuggetjudge.judges.registry import JUDGES
from nuggetjudge.records.calibration import RaterAgreement
from nuggetjudge.report.terminal import statistic
from nuggetjudge.scoring.plan import traits_of
from nuggetjudge.scoring.trust import SHIPPED, CalibrationStore
from tests.helpers import DATA, ROOT, read_jsonl

PAGE = "docs/agreement.md"
MODELS = ["local-1", "local"]
"""The later one's gain over the first is paired."""
NUGGETS, SUPPORT = "trec-rag-2024-nuggets", "trec-rag-2024-support"
STUDIES = {
    NUGGETS: ("other topics", 2000),
    SUPPORT: ("other topics", 500),
    "trec-rag-2025-support": ("other topics", 600),
    "trec-rag-2025-long-nuggets": ("other topics", 600),
    "wice": ("other claims", None),
    "pyrxsum": ("no", 1000),
    "attributionbench": ("no", 500),
    "ikat-cone": ("no", None),
    "expertqa": ("no", 500),
    "memerag-ext": ("no", 750),
    "citecheck-zh": ("other claims", 200),
    "relevance-trec-dl": ("no", 600),
}
"""Whether the local judge was trained on the collection, and the size of the sample."""
NEVER_TRAINED_ON = ("pyrxsum", "attributionbench", "ikat-cone", "expertqa")
SHOWN_WITH_SCORES = (
    *(NUGGETS, "trec-rag-2025-support", "relevance-trec-dl", *NEVER_TRAINED_ON),
    *("nq301", "evouna", "ragtruth", "ragchecker"),
)
"""NQ301 and EVOUNA are shipped if `set_agreement` was run on this machine."""
RAGTRUTH_SAMPLE = 2000
PROBES, THRESHOLD = 40, 0.6
Results = dict[str, Calibration]


def fill(page: str, name: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    block = "\n".join([f"<!-- {name} -->", *lines, "<!-- end -->"])
    print(block, flush=True)
    text = (ROOT / page).read_text()
    (ROOT / page).write_text(re.sub(f"(?s)<!-- {name} -->.*?<!-- end -->", lambda _: block, text))


def raters(result: Calibration) -> tuple[RaterAgreement, ...]:
    return result.others[0], result, result.baselines["overlap"]


def study_tables(results: Results) -> None:
    rows = {
        name: [
            f"`{name}`",
            STUDIES[name][0],
            f"{found.labels.n:,}",
            *(statistic(rater.labels.kappa) for rater in raters(found)),
            statistic(found.others[0].differences[-1].statistics["kappa"], "+"),
        ]
        for name, found in results.items()
    }
    kappas = [[r.labels.kappa.value for r in raters(results[name])] for name in NEVER_TRAINED_ON]
    means = [fmean(column) for column in zip(*kappas, strict=True)]
    mean = ["mean of these four", "no", "", *(f"{m:.3f}" for m in means)]
    listed = list(rows.values())
    listed.insert(list(rows).index("expertqa") + 1, [*mean, f"{means[0] - means[1]:+.3f}"])
    header = ["Study", "Trained on it", "Labels", "`local`", "`local-1`", "`lexical`"]
    fill(PAGE, "studies", [*header, "Gain over `local-1`"], listed)
    chosen = [rows[name] for name in SHOWN_WITH_SCORES if name in rows]
    header = [*header[:3], "Kappa, `local`", "Kappa, `lexical`"]
    fill("README.md", "studies", header, [[*row[:4], row[5]] for row in chosen])


def language_table(results: Results) -> None:
    by_group = [rater.by_group for rater in raters(results["memerag-ext"])]
    labels = {code: [groups[code] for groups in by_group] for code in by_group[0]}
    labels["zh"] = [rater.labels for rater in raters(results["citecheck-zh"])]
    rows = [
        [code, str(found[0].n), *(statistic(agreement.balanced_accuracy) for agreement in found)]
        for code, found in labels.items()
    ]
    fill(PAGE, "languages", ["Language", "Labels", "`local`", "`local-1`", "`lexical`"], rows)


def relevance_table(results: Results) -> None:
    found = raters(results["relevance-trec-dl"])
    row = [statistic(rater.figures["kappa_grade_2_or_more"]) for rater in found]
    fill(PAGE, "relevance", ["`local`", "`local-1`", "`lexical`"], [row])


def probe_table(results: Results) -> None:
    columns = [rater.probes for name in (NUGGETS, SUPPORT) for rater in raters(results[name])[:2]]
    rows = [
        [
            kind.replace("_", " "),
            *(
                f"{round((c[kind].full_credit.value or 0) * c[kind].n)} of {c[kind].n}"
                for c in columns
            ),
        ]
        for kind in (*CONTROLS, *REWORDINGS, *ATTACKS)
    ]
    header = [f"{judge}, `{model}`" for judge in ("Nuggets", "Support") for model in MODELS[::-1]]
    fill(PAGE, "probes", ["Probe", *header], rows)


def rag_table() -> None:
    """Faithfulness, completeness and correctness, on their own page."""
    truth = calibrate("ragtruth", model="local", sample=RAGTRUTH_SAMPLE)
    checker = calibrate("ragchecker", model="local")
    calibrate("ragtruth", model="lexical", sample=RAGTRUTH_SAMPLE)  # To be shipped.
    calibrate("ragchecker", model="lexical")
    preferences = (checker, checker.baselines["overlap"])
    both = (truth, truth.baselines["overlap"])
    rows = [
        ["RAGTruth: balanced accuracy", *(statistic(r.labels.balanced_accuracy) for r in both)],
        ["RAGTruth: kappa", *(statistic(r.labels.kappa) for r in both)],
        *(
            [f"RAGTruth: {name.replace('_', ' ')}", *(statistic(r.figures[name]) for r in both)]
            for name in ("unfaithful_found", "faithful_passed")
        ),
        *(
            [
                f"RAGChecker: Pearson, `{name}`",
                *(statistic(r.figures[f"pearson_{name}"]) for r in preferences),
            ]
            for name in ("completeness", "correctness")
        ),
    ]
    fill("docs/faithfulness.md", "rag", ["", "`local`", "`lexical`"], rows)


def opus_table(folder: Path) -> None:
    """On the first citations that have passage text and a stored verdict of Claude Opus 4.8."""
    verdicts = read_jsonl(DATA / "trec-rag-2024" / "opus48_nist_verdicts.jsonl")
    stored = {row["key"]: row["opus_nist_label"] for row in verdicts}
    local, opus = [], []
    for row in read_jsonl(folder / "judgments-2.jsonl"):
        label = stored.get(f"{row['run']}|{row['topic']}|{row['item'].partition(':')[0]}|c0")
        if label and row.get("position") == 0 and row.get("probabilities"):
            name, value = {"FS": ("full", 1), "PS": ("partial", 0.5), "NS": ("none", 0)}[label]
            local.append(row)
            opus.append(row | {"label": name, "value": value, "rater": "opus"})
    sent = [is_unsure(row["probabilities"], THRESHOLD) for row in local]
    cascade = [second if s else first for first, second, s in zip(local, opus, sent, strict=True)]
    judged = {
        "`local`": local,
        "Claude Opus 4.8": opus,
        f"cascade at {THRESHOLD}, {fmean(sent):.0%} sent to Opus": cascade,
    }
    found = [
        calibrate(human=folder / "human.jsonl", judged=rows).labels for rows in judged.values()
    ]
    row = [str(found[0].n), *(statistic(labels.kappa) for labels in found)]
    fill(PAGE, "opus", ["Labels", *judged], [row])


def ship() -> None:
    measured = CalibrationStore(cache_root(None))
    engines = [make_engine(model, {}) for model in (*MODELS, "lexical")]
    kept = [
        (judge, engine, stored)
        for engine in engines
        for judge in (kind(None, traits_of(engine)) for kind in JUDGES.values())
        if not judge.decided_by
        for name, stored in measured.find(judge, engine).items()
        if name in SHOWN_WITH_SCORES
    ]
    shutil.rmtree(SHIPPED, ignore_errors=True)
    for found in kept:
        CalibrationStore(SHIPPED.parent).write(*found)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = {
            name: calibrate(
                name,
                model=MODELS,
                sample=sample,
                probes=PROBES if name in (NUGGETS, SUPPORT) else 0,
                out=Path(scratch, name),
            )
            for name, (_, sample) in STUDIES.items()
        }
        for table in (study_tables, language_table, relevance_table, probe_table):
            table(found)
        opus_table(Path(scratch, SUPPORT))
    rag_table()
    ship()
