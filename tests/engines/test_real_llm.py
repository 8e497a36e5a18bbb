"""Run by `make test-llm`. SmolLM2 proves the wire path; it is no judge, so no label is checked."""

import os

import pytest

from nuggetjudge import calibrate, score
from tests.helpers import DEMO, DEMO_INPUTS, labels

API_BASE = os.environ.get("LLAMA_API_BASE")
LLAMA = {"model": "openai/local", "api_base": API_BASE, "concurrency": 1, "context_tokens": 4096}
pytestmark = pytest.mark.skipif(not API_BASE, reason="needs a llama.cpp server: make test-llm")


def test_a_real_model_gives_valid_verdicts_that_are_cached():
    first = score(DEMO / "runs/terse.jsonl", **DEMO_INPUTS, **LLAMA)
    print(first.summary.counts, first.summary.usage)
    assert first.summary.counts["judged"] > first.summary.counts["failed"]
    assert first.summary.usage.output_tokens > 0
    second = score(DEMO / "runs/terse.jsonl", **DEMO_INPUTS, **LLAMA, price=(1, 1), max_cost=0)
    assert labels(second) == labels(first)
    assert second.summary.usage.calls == 0


def test_a_study_runs_on_a_sample(data):
    result = calibrate("trec-rag-2024-support", sample=4, **LLAMA)
    print(result.counts, result.labels.agreement, result.usage)
    assert result.labels.n + result.counts["failed"] >= 4
    assert result.labels.n > 0


def test_set_answers_are_graded():
    answers, gold = (
        {0: "Peru and Chad", 1: "Mali", 2: "Lima"},
        {0: "Peru, Togo", 1: "Mali", 2: ["Lima"]},
    )
    result = score(answers, gold=gold, **LLAMA)
    print(result.summary.counts, result.summary.usage)
    assert result.summary.counts["judged"] > 0
