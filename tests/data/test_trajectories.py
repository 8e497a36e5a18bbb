import json
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nuggetjudge import InputError, score
from nuggetjudge.data.answers.reading import read_answers
from nuggetjudge.judges.inputs import read_inputs
from nuggetjudge.records.errors import Warnings
from tests.helpers import warned, write_jsonl

QUESTION = "Who wrote Emma?"
HITS = [{"docid": "7", "snippet": "Austen wrote Emma."}, {"docid": "8", "snippet": "It sold well."}]
ASKED = json.dumps({"query": "Emma author"})
R1_PROMPT = (
    "Answer the given question. Reason inside <think> and </think> first. You can call a search "
    "engine by <search> query </search> and it will return results between <information> and "
    "</information>. Give the answer inside <answer> and </answer>. For example, "
    f"<answer> Beijing </answer>. Question: {QUESTION}\n"
)
R1 = (
    "<think>I should use the <search> tag.</think>\n<search> Emma author </search>\n\n"
    '<information>Doc 1(Title: "Emma (novel)") Austen wrote Emma.\n'
    'Doc 2(Title: "Sales") It sold well. <answer>Not this</answer></information>\n\n'
    "<answer> Austen </answer>"
)
REACT = (
    f"Question: {QUESTION}\nThought 1: Look it up.\nAction 1: Search[Emma author]\n"
    "Observation 1: Austen wrote Emma.\nIt sold well.\nThought 2: Done.\nAction 2: Finish[Austen]\n"
)


def browsecomp(topic="t", **more):
    return {
        "query_id": topic,
        "tool_call_counts": {"search": 1},
        "status": "completed",
        "retrieved_docids": ["7", "8"],
        "result": [
            {"type": "reasoning", "tool_name": None, "output": ["Hm."]},
            {
                "type": "tool_call",
                "tool_name": "search",
                "arguments": ASKED,
                "output": json.dumps(HITS),
            },
            {"type": "output_text", "output": "Austen"},
        ],
    } | more


def chat(tool="search", topic="t"):
    call = {"id": "c", "function": {"name": tool, "arguments": ASKED}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": QUESTION},
        {"role": "assistant", "content": "Let me look.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": json.dumps(HITS)},
        {"role": "assistant", "content": "Austen"},
    ]
    return {"topic_id": topic, "messages": messages}


def turns(*said, **more):
    roles = ["user", "assistant"] * len(said)
    return {
        "messages": [{"role": r, "content": c} for r, c in zip(roles, said, strict=False)]
    } | more


def openinference(trace="a"):
    documents = {
        f"retrieval.documents.{n}.document.{key}": hit[name]
        for n, hit in enumerate(HITS)
        for key, name in (("id", "docid"), ("content", "snippet"))
    }
    spans = [
        ("3", "2", "RETRIEVER", {"input.value": "Emma author"} | documents),
        ("2", "1", "TOOL", {"tool.name": "search", "input.value": ASKED, "output.value": "Found."}),
        ("4", "1", "LLM", {"llm.token_count.prompt": 9, "llm.token_count.completion": 2}),
        ("1", None, "AGENT", {"input.value": QUESTION, "output.value": "Austen"}),
    ]
    return [
        {
            "name": kind.lower(),
            "context": {"trace_id": trace, "span_id": own},
            "parent_id": parent,
            "start_time": f"2025-01-01T00:00:0{own}Z",
            "attributes": {"openinference.span.kind": kind} | attributes,
        }
        for own, parent, kind, attributes in spans
    ]


