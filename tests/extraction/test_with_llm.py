import json
import random
import subprocess
import time
from pathlib import Path

import pytest

from nuggetjudge import InputError, extract, score
from tests.extraction.extractor import behave, entry, passages, word
from tests.helpers import COMMAND, cli, read_jsonl, warned, write_jsonl
from tests.standin import Error, Say


@pytest.fixture
def llm(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    server.behave = behave
    return {"model": "openai/standin", "api_base": server.url}


def texts(result, topic="t"):
    return [nugget.text for nugget in result.topics[topic].nuggets]


def test_windows_a_running_list_importance_and_the_cap(server, llm):
    given = passages(25)
    given[24]["text"] = "A vital point. More."
    result = extract(passages=given, **llm)
    own = result.topics["t"]
    assert len(server.requests) == 3 + 3  # As nuggetizer: three windows, and ten nuggets a call.
    assert len(own.nuggets) == 20
    assert (own.nuggets[0].text, own.nuggets[0].importance) == ("A vital point", "vital")
    assert (own.nuggets[1].docids, own.nuggets[1].quote) == (("d0",), "Fact zbo t holds")
    assert [entry.why for entry in own.dropped] == ["over_cap"] * 5


def test_what_its_passage_does_not_support_is_dropped_and_twins_merge(server, llm):
    listed = [
        entry("Ice melts at 0 degrees", "Ice melts", "new"),
        entry("The ice melts at 0 degrees", "melts at 0", "new"),
        entry("Ice melts at 5 degrees unsupported", "Ice melts", "new"),
        entry("Penguins can fly", "an invented quote", "new"),
    ]
    server.behave = lambda r: Say({"list": listed}) if "list_so_far" in r.material else behave(r)
    result = extract(passages={"d": "Ice melts at 0 degrees."}, topics={"t": "Ice?"}, **llm)
    assert texts(result) == ["Ice melts at 0 degrees"]
    assert sorted(d.why for d in result.topics["t"].dropped) == ["merged", *["unsupported"] * 2]


def test_ids_do_not_depend_on_order(llm):
    ids = [
        {n.text: n.id for n in extract(passages=given, **llm).topics["t"].nuggets}
        for given in (passages(4), passages(6)[::-1])
    ]
    assert ids[0].items() <= ids[1].items()


@pytest.mark.parametrize(("ungraded", "kept"), [("keep", [0, 2]), ("drop", [0])])
def test_qrels_and_request_files_filter_passages(llm, ungraded, kept):
    Path("qrels").write_text("t 0 d0 2\nt 0 d1 0\n")
    grades = [{"judgment": 2}, {"judgment": 0}, {}]
    candidates = [
        {"docid": p["docid"], "doc": {"segment": p["text"]}, **grade}
        for p, grade in zip(passages(3), grades, strict=True)
    ]
    request = [{"query": {"qid": "t", "text": "Which?"}, "candidates": candidates}]
    for given in ({"passages": passages(3), "qrels": "qrels"}, {"passages": request}):
        result = extract(**given, ungraded=ungraded, **llm)
        assert texts(result) == [f"Fact {word(n)} t holds" for n in kept]
        assert "1 passage without a relevance grade" in result.warnings[0]


def test_a_topic_without_passages_is_reported_and_not_written(llm):
    result = extract(passages=passages(2), topics={"t": "A?", "u": "B?"}, out="n.jsonl", **llm)
    assert [row["qid"] for row in read_jsonl("n.jsonl")] == ["t"]
    assert result.complete
    assert "(u): it has no usable passage" in result.warnings[0]
    with pytest.raises(InputError, match="no topic has a nugget"):
        extract(passages=passages(2), topics={"u": "B?"}, out="m.jsonl", **llm)
    assert not Path("m.jsonl").exists()


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv", "xlsx"])
@pytest.mark.parametrize("kind", ["nuggets", "rubric"])
def test_pooled_nuggets_survive_every_format_and_warn(llm, suffix, kind):
    runs = [
        {"run_id": "a, b", "qid": "007", "query": "Cold?", "answer": '=1+1 is "vital", café. So.'},
        {"run_id": "c", "qid": "007", "answer": "-40 degrees is cold."},
    ]
    made = extract(pool=runs, out=f"n.{suffix}", kind=kind, **llm).topics["007"].nuggets
    result = score(runs[0], model="lexical", **{kind: f"n.{suffix}"})
    assert [
        (j.item, j.claim.removeprefix("The answer states: "), j.label) for j in result.judgments
    ] == [
        (made[0].id, '=1+1 is "vital", café', "full"),
        (made[1].id, "-40 degrees is cold", "none"),
    ]
    assert [j.weight for j in result.judgments] == ([5, 5] if kind == "rubric" else [1, 1])
    assert warned(result, "drawn from the answers of a, b")
    if suffix == "csv":
        assert ",-40" not in Path("n.csv").read_text()


def test_an_edited_file_is_kept(llm):
    for _ in range(2):
        extract(passages=passages(2), out="n.csv", **llm)
    Path("n.csv").write_text(edited := Path("n.csv").read_text().replace("okay", "vital"))
    with pytest.raises(InputError, match="--overwrite"):
        extract(passages=passages(2), out="n.csv", **llm)
    assert Path("n.csv").read_text() == edited
    extract(passages=passages(2), out="n.csv", overwrite=True, **llm)
    assert "vital" not in Path("n.csv").read_text()


def test_a_failed_topic_is_left_out_whole_and_a_rerun_mends_it(server, llm):
    given = passages(12, "tu")
    server.behave = lambda r: Say("no") if f"{word(11)} u" in str(r.body) else behave(r)
    first = extract(passages=given, out="n.jsonl", **llm)
    assert not first.complete
    assert [row["qid"] for row in read_jsonl("n.jsonl")] == ["t"]
    server.behave = behave
    second = extract(passages=given, out="n.jsonl", **llm)
    assert (second.usage.calls, len(texts(second, "u"))) == (3, 12)


CORPUS = [{"docid": f"d{n}", "text": f"Fact {word(n)} holds. More."} for n in range(40)]
SEARCH = {"passages": CORPUS, "topics": {"t": "Which zbo?"}, "search": True}


def test_a_model_that_never_stops_searching_meets_the_step_budget(llm):
    own = extract(**SEARCH, max_steps=4, out="n.jsonl", **llm).topics["t"]
    assert (len(own.steps), own.stopped) == (4, "the step budget ended")
    assert own.steps[0].queries[0] == "Which zbo?"
    assert len(json.loads(Path("n.jsonl.log.json").read_text())["topics"]["t"]["steps"]) == 4


def test_the_search_ends_when_nothing_new_comes(server, llm):
    again = Say({"list": [entry("zco", "", "lacking")]})
    server.behave = lambda r: again if "searches_made" in r.material else behave(r)
    own = extract(**SEARCH, **llm).topics["t"]
    assert [step.read for step in own.steps] == [("d0", "d1"), ()]
    assert own.stopped == "nothing new came"


def test_a_folder_of_documents_is_a_corpus(llm):
    Path("docs/deep").mkdir(parents=True)
    Path("docs/deep/a.md").write_text("Tides follow the Moon. More.")
    Path("docs/b.txt").write_text("Bread needs yeast.")
    result = extract(passages="docs", topics={"t": "What do tides follow?"}, search=True, **llm)
    assert [nugget.docids for nugget in result.topics["t"].nuggets] == [("deep/a.md#0",)]


@pytest.mark.parametrize("given", [SEARCH, {"passages": passages(22)}], ids=["agent", "windows"])
def test_faults_change_nothing(server, llm, given):
    clean = extract(**given, cache_dir="clean", **llm)
    faults = [Error(429, headers={"Retry-After": "0"}), Say("{"), Say({"list": [{}]}), None, None]
    chance = random.Random(1)
    server.behave = lambda request: chance.choice(faults) or behave(request)
    faulty = extract(**given, **llm)
    assert faulty.topics == clean.topics
    assert faulty.usage.calls > clean.usage.calls


def test_a_killed_search_resumes(server, llm):
    arguments = [
        "extract",
        "--search",
        "--out=n.jsonl",
        "--model=openai/standin",
        f"--api-base={server.url}",
    ]
    arguments += ["--passages", write_jsonl("corpus.jsonl", CORPUS), "--topics=topics.tsv"]
    Path("topics.tsv").write_text("t\tWhich zbo?\n")
    server.behave = lambda r: Say("", delay=30) if r.number == 4 else behave(r)
    with subprocess.Popen([*COMMAND, *map(str, arguments)]) as process:
        while len(server.requests) < 5 and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    assert "4 from the cache" in cli(*arguments)
    clean = extract(**SEARCH, cache_dir="clean", **llm)
    assert [n["text"] for n in read_jsonl("n.jsonl")[0]["nuggets"]] == texts(clean)


def test_no_sentence_is_sent_twice_and_excerpts_are_full_sentences(server, llm):
    filler = [f"Sentence {word(n)} only fills the passage with some more words." for n in range(20)]
    first = " ".join([*filler[:10], "Ice melts at 0 degrees.", *filler[10:]])
    given = {"d#0": first, "d#1": f"{filler[-1]} Salt lowers that point."}
    listed = Say({"list": [entry("Ice melts at 0 degrees", "melts at 0", "new")]})
    server.behave = lambda r: listed if "list_so_far" in r.material else behave(r)
    extract(passages=given, topics={"t": "Ice?"}, **llm)
    writing, checking = (request.material for request in server.requests)
    assert writing["passages"].count(filler[-1]) == 1
    assert "[2] Salt lowers" in writing["passages"]
    excerpt = checking["excerpts"]
    assert excerpt in first
    assert excerpt.startswith("Sentence")
    assert excerpt.endswith("words.")


def test_the_model_removes_entries_and_marks_the_irrelevant(server, llm):
    def reply(request):
        said = behave(request)
        if request.material.get("list_so_far", "").startswith("Fact"):
            said.content["list"].append(entry(f"Fact {word(0)} t holds", "", "remove"))
        elif "excerpts" in request.material:
            said.content["i1"]["label"] = "irrelevant"
        return said

    server.behave = reply
    result = extract(passages=passages(11), **llm)
    assert texts(result) == [f"Fact {word(n)} t holds" for n in range(2, 11)]
    assert [entry.why for entry in result.topics["t"].dropped] == ["replaced", "irrelevant"]
