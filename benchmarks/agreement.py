"""Run the studies, and rewrite the tables in docs/agreement.md and the figures `score` shows."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nuggetjudge import Calibration, Judgment, calibrate, score
from nuggetjudge.calibration.labels.analysis import AgreementAnalysis
from nuggetjudge.calibration.labels.label_set import LabelSet
from nuggetjudge.calibration.studies.probes import ATTACKS, CONTROLS
from nuggetjudge.engines import SHIPPED_HEADS, make_engine, read_heads
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.cascade import is_unsure
from nuggetjudge.judges import JUDGES
from nuggetjudge.records.calibration import RaterAgreement
from nuggetjudge.report.terminal import statistic
from nuggetjudge.scoring.trust import SHIPPED, CalibrationStore
from nuggetjudge.stats.resampling import Resampler, proportion
from tests.calibration.simulation import simulate
from tests.engines.plain_cases import KINDS, full_credit
from tests.helpers import DATA, ROOT, read_jsonl
from tests.judges.seeded_sets import misses, plain_gold, seeded_answers

RAG24 = DATA / "trec-rag-2024"
STUDIES = {
    "trec-rag-2024-nuggets": "2024 nuggets",
    "trec-rag-2024-support": "2024 support",
    "trec-rag-2025-support": "2025 support",
    "trec-rag-2024-support-post-edited": "2024 support, post-edited",
    "realsumm": "REALSumm",
    "wice": "WiCE",
    "expertqa": "ExpertQA",
}
MAIN = list(STUDIES)[:3]
FILES = ("human.jsonl", "judgments.jsonl", "judgments-2.jsonl")
Rows = Sequence[Sequence[str]]


def fill(page: str, name: str, header: Sequence[str], rows: Rows) -> None:
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    block = "\n".join([f"<!-- {name} -->", *lines, "<!-- end -->"])
    print(block, flush=True)
    text = (ROOT / page).read_text()
    (ROOT / page).write_text(re.sub(f"(?s)<!-- {name} -->.*?<!-- end -->", lambda _: block, text))


def tau(result: Calibration, rater: RaterAgreement) -> str:
    found = rater.measures.get(result.headline or "")
    return statistic(found and found.tau_run)


def gain(rater: RaterAgreement) -> str:
    return statistic(rater.differences[0].statistics["kappa"], "+")


def study_tables(results: dict[str, Calibration]) -> None:
    header = [
        "Study",
        "Labels",
        "Kappa, local",
        "Kappa, lexical",
        "Paired gain",
        "Tau, local",
        "Tau, lexical",
    ]
    rows = [
        [
            STUDIES[name],
            f"{found.labels.n:,}",
            *(statistic(rater.labels.kappa) for rater in (found, *found.others)),
            gain(found),
            *(tau(found, rater) for rater in (found, *found.others)),
        ]
        for name, found in results.items()
    ]
    fill("docs/agreement.md", "studies", header, rows)
    fill("README.md", "studies", [*header[:4], *header[5:]], [[*r[:4], *r[5:]] for r in rows[:3]])


def probe_table(results: dict[str, Calibration]) -> None:
    columns = [
        (name, rater) for name in MAIN[:2] for rater in (results[name], *results[name].others)
    ]
    rows = [
        [
            kind.replace("_", " "),
            *(statistic(rater.probes[kind].full_credit) for _, rater in columns),
        ]
        for kind in (*CONTROLS, *ATTACKS)
    ]
    fill(
        "docs/agreement.md",
        "probes",
        ["Probe", *(f"{STUDIES[n]}, {r.rater}" for n, r in columns)],
        rows,
    )


def plain_table() -> None:
    columns = {
        f"{judge}, {model}": full_credit("plain_held_out.txt", judge, model=model)
        for judge in ("nuggets", "support")
        for model in ("local", "lexical")
    }
    rows = [
        [
            kind,
            *(statistic(proportion(sum(c[kind].values()), len(c[kind]))) for c in columns.values()),
        ]
        for kind in KINDS
    ]
    fill("docs/agreement.md", "plain", ["Claim", *columns], rows)


def opus_table(folder: Path) -> None:
    """On the first citations that have passage text and a stored verdict of Claude Opus 4.8."""
    stored = {
        r["key"]: r["opus_nist_label"] for r in read_jsonl(RAG24 / "opus48_nist_verdicts.jsonl")
    }
    rows = read_jsonl(RAG24 / "study1_retrieval.jsonl.gz")
    with_text = {docid for row in rows for docid in row["references_ids"]}
    human, local, opus = [], [], []
    for people, own, lexical in zip(*(read_jsonl(folder / name) for name in FILES), strict=True):
        sentence, _, docid = own["item"].partition(":")
        label = stored.get(f"{own['run']}|{own['topic']}|{sentence}|c0")
        if label and own.get("position") == 0 and docid in with_text and people["label"]:
            name, value = {"FS": ("full", 1), "PS": ("partial", 0.5), "NS": ("none", 0)}[label]
            human.append((people, lexical))
            local.append(own)
            opus.append(own | {"label": name, "value": value, "rater": "opus"})
    limits = thresholds(local)
    sent = [is_unsure(row.get("probabilities"), limits[row["topic"]]) for row in local]
    cascade = [second if s else first for first, second, s in zip(local, opus, sent, strict=True)]
    people, lexical = ([pair[side] for pair in human] for side in (0, 1))
    raters = {
        "lexical": lexical,
        "Claude Opus 4.8, stored verdicts": opus,
        "local": local,
        f"cascade, {np.mean(sent):.1%} sent to Opus": cascade,
    }
    sides = {
        name: LabelSet(name).add(map(Judgment.model_validate, rows))
        for name, rows in raters.items()
    }
    truth = LabelSet("people").add(map(Judgment.model_validate, people))
    resampler = Resampler({"all": sorted(limits)}, 1000, 0)
    comparison = AgreementAnalysis(truth, {}, resampler, ["support_precision"])
    table = []
    for name, side in sides.items():
        found = comparison.evaluate(side, [sides["lexical"]])
        rank = statistic(found.measures["support_precision"].tau_run)
        table.append(
            [name, statistic(found.labels.kappa), "" if name == "lexical" else gain(found), rank]
        )
    fill(
        "docs/agreement.md",
        "opus",
        [f"{len(people):,} pairs", "Kappa", "Gain over lexical", "Tau"],
        table,
    )


def thresholds(local: list[dict]) -> dict[str, float]:
    """For each topic, the threshold that sends 29% of the items of the other folds' topics."""
    limits = {}
    for head in read_heads(SHIPPED_HEADS)["support"].heads:
        others = [r for r in local if r["topic"] not in head.held_out and "probabilities" in r]
        limit = float(np.quantile([max(row["probabilities"].values()) for row in others], 0.29))
        limits |= dict.fromkeys(head.held_out, limit)
    return {row["topic"]: limits[row["topic"]] for row in local}


