"""Files of other evaluation tools, and teams' own tables, are read as they are."""

import json
import logging
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuggetjudge import InputError, score
from nuggetjudge.data.answers.contexts import Unreadable, parse_contexts
from nuggetjudge.data.answers.prose import with_sentences
from nuggetjudge.data.answers.reading import one_answer, read_answers
from nuggetjudge.data.io import json_stream
from nuggetjudge.data.io.python_text import python_value
from nuggetjudge.judges.inputs import read_inputs
from nuggetjudge.records.errors import Warnings
from tests.helpers import cli, write_jsonl

ROWS = [
    (
        "How often does the ferry run?",
        "The ferry runs twice a day.",
        ["The ferry runs twice a day.", 'The pier\'s sign says "no bikes", in red.\nIt is old.'],
        "Twice a day.",
    ),
    ("What does the mill grind?", "The mill grinds oats.", ["The mill grinds rye."], "Rye."),
]


def documents(texts):
    return [{"id": None, "metadata": {"source": "a.pdf"}, "page_content": t} for t in texts]


def printed(texts):
    return (
        "[" + ", ".join(f"Document(metadata={{'p': 1}}, page_content={t!r})" for t in texts) + "]"
    )


LAYOUTS = {
    "ours": lambda q, a, c, r: {"query": q, "answer": a, "contexts": c, "reference": r},
    "ragas": lambda q, a, c, r: {
        "user_input": q,
        "retrieved_contexts": c,
        "reference_contexts": ["Not retrieved."],
        "response": a,
        "reference": r,
    },
    "old ragas": lambda q, a, c, r: {
        "question": q,
        "answer": a,
        "contexts": np.array(c, dtype=object),
        "ground_truths": [r],
    },
    "deepeval": lambda q, a, c, r: {
        "input": q,
        "actual_output": a,
        "expected_output": r,
        "retrieval_context": "|".join(c),
        "context": "The ideal context.",
        "name": None,
    },
    "langsmith": lambda q, a, c, r: {
        "id": q[:3],
        "inputs": {"question": q},
        "reference_outputs": {"answer": r},
        "outputs": {"answer": a, "documents": documents(c)},
        "run": {"status": "success"},
    },
    "langsmith frame": lambda q, a, c, r: {
        "inputs.question": q,
        "outputs.output": a,
        "outputs.context": printed(c),
        "error": None,
        "reference.answer": r,
        "example_id": q[:3],
        "id": "a run's id",
    },
    "langgraph": lambda q, a, c, r: {
        "inputs": {"messages": [{"role": "user", "content": q}]},
        "outputs": {"messages": [{"type": "human", "content": q}, {"type": "ai", "content": a}]},
        "metadata": {"contexts": c},
        "reference_outputs": {"gold": r},
    },
    "langgraph frame": lambda q, a, c, r: {
        "inputs.question": q,
        "outputs.messages": f"[HumanMessage(content={q!r}), AIMessage(content={a!r}, id='1')]",
        "outputs.documents": printed(c),
        "reference.answer": r,
    },
    "langfuse": lambda q, a, c, r: {
        "id": q[:3],
        "name": "rag",
        "input": {"args": [q], "kwargs": {}},
        "output": {"answer": a, "contexts": c},
        "expectedOutput": r,
    },
    "langfuse export": lambda q, a, c, r: {
        "id": q[:3],
        "sessionId": "s",
        "input": json.dumps(q),
        "output": json.dumps(a),
        "expectedOutput": json.dumps(r),
        "metadata": json.dumps({"contexts": c}),
    },
    "a column a context": lambda q, a, c, r: {
        "Question": q,
        "Answer": a,
        "Expected": r,
        **{f"Context {number}": text for number, text in enumerate(c, 1)},
    },
    "langfuse chat": lambda q, a, c, r: {
        "id": q[:3],
        "input": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": q}],
        "output": {"role": "assistant", "content": a},
        "expected_output": {"answer": r},
        "metadata": {"retrieved_docs": c},
    },
    "ragchecker": lambda q, a, c, r: {
        "query_id": q[:3],
        "query": q,
        "gt_answer": r,
        "response": a,
        "retrieved_context": [{"doc_id": None, "text": text} for text in c],
    },
    "alce": lambda q, a, c, r: {
        "sample_id": q[:3],
        "question": q,
        "answer": r,
        "docs": [{"id": str(900 + n), "text": t, "score": 0.7} for n, t in enumerate(c)],
        "output": a,
    },
    "retrieval qa": lambda q, a, c, r: {
        "query": q,
        "result": a,
        "source_documents": documents(c),
        "Expected Answer": r,
    },
    "llamaindex": lambda q, a, c, r: {
        "question": q,
        "response": a,
        "source_nodes": [{"node": {"id_": t[:9], "text": t}, "score": 0.5} for t in c],
        "reference_answer": r,
    },
    "an app": lambda q, a, c, r: {
        "Question": q,
        "Topic": "transport",
        "Answer": a,
        "Sources": [{"title": "", "snippet": text} for text in c],
        "Ground truth": r,
    },
}


