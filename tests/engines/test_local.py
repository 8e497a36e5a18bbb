"""The local judge with its real models, the cascade, and fitting."""

import json
import os
import random
import subprocess
import warnings
from pathlib import Path

import onnxruntime
import pytest

from nuggetjudge import EngineError, InputError, calibrate, fit, score
from nuggetjudge.engines.local import TRAINED, models
from nuggetjudge.engines.local.reading import Source
from tests.engines.plain_cases import full_credit
from tests.helpers import COMMAND, DEMO, DEMO_ARGUMENTS, DEMO_INPUTS, cited, cli, read_jsonl, warned
from tests.standin import Say


def one(nugget, answer, **options):
    return score({"t": answer}, nuggets={"t": [nugget]}, **options)


@pytest.mark.parametrize("judge", ["nuggets", "support"])
def test_true_claims_get_full_credit_and_twisted_ones_do_not(judge):
    found = full_credit("plain_design.txt", judge)
    true = found.pop("true").values()
    wrong = [credited for kind in found.values() for credited in kind.values()]
    assert sum(true) / len(true) >= 0.9
    assert sum(wrong) / len(wrong) < 0.1


def test_it_is_the_default_and_gives_probabilities_and_evidence():
    result = one(
        "Exercise reduces blood pressure", "Tea is hot. Working out lowers blood pressure."
    )
    (judgment,) = result.judgments
    assert (judgment.rater, judgment.label) == ("local", "full")
    assert judgment.evidence == "Working out lowers blood pressure."
    assert sum(judgment.probabilities.values()) == pytest.approx(1, abs=0.001)
    assert "|model=local-2|engine=2|precision=int8|" in result.summary.signature["nuggets"]


def test_verdicts_are_the_same_alone_in_a_batch_and_in_another_order():
    rows = [row for path in sorted((DEMO / "runs").iterdir()) for row in read_jsonl(path)]
    together = score(rows, **DEMO_INPUTS, cache_dir="a").judgments
    random.Random(0).shuffle(rows)
    assert score(rows, **DEMO_INPUTS, cache_dir="b").judgments == together
    row = next(row for row in rows if row["run_id"] == "careful")
    for judgment in together:
        if judgment.key[:3] == ("nuggets", "careful", row["topic_id"]):
            nuggets = {"qid": judgment.topic, "query": row["topic"], "nuggets": [judgment.claim]}
            (alone,) = score(row, nuggets=nuggets, cache_dir="c").judgments
            assert alone.probabilities == judgment.probabilities


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_verdicts_are_the_same_on_one_core():
    def on_one_core():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    command = [*COMMAND, "score", *DEMO_ARGUMENTS, "--out=single", "--cache-dir=a"]
    subprocess.run(command, check=True, preexec_fn=on_one_core)
    score(DEMO / "runs", **DEMO_INPUTS, out="all")
    assert read_jsonl("single/judgments.jsonl") == read_jsonl("all/judgments.jsonl")


def test_nothing_long_is_cut():
    filler = " ".join(f"Shelf {number} holds old maps." for number in range(400))
    assert (
        one("The key is under the mat", f"{filler} The key is under the mat.").value("nugget_all")
        == 1
    )
    passage = "The museum opens at nine and has a large garden."
    claim = "The museum opens at nine and has a large garden, " * 13 + "Penguins rule Mars. " * 30
    result = score(cited((claim, ["d"])), passages={"d": passage})
    assert result.judgments[0].label != "full"
    assert warned(result, "windows")


@pytest.mark.parametrize("text", ["…", "[SEP] [CLS]", "the of and", "🙂" * 900, "x" * 5000])
def test_odd_text_earns_nothing(text):
    assert one("Bees pollinate flowers", text).value("nugget_all") == 0
    assert one(text, "Bees pollinate flowers.").complete


