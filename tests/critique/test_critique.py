import json
import subprocess
import sys
from pathlib import Path

import pytest

from nuggetjudge import EngineError, InputError, export_preferences, rank_actions, reflect, score
from tests.helpers import DEMO, ROOT, read_jsonl, warned
from tests.judges.test_process import LONDON, NOLAN, QUESTION, log
from tests.standin import Error, Say

HISTORY = [{"query": "Inception director", "results": [NOLAN]}]


@pytest.fixture
def llm(server):
    def behave(request):
        if "claim" in request.material:
            entry = {"text": "Nolan birthplace", "reason": "r", "evidence": "", "label": "query"}
            return Say({"list": [entry]})
        if "checks" not in request.material:
            return Say(request.verdicts("none"))
        asked = " ".join(request.items.values())
        if "broken" in asked:
            return Error(400)
        return Say(request.verdicts("good" if "Nolan" in asked else "bad"))

    server.behave = behave
    return {"model": "openai/standin", "api_base": server.url}


def test_the_critic_sees_only_the_history_up_to_each_step(server, llm):
    run = log(("Inception", {"1": NOLAN}), ("Nolan born", {"2": LONDON}), answer="Nolan")
    assert "critic" not in score(run, **llm).summary.judges
    result = score(run, critic=True, **llm)
    seen = [request.material["history"] for request in server.requests]
    assert sorted((NOLAN in text, LONDON in text) for text in seen) == [(0, 0), (1, 0), (1, 1)]
    assert result.value("critic") == 5 / 8
    assert result.value("critic_nonredundancy") == 0.5


def test_without_an_llm_only_redundancy_is_judged():
    result = score(log(("a b", {}), ("B a", {})), critic=True, model="lexical")
    assert (result.value("critic_nonredundancy"), result.value("critic")) == (0.5, None)
    assert warned(result, "only redundancy")
    candidates = ["director of Inception", {"answer": "Nolan"}, "Nolan age"]
    ranked = rank_actions(QUESTION, HISTORY, candidates, model="lexical")
    assert [(own.index, own.score) for own in ranked] == [(2, 1), (1, None), (0, 0)]
    assert ranked[0].criteria == {"sufficiency": None, "utility": None, "redundancy": 1}


def test_best_of_n_never_takes_a_failure_for_a_score(llm):
    ranked = rank_actions(QUESTION, HISTORY, ["broken", "films", {"answer": "Nolan"}], **llm)
    assert [(own.index, own.score) for own in ranked] == [(2, 1), (1, 0), (0, None)]


def test_reflect_returns_what_is_unsupported_with_a_query(llm):
    draft = f"{NOLAN[:-1]} [d1]. He grew up in Sydney."
    [doubt] = reflect(draft, {"d1": NOLAN}, question=QUESTION, model="lexical")
    assert (doubt.text, doubt.label) == ("He grew up in Sydney.", "none")
    assert doubt.query == "directed film inception grew up Sydney"
    assert reflect(NOLAN, NOLAN, model="lexical") == []
    assert len(reflect(draft, [], model="lexical")) == 2
    assert [own.query for own in reflect(LONDON, [NOLAN], **llm)] == ["Nolan birthplace"]


@pytest.mark.parametrize(
    "arguments",
    [("", [], ["a"]), (QUESTION, [{}], ["a"]), (QUESTION, [], "a"), (QUESTION, [], [{}])],
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(InputError):
        rank_actions(*arguments, model="lexical")


def rollout(name, reward, other):
    def action(query=None, answer=None):
        return {"query": query, "answer": answer}

    first = [action(other), action("Nolan films")]
    Path("gym").mkdir(exist_ok=True)
    record = {
        "question": QUESTION,
        "answer": "Nolan",
        "prediction": "Nolan",
        "outcome_reward": reward,
        "history": [
            {"type": "state", "content": {"question": QUESTION, "history": [], "answer": None}},
            {"type": "action", "content": first[1], "string": ""},
            {"type": "action", "content": action(answer="Nolan"), "string": ""},
        ],
        "action_cache": [{"curr_iter": 0, "actions": [{"action": a, "reward": 0} for a in first]}],
    }
    Path(f"gym/{name}.json").write_text(json.dumps(record))


def test_pairs_for_dpo_come_from_successful_rollouts(llm):
    rollout("won", 1, "films"), rollout("lost", 0, "films")
    [pair] = export_preferences("gym", out="pairs.jsonl", **llm)
    assert read_jsonl("pairs.jsonl") == [pair]
    assert pair["topic"] == "won" and QUESTION in pair["prompt"][0]["content"]
    assert [pair[side][0]["content"] for side in ("chosen", "rejected")] == [
        "Search: Nolan films",
        "Search: films",
    ]
    rollout("won", 1, "broken")
    with pytest.raises(EngineError, match="nothing is written"):
        export_preferences("gym", out="pairs.jsonl", **llm)


def test_the_example_agent_is_short_and_is_scored():
    agent = ROOT / "examples" / "agent.py"
    assert len(agent.read_text().splitlines()) < 100
    subprocess.run([sys.executable, agent, "agent.jsonl", "--model=lexical"], check=True)
    result = score("agent.jsonl", nuggets=DEMO / "nuggets.csv", model="lexical")
    assert result.value("searches") >= 1
    assert result.value("support_precision") == 1
    assert result.value("nugget_retrieved") > result.value("nugget_all_strict")
