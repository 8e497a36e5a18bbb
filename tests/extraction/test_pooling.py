import re
from collections import Counter

import pytest

from nuggetjudge import calibrate, extract, score
from tests.extraction.extractor import behave, entry, word
from tests.standin import Say


@pytest.fixture
def llm(server, monkeypatch):
    def reply(request):
        if "list_so_far" in request.material:
            found = re.findall(r"(\w[^.\]]+)\.", request.material["passages"])
            return Say({"list": [entry(text, text, "new") for text in found[:12]]})
        return behave(request) if "excerpts" in request.material else None

    monkeypatch.setenv("OPENAI_API_KEY", "none")
    server.behave = reply
    return {"model": "openai/standin", "api_base": server.url}


def run(name, facts):
    answer = " ".join(f"{word(n).title()} needs {word(n + 500)}." for n in facts)
    return {"run_id": name, "qid": "t", "query": "What is needed?", "answer": answer}


def drawn(runs, **options):
    nuggets = extract(pool=runs, out="n.jsonl", **options).topics["t"].nuggets
    return Counter(name for nugget in nuggets for name in nugget.drawn_from)


def scores(runs):
    result = score(runs, nuggets="n.jsonl", model="lexical")
    return [result.value("nugget_vital_strict", run=each["run_id"]) for each in runs]


def test_the_run_that_says_all_that_the_other_does_wins_an_even_draw(llm):
    runs = [run("more", range(12)), run("less", range(4))]
    assert drawn(runs, **llm) == {"more": 4, "less": 4}
    assert scores(runs) == [1, 0.5]


def test_saying_more_that_the_other_lacks_does_not_buy_more_nuggets(llm):
    runs = [run("long", range(12)), run("short", range(20, 25))]
    assert drawn(runs, **llm) == {"long": 5, "short": 5}
    assert scores(runs) == [0.5, 0.5]


def test_one_statement_or_none_does_not_shrink_the_pool(llm):
    assert drawn([run("a", range(8)), run("b", [20])], **llm) == {"a": 3, "b": 1}
    assert drawn([run("a", range(8)), run("b", [])], **llm) == {"a": 8}


def test_more_runs_than_nuggets_warn(llm):
    result = extract(pool=[run(str(n), [n]) for n in range(3)], max_nuggets=2, **llm)
    assert len(result.topics["t"].nuggets) == 2
    assert "raise --max-nuggets" in result.warnings[0]


def test_the_study_counts_winners(data, llm):
    result = calibrate("trec-rag-2024-pooling", sample=2, resamples=20, **llm)
    assert result.figures["pairs"].value == 1
    assert result.figures["winner_of_the_means"].value in (0, 0.5, 1)
    assert result.baselines["length"].figures["winner_of_a_topic"].value > 0
