import json
from pathlib import Path

import pytest

import nuggetjudge
from nuggetjudge import InputError
from nuggetjudge.calibration.studies.base import Setup
from nuggetjudge.calibration.studies.crowd import CrowdStudy
from nuggetjudge.data.journal import PREFERENCES
from nuggetjudge.labelling.pairs import pairs_deck
from nuggetjudge.records.errors import Warnings
from nuggetjudge.rubrics import builtin_path
from tests.helpers import DEMO, DEMO_ARGUMENTS, DEMO_INPUTS, cited, cli, read_jsonl, write_jsonl
from tests.standin import Error, Say

SIZES = {"secret-x": 3, "secret-y": 2, "secret-z": 1}
RUNS = [
    {"run_id": run, "topic_id": topic, "query": "Why?", "answer": f"{topic} " + "Because. " * size}
    for run, size in SIZES.items()
    for topic in ("t1", "t2", "t3")
]


def longer(request):
    a, b = (len(request.material[f"answer {side}"]) for side in "AB")
    return Say(request.verdicts("tie" if a == b else "A" if a > b else "B"))


@pytest.fixture
def fight(server):
    server.behave = longer
    return lambda runs=RUNS, **more: nuggetjudge.battle(
        runs, model="openai/judge", api_base=server.url, **more
    )


def rates(result):
    return {own.run: own.win_rate.value for own in result.leaderboard}


def test_every_pair_is_asked_in_both_orders_without_names_and_only_once(fight, server):
    assert (fight(dry_run=True).usage.calls, server.requests) == (18, [])
    result = fight(out="out")
    assert len(server.requests) == 18
    assert "secret" not in json.dumps([request.body for request in server.requests])
    assert list(rates(result).items()) == [("secret-x", 1), ("secret-y", 0.5), ("secret-z", 0)]
    assert (result.position_bias.value, result.order_consistency.value) == (0, 1)
    lines = read_jsonl("out/judgments.jsonl")
    assert all(j["run"] < j["other_run"] == j["item"] and j["label"] == "win" for j in lines)
    assert [j["order"] for j in lines] == ["run_first", "other_first"] * 9
    assert all(j["evidence"] for j in lines)
    assert "secret-x\tall\twin_rate\t1.0\n" in Path("out/scores.tsv").read_text()
    stored = json.loads(Path("out/battle.json").read_text())
    assert stored["format_version"] == 1
    assert stored["leaderboard"][2]["against"]["secret-x"]["losses"] == 3
    assert fight(RUNS[::-1]).leaderboard == result.leaderboard
    assert len(server.requests) == 18


def test_a_judge_that_takes_the_first_ranks_nobody_higher(fight, server):
    server.behave = lambda request: Say(request.verdicts("A"))
    result = fight()
    assert (result.position_bias.value, result.order_consistency.value) == (1, 0)
    assert {(own.rank, own.rating.value) for own in result.leaderboard} == {(1, 0)}


def test_no_answer_loses_by_rule(fight, server):
    result = fight([RUNS[0] | {"answer": " "}, RUNS[4], RUNS[6]])
    assert not server.requests
    assert {j.rater for j in result.judgments} == {"rule"}
    assert [j.label for j in result.judgments[:6:2]] == ["tie", "loss", "loss"]
    assert result.position_bias.value is None


def test_a_failed_verdict_is_no_result_and_is_asked_again(fight, server):
    def refuse(request):
        texts = [request.material[f"answer {side}"] for side in "AB"]
        broken = texts == [RUNS[0]["answer"].strip(), RUNS[6]["answer"].strip()]
        return Say(request.verdicts("both")) if broken else longer(request)

    server.behave = refuse
    result = fight()
    best = result.leaderboard[0]
    assert (result.counts["failed"], result.complete) == (1, False)
    assert (best.against["secret-z"].wins, best.against["secret-z"].unjudged) == (2, 1)
    assert (best.win_rate.lowest, best.win_rate.highest) == (pytest.approx(5 / 6), 1)
    server.behave = longer
    assert fight().usage.calls == 1


def test_a_spent_budget_gives_no_ranks_and_keeps_earlier_results(fight):
    fight(out="out")
    before = Path("out/battle.json").read_text()
    result = fight(out="out", max_cost=0, price="1,1", cache_dir="other")
    assert result.provisional and not result.complete
    assert {own.rank for own in result.leaderboard} == {None}
    assert Path("out/battle.json").read_text() == before


def test_long_answers_go_whole_or_fail(fight, server):
    runs = [row | {"answer": row["answer"] * 1500} for row in (RUNS[0], RUNS[3])]
    result = fight(runs)
    assert (result.counts["failed"], server.requests) == (2, [])
    assert "--context-tokens" in result.warnings[0]
    server.behave = lambda request: Error(400, "This model's maximum context length is 9 tokens")
    assert fight(runs, context_tokens=100_000).counts["failed"] == 2
    server.behave = longer
    assert fight(runs, context_tokens=100_000).complete
    shown = {request.material[f"answer {side}"] for request in server.requests for side in "AB"}
    assert shown == {row["answer"].strip() for row in runs}