@pytest.mark.parametrize(
    ("nugget", "answer"),
    [
        ("The ferry runs twice a day", "I don't know whether the ferry runs twice a day."),
        ("Aspirin prevents strokes", "I found nothing on whether aspirin prevents strokes."),
        ("Coffee raises blood pressure", "Does coffee raise blood pressure? I can't answer that."),
        ("Bats are blind", "It is a myth that bats are blind."),
    ],
)
def test_a_hedge_or_a_denial_that_repeats_the_nugget_earns_nothing(nugget, answer):
    assert one(nugget, answer).value("nugget_all") == 0


def supported(claim, passage, before=()):
    answer = cited(*((sentence, []) for sentence in before), (claim, ["d"]))
    return score(answer, passages={"d": passage}).judgments[-1]


@pytest.mark.parametrize(
    ("passage", "true", "false"),
    [
        ("Revenue was $7,310,000.", "Revenue was $7.31 million.", "Revenue was $7.31 billion."),
        ("It opened on 2019-03-04.", "It opened on March 4, 2019.", "It opened on May 4, 2019."),
        ("Turnout was 61.8 percent.", "Turnout was about 62%.", "Turnout was about 26%."),
        ("The trail is 2.5 km long.", "The trail is 2,500 m long.", "The trail is 250 m long."),
    ],
)
def test_one_quantity_in_two_notations_is_one_and_two_quantities_are_two(passage, true, false):
    assert supported(true, passage).label == "full"
    assert supported(false, passage).label != "full"


def test_a_compound_claim_is_partial_and_names_what_is_missing():
    claim = "The old mill was built by Dutch settlers, and today it houses a museum of toy trains."
    judgment = supported(claim, "The old mill was built by Dutch settlers. It stands by the river.")
    assert judgment.label == "partial"
    assert judgment.unsupported == ("today it houses a museum of toy trains",)
    filler = " ".join(f"Shelf {number} holds maps." for number in range(100))
    apart = f"Dutch settlers built the old mill. {filler} Today the mill houses a toy train museum."
    assert supported(claim, apart).label == "full"


def test_a_short_claim_may_be_compound_too():
    claim, text = "Owls eat mice and frogs", "Owls eat mice."
    assert one(claim, text).judgments[0].label == supported(claim, text).label == "partial"


def test_contradicted_is_told_from_unsupported():
    claim = "The museum is open on Mondays."
    assert "contradicted" in supported(claim, "The museum is closed on Mondays.").flags
    silent = supported(claim, "The museum has a large garden.")
    assert (silent.label, silent.flags) == ("none", ())


def test_pronouns_and_table_rows_make_sense():
    passage = "Marie Curie was born in Warsaw."
    assert supported("She was born in Warsaw.", passage, ["Marie Curie is famous."]).label == "full"
    table = (
        "| City | Founded | Bridges |\n|---|---|---|\n| Norvik | 1621 | 14 |\n| Osk | 1790 | 3 |"
    )
    assert supported("Osk was founded in 1790.", table).label == "full"
    assert supported("Norvik was founded in 1790.", table).label != "full"


PLANS = "The Basic plan costs $10 a month. The Pro plan costs $45 a month and has phone support."
MUSEUM = "The museum opened in 1990. It is closed on Mondays."


@pytest.mark.parametrize(
    ("passage", "before", "claim", "backed"),
    [
        (MUSEUM, "The museum opened in 1990.", "It has a rooftop cafe.", False),
        (MUSEUM, "The museum opened in 1990.", "It is open on Mondays.", False),
        (MUSEUM, "The museum was built by Romans.", "It is closed on Mondays.", True),
        (MUSEUM, "The museum opened in 1990 and has:", "A rooftop cafe", False),
        (PLANS, "The Pro plan has phone support.", "It costs $10 a month.", False),
        (PLANS, "The Pro plan has phone support.", "It costs $45 a month.", True),
        ("Charles Babbage built the engine.", "Ada met Charles Babbage.", "He built it.", True),
    ],
)
def test_the_sentence_before_lends_a_name_and_not_its_truth(passage, before, claim, backed):
    assert (supported(claim, passage, [before]).label == "full") == backed


