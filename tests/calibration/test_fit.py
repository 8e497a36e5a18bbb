"""`fit` for an LLM or a panel: thresholds, weights and worked examples."""

import json
import random
import zlib
from collections import defaultdict
from pathlib import Path

import pytest
import yaml

from nuggetjudge import Engine, InputError, calibrate, fit, score
from nuggetjudge.calibration.studies import study_named
from nuggetjudge.calibration.studies.base import Setup
from tests.helpers import read_jsonl
from tests.standin import Say

TOPICS = [f"t{n}" for n in range(12)]
ANSWERS = [{"run_id": "r", "topic_id": t, "answer": f"An answer on {t}."} for t in TOPICS]
NUGGETS = {topic: [f"Fact {n} of {topic}" for n in range(10)] for topic in TOPICS}


def belief(nugget):
    return zlib.crc32(nugget.encode()) % 100


def people(nugget):
    return "full" if belief(nugget) >= 45 else "none"


HUMAN = [
    {"run": "r", "topic": topic, "item": f"n{n}", "label": people(nugget)}
    for topic in TOPICS
    for n, nugget in enumerate(NUGGETS[topic])
]


def hedging(request):
    """It says partial where people never do, until it is shown examples."""
    taught = "Worked examples" in request.body["messages"][0]["content"]
    return Say(
        {
            key: {
                "label": "partial" if 25 <= belief(text) < 75 and not taught else people(text),
                "belief": belief(text),
            }
            for key, text in request.items.items()
        }
    )


@pytest.fixture
def llm(server):
    server.behave = hedging
    score(ANSWERS, nuggets=NUGGETS, model="lexical", out="out")
    return {"model": "openai/standin", "api_base": server.url}


def test_thresholds_on_stated_beliefs_reach_peoples_labels(server, llm):
    found = fit("out", human=HUMAN, out="head.json", graded=True, **llm)["nuggets"]
    assert found.recommended
    assert found.before.value < 0.5 < 0.9 < found.after.value
    assert found.thresholds["full"] == pytest.approx(0.45, abs=0.03)
    score(ANSWERS, nuggets=NUGGETS, head="head.json", graded=True, out="fitted", **llm)
    assert len(server.requests) == len(TOPICS)
    kappa = calibrate(human=HUMAN, judged="fitted", resamples=20).labels.kappa
    assert kappa.value == pytest.approx(found.after.value)
    with pytest.raises(InputError, match="fitted with graded 1"):
        score(ANSWERS, nuggets=NUGGETS, head="head.json", **llm)


def test_thresholds_without_a_clear_gain_change_no_label(llm):
    chance = random.Random(0)
    noise = [row | {"label": chance.choice(["full", "partial", "none"])} for row in HUMAN]
    assert not fit("out", human=noise, out="head.json", graded=True, **llm)["nuggets"].recommended
    plain, fitted = (
        score(ANSWERS, nuggets=NUGGETS, graded=True, head=head, **llm)
        for head in (None, "head.json")
    )
    assert plain.rows == fitted.rows


def test_examples_come_from_disagreements_and_are_measured_on_other_topics(server, llm):
    found = fit("out", human=HUMAN, out="taught.yaml", examples=4, **llm)["nuggets"]
    examples = yaml.safe_load(Path("taught.yaml").read_text())["examples"]
    assert len(examples) == found.examples == 4
    assert all(25 <= belief(e["item"]) < 75 and e["label"] == people(e["item"]) for e in examples)
    assert {example["label"] for example in examples} == {"full", "none"}
    tested = [request.text for request in server.requests[len(TOPICS) :]]
    assert len(tested) == found.topics == 8
    assert not {example["text"] for example in examples} & set(tested)
    assert (found.after.value, found.recommended) == (1, True)

    rubric = {"judge_rubric": {"nuggets": "taught.yaml"}}
    assert score(ANSWERS, nuggets=NUGGETS, **rubric, **llm).summary.usage.cached == 8
    again = fit("out", human=HUMAN, out="head.json", **rubric, **llm)["nuggets"]
    assert again.topics == len(TOPICS) - len({example["topic"] for example in examples})


