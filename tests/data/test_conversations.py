"""Conversations, and the logs of agent frameworks, are read whole."""

import json
from pathlib import Path

import pandas as pd
import pytest

from nuggetjudge import score
from nuggetjudge.judges.inputs import read_inputs
from nuggetjudge.records.errors import Warnings
from tests.helpers import write_jsonl

TALK = [
    ("When does the pool open?", "The pool opens at seven.", ["The pool opens at seven."]),
    ("And on Sundays?", "On Sundays it is closed.", ["On Sundays it is closed."]),
    ("Thanks", "You're welcome!", None),
]
NUGGETS = {"c": ["The pool opens at seven", "On Sundays it is closed"]}


def messages(role="role", body="content", names=("user", "assistant")):
    return [{role: n, body: said} for turn in TALK for n, said in zip(names, turn, strict=False)]


def with_contexts():
    found = messages()
    for message, turn in zip(found[1::2], TALK, strict=True):
        message["retrieval_context"] = turn[2]
    return found


def read(source, **options):
    warnings = Warnings()
    return read_inputs(source, warnings, **options).answers, warnings


CONVERSATIONS = {
    "openai": [{"id": "c", "messages": messages()}],
    "sharegpt": [{"id": "c", "conversations": messages("from", "value", ("human", "gpt"))}],
    "ragas": [{"id": "c", "user_input": messages("type", names=("human", "ai"))}],
    "deepeval": [{"id": "c", "scenario": "A swimmer asks.", "turns": with_contexts()}],
    "speakers": [
        {"conversation_id": "c", "dialogue": messages("speaker", "text", ("user", "agent"))}
    ],
    "a message a row": [{"conversation_id": "c", **message} for message in messages()],
    "a message a row, by id": [{"id": "c", **m} for m in messages("Role", "Content")],
    "a turn a row": [
        {"conversation_id": "c", "turn": n, "question": q, "answer": a, "contexts": c}
        for n, (q, a, c) in reversed([*enumerate(TALK)])
    ],
}


@pytest.mark.parametrize("form", ["rows", "csv"])
@pytest.mark.parametrize("layout", CONVERSATIONS)
def test_every_turn_is_read(layout, form):
    pd.DataFrame(CONVERSATIONS[layout]).to_csv("run.csv", index=False)
    (answer,), warnings = read("run.csv" if form == "csv" else CONVERSATIONS[layout])
    assert [(turn.query, turn.text) for turn in answer.turns] == [turn[:2] for turn in TALK]
    assert (answer.topic, len(answer.sentences), warnings) == ("c", 3, [])


def test_nuggets_count_over_the_whole_conversation():
    assert score(CONVERSATIONS["openai"], nuggets=NUGGETS, model="lexical").value("nugget_all") == 1


def test_a_turn_has_the_turns_before_it_as_its_question_and_only_their_contexts():
    talk = with_contexts()
    talk[3]["content"] = "On Sundays it is closed [1]."
    inputs = read_inputs([{"id": "c", "messages": talk}], Warnings())
    (answer,) = inputs.answers
    assert inputs.query_at(answer, 1) == (
        "User: When does the pool open?\nAssistant: The pool opens at seven.\nUser: And on Sundays?"
    )
    assert [len(answer.contexts_at(sentence)) for sentence in range(3)] == [1, 2, 2]
    assert answer.passages[answer.sentences[1].citations[0].docid].text == TALK[1][2][0]


def test_what_is_not_judged_in_a_conversation_is_named():
    odd = [*messages(), {"role": "supervisor", "content": "Sell more."}, messages()[0]]
    _, warnings = read([{"id": "c", "messages": odd}])
    assert "no reply" in warnings[0] and "'supervisor'" in warnings[1]
    (answer,), warnings = read([{"id": "c", "messages": messages()[:3], "response": "Closed."}])
    assert answer.text == "Closed." and answer.query.endswith("User: And on Sundays?")
    assert "taken as the question" in warnings[0]


def test_a_greeting_first_and_two_messages_in_a_row():
    said = [
        ("assistant", "Hello!"),
        ("user", "When?"),
        ("assistant", "At 7."),
        ("assistant", "Daily."),
    ]
    (answer,), _ = read([{"id": 1, "messages": [{"role": r, "content": c} for r, c in said]}])
    assert (answer.query, [t.text for t in answer.turns]) == (
        "When?",
        ["Hello!", "At 7.\n\nDaily."],
    )


ASKED, QUERY, URL = "Who built the pier?", "pier builder", "https://a.org/pier"
HITS = [{"url": URL, "title": "Pier", "content": "Ada Holm built the pier."}]
SAID = f"Ada Holm built the pier ([source]({URL}))."
CALL = {"name": "search", "args": {"query": QUERY}, "id": "c1"}
LANGCHAIN = [
    {"type": "human", "content": ASKED},
    {"type": "ai", "content": "", "tool_calls": [CALL]},
    {"type": "tool", "content": json.dumps(HITS), "tool_call_id": "c1"},
    {"type": "ai", "content": SAID},
]


def pydantic_ai(kind, part_kind, **fields):
    return {
        "kind": kind,
        "run_id": part_kind,
        "conversation_id": "7f3a",
        "parts": [{"part_kind": part_kind, "tool_call_id": "c1", **fields}],
    }


def stream(kind, content):
    return {"type": kind, "session_id": "s", "message": {"role": kind, "content": content}}


