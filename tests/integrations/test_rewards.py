import importlib.util
import json
import logging
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nuggetjudge
from nuggetjudge import EngineError, InputError
from nuggetjudge.engines.local import family
from nuggetjudge.integrations import rewards
from nuggetjudge.integrations.rewards import Reward, compute_score, compute_score_batch
from tests.adapters.common import ANSWERS, answer_rows, demo_nuggets
from tests.helpers import DEMO_INPUTS
from tests.standin import Error, Say

MOON = "The Moon pulls the sea"
NUGGETS = [MOON, "Tides repeat daily"]


def one(measure, completion, options=None, **cells):
    reward = Reward(measure, **{"model": "lexical", **(options or {})})
    return reward(["Why?"], [completion], **{name: [cell] for name, cell in cells.items()})[0]


@pytest.mark.parametrize(
    "truth",
    [
        "Paris",
        ["Lutetia", "Paris"],
        '["Lutetia", "Paris"]',
        np.array(["Lutetia", "Paris"]),
        {"target": np.array(["Paris"], dtype=object)},
        {"style": "rule", "ground_truth": {"target": "Paris"}},
    ],
)
def test_forms_of_the_ground_truth(truth):
    Path("Paris").write_text("not to be read")
    assert one("exact_match", "Paris", ground_truth=truth) == 1
    assert compute_score("nq", "<answer>the paris.</answer>", truth, {"answer": "Lyon"}) == 1
    assert compute_score("nq", "<answer>Lyon</answer>", truth, {"answer": "Lyon"}) == 0


def test_numbers_intervals_and_sets():
    assert compute_score("", "\\boxed{0}", 0) == 1
    assert compute_score_batch([""] * 2, ["0", "[0, 1]"], ["[0, 1]"] * 2) == [0, 1]
    assert one("token_f1", "<answer>New York City</answer>", answer="New York") == 0.8
    assert one("set_f1", "<answer>Peru</answer>", answer=["Peru", "Chile"]) == pytest.approx(2 / 3)
    assert one("set_f1", "<answer>UK, Peru</answer>", answer=[["Britain", "UK"], ["Peru"]]) == 1
    assert one("set_f1", "", answer=["Peru"]) == 0
    assert one("set_f1", "Lima", answer=["Lima", "Ciudad de los Reyes"], answer_type="single") == 1


@pytest.mark.parametrize(
    "completion",
    [
        "<think>{}</think>No idea.",
        "<think><answer>{}</answer>",
        "{}</think>",
        "<search>x</search><information><answer>{}</answer></information>",
        "<answer>{}</answer> Or rather <answer>no</answer>",
        "{} <answer></answer>",
    ],
)
def test_only_the_answer_earns(completion):
    assert one("substring_match", completion.format("Paris"), answer="Paris") == 0
    assert one("nugget_all", completion.format(MOON), nuggets=[MOON]) == 0


def test_tags_chats_and_reasoning_that_the_prompt_opens():
    reward = Reward("exact_match")
    chat = [
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "assistant", "content": [{"type": "text", "text": "Paris"}]},
        {"role": "tool", "content": "Lyon"},
    ]
    prompts = [[{"role": "user", "content": "Capital?"}], "<think>\n", "<think>\n", ""]
    completions = [chat, "Paris", "Hm</think>Paris", chat[:1]]
    assert reward(prompts, completions, answer=["Paris"] * 4, trainer_state=object()) == [
        1,
        0,
        1,
        0,
    ]
    assert one("exact_match", "Paris", {"require_tags": True}, answer="Paris") == 0
    assert one("exact_match", "Paris", {"columns": {"gold": "y"}}, y="Paris", answer="Lyon") == 1


@pytest.mark.parametrize("measure", ["nugget_weighted", "support_recall"])
def test_rewards_are_the_scores_of_score(measure, caplog, capfd):
    ours = nuggetjudge.score(answer_rows(), model="lexical", unjudged="zero", **DEMO_INPUTS)
    expected = [ours.value(measure, topic=topic) for topic in ANSWERS] * 2
    reward = pickle.loads(pickle.dumps(Reward(measure, model="lexical", **DEMO_INPUTS)))
    caplog.clear()
    capfd.readouterr()
    with caplog.at_level(logging.INFO, "nuggetjudge"):
        assert reward(completions=[*ANSWERS.values()] * 2, topic_id=[*ANSWERS] * 2) == expected
    assert (reward.__name__, caplog.text, *capfd.readouterr()) == (measure, "", "", "")
    assert max(expected) > 0


def test_the_local_models_load_once():
    topic, reward = demo_nuggets()["tides"], Reward("nugget_all")
    texts = ["The Moon's gravity is the main cause of tides.", "Bread rises."]
    ours = nuggetjudge.score(
        {"topic_id": "tides", "answer": texts[0]}, nuggets=topic, cache_dir="c"
    )
    loads = family.load_models.cache_info().misses
    values = [reward(completions=[text], **{k: [v] for k, v in topic.items()})[0] for text in texts]
    assert values == [ours.value("nugget_all"), 0]
    assert family.load_models.cache_info().misses == loads


@pytest.mark.parametrize(
    "nuggets",
    [
        json.dumps(NUGGETS),
        np.array([{"text": text, "id": None} for text in NUGGETS]),
        {"text": NUGGETS, "importance": ["vital", "okay"]},
    ],
)
def test_forms_of_nuggets(nuggets):
    assert one("nugget_all", MOON, nuggets=nuggets) == 0.5
    assert compute_score("", MOON, nuggets, measure="nugget_all", model="lexical") == 0.5


