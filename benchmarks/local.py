"""The local judge with a cold cache, against local-1 and against its model used the plain way.

Speeds are in labels a second of processor time, start-up included, so other load matters little.
"""

import argparse
import json
import random
import resource
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.common import ASSIGNMENTS, report, timed
from nuggetjudge.engines.local.weights import ENGLISH
from nuggetjudge.text.spans import sentences
from tests.helpers import COMMAND, DATA, read_jsonl

RAG24 = ASSIGNMENTS.parent
REPORTS = DATA / "agents" / "open-deep-research-reports"
REPORT_WORDS, CLAIMS_A_REPORT = 2000, 20


def rate(model: str, rows: list[dict], passages: list[dict] | None = None) -> tuple[float, float]:
    """Labels a second, and peak megabytes."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, lines in {"run": rows, "passages": passages or []}.items():
            Path(scratch, f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
        flags = [f"--model={model}", f"--out={scratch}/out", f"--cache-dir={scratch}/cache"]
        flags += [f"--passages={scratch}/passages.jsonl"] if passages else []
        before = _children_seconds()
        memory = timed(*COMMAND, "score", f"{scratch}/run.jsonl", *flags).megabytes
        labels = sum(j["rater"] == "local" for j in read_jsonl(f"{scratch}/out/judgments.jsonl"))
    return labels / (_children_seconds() - before), memory


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def pipeline_rate(rows: list[dict], labels: int) -> float:
    """For fp32 transformers on whole answers, on one thread, not counting its start."""
    import torch
    from transformers import pipeline

    torch.set_num_threads(1)
    classify = pipeline("text-classification", ENGLISH.entailment.repository, dtype=torch.float32)
    pairs = [{"text": r["answer_text"], "text_pair": n["text"]} for r in rows for n in r["nuggets"]]
    classify(pairs[0], truncation=True)
    start = time.process_time()
    classify(random.Random(0).sample(pairs, labels), truncation=True)
    return labels / (time.process_time() - start)


def reports_that_cite(count: int) -> tuple[list[dict], list[dict]]:
    """Reports made of NIST's cited sentences on one topic, with the passages that they cite."""
    texts = {
        docid: text
        for row in read_jsonl(RAG24 / "study1_retrieval.jsonl.gz")
        for docid, text in zip(row["references_ids"], row["references_texts"], strict=True)
    }
    reports, words = defaultdict(list), Counter()
    for row in read_jsonl(RAG24 / "final.citation_judgments_without_prediction.20241025.jsonl"):
        for sentence in row["sentences"]:
            cited = [c["reference"] for c in sentence["citations"] if c["reference"] in texts]
            if (
                cited
                and isinstance(sentence["text"], str)
                and words[row["topic_id"]] < REPORT_WORDS
            ):
                reports[row["topic_id"]].append({"text": sentence["text"], "citations": cited})
                words[row["topic_id"]] += len(sentence["text"].split())
    rows = [{"topic_id": topic, "answer": answer} for topic, answer in reports.items()][:count]
    docids = {d for row in rows for sentence in row["answer"] for d in sentence["citations"]}
    return rows, [{"docid": docid, "text": texts[docid]} for docid in sorted(docids)]


def cited_reports(count: int) -> tuple[list[dict], list[dict]]:
    """Sentences of one agent's reports, each citing another agent's report on the same task."""
    claimed, cited = (
        {row["id"]: row["article"] for row in read_jsonl(REPORTS / f"{name}.jsonl")}
        for name in ("gpt-4.1", "claude4-sonnet")
    )
    topics = [t for t in claimed if len(cited.get(t, "").split()) >= REPORT_WORDS][:count]
    rows, passages = [], []
    for topic in topics:
        docid = f"report-{topic}"
        passages.append({"docid": docid, "text": " ".join(cited[topic].split(" ")[:REPORT_WORDS])})
        long = [s for s in sentences(claimed[topic]) if len(s.split()) > 10 and "http" not in s]
        answer = [{"text": text, "citations": [docid]} for text in long[:CLAIMS_A_REPORT]]
        rows.append({"topic_id": str(topic), "answer": answer})
    return rows, passages


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=200, help="of NIST's, with their nuggets")
    parser.add_argument("--reports", type=int, default=4)
    parser.add_argument("--pipeline-labels", type=int, default=50)
    sizes = parser.parse_args()
    memory = 0.0
    for name, inputs in {
        "reports that cite passages": reports_that_cite(sizes.reports),
        "sentences that cite reports": cited_reports(sizes.reports * 4),
    }.items():
        (new, peak), (old, _) = (rate(model, *inputs) for model in ("local", "local-1"))
        report(f"support, {name}: {new:.1f} / local-1's {old:.1f}", new / old, "at least 2")
        memory = max(memory, peak)
    answered = [row for row in read_jsonl(ASSIGNMENTS) if row["answer_text"]]
    answers = random.Random(0).sample(answered, sizes.answers)
    ours, more_memory = rate("local", answers)
    theirs = pipeline_rate(answers, sizes.pipeline_labels)
    report(f"nuggets: {ours:.1f} / the pipeline's {theirs:.2f}", ours / theirs, "at least 25")
    report("peak memory, MB", max(memory, more_memory), "under 2,000")