def test_examples_need_an_llm_and_overwrite_nothing_of_yours(llm):
    with pytest.raises(InputError, match="only an LLM"):
        fit("out", human=HUMAN, out="taught.yaml", examples=4)
    Path("mine.yaml").write_text("name: mine")
    with pytest.raises(InputError, match="did not write"):
        fit("out", human=HUMAN, out="mine.yaml", examples=4, **llm)


class Member(Engine):
    def __init__(self, name, label):
        self.name, self._label = name, label

    def solve(self, task):
        return [self._label(item.text) for item in task.items]


def test_a_panel_is_weighed_toward_the_member_who_is_right():
    def guessing(seed):
        return Member(seed, lambda text: random.Random(seed + text).choice(["full", "none"]))

    score(ANSWERS, nuggets=NUGGETS, model="lexical", out="out")
    panel = {"model": guessing("a"), "panel": [guessing("b"), Member("right", people)]}
    found = fit("out", human=HUMAN, out="head.json", **panel)["nuggets"]
    assert found.weights["right"] > 0.8
    assert found.before.value < 0.7 < found.after.value == 1
    fitted = score(ANSWERS, nuggets=NUGGETS, head="head.json", **panel)
    assert all(j.label == people(j.claim) and len(j.votes) == 3 for j in fitted.judgments)


def test_a_users_judge_is_fitted_from_its_stored_rubric(server):
    labels = [{"name": n, "credit": c, "meaning": n} for n, c in (("none", 0), ("full", 1))]
    rubric = {"name": "tone", "unit": "answer", "instructions": "Polite?", "labels": labels}
    Path("tone.yaml").write_text(json.dumps(rubric))
    answers = [{"run_id": "r", "topic_id": str(n), "answer": f"Reply {n}."} for n in range(30)]
    human = [{"run": "r", "topic": str(n), "item": "answer", "label": "none"} for n in range(30)]
    server.behave = lambda request: Say(request.verdicts("full"))
    llm = {"model": "openai/standin", "api_base": server.url}
    score(answers, judge="tone.yaml", out="out", **llm)
    assert fit("out", human=human, out="taught.yaml", examples=2, **llm)["tone"].examples == 2
    assert score(answers, judge="taught.yaml", **llm).summary.usage.cached == 20


@pytest.mark.parametrize(
    "study", ["trec-rag-2024-nuggets", "trec-rag-2024-support", "trec-rag-2025-support"]
)
def test_a_capable_models_recorded_beliefs_against_nists_assessors(data, server, study):
    """The replies are replayed, so each item's number stands in for its text."""
    rows = read_jsonl(data / "model-verdicts" / f"{study}.jsonl")
    answers = study_named(study)(Setup()).answers
    assessed = {j.key[1:]: j.label for answer in answers for j in answer.human}
    nuggets, human = defaultdict(list), []
    for number, row in enumerate(rows):
        topic, label = row["topic"], assessed[row["run"], row["topic"], row["item"]]
        human.append({"topic": topic, "item": f"n{len(nuggets[topic])}", "label": label})
        nuggets[topic].append(f"item {number}")
    score(dict.fromkeys(nuggets, "Text."), nuggets=dict(nuggets), model="lexical", out="out")
    server.behave = lambda r: Say({k: rows[int(text[5:])] for k, text in r.items.items()})
    llm = {"model": "openai/standin", "api_base": server.url, "graded": True}
    found = fit("out", human=human, out="head.json", **llm)["nuggets"]
    print(study, found)
    assert found.labels == len(rows)
    assert found.gain.value >= -0.02
    if study.endswith("nuggets"):
        assert found.recommended
        assert found.after.value >= 0.73