def otlp():
    def said(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    tool = {
        "tool.name": "search",
        "tool.call.arguments": ASKED,
        "tool.call.result": json.dumps(HITS),
    }
    llm = {"input.messages": said("user", QUESTION), "output.messages": said("assistant", "Austen")}
    spans = [
        {
            "traceId": "a",
            "spanId": name,
            "name": name,
            "startTimeUnixNano": str(start),
            "attributes": [
                {"key": f"gen_ai.{key}", "value": {"stringValue": value}}
                for key, value in (attributes | {"operation.name": name}).items()
            ],
        }
        for start, name, attributes in [(2, "chat", llm), (1, "execute_tool", tool)]
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def rag_gym():
    def state(*queries):
        history = [{"query": query} for query in queries]
        return {"type": "state", "content": {"question": QUESTION, "history": history}}

    search, answer = (
        {"query": "Emma author", "answer": "Eliot"},
        {"query": "more", "answer": "Austen"},
    )
    return {
        "question": QUESTION,
        "answer": "Jane Austen",
        "prediction": "Austen",
        "outcome_reward": 0.5,
        "history": [
            state(),
            {"type": "action", "content": search},
            state("Emma author"),
            {"type": "action", "content": answer},
            state("Emma author"),
        ],
        "action_cache": [
            {"curr_iter": 1, "actions": [{"action": search}, {"action": {"answer": "Eliot"}}]},
            {"curr_iter": 2, "actions": [{"content": {"query": None, "answer": "Austen"}}]},
        ],
    }


LOGS = {
    "browsecomp": [browsecomp(query=QUESTION)],
    "chat": [chat()],
    "bare messages": chat()["messages"],
    "anthropic": [
        turns(
            QUESTION,
            [{"type": "tool_use", "id": "c", "name": "web_search", "input": json.loads(ASKED)}],
            [
                {
                    "type": "tool_result",
                    "tool_use_id": "c",
                    "content": [{"type": "text", "text": json.dumps(HITS)}],
                }
            ],
            [{"type": "text", "text": "Austen"}],
            system="Be brief.",
        )
    ],
    "responses items": [
        {
            "messages": [
                {"role": "user", "content": QUESTION},
                {"type": "function_call", "call_id": "c", "name": "search", "arguments": ASKED},
                {
                    "type": "function_call_output",
                    "call_id": "c",
                    "output": json.dumps({"results": json.dumps(HITS)}),
                },
                {"role": "assistant", "content": [{"type": "output_text", "text": "Austen"}]},
            ]
        }
    ],
    "search-r1 with its prompt": [{"id": "t", "sequences_str": R1_PROMPT + R1}],
    "search-r1 as a response": [{"question": QUESTION, "answer": "Jane Austen", "response": R1}],
    "orbit": [turns(R1_PROMPT, R1, golden_answers=["Jane Austen"])],
    "webdancer": [
        turns(
            QUESTION,
            '<tool_call>{"name": "search", "arguments": {"query": ["Emma author"]}}</tool_call>',
            "<tool_response>\n1. [Emma](https://a.org/Emma_(novel))\n"
            "\nAusten wrote Emma.\n</tool_response>",
            "<think>So.</think><answer>Austen</answer>",
            answer=[["Jane Austen"]],
        )
    ],
    "tool calls in a chat template": [
        turns(
            QUESTION,
            f'<tool_call>{{"name": "search", "arguments": {ASKED}}}</tool_call>',
            f"<tool_response>{json.dumps(HITS)}</tool_response>",
            "<think>So.</think>Austen",
        )
    ],
    "dr tulu": [
        {
            "problem": QUESTION,
            "generated_text": '<call_tool name="snippet_search" limit="5">Emma author</call_tool>'
            "<tool_output><snippet id=s-0>\nTitle: Emma\nAusten wrote Emma.</snippet></tool_output>"
            '<answer><cite id="s-0">Austen</cite></answer>',
        }
    ],
    "search-o1": [
        {
            "Question": QUESTION,
            "Output": "I must look.\n<|begin_search_query|>Emma author<|end_search_query|>\n\n"
            "<|begin_search_result|>Austen wrote Emma.<|end_search_result|>\n\nAusten",
        }
    ],
    "react after an example": [
        {"id": "t", "traj": REACT.replace("Emma", "Ulysses") + "\n" + REACT}
    ],
    "langchain": [
        {
            "id": "t",
            "output": f"Question: {QUESTION}\nThought: Look.\nAction: Search\n"
            "Action Input: Emma author\n"
            "Observation: Austen wrote Emma.\nThought: I know.\nFinal Answer: Austen",
        }
    ],
    "openinference": openinference(),
    "otlp": [otlp()],
}


def read(source, **options):
    warnings = Warnings()
    return read_answers(source, warnings, **options), warnings


def queries(answer):
    return [query.text for step in answer.trajectory.searches for query in step.queries]


@pytest.mark.parametrize("family", LOGS)
@pytest.mark.parametrize("in_a_file", [True, False])
def test_each_family_gives_the_same_search_and_answer(family, in_a_file):
    [answer], warnings = read(write_jsonl("log.jsonl", LOGS[family]) if in_a_file else LOGS[family])
    assert (answer.query, queries(answer), answer.text) == (QUESTION, ["Emma author"], "Austen")
    assert answer.trajectory.searches[0].documents[0].text.startswith("Austen wrote Emma.")
    assert answer.run in ("log", "run") and not warnings


@pytest.mark.parametrize("text", [R1_PROMPT + R1, REACT, f"Question: {QUESTION}\n{R1}"])
def test_a_text_file_holds_one_transcript_or_many(text):
    Path("one.txt").write_text(text)
    Path("many.log").write_text(f"{text}\n\n{text.replace('Emma', 'Sanditon')}")
    [one], _ = read("one.txt")
    many, _ = read("many.log")
    assert (one.topic, one.query, one.text) == ("one", QUESTION, "Austen")
    assert [(a.topic, queries(a)) for a in many] == [
        ("0", ["Emma author"]),
        ("1", ["Sanditon author"]),
    ]


def test_retrieved_text_backs_the_citations():
    cited = browsecomp()
    cited["result"][-1]["output"] = "Austen wrote Emma [7]."
    tulu = LOGS["dr tulu"][0]["generated_text"].replace(">Austen<", ">Austen wrote Emma.<")
    for log in (cited, {"id": "t", "generated_text": tulu}):
        assert score(log, model="lexical").value("support_precision") == 1


def test_a_browsecomp_folder_is_one_run():
    Path("agent").mkdir()
    write_jsonl("agent/run_1.json", [browsecomp("a", surfaced_docids=["9", "7"])])
    write_jsonl(
        "agent/run_2.json", [browsecomp("b", status="incomplete", tool_call_counts={"search": 3})]
    )
    (done, stopped), warnings = read("agent")
    assert (done.run, done.topic, done.trajectory.retrieved) == ("agent", "a", ("9", "7"))
    assert (stopped.text, len(stopped.trajectory.searches)) == ("", 3)
    assert len(warnings) == 1 and "1 log cut off" in warnings[0]


def test_rag_gym_scores_the_prediction_and_reads_its_caches():
    Path("gym").mkdir()
    write_jsonl("gym/q1.json", [rag_gym()])
    write_jsonl(
        "gym/q1_qd_cache.json", [{"Emma author": [{"id": "7", "title": "E", "content": "Yes"}]}]
    )
    write_jsonl("gym/q1_qa_cache.json", [{"Emma author": "Austen"}])
    for source in ("gym", sorted(Path("gym").iterdir())):
        [answer], warnings = read(source)
        search, end = answer.trajectory.steps
        assert (answer.topic, answer.text, answer.trajectory.reward) == ("q1", "Austen", 0.5)
        assert [(c.query, c.answer) for c in search.candidates] == [
            ("Emma author", None),
            (None, "Eliot"),
        ]
        assert (search.documents[0].id, end.kind, end.candidates[0].answer) == (
            "7",
            "answer",
            "Austen",
        )
        assert not warnings


def test_interleaved_traces_are_kept_apart():
    spans = [
        span for pair in zip(openinference("a"), openinference("b"), strict=True) for span in pair
    ]
    answers, _ = read(write_jsonl("spans.jsonl", spans))
    assert [(a.topic, len(a.trajectory.steps), a.trajectory.input_tokens) for a in answers] == [
        ("0", 1, 9),
        ("1", 1, 9),
    ]


def test_results_go_to_the_calls_that_they_name():
    log = chat()
    second = {"id": "d", "function": {"name": "open_url", "arguments": '{"url": "https://a.org"}'}}
    log["messages"][2]["tool_calls"].append(second)
    log["messages"].insert(3, {"role": "tool", "tool_call_id": "d", "content": "A page."})
    search, page = read(log)[0][0].trajectory.steps
    assert [d.id for d in (*search.documents, *page.documents)] == ["7", "8", "https://a.org"]


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        (
            "search",
            "browser.search WebSearch local_knowledge_base_retrieval google search_and_fetch",
        ),
        ("open", "get_document read_document visit WebFetch browser.open"),
        ("other", "read_search_results google_calendar research_plan write_file Lookup"),
    ],
)
def test_tools_are_known_by_their_names(kind, names):
    assert {read(chat(name))[0][0].trajectory.steps[0].kind for name in names.split()} == {kind}