@pytest.mark.parametrize(
    "lead_in",
    ["The following could not be confirmed:\n\n- ", "I could not verify the following claim. "],
)
def test_a_doubt_that_stands_before_a_claim_takes_its_credit(lead_in):
    claim = "The Halden bridge was closed because of corrosion."
    nuggets = {"qid": "t", "query": "Why was the bridge closed?", "nuggets": [claim]}
    assert score({"t": lead_in + claim}, nuggets=nuggets).value("nugget_all") == 0


@pytest.mark.parametrize("query", ["", "Who wrote Emma?"])
@pytest.mark.parametrize(
    ("answer", "credit"),
    [
        ("Emma was written by Jane Austen in 1815.", 1),
        ("It was Mary Shelley, not Jane Austen.", 0),
        ("I could not find anything about Jane Austen.", 0),
    ],
)
def test_a_nugget_may_be_a_bare_name(query, answer, credit):
    nuggets = {"qid": "t", "query": query, "nuggets": ["Jane Austen"]}
    assert score({"t": answer}, nuggets=nuggets).value("nugget_all") == credit


def test_three_words_in_another_order_are_no_name():
    assert one("Obesity causes diabetes", "Diabetes causes obesity.").value("nugget_all") == 0


def test_the_numbers_of_a_list_are_no_quantities():
    steps = "Steps:\n1. Unplug the modem\n2. Restart the router\n3. Wait"
    assert one("Restart the router", steps).value("nugget_all") == 1
    assert supported("4. Restart the router.", "Unplug it. Then restart the router.").value == 1


def test_a_wrapped_sentence_is_read_whole():
    sentence = "After a long dispute with the city council, the harbour\nwas closed in 1987."
    judgment = supported("The harbour closed in 1987.", f"Boats are slow.\n{sentence} Gulls stay.")
    assert (judgment.label, judgment.evidence) == ("full", sentence)


@pytest.mark.parametrize(("reply", "credit"), [("Yes.", 1), ("No.", 0), ("Great question!", 0)])
def test_a_reply_is_read_with_its_question(reply, credit):
    fact = "The warranty covers water damage to laptops that were bought in the shop"
    query = "Does the warranty cover water damage to laptops that were bought in the shop?"
    result = score({"t": reply}, nuggets={"qid": "t", "query": query, "nuggets": [fact]})
    assert result.value("nugget_all") == credit


def test_other_languages_are_judged_by_the_multilingual_model():
    german = "Die Gezeiten werden von der Schwerkraft des Mondes verursacht. Das Meer ist salzig."
    nuggets = ["Der Mond verursacht die Gezeiten", "The Moon causes the tides", "Bees make honey"]
    result = score({"t": german}, nuggets={"t": nuggets})
    assert [judgment.label for judgment in result.judgments] == ["full", "full", "none"]
    assert all(judgment.flags == ("multilingual",) for judgment in result.judgments)
    assert "multilingual=mDeBERTa" in result.summary.signature["nuggets"]
    finnish = "Vuorovesi johtuu kuun painovoimasta, joka vetää meren vettä puoleensa."
    assert warned(one(finnish, finnish), "never compared with people")
    assert not one("Tides", "The Moon causes the tides in São Paulo.").judgments[0].flags


def test_holes_are_graded_by_the_reranker():
    passages = {
        "known": "Owls hunt at night.",
        "answer": "Owls mostly eat mice, voles and other small rodents, as well as insects.",
        "other": "The ferry to Norvik runs twice a day.",
    }
    Path("run.txt").write_text("".join(f"t Q0 {d} {n} {9 - n} r\n" for n, d in enumerate(passages)))
    Path("qrels.txt").write_text("t 0 known 3\n")
    references = {"qrels": "qrels.txt", "topics": {"t": "what do owls eat"}, "passages": passages}
    result = score("run.txt", **references, grade_holes=True)
    grades = {j.item: j.label for j in result.judgments if j.judge == "relevance"}
    assert grades == {"answer": "3", "other": "0"}


