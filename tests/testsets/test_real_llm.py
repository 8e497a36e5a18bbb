"""Run by `make test-llm`. A tiny model proves the path, and few of its questions will pass."""

from nuggetjudge import questions
from tests.engines.test_real_llm import LLAMA, pytestmark  # noqa: F401
from tests.testsets.writer import behave, corpus

DOCUMENTS = {
    "ferry.md#0": "The ferry Solvei was built by Aker Yards. It calls at Molde and Vestnes.",
    "yard.md#0": "Aker Yards opened in 1841. Aker Yards employs 312 welders.",
}


def test_every_kind_is_tried_and_what_is_kept_is_quoted():
    made = questions(DOCUMENTS, out="set", number=5, max_attempts=1, **LLAMA)
    print(made.attempts, made.usage, made.warnings)
    assert made.usage.output_tokens > 0
    assert len(made.attempts) > made.failed
    facts = [fact for question in made.questions for fact in question.answer]
    assert all(fact.quote in DOCUMENTS[fact.docid] for fact in facts)


def test_a_real_model_verifies_a_sound_question(server):
    """The tiny model writes none that gets this far, so the stand-in is the writer."""
    server.behave = behave
    models = {"model": "openai/standin", "api_base": server.url, "verifier": LLAMA["model"]}
    options = LLAMA | models | {"verifier_api_base": LLAMA["api_base"]}
    made = questions(corpus(), number=1, mix="fact", max_attempts=1, **options)
    print(made.attempts, made.usage, made.warnings)
    assert not made.failed
    assert made.yields["fact"].passed["quotes_checked"] == 1
    assert made.usage.calls > len(server.requests)