def read(source, **options):
    warnings = Warnings()
    return read_inputs(source, warnings, **options).answers, warnings


def fields(answers):
    return sorted((a.query, a.text, [c.text for c in a.contexts], a.reference) for a in answers)


def saved(rows, form):
    frame = pd.DataFrame(rows)
    if form == "jsonl":
        frame.to_json("run.jsonl", orient="records", lines=True)
    elif form == "json":
        frame.to_json("run.json")
    elif form == "csv":
        frame.to_csv("run.csv")
    elif form == "xlsx":
        frame.to_excel("run.xlsx", index=False)
    return frame if form == "frame" else f"run.{form}"


@pytest.mark.parametrize("form", ["jsonl", "json", "csv", "xlsx", "frame"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_tool_in_each_form_reads_alike(layout, form):
    answers, warnings = read(saved([LAYOUTS[layout](*row) for row in ROWS], form))
    assert (fields(answers), warnings) == (ROWS, [])


@pytest.mark.parametrize("limit", [2**24, 400])
@pytest.mark.parametrize(
    ("layout", "wrapped"),
    [
        ("ragchecker", lambda rows: {"results": rows, "metrics": {}}),
        ("alce", lambda rows: {"args": {"ndoc": 5}, "data": rows}),
        ("deepeval", lambda r: {"testRunData": {"testCases": r, "conversationalTestCases": []}}),
    ],
)
def test_rows_within_one_object_are_read_however_long_it_is(layout, wrapped, limit, monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_RECORD", limit)
    Path("run.json").write_text(json.dumps(wrapped([LAYOUTS[layout](*row) for row in ROWS])))
    assert fields(read("run.json")[0]) == ROWS


def test_a_table_is_scored_with_no_option_and_says_what_it_took():
    saved([LAYOUTS["ragas"](*row) | {"team": "north"} for row in ROWS], "csv")
    shown = " ".join(cli("score", "run.csv", "--model=lexical", "--out=out").split())
    assert "query from 'user_input', answer from 'response'" in shown
    assert "not read: reference_contexts" in shown and "at spaces" not in shown
    assert f"run\t{ROWS[0][0]}\tfaithfulness\t1" in Path("out/scores.tsv").read_text()
    assert read("run.csv")[0][0].columns == {"team": "north"}


def test_a_dict_is_one_row_or_a_table_by_columns_and_a_row_of_totals_is_no_answer():
    rows = [LAYOUTS["ragas"](*row) for row in ROWS]
    assert fields(read(rows[0])[0]) == ROWS[:1]
    assert fields(read(pd.DataFrame(rows).to_dict("list"))[0]) == ROWS
    answers, warnings = read(saved([*rows, {"user_input": "Average", "faithfulness": 1}], "csv"))
    assert fields(answers) == ROWS and "totals, not scored: run.csv, line 4" in warnings[0]


def test_open_rag_eval_has_a_row_a_passage_and_a_run_a_repetition():
    Path("run.csv").write_text(
        "query_id,query,query_run,passage_id,passage,generated_answer\n"
        "q1,Ferry?,1,[1],Tickets cost $4.,The ferry runs twice a day [2].\n"
        "q1,Ferry?,2,[1],Tickets cost $4.,It never runs [1].\n"
        "q1,Ferry?,1,[2],The ferry runs twice a day.,\n"
        "q2,Mill?,1,NA,No passages retrieved,I do not know.\n"
    )
    result = score("run.csv", model="lexical", only="support")
    values = {row[:2]: row[3] for row in result.rows if row[2] == "support_precision"}
    assert (values["run", "q1"], values["run-2", "q1"]) == (1, 0)
    assert any("empty list of contexts" in w and "line 5" in w for w in result.summary.warnings)


def test_columns_map_the_rest(caplog):
    rows = [{"q": q, "out": a, "x": {"found": c}, "answer": r} for q, a, c, r in ROWS]
    with pytest.raises(InputError, match="--columns"):
        read(saved(rows, "csv"))
    columns = {"question": "q", "answer": "out", "contexts": "x.found", "reference": "answer"}
    with caplog.at_level(logging.INFO, "nuggetjudge"):
        answers, warnings = read("run.csv", columns=columns)
    assert (fields(answers), warnings) == (ROWS, [])
    assert "contexts from 'x.found'" in caplog.text
    with pytest.raises(InputError, match=r"no column 'outs' for contexts. Did you mean out"):
        read("run.csv", columns=columns | {"contexts": "outs"})
    with pytest.raises(InputError, match=r"no field 'contxts'. Did you mean contexts"):
        read("run.csv", columns={"contxts": "x"})


def test_rows_whose_contexts_are_missing_or_broken_are_named_and_do_not_score_0():
    cells = ["['The mill grinds rye.']", "", "['The mill grinds rye.', 'It is cu", "['d1', 'd2']"]
    rows = [{"id": n, "answer": "The mill grinds rye.", "contexts": c} for n, c in enumerate(cells)]
    result = score(saved(rows, "csv"), model="lexical")
    assert result.value("faithfulness") == 1
    for cause, line in (("without contexts", 3), ("cut off", 4), ("ids, links", 5)):
        assert any(cause in w and f"run.csv, line {line}" in w for w in result.summary.warnings)


def test_a_row_without_retrieved_contexts_is_not_judged_against_the_ideal_ones():
    rows = [LAYOUTS["deepeval"](*row) for row in ROWS]
    rows[0]["retrieval_context"] = None
    answers, warnings = read(rows)
    assert answers[0].contexts is None and "record 1" in warnings[0]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("One text | with a bar.", ["One text | with a bar."]),
        ("[1] First one.\n[2] Second one.", ["First one.", "Second one."]),
        ("['First one.',\u00a0'Second\none.']", ["First one.", "Second\none."]),
        (["page_content='It's one.' metadata={'page': 1}"], ["It's one."]),
        ("[citation needed] A text.", ["[citation needed] A text."]),
        ({"d1": "First one.", "d2": "Second one."}, ["First one.", "Second one."]),
        ([["Mill", ["It grinds.", " Rye."]]], ["It grinds. Rye."]),
        ({"title": ["Mill"], "sentences": [["It grinds.", " Rye."]]}, ["It grinds. Rye."]),
        ([(SimpleNamespace(page_content="First one.", metadata={}), 0.3)], ["First one."]),
        ([{"dish": "Rye bread", "price": 4}], ["dish: Rye bread\nprice: 4"]),
        (["deepeval_source=a.md,deepeval_context=First one."], ["First one."]),
        ("array(['First one.', 'Second one.'], dtype=object)", ["First one.", "Second one."]),
        ("[“First one.”, “Second one.”]", ["First one.", "Second one."]),
    ],
)
def test_forms_of_contexts(cell, expected):
    assert [context.text for context in parse_contexts(cell)] == expected


@given(st.lists(st.text(max_size=20), max_size=4))
def test_lists_survive_being_printed_by_python_and_numpy(texts):
    assert python_value(repr(texts)) == python_value(str(np.array(texts, dtype=object))) == texts


@given(st.text("[]{}()'\",: \\ab=1\n", max_size=24))
def test_any_cell_gives_contexts_or_a_cause(cell):
    try:
        found = parse_contexts(cell)
    except Unreadable as cause:
        assert str(cause)
    else:
        assert len({context.docid for context in found}) == len(found)


@pytest.mark.parametrize(
    "contexts",
    [
        ["Tickets cost $4.", "The mill grinds rye."],
        ["", "The mill grinds rye."],
        [
            {"docid": "f", "text": "Tickets cost $4."},
            {"docid": "m", "text": "The mill grinds rye."},
        ],
        [{"id": 2, "text": "The mill grinds rye."}, {"id": 7, "text": "Tickets cost $4."}],
        documents(["Tickets cost $4.", "The mill grinds rye."]),
    ],
)
def test_a_marker_counts_the_rows_documents(contexts):
    row = {"id": 1, "answer": "The mill grinds rye [2]. It is old [3].", "docs": contexts}
    judged = score([row], model="lexical", only="support").judgments
    assert [(j.value, j.rater == "rule") for j in judged] == [(1, False), (0, True)]


def test_a_question_joins_references_and_other_runs_and_may_repeat():
    rows = [{"question": "what  does the mill grind?", "answer": "It grinds rye."}]
    nuggets = [{"qid": "m", "query": "What does the mill grind?", "nuggets": ["It grinds rye"]}]
    assert score(rows, nuggets=nuggets, model="lexical").value("nugget_all") == 1
    rows = [{"question": '"Rye" or\nwheat?', "answer": said} for said in ("Rye.", "Oats.", "Rye.")]
    answers, warnings = read(rows)
    assert [a.topic for a in answers] == ['“Rye" or wheat?', '“Rye" or wheat? #2']
    assert any("repeated question" in w and "record 2" in w for w in warnings)


def test_exports_whose_ids_differ_say_how_to_join_them():
    for name in "ab":
        write_jsonl(f"{name}.jsonl", [{"id": f"trace-{name}", "input": "Why?", "output": "So."}])
    assert "topic_id=COLUMN" in read(["a.jsonl", "b.jsonl"])[1][0]
    answers, warnings = read(["a.jsonl", "b.jsonl"], columns={"topic_id": "input"})
    assert ([(a.topic, a.query) for a in answers], warnings) == ([("Why?", "Why?")] * 2, [])


def test_a_failed_call_is_an_empty_answer_and_json_that_a_model_wrote_stays_text():
    rows = [LAYOUTS["langsmith"](*row) for row in ROWS]
    rows[0]["outputs"] = None
    assert [answer.text for answer in read(rows)[0]] == ["", ROWS[1][1]]
    written = '{"answer": {"a": 1}}'
    for row in ({"id": 1, "response": written}, {"id": 1, "input": "Why?", "output": written}):
        assert read([row])[0][0].text == written


def test_example_id_is_an_id_and_a_name_that_would_break_scores_tsv_is_refused():
    assert read([{"example_id": "q7", "problem": "Who?", "response": "Me."}])[0][0].topic == "q7"
    with pytest.raises(InputError, match=r"record 1, field 'run_id'.*opens a quotation"):
        read([{"run_id": '"v2', "topic_id": 1, "answer": "No."}])


def test_one_answer_from_memory():
    question, text, contexts, reference = ROWS[0]
    apart = {"query": question, "contexts": contexts, "reference": reference}
    messages = [{"role": "user", "content": question}, {"role": "assistant", "content": text}]
    found = [
        one_answer(text, Warnings(), **apart),
        one_answer(LAYOUTS["langsmith"](*ROWS[0]), Warnings()),
        one_answer(messages, Warnings(), contexts=contexts, reference=reference),
    ]
    assert fields(map(with_sentences, found)) == [ROWS[0]] * 3
    assert one_answer("run.jsonl", Warnings()).text == "run.jsonl"


def test_many_answers_are_not_held_in_memory():
    def peak(number):
        rows = ({"id": n, "answer": "So.", "contexts": [f"{n} " * 2000]} for n in range(number))
        write_jsonl("run.jsonl", rows)
        tracemalloc.start()
        answers = read_answers("run.jsonl", Warnings())
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert len(answers) == number and answers[0].topic == "0"
        return held

    assert peak(1100) < 1100 * 2000
