import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuggetjudge import score
from nuggetjudge.text.queries import QueryHistory
from tests.helpers import warned

QUESTION = "Who directed the film Inception?"
NOLAN = "Inception was directed by Christopher Nolan."
LONDON = "Christopher Nolan was born in London."


def log(*searches, answer="Nolan", topic="t", question=QUESTION):
    """A chat with one search for each (query, {docid: text})."""
    messages = [{"role": "user", "content": question}]
    for number, (query, found) in enumerate(searches):
        call = {"name": "search", "arguments": json.dumps({"query": query})}
        hits = [{"docid": docid, "text": text} for docid, text in found.items()]
        messages += [
            {"role": "assistant", "tool_calls": [{"id": str(number), "function": call}]},
            {"role": "tool", "tool_call_id": str(number), "content": json.dumps(hits)},
        ]
    return {"topic_id": topic, "messages": [*messages, {"role": "assistant", "content": answer}]}


def values(result, *names):
    return [result.value(name) for name in names]


@pytest.mark.parametrize(
    ("second", "relation", "repeat"),
    [
        ("Solar  Panel cost", "repetition", "exact"),
        ("costs of solar panels", "repetition", "reworded"),
        ("solar panel cost Spain", "specialisation", None),
        ("solar panel", "generalisation", None),
        ("solar panel lifetime", "exploration", None),
        ("太阳能板的价格", "exploration", None),
    ],
)
def test_how_a_query_stands_to_the_one_before(second, relation, repeat):
    history = QueryHistory()
    history.add("solar panel cost")
    found = history.add(second)
    assert (found.relation, found.repeat, found.shift) == (relation, repeat, not second.isascii())


def test_another_year_is_another_query():
    history = QueryHistory()
    history.add("world chess champion final winner")
    assert history.describe("world chess champion final winner 1972").repeat is None
    assert history.describe("world chess champion final winner name").repeat == "reworded"


@given(st.lists(st.text(max_size=12), max_size=12))
def test_exact_repeats_are_the_queries_less_the_distinct_ones(queries):
    history = QueryHistory()
    repeats = sum(history.add(query).repeat == "exact" for query in queries)
    assert repeats == len(queries) - len({" ".join(q.casefold().split()) for q in queries})


def test_a_worked_trajectory():
    steps = (
        ("Inception director 2010", {"1": NOLAN, "2": "Dreams."}),
        ("Inception Nolan 2010 birthplace", {"1": NOLAN, "3": LONDON}),
        ("inception director 2010", {"1": NOLAN, "2": "Dreams."}),
    )
    result = score(log(*steps), model="lexical")
    assert values(result, "searches", "exact_repeats", "pages_opened") == [3, 1, 0]
    assert result.value("repeat_rate") == pytest.approx(1 / 3)
    assert result.value("novelty") == (1 + 0.5 + 0) / 3
    origins = values(
        result, *(f"words_from_{n}" for n in ("question", "queries", "results", "memory"))
    )
    assert origins == pytest.approx([11 / 36, 11 / 36, 3 / 36, 11 / 36])
    assert result.value("tokens") is None
    assert warned(result, "no token counts")


def test_evidence_and_being_right_without_it():
    runs = [
        log(("a", {"7": "x"}), ("b", {"1": NOLAN}), answer="Nolan [1], in [2010].", topic="t"),
        log(("a", {"7": "x"}), answer="Nolan", topic="u"),
        log(("a", {"7": "x"}), answer="Spielberg", topic="v"),
    ]
    qrels = {topic: {"1": 1, "2": 1, "3": 1, "4": 1, "7": 0} for topic in "tuv"}
    result = score(runs, qrels=qrels, gold=dict.fromkeys("tuv", "Nolan"), model="lexical")
    assert result.value("evidence_recall") == pytest.approx(0.25 / 3)
    assert values(result, "evidence_first_step", "citation_precision", "citation_recall") == [
        2,
        0.5,
        0.25,
    ]
    assert result.value("correct_without_evidence") == 0.5
    assert result.summary.ranked_by == "set_f1_all"


def test_a_missed_nugget_is_the_retrievers_or_the_writers():
    nuggets = {"t": [NOLAN, "Born in London", "Hans Zimmer wrote the music", "It won four Oscars"]}
    run = log(("Inception", {"d1": NOLAN, "d2": LONDON}), answer=f"{NOLAN[:-1]} [d1].")
    result = score(run, nuggets=nuggets, model="lexical")
    shares = values(result, "nugget_all_strict", "missed_not_used", "missed_never_retrieved")
    assert shares == [0.25, 0.25, 0.5]
    assert result.value("support_precision") == 1


def test_what_a_log_hides_is_left_out_and_not_zero():
    calls = [
        {"type": "web_search_call", "action": {"type": "search", "query": q}} for q in ("x y", "z")
    ]
    said = {"type": "message", "content": [{"type": "output_text", "text": "Nolan"}]}
    row = {"topic_id": "t", "query": QUESTION, "response": {"output": [*calls, said]}}
    result = score(row, nuggets={"t": [LONDON]}, qrels={"t": {"1": 1}}, model="lexical")
    assert result.value("searches") == 2
    hidden = ("novelty", "words_from_memory", "evidence_recall", "nugget_retrieved")
    assert values(result, *hidden) == [None] * 4
    assert warned(result, "do not say which documents")


def test_a_bare_count_of_searches_says_nothing_of_pages_or_repeats():
    choice = {"message": {"role": "assistant", "content": "Nolan"}}
    body = {"choices": [choice], "usage": {"num_search_queries": 3}}
    result = score({"topic_id": "t", "response": body}, model="lexical")
    assert values(result, "searches", "pages_opened", "exact_repeats") == [3, None, None]