def test_own_rubric_and_drawn_pairs(fight, server):
    Path("own.yaml").write_text(builtin_path("pairwise").read_text().replace("Read both", "Skim"))
    result = fight(judge_rubric={"pairwise": "own.yaml"}, max_pairs=2, seed=1)
    assert len(server.requests) == len(result.judgments) == 12
    assert "Skim" in server.requests[0].body["messages"][0]["content"]
    assert "pairs=2-seed1" in result.signature["pairwise"]


def test_without_an_llm_coverage_counts_twice_as_much_as_support():
    moon, wind = "Tides follow the Moon.", "Storms raise waves."
    runs = [
        cited((moon, ["d"]), run="both"),
        cited((moon, []), run="covers"),
        cited((moon, []), run="covers-too"),
        cited((wind, ["d"]), run="supported"),
    ]
    passages = [{"docid": "d", "text": f"{moon} {wind}"}]
    result = nuggetjudge.battle(runs, nuggets={"t": [moon]}, passages=passages, model="lexical")
    assert rates(result) == {"both": 1, "covers": 0.5, "covers-too": 0.5, "supported": 0}
    assert [own.rank for own in result.leaderboard] == [1, 2, 2, 4]
    assert result.position_bias.value is None


def test_passages_without_text_decide_nothing():
    runs = [cited(("Tides turn.", [docid]), run=docid) for docid in "ab"]
    passages = [{"docid": "a", "text": "Tides turn."}]
    result = nuggetjudge.battle(runs, passages=passages, model="lexical")
    assert result.counts == {"judged": 0, "failed": 0, "unavailable": 2}


@pytest.mark.parametrize(
    ("runs", "options", "message"),
    [
        (RUNS, {}, "--nuggets or --passages"),
        (RUNS[:3], {}, "two runs or more"),
        (RUNS, {"judge_rubric": {"pairwise": "x"}}, "only an LLM"),
        (RUNS, {"model": "openai/judge", "cascade": 0.5}, "do not apply"),
        (RUNS, {"model": "openai/judge", "topics": {"t9": "Why?"}}, "no topic id"),
    ],
)
def test_bad_usage(runs, options, message):
    with pytest.raises(InputError, match=message):
        nuggetjudge.battle(runs, **{"model": "lexical"} | options)


def test_the_command_and_peoples_preferences():
    assert "since no LLM was named" in cli("battle", *DEMO_ARGUMENTS, "--model=lexical", "--out=b")
    nuggetjudge.score(DEMO / "runs", **DEMO_INPUTS, model="lexical", out="scored")
    with pytest.raises(InputError, match="holds a scoring"):
        nuggetjudge.battle(DEMO / "runs", **DEMO_INPUTS, model="lexical", out="scored")
    values = {
        (j["run"], j["topic"], j["item"]): j["value"] for j in read_jsonl("b/judgments.jsonl")
    }
    places = [card.place for card in pairs_deck(Path("scored"), None, 99, "ann", Warnings()).cards]
    stamp = {"format_version": 1, "saved_at": "2026-01-01T00:00:00Z"}
    saved = Path("scored", PREFERENCES)
    saved.mkdir()
    write_jsonl(
        saved / "ann.jsonl", [p.labelled("win", 1, "ann").model_dump() | stamp for p in places]
    )
    for judged in ("b", "b/judgments.jsonl"):
        labels = nuggetjudge.calibrate(human=saved, judged=judged, resamples=20).labels
        assert labels.n == len(places) > 10
        wins = sum(values[place.key[1:]] == 1 for place in places)
        assert labels.agreement.value == pytest.approx(wins / len(places))


def test_calibrate_takes_orders_that_disagree_for_a_tie(fight, server):
    fight(out="fair")
    server.behave = lambda request: Say(request.verdicts("B"))
    fight(out="biased", cache_dir="other")
    for judged in ("biased", "biased/judgments.jsonl"):
        result = nuggetjudge.calibrate(human="fair", judged=judged, resamples=20)
        assert result.labels.confusion["win"]["tie"] == result.labels.n == 9
        assert not result.bias


def test_the_study_reproduces_the_stored_llm_and_a_judge_of_length_is_its_baseline(data, server):
    def more_words(request):
        a, b = (len(request.material[f"answer {side}"].split()) for side in "AB")
        return Say(request.verdicts("tie" if a == b else "A" if a > b else "B"))

    baselines = CrowdStudy(Setup()).baselines()
    assert round(baselines["stored_llm"].labels.agreement.value, 2) == 0.60
    assert (baselines["stored_llm"].labels.n, baselines["length"].labels.n) == (1131, 1352)
    server.behave = more_words
    result = nuggetjudge.calibrate(
        "crowd-rag-2025", model="openai/judge", api_base=server.url, sample=2, resamples=50
    )
    assert result.labels.n > 20
    assert result.labels == result.baselines["length"].labels


def test_failed_verdicts_give_exit_status_3(server):
    llm = ["--model=openai/judge", f"--api-base={server.url}", "--context-tokens=512"]
    shown = cli("battle", write_jsonl("runs.jsonl", RUNS), *llm, "--out=out", status=3)
    assert "0 judged, 18 failed" in shown
    assert Path("out/scores.tsv").read_text() == ""


def test_a_scoring_does_not_overwrite_a_battle():
    Path("out").mkdir()
    Path("out/battle.json").write_text("{}")
    with pytest.raises(nuggetjudge.InputError, match="battle"):
        nuggetjudge.score({"t": "a"}, nuggets={"t": ["a"]}, model="lexical", out="out")