def test_the_user_can_name_the_tools_that_search():
    [answer], warnings = read(chat("ask_kb"))
    assert not queries(answer) and "ask_kb" in warnings[0] and "--search-tools" in warnings[0]
    assert queries(read(chat("ask_kb"), search_tools=["Ask_KB"])[0][0]) == ["Emma author"]
    assert not queries(read(chat("search"), search_tools=["ask_kb"])[0][0])


def test_an_agent_that_answers_from_memory_made_no_search():
    alone = {"id": "b", "response": "<think>I know.</think><answer>Austen</answer>"}
    result = score([alone, {"id": "a", "response": R1}], model="lexical")
    assert result.value("searches") == 0.5
    assert read([alone])[0][0].trajectory is None
    plain = [{"run_id": run, "id": "b", "response": "Austen"} for run in ("agent", "baseline")]
    answers, _ = read([*plain, {"run_id": "agent", "id": "a", "response": R1}])
    assert [(a.text, bool(a.trajectory)) for a in answers[1:]] == [
        ("Austen", True),
        ("Austen", False),
    ]


def test_the_gold_beside_a_conversation_is_not_scored():
    log = turns(QUESTION, "Eliot", id="t", answer="Austen")
    assert score(log, gold={"t": "Austen"}, model="lexical").value("set_f1") == 0