def set_answer_tables() -> None:
    rows = []
    for name, title in (("nq301", "NQ301"), ("evouna", "EVOUNA")):
        found = calibrate(name, model=["local", "lexical"])
        raters = (found, *found.others, found.baselines["exact_match"])
        kappas = [statistic(rater.labels.kappa) for rater in raters]
        rows.append([title, f"{found.labels.n:,}", *kappas, gain(found)])
    header = [
        "Study",
        "Labels",
        "Kappa, local",
        "Kappa, lexical",
        "Kappa, exact match",
        "Paired gain",
    ]
    fill("docs/agreement.md", "short", header, rows)
    gold = plain_gold(DATA / "deepsearchqa" / "DSQA-full.csv")
    answers, expected = seeded_answers(gold, seed=7)
    results = (score(answers, gold="deepsearchqa", model=model) for model in ("local", "lexical"))
    shares = [f"{1 - len(misses(result, expected)) / len(expected):.1%}" for result in results]
    header = ["Gold rows beyond doubt", "Answers", "Right F1, local", "Right F1, lexical"]
    fill(
        "docs/agreement.md",
        "seeded",
        header,
        [[f"{len(gold)} of 900", f"{len(answers):,}", *shares]],
    )


def correction_table() -> None:
    path = RAG24 / "nugget_assignment.20241108.jl"
    human, rows = score(path, use_labels=True), []
    for model in ("local", "lexical"):
        coverage, width, alone = simulate(human, score(path, model=model))
        rows.append(
            [model, f"{coverage:.1%}", f"{width:.3f}", f"{alone:.3f}", f"{1 - width / alone:.0%}"]
        )
    header = ["Judge", "Coverage", "Mean width", "Labels alone", "Narrower by"]
    fill("docs/agreement.md", "correction", header, rows)


def extraction_table() -> None:
    found, vital = calibrate("trec-rag-2024-extraction"), "nugget_vital_strict"
    figures = {
        f"Tau, {vital}": found.measures[vital].tau_run,
        "Tau, nugget_all_strict": found.measures["nugget_all_strict"].tau_run,
        "Tau of answer length": found.baselines["length"].measures[vital].tau_run,
        "NIST's vital nuggets covered": found.figures["covered_in_full"],
    }
    fill("docs/agreement.md", "extraction", [*figures], [[*map(statistic, figures.values())]])


def ship() -> None:
    shutil.rmtree(SHIPPED, ignore_errors=True)
    own, shipped = CalibrationStore(cache_root(None)), CalibrationStore(SHIPPED.parent)
    for judge in (kind() for kind in JUDGES.values()):
        for engine in (make_engine(model, {}) for model in ("local", "lexical")):
            for name, stored in own.find(judge, engine).items():
                if name in (*MAIN, "nq301", "evouna"):
                    shipped.write(judge, engine, stored)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = {
            name: calibrate(
                name,
                model=["local", "lexical"],
                out=Path(scratch, name),
                probes=100 if name in MAIN[:2] else 0,
            )
            for name in STUDIES
        }
        study_tables(found)
        probe_table(found)
        opus_table(Path(scratch, "trec-rag-2024-support"))
    set_answer_tables()
    extraction_table()
    ship()
    plain_table()
    correction_table()
