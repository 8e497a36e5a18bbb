"""Agents' logs, ranked lists and benchmarks in the report."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from scipy.stats import binomtest

from nuggetjudge import build_report, pin, score
from nuggetjudge.report.html import page as html_page
from tests.helpers import cited, write_jsonl

NOLAN = "Inception was directed by Christopher Nolan."
LONDON = "Christopher Nolan was born in London."
MARKUP = "<img src=x onerror=alert(1)>"
FIRST = ("Inception director", {"d1": NOLAN})
LONG = [FIRST, ("Nolan's birthplace", {"d1": NOLAN, "d2": LONDON}), FIRST, (MARKUP, None)]


def log(topic, searches, answer, question="Who is the director of Inception?"):
    messages = [{"role": "user", "content": question}]
    for number, (query, found) in enumerate(searches):
        call = {"name": "search", "arguments": json.dumps({"query": query})}
        messages.append(
            {"role": "assistant", "tool_calls": [{"id": str(number), "function": call}]}
        )
        if found is not None:
            hits = json.dumps([{"docid": docid, "text": text} for docid, text in found.items()])
            messages.append({"role": "tool", "tool_call_id": str(number), "content": hits})
    final = [{"role": "assistant", "content": answer}] if answer else []
    return {"topic_id": topic, "messages": messages + final}


@pytest.fixture
def agents():
    slow = [log("a", LONG[:3], "Spielberg"), log("b", LONG[:2], "Nolan"), log("c", LONG, None)]
    quick = [log(topic, [FIRST], "Nolan") for topic in "abc"]
    Path("qrels").write_text("a 0 d2 1\nb 0 d2 1\nc 0 d2 1\n")
    return score(
        [write_jsonl("slow.jsonl", slow), write_jsonl("quick.jsonl", quick)],
        gold=[
            {"id": topic, "problem": "Who is the director of Inception?", "answer": "Nolan"}
            for topic in "abc"
        ],
        nuggets={topic: [LONDON, "Whales dive deep"] for topic in "abc"},
        qrels="qrels",
        critic=True,
        model="lexical",
        out="out",
    )


def test_effort_against_outcome_and_two_agents(agents, show, page):
    assert "tokens (the logs hold no token counts)" in show("view=search&agent=quick")
    expect(page.locator(".point")).to_have_count(2)
    exact = binomtest(3, 3).proportion_ci()
    expect(page.locator(".bins tbody")).to_contain_text(f"1.000 [{exact.low:.2f}, 1.00]")
    page.select_option("#pick-agent", "slow")
    expect(page.locator(".versus thead .why")).to_have_text(["n = 1", "n = 2"])
    expect(page.locator(".versus tr", has_text="searches").locator("td").first).to_have_text("2")

    show("view=agents&a=quick&b=slow")
    assert page.locator("#show-a, #show-b, #show-same").locator("b").all_inner_texts() == [*"201"]
    mean = agents.summary.leaderboard[1].measures["novelty"]
    assert agents.summary.leaderboard[1].run == "slow"
    expect(page.locator(".versus tr", has_text="novelty")).to_contain_text(
        f"{mean.value:.3f} [{mean.low:.2f}, {mean.high:.2f}]"
    )
    page.select_option("#pick-question", "b")
    expect(page.locator(".timeline").last.locator(".search")).to_have_count(2)

    for measure in ("searches", "searches_total"):
        assert "Lower is better" in show(f"measure={measure}")
        assert page.locator("td.run a").all_inner_texts() == ["quick", "slow"]
    show("view=topics&measure=searches")
    assert page.locator(".cell").all_inner_texts()[:4] == ["1", "2", "1", "3"]

    page.set_viewport_size({"width": 375, "height": 700})
    for view in ("search", "agents", "answer"):
        show(f"view={view}&run=slow&topic=a")
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_timeline_and_the_fate_of_missed_nuggets(agents, show, page):
    show("view=answer&run=slow&topic=a")
    _, second, third, answer = page.locator(".step").all_inner_texts()
    for mark in (
        "topic shift",
        "from results: Nolan",
        "from memory: birthplace",
        "50% new",
        "evidence: d2",
    ):
        assert mark in second
    for mark in ("exact repeat", "0% new", "non-redundancy: bad"):
        assert mark in third
    assert "Spielberg" in answer
    expect(page.locator(".fate .badge")).to_contain_text(["retrieved, not used", "never retrieved"])
    text = show("view=answer&run=slow&topic=c")
    assert "The log is cut off" in text
    assert MARKUP in text
    expect(page.locator(".unrun")).to_contain_text("written, never run")
    for name, claim in (("unused", LONDON), ("unretrieved", "Whales dive deep")):
        show(f"view=findings&show={name}&run=slow&topic=a")
        assert page.locator("a.claim").all_inner_texts() == [claim]


def test_words_are_marked_as_written_and_what_is_left_out_is_said(show, page, monkeypatch):
    query = "CAFÉS café 1,000 the 北京天气"
    logs = [log("a", [(query, {"d": "text"})], "No", "Cafe in 北京?")]
    logs.append(log("b", [(f"word{n} {n**9}", {}) for n in range(300)], "No"))
    monkeypatch.setattr(html_page, "MOST_STEPS_WITH_RESULTS", 10)
    score(write_jsonl("agent.jsonl", logs), model="lexical", out="out")
    build_report("out", answers_mb=0.003)
    assert "text and names are left out" in show("view=answer&run=agent&topic=a")
    expect(page.locator(".search .asked")).to_have_text(query)
    assert page.locator(".asked .from-question").all_inner_texts() == ["CAFÉS café", "北"]
    assert page.locator(".asked .from-memory").all_inner_texts() == ["1,000", "京天气"]
    assert "judgments of 1 of 2 topics are left out" in show("view=answer&run=agent&topic=b")
    assert "nothing says which answers are correct" in show("view=search")


def test_a_ranked_list_shows_grades_and_holes(show, page):
    Path("run").write_text("t Q0 d1 1 3 r\nt Q0 d2 2 2 r\nt Q0 d3 3 1 r\n")
    Path("qrels").write_text("t 0 d1 0\nt 0 d3 2\n")
    score("run", qrels="qrels", out="out")
    assert "33%" in show()
    expect(page.locator("#tab-search")).to_have_count(0)
    show("view=answer&run=r&topic=t")
    expect(page.locator(".ranked .badge")).to_contain_text(["grade 0", "hole", "grade 2"])
    show("view=findings")
    assert page.locator("a.claim").all_inner_texts() == ["d2"]

    topics = write_jsonl("topics.jsonl", [{"qid": "t", "query": "Nolan born in London"}])
    passages = [{"docid": "d2", "text": LONDON}]
    score(
        "run",
        qrels="qrels",
        topics=topics,
        passages=passages,
        grade_holes=True,
        model="lexical",
        out="out",
    )
    show("view=answer&run=r&topic=t")
    expect(page.locator(".ranked", has_text=LONDON)).to_contain_text(
        re.compile("hole.*model.s grade")
    )


def test_a_benchmark_says_what_does_not_count(show, page):
    honest = cited((NOLAN, ["d"]), (NOLAN, ["d"]), run="honest")
    bare = cited((NOLAN, []), (LONDON, []), run="bare")
    nuggets = write_jsonl("n.jsonl", [{"qid": "t", "nuggets": [NOLAN, LONDON]}])
    passages = write_jsonl("p.jsonl", [{"docid": "d", "text": NOLAN}])
    score([honest], nuggets=nuggets, passages=passages, model="lexical", out="first")
    score([honest, bare], benchmark=pin("first", out="b.toml", max_copied=1), out="out")
    show("measure=nugget_all")
    assert page.locator("td.rank").all_inner_texts() == ["1", "–"]
    expect(page.locator("td.run").last).to_contain_text("Not ranked: its support_recall is below")
    show("view=answer&run=honest&topic=t")
    expect(page.locator("#s1")).to_contain_text("not counted")