def test_a_response_beside_earlier_turns_is_the_answer():
    log = chat() | {"response": "In 1815."}
    log["messages"].append({"role": "User", "content": "When?"})
    assert read(log)[0][0].text == "In 1815."


def test_a_log_without_an_id_joins_the_gold_by_its_question():
    gold = [
        {"id": "x", "problem": "Who?", "answer": "No"},
        {"id": "y", "problem": QUESTION, "answer": "Austen"},
    ]
    result = score(LOGS["orbit"], gold=gold, model="lexical")
    assert {j.topic for j in result.judgments} == {"y"} and result.value("set_f1") == 1


@pytest.mark.parametrize(
    "text",
    [
        "Search-R1 puts queries in <search> and </search>, and answers in <answer> and </answer>.",
        "HTML has a <search>element</search> for forms.",
        "Write `<search>cats</search>`",
        f"It goes like this:\n\n```\n{R1}\n```\n\nThat is all.",
        f"It goes like this:\n\n```\n{REACT}```\n\nThat is all.",
        f"ReAct looks like this.\n\n{REACT}\nThat is all there is to it.",
        "Minutes\nAction: buy milk\nObservation: the shop was shut.",
        "Action: Call [the bank] today.",
        "Thought: it is a film.\nFinal Answer: Jaws",
    ],
)
def test_an_answer_that_mentions_the_marks_stays_an_answer(text):
    Path("t.md").write_text(text)
    for source in ({"topic_id": "t", "answer": text}, "t.md"):
        [answer], warnings = read(source)
        assert (answer.trajectory, answer.text, warnings) == (None, text, [])


def test_cut_off_logs_give_what_they_have_with_one_warning():
    waiting = chat(topic="b")
    del waiting["messages"][3:]
    torn = json.dumps(chat(topic="c"))
    Path("run.jsonl").write_text(
        f"{json.dumps(chat(topic='a'))}\n{json.dumps(waiting)}\n{torn[:-30]}"
    )
    answers, warnings = read("run.jsonl")
    assert [(a.text, len(queries(a))) for a in answers] == [("Austen", 1), ("", 0), ("", 1)]
    assert len(warnings) == 1 and "2 logs cut off" in warnings[0]


def test_a_file_torn_before_its_id_is_counted_and_not_scored():
    Path("agent").mkdir()
    write_jsonl("agent/1.json", [browsecomp("123")])
    Path("agent/2.json").write_text('{"query_id": "12')
    answers, warnings = read("agent")
    assert [(a.run, a.topic) for a in answers] == [("agent", "123")] and "2.json" in warnings[0]


def test_a_torn_file_of_ordinary_answers_is_still_an_error():
    Path("run.jsonl").write_text('{"id": 1, "answer": "Yes"}\n{"id": 2, "answer": "' + "No " * 90)
    with pytest.raises(InputError, match="line 2: not valid JSON"):
        read("run.jsonl")