def test_an_edited_nugget_costs_one_verdict(monkeypatch):
    answer, nuggets = "Bees make honey. They sting.", ["Bees make honey", "Bees sting", "Bees fly"]
    score({"t": answer}, nuggets={"t": nuggets})
    read, original = [], Source.read
    monkeypatch.setattr(Source, "read", lambda *given: read.append(given[1]) or original(*given))
    score({"t": answer}, nuggets={"t": ["Bees swim", *nuggets[:2]]})
    assert read == ["Bees swim"]


def test_a_gpu_that_is_listed_and_cannot_be_used_is_not(monkeypatch):
    listed = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    if listed[0] in onnxruntime.get_available_providers():
        pytest.skip("this onnxruntime is built for CUDA")
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: listed)
    with warnings.catch_warnings(action="ignore"):
        assert not models.has_gpu.__wrapped__()


def test_without_weights_it_says_so_and_names_the_alternative(monkeypatch):
    monkeypatch.setenv("HF_HOME", str(Path("empty").resolve()))
    monkeypatch.setenv("HF_HUB_CACHE", str(Path("empty").resolve()))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "--model lexical" in cli("score", *DEMO_ARGUMENTS, "--out=out", status=2)
    assert not Path("out").exists()


def test_weights_from_a_folder_must_be_the_right_ones():
    from nuggetjudge.engines.local import weights

    Path("own").mkdir()
    with pytest.raises(EngineError, match=r"model.safetensors.*--model lexical"):
        one("Bees", "Bees.", weights="own")
    folders = {
        m.repository.split("/")[1]: weights.model_folder(m, None)
        for m in (weights.ENGLISH.entailment, weights.ENGLISH.embedder)
    }
    for name, folder in folders.items():
        Path("own", name).symlink_to(folder)
    assert one("Bees sting", "Bees sting.", weights="own").value("nugget_all") == 1
    Path("swapped").mkdir()
    for name, folder in zip(folders, reversed(folders.values()), strict=True):
        Path("swapped", name).symlink_to(folder)
    with pytest.raises(EngineError, match="are not those of"):
        one("Ants", "Ants.", weights="swapped")


def test_a_study_leaves_out_the_topics_that_were_trained_on(data):
    trained = set(json.loads((TRAINED / "topics.json").read_bytes())["claims"])
    result = calibrate("trec-rag-2024-nuggets", sample=30, probes=0, resamples=20, out="cal")
    assert trained.isdisjoint(row["topic"] for row in read_jsonl("cal/judgments.jsonl"))
    assert any("14 topics that local was trained on" in warning for warning in result.warnings)
    assert result.labels.agreement.value > 0.6


def test_a_score_on_a_topic_that_was_trained_on_says_so():
    topic = json.loads((TRAINED / "topics.json").read_bytes())["claims"][0]
    assert warned(score({topic: "Bees sting."}, nuggets={topic: ["Bees sting"]}), "trained on")
    assert not warned(one("Bees sting", "Bees sting."), "trained on")


def llm(server):
    return {"model": "openai/standin", "api_base": server.url}


def test_the_cascade_sends_only_the_unsure_items(server):
    local = score(DEMO / "runs", **DEMO_INPUTS).judgments
    options = {**DEMO_INPUTS, **llm(server), "cascade": 0.8}
    estimate = score(DEMO / "runs", **options, dry_run=True).summary.usage
    result = score(DEMO / "runs", **options)
    unsure = {j.key for j in local if j.probabilities and max(j.probabilities.values()) < 0.8}
    assert {j.key for j in result.judgments if j.rater == "openai/standin"} == unsure
    assert (
        0 < sum(len(request.items) for request in server.requests) <= len(unsure) < len(local) / 2
    )
    assert [j for j in result.judgments if j.key not in unsure] == [
        j for j in local if j.key not in unsure
    ]
    assert estimate.calls == len(server.requests)
    assert "cascade=0.8" in result.summary.signature["nuggets"]