def run(name, kind, given, found, parent="root"):
    ids = {"id": name, "trace_id": "root", "parent_run_id": parent, "start_time": "2026-01-01"}
    return {**ids, "name": name, "run_type": kind, "inputs": given, "outputs": found}


ROOT = run("root", "chain", {"question": ASKED}, {"answer": SAID}, None)
RETRIEVER = run("find", "retriever", {"query": QUERY}, {"documents": HITS})
OBSERVATION = {
    "id": "o",
    "traceId": "t",
    "type": "SPAN",
    "name": "retrieval",
    "startTime": "2026-01-01",
}
LOGS = {
    "messages_to_dict": [{"messages": [{"type": m["type"], "data": m} for m in LANGCHAIN]}],
    "dumpd": [{"messages": [{"lc": 1, "type": "constructor", "kwargs": m} for m in LANGCHAIN]}],
    "python's str": [
        {"messages": [*LANGCHAIN[:2], LANGCHAIN[2] | {"content": str(HITS)}, LANGCHAIN[3]]}
    ],
    "pydantic-ai": [
        pydantic_ai("request", "user-prompt", content=ASKED),
        pydantic_ai("response", "tool-call", tool_name="search", args={"query": QUERY}),
        pydantic_ai("request", "tool-return", tool_name="search", content=HITS),
        pydantic_ai("response", "text", content=SAID),
    ],
    "claude's stream": [
        {"type": "system", "subtype": "init", "session_id": "s"},
        stream("user", ASKED),
        stream(
            "assistant", [{"type": "tool_use", "id": "c1", "name": "search", "input": CALL["args"]}]
        ),
        stream("user", [{"type": "tool_result", "tool_use_id": "c1", "content": json.dumps(HITS)}]),
        stream("assistant", [{"type": "text", "text": SAID}]),
        {"type": "result", "result": SAID, "session_id": "s"},
    ],
    "langsmith's runs": [RETRIEVER, ROOT],
    "langsmith's tree": [ROOT | {"child_runs": [RETRIEVER]}],
    "langfuse": [
        {
            "id": "t",
            "input": ASKED,
            "output": SAID,
            "observations": [
                OBSERVATION | {"input": {"args": [QUERY], "kwargs": {}}, "output": HITS}
            ],
        }
    ],
    "dr tulu": [
        {
            "example_id": "t",
            "problem": ASKED,
            "full_traces": {
                "generated_text": f'<think>So.</think><call_tool name="google_search">{QUERY}'
                f"</call_tool><tool_output><snippet id=a-0>\nTitle: Pier\nURL: {URL}\n"
                "Ada Holm built the pier.</snippet></tool_output>"
                '<answer><cite id="a-0">Ada Holm built the pier.</cite></answer>'
            },
        }
    ],
    "final_answer": [
        {
            "messages": [
                *LANGCHAIN[:3],
                {"type": "ai", "tool_calls": [{"name": "final_answer", "args": {"answer": SAID}}]},
            ]
        }
    ],
}


@pytest.mark.parametrize("layout", LOGS)
def test_logs_are_read_whole(layout):
    write_jsonl("log.jsonl", LOGS[layout])
    (answer,), warnings = read("log.jsonl")
    (search,), (sentence,) = answer.trajectory.steps, answer.sentences
    assert (answer.query, search.queries[0].text, warnings) == (ASKED, QUERY, [])
    assert HITS[0]["content"] in answer.passages[sentence.citations[0].docid].text
    assert not answer.trajectory.cut_off


def test_what_an_agent_retrieved_is_its_contexts_on_request():
    log = [{"messages": [*LANGCHAIN[:3], {"type": "ai", "content": HITS[0]["content"]}]}]
    assert read(log)[0][0].contexts is None
    assert score(log, only="faithfulness", model="lexical").value("faithfulness") == 1


def test_claudes_links_are_hits_and_their_summary_is_retrieved_text():
    links = json.dumps([{"title": "Pier", "url": URL}, {"title": "B", "url": "https://b.org"}])
    result = f'Web search results for query: "x"\n\nLinks: {links}\n\nAda Holm built it.'
    talk = [*LANGCHAIN[:2], LANGCHAIN[2] | {"content": result}, LANGCHAIN[3]]
    (answer,), _ = read([{"messages": talk}])
    (search,) = answer.trajectory.steps
    assert [d.id for d in search.documents] == [URL, "https://b.org"]
    assert "Ada Holm built it" in search.seen and answer.trajectory.readable
    assert not answer.passages  # The summary is not the page.


def test_further_pages_of_hits_nested_ids_and_closing_lines():
    page = "Showing ranks 3-3\n\n3. docid=13 score=9.1\n   Excerpt: Ada Holm built the pier."
    said = "Explanation: Ada Holm built the pier [13].\nExact Answer: Ada Holm\nConfidence: 90%"
    log = {
        "query_id": 1,
        "retrieved_docids": [["11", "12"], ["13"]],
        "result": [
            {"type": "tool_call", "tool_name": "read_search_results", "output": page},
            {"type": "output_text", "output": said},
        ],
    }
    result = score([log], model="lexical")
    assert result.value("support_recall") == 1
    assert result.inputs.answers[0].trajectory.retrieved == ("11", "12", "13")


def test_folders_within_a_folder_are_named():
    Path("runs/old").mkdir(parents=True)
    write_jsonl("runs/a.jsonl", CONVERSATIONS["openai"])
    assert "1 folder within runs not read: old" in read("runs")[1][0]
