"""Tasks whose reply is a list, as for set answers, meet the same faults as the others."""

import json
import random
import subprocess
import time

import pytest

from nuggetjudge import EngineError, score, split_gold
from tests.helpers import COMMAND, labels, read_jsonl, write_jsonl
from tests.standin import Error, Say, StandIn

GOLD = [
    {"problem": f"Which, {n}?", "answer": "Peru, Chad", "answer_type": "Set Answer"}
    for n in range(30)
]
ANSWERS = {n: ["Peru, Chad", "Peru, Mali", "Togo"][n % 3] for n in range(30)}


def entry(text, label):
    return {"text": text, "reason": "because", "evidence": "", "label": label}


def honest(request):
    material = request.material
    given = [name for name in ("Peru", "Chad", "Mali", "Togo") if name in material["response"]]
    fixed = material.get("gold_parts", {})
    parts = list(fixed.values()) or material["gold_answer"].split(", ")
    graded = [entry(part, "found" if part in given else "missing") for part in parts]
    extras = [entry(name, "extra") for name in given if name not in parts]
    return Say(
        dict(zip(fixed, graded, strict=False)) | {"list": extras if fixed else graded + extras}
    )


def ask(server, answers=ANSWERS, gold=GOLD, **options):
    return score(answers, gold=gold, model="openai/standin", api_base=server.url, **options)


def test_one_call_an_answer_with_the_gold_unsplit(server):
    server.behave = honest
    result = ask(server)
    assert len(server.requests) == 30
    assert list(server.requests[0].material) == [
        "question",
        "answer_type",
        "gold_answer",
        "response",
    ]
    assert result.value("set_f1") == pytest.approx(0.5)
    assert ask(server).summary.usage.calls == 0


@pytest.mark.parametrize(
    "reply",
    [
        {"list": []},
        {},
        "Fully correct!",
        {"list": [entry("Peru", "found"), entry("Chad", "not found")]},
        {"list": [entry("", "found")]},
        {"list": [entry("Peru", True)]},
        {"list": ["Peru"]},
        {"list": [entry("Peru", "found")], "score": 1},
    ],
)
def test_an_invalid_reply_is_no_score(server, reply):
    server.behave = lambda request: Say(reply)
    result = ask(server, {0: "Peru"})
    mean = result.summary.leaderboard[0].measures["set_f1"]
    assert len(server.requests) == 8
    assert [judgment.status for judgment in result.judgments] == ["failed"]
    assert (mean.value, mean.lowest, mean.highest) == (None, 0, 1)
    assert (result.value("set_invalid_rate"), result.value("set_fully_correct")) == (1, None)
    assert ask(server, {0: "Peru"}, unjudged="zero").value("set_f1") == 0


def test_duplicates_count_once_and_reasoning_is_passed_over(server):
    listed = [
        entry(*pair) for pair in [("peru", "extra"), ("Peru", "found"), *[("Mali", "extra")] * 2]
    ]
    server.behave = lambda request: Say(
        f"<think>{{}}</think>```json\n{json.dumps({'list': listed})}```"
    )
    assert list(labels(ask(server, {0: "Peru"})).values()) == ["found", "extra"]


def test_gold_that_is_split_once_gives_every_run_the_same_parts(server):
    server.behave = lambda request: Say({"list": [entry("Peru", "part"), entry("Chad", "part")]})
    split_gold(GOLD, out="parts.jsonl", model="openai/standin", api_base=server.url)
    assert read_jsonl("parts.jsonl")[0]["parts"] == ["Peru", "Chad"]
    server.behave = honest
    assert ask(server, gold="parts.jsonl").value("set_f1") == pytest.approx(0.5)
    server.behave = lambda request: Say({"i1": entry("Peru", "found"), "list": []})
    assert not ask(server, {0: "Only Peru"}, gold="parts.jsonl").complete


def test_none_is_one_part(server):
    server.behave = lambda request: Say({"i1": entry("", "found"), "list": []})
    assert ask(server, {0: "Nothing does."}, gold={0: "None"}).value("set_f1") == 1
    assert server.requests[0].material["gold_parts"] == {"i1": "None: nothing qualifies"}


def test_a_long_answer_is_judged_in_windows(server):
    server.behave = honest
    long = "Peru and Mali. " + "More words here. " * 3000 + "And Chad."
    result = ask(server, {0: long}, context_tokens=8192)
    assert len(server.requests) > 1
    assert list(labels(result).values()) == ["found", "found", "extra"]


def test_faults_change_no_verdict(server):
    with StandIn(honest) as clean:
        expected = labels(ask(clean))
    chance = random.Random(3)
    faults = [
        Error(429, "slow", {"Retry-After": "0"}),
        Error(500),
        Say("", delay=3),
        Say('{"list": [{', "length"),
    ]
    server.behave = lambda request: (
        chance.choice(faults) if chance.random() < 0.2 else honest(request)
    )
    assert labels(ask(server, timeout=2)) == expected
    assert len(server.requests) > 30


def test_a_wrong_key_and_the_budget_stop_it(server):
    server.behave = lambda request: Error(401)
    with pytest.raises(EngineError):
        ask(server)
    server.behave = honest
    summary = ask(server, price=(10, 10), max_cost=0.1).summary
    assert summary.provisional
    assert 0 < summary.usage.cost <= 0.1


def test_after_a_kill_only_the_unanswered_is_asked(server):
    server.behave = lambda request: Say("", delay=30) if request.number >= 10 else honest(request)
    run = write_jsonl("run.jsonl", [{"id": n, "answer": text} for n, text in ANSWERS.items()])
    llm = ["--model=openai/standin", f"--api-base={server.url}", "--concurrency=1", "--out=out"]
    process = subprocess.Popen(
        [*COMMAND, "score", run, "--gold", write_jsonl("gold.jsonl", GOLD), *llm]
    )
    while len(server.requests) < 11 and process.poll() is None:
        time.sleep(0.05)
    process.kill()
    process.wait()
    server.behave = honest
    assert ask(server).summary.usage.calls == 20


def test_the_cascade_sends_a_whole_answer_when_a_part_is_in_doubt(server):
    server.behave = honest
    result = ask(server, {0: "Peru", 1: "Togo"}, gold={0: "Peru", 1: "a small country"}, cascade=1)
    assert [(j.rater, j.label) for j in result.judgments] == [
        ("local", "found"),
        ("openai/standin", "missing"),
        ("openai/standin", "extra"),
    ]