def test_verl_takes_passages_by_name_only():
    options = {"measure": "support_recall", "model": "lexical"}
    assert compute_score("", f"{MOON} [1].", {"passages": [MOON]}, **options) == 1
    assert compute_score("", f"{MOON} [1].", "Moon", {"passages": [MOON]}, **options) == 1
    with pytest.raises(InputError, match="'passages': missing"):
        compute_score("", f"{MOON} [1].", "Moon", **options)


def test_criteria():
    rubric = [{"text": MOON, "weight": 3}, {"text": "Tides repeat daily", "weight": 1}]
    assert one("rubric_compliance", MOON, rubric=rubric) == 0.75


def test_only_given_passages_support():
    def support(completion, passages=(MOON, "Bread rises")):
        return one("support_recall", completion, passages=passages)

    assert support(f"{MOON} [1].") == support(f"{MOON} [d7].", {"d7": MOON, "d8": None}) == 1
    assert support(f"{MOON} [2].") == support(f"{MOON} [3].") == support(f"{MOON} [1].", []) == 0
    assert support(f"{MOON} [1]. " * 9 + "Fish vote [1].") == 0.5
    assert support("Fish vote [1].\n\nSources:\n[1] Fish vote. https://example.org/fish") == 0
    own = {"type": "char_location", "cited_text": "Fish vote.", "document_index": 0}
    content = [{"type": "text", "text": "Fish vote.", "citations": [own]}]
    assert support(json.dumps({"type": "message", "role": "assistant", "content": content})) == 0
    assert one("nugget_all", f"Well, you see. {MOON}.", {"max_words": 3}, nuggets=[MOON]) == 0


@pytest.mark.parametrize("measure", ["token_f1", "set_f1", "nugget_all", "support_precision"])
def test_no_completion_breaks_a_reward(measure):
    reward = Reward(measure, model="lexical")
    pieces = [
        '[{"text": ',
        '"a"',
        "1",
        "}]",
        "[1]",
        "<answer>",
        "</answer>",
        MOON,
        "\ud800",
        "/",
        "\n",
    ]

    @given(st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=6).map("".join))
    def check(text):
        (value,) = reward(completions=[text], answer=["sea"], nuggets=[NUGGETS], passages=[[MOON]])
        assert 0 <= value <= 1

    check()
    assert reward(completions=['[{"text": {}}]'], answer=["x"], nuggets=["x"], passages=["x"]) == [
        0
    ]


def test_a_failure_is_never_a_reward(server):
    options = {"model": "openai/standin", "api_base": server.url}
    batch = {"completions": ["Fine.", "Broken.", "Fine."], "nuggets": [NUGGETS] * 3}
    reward = Reward("nugget_all", **options)
    server.behave = lambda request: Error(401)
    with ThreadPoolExecutor() as threads:
        calls = [threads.submit(reward, **batch) for _ in range(3)]
    assert all(isinstance(call.exception(), EngineError) for call in calls)
    server.behave = lambda r: Say("?" if "Broken" in str(r.body) else r.verdicts("full"))
    with pytest.raises(EngineError, match="sample 1 has no reward"):
        reward(**batch)
    assert Reward("nugget_all", on_failure="none", **options)(**batch) == [1, None, 1]
    with pytest.raises(EngineError):
        compute_score("", "Broken.", NUGGETS, measure="nugget_all", **options)


@pytest.mark.parametrize(
    "measure,options,cells,message",
    [
        ("nugget", {}, {}, "no measure 'nugget'"),
        ("set_empty_rate", {}, {}, "less of it is better"),
        ("token_f1", {"modle": "x"}, {}, "no option 'modle'"),
        ("token_f1", {"concurrency": 0}, {}, "concurrency"),
        ("token_f1", {}, {}, "sample 0, field 'ground_truth': missing"),
        ("token_f1", {}, {"answer": []}, "sample 0.*empty"),
        ("nugget_all", {}, {"nuggets": []}, "sample 0.*none for the topic"),
        ("nugget_all", DEMO_INPUTS, {"qid": "x"}, "none for the topic 'x'"),
        ("nugget_vital", {}, {"nuggets": [{"text": "a", "importance": "okay"}]}, "nothing that"),
        ("support_recall", {}, {}, "field 'passages': missing"),
    ],
)
def test_bad_input(measure, options, cells, message):
    with pytest.raises(InputError, match=message):
        one(measure, "Text.", options, **cells)


def test_it_loads_by_its_path():
    spec = importlib.util.spec_from_file_location("custom_module", rewards.__file__)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert module.compute_score(data_source="", solution_str="a b c", ground_truth="B c") == 1


def test_rewards_on_references_and_contexts():
    complete = Reward("completeness", model="lexical")
    assert complete(completions=["42"] * 3, reference=["42", 42, ["42"]]) == [1, 1, 1]
    assert compute_score("", "It is 42.", "42", measure="completeness", model="lexical") == 1
    with pytest.raises(InputError, match="no reference"):
        complete(completions=["42"], reference=[None])
    said, faithful = "The mill grinds rye.", Reward("faithfulness", model="lexical")
    assert faithful(completions=[said, "I don't know."], contexts=[[said]] * 2) == [1, 0]
    with pytest.raises(InputError, match="cannot be read"):
        faithful(completions=[said], contexts=[["doc_1"]])