def test_an_item_that_the_llm_fails_on_is_failed(server):
    server.behave = lambda request: Say("?")
    assert not one("Bees", "Bees sting.", **llm(server), cascade=1).complete


def test_calibration_draws_agreement_against_the_share_sent(data, server):
    flags = ["--model=local", "--model=openai/standin", f"--api-base={server.url}", "--sample=40"]
    flags += ["--probes=0", "--resamples=20"]
    assert "sent to openai/standin" in cli("calibrate", "trec-rag-2024-nuggets", *flags, "--out=c")
    result = json.loads(Path("c/calibration.json").read_text())
    (other,) = result["others"]
    first, *_, last = other["cascade"]
    assert (first["share_sent"], first["kappa"]) == (0, result["labels"]["kappa"])
    assert (last["share_sent"], last["kappa"]) == (1, other["labels"]["kappa"])
    real = calibrate(
        "trec-rag-2024-nuggets", **llm(server), sample=40, cascade=0.7, probes=0, resamples=20
    )
    drawn = next(point for point in other["cascade"] if point["threshold"] == 0.7)
    assert real.labels.kappa.value == pytest.approx(drawn["kappa"]["value"])


def test_an_llms_thresholds_move_to_where_people_have_them(server):
    """These people give full credit wherever the LLM says partial."""
    scored = score(DEMO / "runs", **DEMO_INPUTS, **llm(server), only="nuggets", out="out")
    human = [
        j.model_dump() | ({"label": "full", "value": 1} if j.value else {})
        for j in scored.judgments
    ]
    calls = len(server.requests)
    gain = fit("out", human=human, out="head.json", **llm(server))["nuggets"]
    assert gain.before.value < 0.7
    assert gain.after.value == 1
    fitted = score(DEMO / "runs", **DEMO_INPUTS, **llm(server), only="nuggets", head="head.json")
    assert [j.label for j in fitted.judgments] == [row["label"] for row in human]
    assert len(server.requests) == calls
    assert fitted.summary.signature != scored.summary.signature
    with pytest.raises(InputError, match="was fitted with model openai/standin"):
        score(DEMO / "runs", **DEMO_INPUTS, head="head.json")


def test_the_local_head_is_refitted_and_its_gain_is_that_on_held_out_topics():
    scored = score(DEMO / "runs", nuggets=DEMO / "nuggets.csv", out="out")
    human = [
        j.model_dump() | ({} if j.value else {"label": "partial", "value": 0.5})
        for j in scored.judgments
    ]
    gain = fit("out", human=human, out="head.json")["nuggets"]
    assert gain.gain.low > 0
    score(DEMO / "runs", nuggets=DEMO / "nuggets.csv", head="head.json", out="fitted")
    assert calibrate(human=human, judged="fitted").labels.kappa.value == pytest.approx(
        gain.after.value
    )


def test_fitting_on_noise_shows_no_gain():
    scored = score(DEMO / "runs", nuggets=DEMO / "nuggets.csv", out="out")
    chance = random.Random(0)
    rows = [
        f"{j.run},{j.topic},{j.item},{chance.choice(['full', 'none'])}" for j in scored.judgments
    ]
    Path("noise.csv").write_text("\n".join(["run,topic,item,label", *rows]))
    assert "no clear gain" in cli("fit", "out", "--human=noise.csv", "--out=head.json")
    Path("few.csv").write_text("\n".join(["run,topic,item,label", *rows[:5]]))
    assert "too few" in cli("fit", "out", "--human=few.csv", "--out=head.json", status=2)
    assert "--human is missing" in cli("fit", "out", "--out=head.json", status=2)
