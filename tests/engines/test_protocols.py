"""`--template`: a benchmark's own prompt. These are ours, with the fields of the official ones."""

import json
from pathlib import Path

import pytest

from nuggetjudge import InputError, score
from tests.helpers import cited, warned
from tests.standin import Say

ONE_STATEMENT = """
prompt: "Statement: {statement}\\nSource: {citation}\\nReply Backed, Half or Unbacked."
fields: {statement: item, citation: text}
reply:
  labels: {Backed: full, Half: partial, Unbacked: none}
"""
PARTS_AND_EXTRAS = """
leaderboard: deepsearchqa
system: You mark quizzes.
prompt: '{prompt} ({prompt_type}) Key: {answer} Given: {response} Reply as {{"Marks": {{}}}}'
fields: {prompt: question, prompt_type: answer_type, answer: gold_answer, response: text}
reply:
  key: Marks.Each Part
  extras: Marks.Too Many
  reason: Marks.Why
  labels: {"true": found, "false": missing}
"""
FINAL_ANSWER = """
prompt: "{question} Key: {gold_answer} Given: {final_answer} End with right: yes or no."
reply:
  pattern: '(?i)right:\\W*(yes|no)'
  labels: {yes: found, no: missing}
"""
GOLD = [{"id": "t", "problem": "Which?", "answer": "Peru, Togo", "answer_type": "Set Answer"}]


def ask(server, judge, template, runs, **options):
    Path("prompt.yaml").write_text(template)
    llm = {"model": "openai/standin", "api_base": server.url}
    return score(runs, only=judge, template={judge: "prompt.yaml"}, **llm, **options)


def support(server, template=ONE_STATEMENT, **options):
    answer = cited(("Bees sting.", ["d"]), ("Bees {text} sing.", ["d"]))
    return ask(server, "support", template, answer, passages={"d": "Bees sting."}, **options)


def prompts(server):
    return [[message["content"] for message in r.body["messages"]] for r in server.requests]


def test_a_prompt_about_one_statement_is_sent_as_written_once_for_each(server):
    server.behave = lambda r: Say("Unbacked." if "sing" in str(r.body) else "**backed**")
    assert support(server, dry_run=True).summary.usage.calls == 2
    result = support(server)
    assert [judgment.label for judgment in result.judgments] == ["full", "none"]
    assert prompts(server) == [
        [f"Statement: {claim}\nSource: Bees sting.\nReply Backed, Half or Unbacked."]
        for claim in ("Bees sting.", "Bees {text} sing.")
    ]
    assert {request.mode for request in server.requests} == {"text"}
    assert support(server).summary.usage.calls == 0
    edited = support(server, ONE_STATEMENT.replace("Source", "Page"))
    assert edited.summary.usage.calls == 2
    assert edited.summary.signature != result.summary.signature


@pytest.mark.parametrize("reply", ["Not backed", "Backed or Half", "", "Perhaps"])
def test_a_reply_that_is_not_plainly_one_label_fails(server, reply):
    server.behave = lambda request: Say(reply)
    assert [judgment.status for judgment in support(server).judgments] == ["failed"] * 2


def test_a_text_beyond_the_context_fails_unsent(server):
    options = {"passages": {"d": "Bees sting. " * 2000}, "context_tokens": 4096}
    result = ask(server, "support", ONE_STATEMENT, cited(("Bees sting.", ["d"])), **options)
    assert "too long for the model" in result.judgments[0].reason
    assert server.requests == []


def test_a_json_reply_gives_a_sets_parts_and_extras(server):
    marks = {"Each Part": {"Peru": True, "Togo": False}, "Too Many": ["Chad"], "Why": "One of two."}
    server.behave = lambda request: Say(f"```json\n{json.dumps({'Marks': marks})}\n```")
    result = ask(server, "set_answer", PARTS_AND_EXTRAS, {"t": "Peru and Chad"}, gold=GOLD)
    user = 'Which? (Set Answer) Key: Peru, Togo Given: Peru and Chad Reply as {"Marks": {}}'
    assert prompts(server) == [["You mark quizzes.", user]]
    assert (result.value("set_precision"), result.value("set_recall")) == (0.5, 0.5)
    assert "|leaderboard=deepsearchqa|" in result.summary.signature["set_answer"]


def test_a_judge_can_be_shown_only_the_final_answer(server):
    server.behave = lambda request: Say("Both are named.\n**Right:** yes")
    answer = {"t": "Explanation: I first thought of Mali.\nExact Answer: Peru, Togo"}
    assert ask(server, "set_answer", FINAL_ANSWER, answer, gold=GOLD).value("set_f1") == 1
    assert "Mali" not in str(prompts(server))


def test_a_list_of_labels_must_have_one_for_each_item(server):
    template = "prompt: '{answer} {count} {items}'\nreply: {labels: {in: full, out: none}}"
    replies = ["['in', 'out']", "['in', 'out', 'in']"]
    server.behave = lambda request: Say(replies[request.number])
    result = ask(server, "nuggets", template, {"t": "Text."}, nuggets={"t": ["a", "b", "c"]})
    assert [judgment.label for judgment in result.judgments] == ["full", "none", "full"]
    assert prompts(server)[0] == ['Text. 3 ["a", "b", "c"]']


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("citation: text", "citation: page", "no field 'page'"),
        ("{citation}", "", "shows the model none of"),
        ("Half: partial", "Half: half", "no label 'half'"),
        ("{citation}", "{citation.__class__}", "holds no field's name"),
        ("reply:", "replies:", "repl"),
        ("fields: {", "fields: [", "not valid YAML"),
    ],
)
def test_a_broken_template_is_named_before_anything_is_sent(server, old, new, message):
    with pytest.raises(InputError, match=rf"prompt\.yaml.*{message}"):
        support(server, ONE_STATEMENT.replace(old, new))
    assert server.requests == []


def test_a_template_for_a_judge_that_does_not_run_is_not_ignored_in_silence(server):
    Path("prompt.yaml").write_text(ONE_STATEMENT)
    llm = {"model": "openai/standin", "api_base": server.url}
    result = score({"t": "Text."}, nuggets={"t": ["a"]}, template={"nugets": "prompt.yaml"}, **llm)
    assert warned(result, "nuggets is asked with the built-in prompt")
