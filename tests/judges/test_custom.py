"""Judges that users add: a rubric file, a Python file, or an object."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from nuggetjudge import InputError, Judge, Measure, Scores, build_report, compare, pin, score
from nuggetjudge.integrations.rewards import Reward
from tests.helpers import DEMO, DEMO_INPUTS, ROOT, cli
from tests.standin import Say

TONE = ROOT / "examples" / "judges" / "tone.yaml"
SHORT = ROOT / "examples" / "judges" / "short_sentences.py"
ANSWERS = [
    {"topic_id": "a", "query": "Where is my order?", "answer": "It ships today. Thank you."},
    {"topic_id": "b", "query": "Can I return it?", "answer": "Read the manual, fool."},
    {"topic_id": "c", "query": "Is it safe?", "answer": ""},
]


def by_tone(request):
    return Say(request.verdicts("rude" if "fool" in request.text else "polite"))


def with_llm(server, **options):
    return {"model": "openai/judge", "api_base": server.url, "price": (1, 1), **options}


def test_a_rubric_file_is_a_judge_with_a_cache_and_a_signature(server):
    server.behave = by_tone
    result = score(ANSWERS, judge=TONE, out="out", **with_llm(server))
    assert [result.value("polite", topic=topic) for topic in "abc"] == [1, 0, 0]
    assert [j.rater for j in result.judgments][2] == "rule"
    sent = json.dumps([request.body for request in server.requests])
    assert "Where is my order?" in sent and "Obviously you should" in sent
    assert score(ANSWERS, judge=TONE, **with_llm(server)).summary.usage.calls == 0
    Path("edited.yaml").write_text(TONE.read_text().replace("a customer", "a child"))
    edited = score(ANSWERS, judge="edited.yaml", **with_llm(server))
    assert edited.summary.usage.calls == 2
    assert edited.summary.signature != result.summary.signature
    assert Scores.load("out").judges["polite"].rubric == result.judges["polite"].rubric
    assert Reward("polite", judge=TONE, **with_llm(server))(completions=["Hi.", "fool"]) == [1, 0]


def test_a_rubric_file_can_judge_each_sentence_and_be_pinned(server):
    server.behave = lambda request: Say(request.verdicts("curt"))
    Path("each.yaml").write_text(TONE.read_text().replace("unit: answer", "unit: sentence"))
    result = score(ANSWERS, judge="each.yaml", out="out", **with_llm(server))
    assert [(j.topic, j.item) for j in result.judgments][:2] == [("a", "s0"), ("a", "s1")]
    pinned = score(ANSWERS, benchmark=pin("out", out="b.toml"), api_base=server.url, price=(1, 1))
    assert pinned.value("polite") == result.value("polite") == pytest.approx(1 / 3)


@pytest.mark.parametrize("model", ["local", "lexical"])
def test_an_engine_that_cannot_follow_the_rubric_is_refused_before_any_work(model):
    with pytest.raises(InputError, match=r"tone\.yaml.*cannot follow.*--model openai/"):
        score(ANSWERS, judge=TONE, model=model, out="out")
    assert not Path("out").exists()


def test_a_python_file_goes_through_every_command_without_being_loaded_again():
    assert len(SHORT.read_text().splitlines()) < 30
    Path("mine.py").write_text(SHORT.read_text())
    assert "short_sentences" in cli("score", DEMO / "runs", "--judge=mine.py", "--out=out")
    Path("mine.py").write_text("raise SystemExit('loaded again')")
    stored = Scores.load("out")
    assert stored.value("short_sentences", "careful", "tides") == 0.75
    assert "short_sentences" in build_report("out").read_text()
    [pair] = compare("out", runs=["careful", "terse"]).pairs
    assert pair.differences[0].measure == "short_sentences"


def test_functions_and_classes_run_beside_the_built_in_judges():
    def mentions_moon(text: str):
        return "Moon" in text

    class Words(Judge):
        name = "words"
        measures = (Measure("words", high=None, better=None),)

        def score(self, answer):
            return len(answer.text.split())

    result = score(DEMO / "runs", **DEMO_INPUTS, model="lexical", judge=[mentions_moon, Words])
    assert [*result.judges] == ["nuggets", "support", "mentions_moon", "words"]
    assert result.value("mentions_moon", "careful", "tides") == 1
    assert result.value("words", "careful", "tides") == 50


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("j.yaml", "name: [", "YAML"),
        ("j.yaml", TONE.read_text().replace("unit: answer\n", ""), "unit"),
        ("j.yaml", TONE.read_text().replace("credit: 0\n", "credit: 7\n"), "credit"),
        ("j.yaml", TONE.read_text().replace("name: polite\nunit", "name: support\nunit"), "taken"),
        ("j.py", "def nugget_all(answer):\n    return 1", "taken by the judge nuggets"),
        ("j.py", "def broken(answer:", "SyntaxError"),
        ("j.py", "import not_installed_anywhere", "ModuleNotFoundError"),
        ("j.py", "LIMIT = 3", "defines no judge"),
        ("j.py", "def mine(answer):\n    return 1 / 0", r"ZeroDivisionError.*line 2"),
        ("j.py", "def mine(answer):\n    return 7", "it gave 7"),
        ("j.py", "def mine(answer):\n    return float('nan')", "it gave nan"),
    ],
)
def test_a_broken_judge_is_named_and_earlier_results_stay(name, content, cause):
    score(ANSWERS, judge=SHORT, model="lexical", out="out")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    Path(name).write_text(content)
    with pytest.raises(InputError, match=f"(?s){name}.*{cause}"):
        score(ANSWERS, judge=name, model="lexical", out="out")
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_no_python_is_loaded_from_settings_or_a_benchmark():
    Path("j.py").write_text("open('loaded', 'w')\ndef mine(answer):\n    return 1")
    score(DEMO / "runs", **DEMO_INPUTS, model="lexical", out="out")
    benchmark = pin("out", out="b.toml")
    benchmark.write_text(benchmark.read_text().replace('"nuggets", ', '"j.py", "nuggets", ', 1))
    with pytest.raises(InputError, match=r"there is no judge 'j\.py'"):
        score(DEMO / "runs", benchmark=benchmark)
    Path("nuggetjudge.toml").write_text('judge = ["j.py"]')
    with pytest.raises(InputError, match="cannot be set in this file"):
        score(ANSWERS, model="lexical")
    assert not Path("loaded").exists()


def ranged(value, **measure):
    class Mine(Judge):
        name, measures = "mine", (Measure("mine", **measure),)

        def score(self, answer):
            return None if answer.topic == "unknown" else value

    return Mine


@pytest.mark.parametrize(
    ("value", "measure", "worst", "label"),
    [(0.2, {"better": "lower"}, 1, "none"), (3, {"low": 1, "high": 5}, 1, "partial")],
)
def test_what_is_empty_or_unjudged_gets_the_measures_worst_value(value, measure, worst, label):
    answers = {"said": "Hello.", "empty": "", "unknown": "Hello."}
    score(answers, judge=ranged(value, **measure), model="lexical", unjudged="zero", out="out")
    result = Scores.load("out")
    assert [result.value("mine", topic=topic) for topic in answers] == [value, worst, worst]
    assert next(j.label for j in result.judgments if j.topic == "said") == label


def test_an_empty_answer_has_no_value_where_the_range_has_no_worst():
    judge = ranged(9, high=None, better="lower")
    result = score({"said": "Hello.", "empty": ""}, judge=judge, model="lexical")
    assert result.value("mine") == 9 and result.summary.counts["unavailable"] == 1


def test_a_function_without_annotations_can_search_the_text():
    def by_text(text):
        return text.endswith("gold.")

    def by_answer(answer):
        return "gold" in answer

    result = score({"t": "It is gold."}, judge=[by_text, by_answer], model="lexical")
    assert result.value("by_text") == result.value("by_answer") == 1


def test_the_signature_follows_the_helpers_that_a_judge_calls(monkeypatch):
    def signed(judge):
        return score({"t": "Hello."}, judge=judge, model="lexical").summary.signature["short"]

    def made(limit):
        def fits(text):
            return len(text) < settings.limit

        def short(text):
            return fits(text)

        settings = SimpleNamespace(limit=limit)
        return short

    assert signed(made(3)) == signed(made(3)) != signed(made(30))
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("mine").mkdir()
    Path("mine/j.py").write_text("from my_limits import N\ndef short(text): return len(text) < N")
    Path("mine/my_limits.py").write_text("N = 3")
    before = signed("mine/j.py")
    Path("mine/my_limits.py").write_text("N = 30")
    assert signed("mine/j.py") != before