def test_retrieved_text_is_not_held():
    log = browsecomp()
    log["result"][1]["output"] = [{"docid": "7", "snippet": "word" * 100_000}]
    write_jsonl("run.jsonl", (log | {"query_id": str(topic)} for topic in range(50)))
    read_inputs(browsecomp(), Warnings())
    tracemalloc.start()
    inputs = read_inputs("run.jsonl", Warnings())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(inputs.answers) == 50 and peak < Path("run.jsonl").stat().st_size / 2


SAMPLES = [*LOGS.values(), [rag_gym()], [{"1": chat(), "2": chat()}]]
TEXTS = ["".join(json.dumps(row) + "\n" for row in rows) for rows in SAMPLES] + [
    R1_PROMPT + R1,
    REACT,
]
WRONG = st.sampled_from(
    [None, 1, -1e99, True, "", "x", "\ud800", "[", [], [1], [[]], [{}], {}, {"type": []}]
)


def read_or_refuse(source):
    try:
        return read_inputs(source, Warnings()).model_dump_json()
    except InputError as error:
        return str(error)


@settings(max_examples=120)
@given(st.sampled_from(TEXTS), st.floats(0, 1), st.floats(0, 1), st.booleans())
def test_cutting_a_log_never_crashes(text, start, end, keep_end):
    rest = text[int(end * len(text)) :] if keep_end else ""
    Path("log.txt").write_text(text[: int(start * len(text))] + rest)
    assert read_or_refuse("log.txt")


@settings(max_examples=200)
@given(st.sampled_from(SAMPLES), WRONG, st.randoms(use_true_random=False))
def test_damaging_a_log_never_crashes(rows, wrong, random):
    rows, places = json.loads(json.dumps(rows)), []
    nodes = [*rows]
    for node in nodes:
        for key in node if isinstance(node, dict) else range(len(node)):
            places.append((node, key))
            nodes += [node[key]] if isinstance(node[key], dict | list) else []
    node, key = random.choice(places)
    node[key] = wrong
    assert read_or_refuse(write_jsonl("log.jsonl", rows))


def test_fireact_gives_its_searches_repeats_and_stored_scores(data):
    totals = dict.fromkeys(
        ["searches", "exact_repeats", "searches_written", "exact_repeats_written"], 0
    )
    other_f1 = 0
    for path in sorted((data / "agents" / "fireact-hotpotqa").glob("*.json")):
        stored = json.loads(path.read_text())
        gold = [{"id": topic, "answers": [case["gt"]]} for topic, case in stored.items()]
        result = score(path, gold=gold, model="lexical")
        totals = {name: total + result.value(f"{name}_total") for name, total in totals.items()}
        for topic, case in stored.items():
            assert result.value("exact_match", topic=topic) == case["em"]
            other_f1 += result.value("token_f1", topic=topic) != pytest.approx(case["f1"])
    assert ([*totals.values()], other_f1) == ([3173, 238, 3297, 303], 2)


def test_webdancer_gives_its_calls_queries_and_visits(data):
    result = score(data / "agents" / "webdancer-trajectories", model="lexical")
    totals = [result.value(f"{name}_total") for name in ("searches", "queries", "pages_opened")]
    assert totals == [204, 588, 18] and not warned(result, "cut off")


@pytest.mark.parametrize(
    ("name", "logs", "searches"),
    [
        ("reflexion-react", 100, 260),
        ("search-r1-cases", 2, 3),
        ("nemo-gym-search", 5, 3),
        ("openai-chat-tool-calls", 6, 15),
        ("otel-any-agent", 2, 0),
        ("provider-responses/anthropic.pause-turn.pydantic.0.json", 1, 10),
        ("provider-responses/anthropic.pause-turn.pydantic.1.json", 1, 5),
        ("provider-responses/gemini.grounding-3.rubyllm.json", 1, 3),
        ("provider-responses/groq.compound.pydantic.0.json", 1, 1),
        ("provider-responses/openai-responses.multi-query.pydantic.0.json", 1, 2),
        ("provider-responses/openrouter.annotations.pydantic.0.json", 1, 1),
        ("provider-responses/perplexity.search-results.rubyllm.json", 0, 0),
    ],
)
def test_recorded_logs_are_read(data, name, logs, searches):
    found = [a.trajectory for a in read(data / "agents" / name)[0] if a.trajectory]
    assert (len(found), sum(len(trajectory.searches) for trajectory in found)) == (logs, searches)
