"""`--agent`: the model searches and reads, by function calls or by plain JSON."""

import json
from pathlib import Path

from nuggetjudge import Scores, score
from tests.engines.providers import OPENAI, Provider, openai
from tests.helpers import cited, warned
from tests.standin import Error, Say

NEEDLE = "The lighthouse was built in 1871."
FILLER = [f"Filler sentence number {n}." for n in range(1500)]
LONG = " ".join([*FILLER[:1000], NEEDLE, *FILLER[1000:]])


def verdict(label, quote=""):
    return {"i1": {"reason": "Because.", "evidence": quote, "label": label}}


def searching(request):
    if NEEDLE in str(request.material["seen"]):
        return Say({"search": [], "read": [], "verdicts": verdict("full", "built in 1871")})
    return Say({"search": ["lighthouse"], "read": ["answer 2", "/etc/hosts"], "verdicts": None})


def ask(server, **options):
    llm = {"model": "openai/standin", "api_base": server.url, "agent": True}
    return score({"t": LONG}, nuggets={"t": ["A lighthouse dates from 1871"]}, **llm | options)


def test_it_finds_a_fact_without_reading_all_and_its_steps_are_kept(server):
    server.behave = searching
    result = ask(server, out="out")
    (judgment,) = Scores.load("out").judgments
    assert (judgment.label, judgment.evidence) == ("full", "built in 1871")
    assert [(step.tool, step.input) for step in judgment.steps] == [
        ("search", "lighthouse"),
        ("read", "answer 2"),
        ("read", "/etc/hosts"),
    ]
    assert judgment.steps[-1].output == "There is no such part."
    assert sum(len(str(request.body["messages"])) for request in server.requests) < len(LONG) / 2
    assert "|agent=1|steps=6|" in result.summary.signature["nuggets"]
    assert ask(server).judgments == result.judgments
    assert len(server.requests) == 2


def test_a_model_with_function_calls_is_given_functions():
    def behave(request):
        found = request.has(NEEDLE)
        name, given = ("Verdicts", verdict("full")) if found else ("search", {"input": "1871"})
        function = {"name": name, "arguments": json.dumps(given)}
        call = {"id": "1", "type": "function", "function": function}
        return openai(None, "tool_calls", tool_calls=[call])

    with Provider() as provider:
        provider.behave = behave
        assert provider.score(OPENAI, text=LONG, agent=True).value("nugget_all") == 1
    first, _ = provider.requests
    assert [tool["function"]["name"] for tool in first.body["tools"]] == [
        "search",
        "read",
        "Verdicts",
    ]


def test_a_model_that_refuses_functions_replies_in_json(server):
    refusal = Error(400, "This model does not support tools")
    server.behave = lambda request: refusal if request.mode == "tools" else searching(request)
    assert ask(server, model=OPENAI).value("nugget_all") == 1


def test_it_can_search_the_answer_as_well_as_a_cited_page(server):
    def behave(request):
        if request.number:
            return Say(verdict("full"))
        return Say({"search": ["answer: Greta"], "read": [], "verdicts": None})

    server.behave = behave
    answer = cited(("Greta kept the light.", []), *((s, []) for s in FILLER[:200]), ("Yes.", ["d"]))
    score(answer, passages={"d": LONG}, model="openai/standin", api_base=server.url, agent=True)
    first, second = (request.material for request in server.requests)
    assert [*first["texts"]] == ["passage", "answer"]
    assert "Greta" not in str(first)
    assert "Greta kept the light." in second["seen"][-1]["result"]


def test_an_invented_quote_is_sent_back_once(server):
    server.behave = lambda request: Say(verdict("full", "built in 1066"))
    (judgment,) = ask(server).judgments
    assert "not in the answer" in server.requests[1].material["seen"][-1]["result"]
    assert (judgment.evidence, judgment.flags) == (None, ("quote_not_found",))
    assert len(server.requests) == 2


def test_the_steps_run_out(server):
    def behave(request):
        more = {"search": [f"number {request.number}"], "read": [], "verdicts": None}
        return Say(more if request.material["steps_left"] else verdict("none"))

    server.behave = behave
    assert warned(ask(server, agent_steps=2), "steps ran out")
    assert len(server.requests) == 3
    server.behave = lambda request: Say({"search": ["more"]})
    assert not ask(server, agent_steps=3, out="out").complete
    assert Path("out/scores.tsv").read_text() == ""


def test_it_reads_no_more_than_the_context_holds(server):
    greedy = {"search": [], "read": [f"answer {n}" for n in range(2, 14)], "verdicts": None}
    server.behave = lambda r: Say(greedy if r.material["steps_left"] else verdict("none"))
    assert warned(ask(server, context_tokens=4096), "steps ran out")
    _, last = server.requests
    assert 2000 < len(str(last.body["messages"])) / 4 < 3600


def test_the_cap_stops_it_between_steps_and_no_step_is_paid_for_twice(server):
    server.behave = searching
    assert not ask(server, price=(1, 0), max_cost=0.0035).complete
    assert len(server.requests) == 1
    assert ask(server).value("nugget_all") == 1
    assert len(server.requests) == 2
