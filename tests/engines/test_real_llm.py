"""Run by `make test-llm`. SmolLM2 proves the wire path; it is no judge, so no label is checked."""

import os
import subprocess
import sys

import pytest

from nuggetjudge import calibrate, extract, fit, score
from tests.helpers import DEMO, DEMO_INPUTS, ROOT, labels

API_BASE = os.environ.get("LLAMA_API_BASE")
LLAMA = {"model": "openai/local", "api_base": API_BASE, "concurrency": 1, "context_tokens": 4096}
LLAMA |= {"timeout": 1800}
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


def test_the_agent_judge_ends_with_a_verdict():
    filler = " ".join(f"On day {day} the keeper cleaned the lamp." for day in range(80))
    answer = {"t": f"{filler} The lighthouse was built in 1871."}
    nuggets = {"t": ["The lighthouse dates from 1871"]}
    result = score(answer, nuggets=nuggets, agent=True, agent_steps=2, **LLAMA)
    print(result.judgments[0], result.summary.usage)
    assert result.complete


def test_graded_verdicts_have_token_probabilities():
    result = score({"t": "Bees sting."}, nuggets={"t": ["Bees sting"]}, graded=True, **LLAMA)
    print(result.judgments[0])
    assert result.judgments[0].probabilities.keys() == {"full", "partial", "none"}


def test_worked_examples_are_chosen_and_asked_with():
    animals = ["Bees", "Owls", "Cats"]
    answers = {animal: f"{animal} eat and sleep." for animal in animals}
    deeds = ["eat", "sleep", "swim", "sing", "dig", "hunt", "jump", "bite", "hide", "fly"]
    nuggets = {animal: [f"{animal} {deed}" for deed in deeds] for animal in animals}
    score(answers, nuggets=nuggets, model="lexical", out="out")
    found = fit("out", human="out/judgments.jsonl", out="taught.yaml", examples=2, **LLAMA)
    print(found)
    assert (found["nuggets"].examples, found["nuggets"].labels) == (2, 20)


@pytest.mark.parametrize("search", [False, True])
def test_nuggets_are_extracted(search):
    passages = {"a": "The Moon causes the tides.", "b": "There are two high tides a day."}
    asked = {"topics": {"t": "What causes tides?"}, "search": search, "max_steps": 2}
    result = extract(passages=passages, max_nuggets=2, **asked, **LLAMA)
    print(result)
    assert result.complete
    assert result.topics["t"].passages == 2
    assert all(n.quote in passages[n.docids[0]] for n in result.topics["t"].nuggets)


def test_the_example_agent_runs_and_is_scored():
    llm = [f"--model={LLAMA['model']}", f"--api-base={API_BASE}", "--steps=2"]
    environment = os.environ | {"OPENAI_API_KEY": "none"}
    command = [sys.executable, ROOT / "examples/agent.py", "agent.jsonl", *llm]
    subprocess.run(command, check=True, env=environment)
    result = score("agent.jsonl", nuggets=DEMO / "nuggets.csv", model="lexical")
    print(result.to_frame().query("topic == 'all'"))
    assert result.value("searches") >= 1
    assert result.value("nugget_retrieved") > 0
